#pragma once

#include <ridgeline/engine/streaming/chunk_cache.hpp>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/kernels/kernel_source.hpp>
#include <ridgeline/streaming/fit_pooled.hpp>

namespace ridgeline::detail {

/// Makes a `Chunk` from its targets or codes. Until then only its number of rows is known.
struct RawChunk {
  Index rows;
  const Vector& offset;
  FunctionRef<Chunk(const Matrix&)> with_targets;
  const Vector& weights;
  FunctionRef<Points()> points;  ///< for a kernel method
};

/// Calls its argument on each chunk in turn, with its targets or labels as the user gave them.
template <class Y>
using RawFeed = FunctionRef<void(FunctionRef<void(const RawChunk&, const Y&)>)>;

/// Hands rows to a `RawFeed`'s argument. An X without rows may have any width.
template <DesignMatrix Data, class Y, class Use>
void offer(const Data& X, const Y& y, const Vector& weights, const Vector& offset, const Use& use) {
  if (X.rows() == 0) {
    check_rows("y", static_cast<Index>(y.size()), 0);
    check_rows("weights", weights.size(), 0);
    check_offset(offset, 0);
    return;
  }
  use({X.rows(), offset, [&](const Matrix& targets) { return Chunk(X, targets, weights, offset); }, weights,
       [&] { return Points(X); }},
      y);
}

/// Calls `fit` on the supply of the chunks that `encode(y, raw)` gives their targets.
template <class Y>
auto with_supply(RawFeed<Y> raw_feed, const Team& team, Rereading rereading, const FitOptions& options,
                 const auto& encode, const auto& fit) {
  const FitScope scope(options);
  const auto feed = [&](FunctionRef<void(Chunk&)> use) {
    raw_feed([&](const RawChunk& raw, const Y& y) {
      Chunk chunk = raw.with_targets(encode(y, raw));
      use(chunk);
    });
  };
  ChunkCache cache(feed);
  const auto cached_feed = [&](FunctionRef<void(Chunk&)> use) {
    rereading == Rereading::costly ? cache.feed(use) : feed(use);
  };
  return fit(RowSupply{cached_feed, team, rereading == Rereading::free});
}

/// For a fit that takes one pass, unless its rows are very wide.
constexpr Rereading in_one_pass(Rereading rereading) {
  return rereading == Rereading::costly ? Rereading::plain : rereading;
}

/// The fit of a statement, or its path, to rows that the members of `team` read.
template <class Scalar, class Y, class Request>
  requires(!KernelRequest<Request>)
auto fit_rows(const Request& request, RawFeed<Y> raw_feed, const Team& team, Rereading rereading,
              const FitOptions& options) {
  const auto& statement = statement_of(request);
  using Stated = std::remove_cvref_t<decltype(statement)>;
  check_can_stream<Stated>();
  statement.check();
  if constexpr (Stated::classifies) {
    ClassCensus<LabelOf<Y>> labels;
    const auto encode = [&](const Y& y, const RawChunk& raw) {
      check_rows("y", static_cast<Index>(y.size()), raw.rows);
      return Stated::with_offset(labels.encode(label_list(y)), raw.offset);
    };
    return with_supply(raw_feed, team, rereading, options, encode, [&](const RowSupply& supply) {
      return fit_pooled_classifier<Scalar>(request, supply, labels, options);
    });
  } else {
    static_assert(Targets<Y>, "a regression needs numbers as its targets");
    const auto encode = [&](const Y& y, const RawChunk& raw) {
      Matrix targets = checked_targets(y, raw.rows);
      statement.check_targets(targets);
      return Stated::with_offset(std::move(targets), raw.offset);
    };
    return with_supply(raw_feed, team, is_summable<Stated> ? in_one_pass(rereading) : rereading, options, encode,
                       [&](const RowSupply& supply) {
                         return fit_pooled_regression<Scalar, outputs_of<Y>>(request, supply, options);
                       });
  }
}

/// The same for a kernel method.
template <class Scalar, class Y, KernelRequest Request>
auto fit_rows(const Request& request, RawFeed<Y> raw_feed, const Team& team, Rereading /*rereading*/,
              const FitOptions& options) {
  static_assert(Targets<Y>, "a regression needs numbers as its targets");
  const FitScope scope(options);
  Index features = -1;
  std::optional<std::uint64_t> first_digest;
  const auto feed = [&](KernelSource<Points>::Use use) {
    std::uint64_t digest = 0;
    raw_feed([&](const RawChunk& raw, const Y& y) {
      check_no_offset(raw.offset, "a kernel method");
      if (raw.weights.size() == raw.rows && raw.weights.isZero(0)) return;
      const auto data = observe(raw.points(), y, raw.weights);
      check_one_output(data.targets, "a Gaussian process has");
      if (features >= 0 && data.samples.features() != features)
        reject("a chunk has ", data.samples.features(), " columns but the first has ", features);
      features = data.samples.features();
      const KernelRows<Points> rows{data.samples, data.targets, data.weights};
      for (Index i = 0; i < data.size(); ++i) digest += hash_of_row(rows, i, 0);
      use(rows);
    });
    if (!first_digest) features = team.common_count("features", features);
    if (digest != first_digest.value_or(digest)) reject_changed_rows();
    first_digest = digest;
  };
  const auto combine = [&](Matrix own, Merge merge) { return team.combine(std::move(own), merge); };
  return request.template fit<Scalar>({feed, combine}, options);
}

/// The same for a standardizer, which needs only the census.
template <class Scalar, class Y>
ScalingMap fit_rows(const Standardizer& settings, RawFeed<Y> raw_feed, const Team& team, Rereading rereading,
                    const FitOptions& options) {
  check_no_start_or_offset(options, "a feature map");
  const auto encode = [](const Y&, const RawChunk& raw) -> Matrix { return Matrix::Zero(raw.rows, 1); };
  return with_supply(raw_feed, team, in_one_pass(rereading), options, encode, [&](const RowSupply& supply) {
    Census census;
    supply.feed([&](Chunk& chunk) { census.add(chunk); });
    census.share(team);
    const Indices& levels = census.widths.input.levels;
    const Index numbers = census.widths.features - std::reduce(levels.begin(), levels.end());
    return scaling_of(census.moments, census.widths.features,
                      settings.center && (!census.is_sparse || !levels.empty()) ? numbers : 0);
  });
}

}  // namespace ridgeline::detail
