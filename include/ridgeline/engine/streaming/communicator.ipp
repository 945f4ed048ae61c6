#pragma once

#include <ridgeline/engine/communicator.hpp>
#include <ridgeline/engine/linalg/merge.hpp>
#include <ridgeline/engine/linalg/tile_kernel.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Vector Communicator::gather(double own) const { return flat(combine(as_column({own}), by_columns)); }

RIDGELINE_INLINE std::vector<std::pair<std::string, double>> Communicator::gather(
    const std::vector<std::pair<std::string, double>>& own) const {
  std::vector<double> packed;  // for each its number, its length and its bytes
  for (const auto& [bytes, number] : own) {
    packed.insert(packed.end(), {number, static_cast<double>(bytes.size())});
    for (const char byte : bytes) packed.push_back(static_cast<unsigned char>(byte));
  }
  const Matrix all = combine(Eigen::Map<const Matrix>(packed.data(), 1, std::ssize(packed)), by_columns);
  std::vector<std::pair<std::string, double>> entries;
  for (Index at = 0; at < all.size();) {
    const double number = all(at++);
    std::string bytes(static_cast<std::size_t>(all(at++)), '\0');
    for (char& byte : bytes) byte = static_cast<char>(static_cast<unsigned char>(all(at++)));
    entries.emplace_back(std::move(bytes), number);
  }
  return entries;
}

RIDGELINE_INLINE Index Communicator::common_count(const char* what, Index own) const {
  const Vector all = gather(static_cast<double>(own));
  Index first = 0;
  while (first + 1 < all.size() && all[first] < 0) ++first;
  for (Index rank = first; rank < all.size(); ++rank) {
    if (all[rank] >= 0 && all[rank] != all[first])
      reject("rank ", rank, " has ", all[rank], " ", what, " but rank ", first, " has ", all[first]);
  }
  return static_cast<Index>(all[first]);
}

RIDGELINE_INLINE void Communicator::agree(const char* what, std::uint64_t digest) const {
  const Vector all = gather(static_cast<double>(digest));
  for (Index rank = 1; rank < all.size(); ++rank) {
    if (all[rank] != all[0]) reject("rank ", rank, " and rank 0 differ in ", what);
  }
}

RIDGELINE_INLINE void share_options(const Communicator& ranks, bool allows_threads, FitOptions& options,
                                    bool& is_wanted) {
  const ThreadLimit own_threads(options.threads);
  options.threads = static_cast<int>(ranks.gather(allows_threads ? max_threads() : 1).minCoeff());
  ranks.agree("whether their processors have AVX2 and FMA, so they would round differently",
              best_kernel<double>().is_fused ? 1 : 0);
  // A rank hears its own `on_progress` at its own times.
  options.on_progress = [&is_wanted, own = options.on_progress](const Progress& progress) {
    is_wanted = is_wanted && own(progress);
  };
  options.on_iteration = [&ranks, &is_wanted, own = options.on_iteration](const Progress& progress) {
    return ranks.gather(own(progress) && is_wanted ? 0 : 1).sum() == 0;
  };
}

}  // namespace ridgeline::detail
