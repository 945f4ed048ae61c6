#pragma once

// Fits to rows that are spread over the ranks of an MPI communicator. It needs the CMake target ridgeline::mpi.

#include <optional>
#include <ridgeline/distributed/mpi_team.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {
namespace detail {

template <class Settings>
std::uint64_t digest_of_settings(const Settings& settings, const Start& start) {
  Digest digest;
  digest.add(sizeof(Settings)).add(start.coef()).add(start.intercept());
  if constexpr (requires { settings.center; }) digest.add(settings.center);
  if constexpr (requires { settings.lambda; }) digest.add(settings.lambda);
  if constexpr (requires { settings.l1_ratio; }) digest.add(settings.l1_ratio);
  if constexpr (requires { settings.threshold; }) digest.add(settings.threshold);
  if constexpr (requires { settings.penalty_factors; }) digest.add(settings.penalty_factors);
  if constexpr (requires { settings.class_weights; }) digest.add(numbers_of(settings.class_weights));
  if constexpr (IsPath<Settings>)
    digest.add(settings.count).add(settings.min_ratio).add({settings.lambdas.data(), std::ssize(settings.lambdas)});
  if constexpr (requires { settings.optimizer.tolerance; }) {
    digest.add(settings.fit_intercept).add(settings.optimizer.tolerance).add(settings.optimizer.max_iterations);
  }
  return digest.value();
}

/// Runs `fit(team, options)` on all ranks. Each repeats the solver's small steps, so they share all that those depend
/// on.
template <class Settings, class Fit>
auto fit_on_ranks(MPI_Comm communicator, const Settings& settings, FitOptions options, const Fit& fit) {
  const MpiTeam team(communicator);
  std::optional<decltype(fit(team, options))> model;
  team.together([&] {
    team.agree("the settings of the fit", digest_of_settings(settings, options.start));
    const ThreadLimit own_threads(options.threads);
    options.threads = static_cast<int>(-team.combine(as_column({-1.0 * max_threads()}), by_max)(0));
    options.on_iteration = [&team, own = options.on_iteration](const Progress& progress) {
      return team.combine(as_column({own(progress) ? 0.0 : 1.0}), by_max)(0) == 0;
    };
    model.emplace(fit(team, options));
    if constexpr (std::convertible_to<decltype(*model), Start>) {
      const Start result = *model;
      team.agree("the model, so they cannot be running the same program",
                 Digest().add(result.coef()).add(result.intercept()).value());
    }
  });
  return std::move(*model);
}

template <class Label, class Scalar>
Label label_of_chunks(const Chunks<Label, Scalar>&);

}  // namespace detail

/// This rank's share of the rows: a matrix with its targets or labels, or `Chunks` of them.
///
///     auto model = ridgeline::Lasso{.lambda = 0.1}.fit(ridgeline::Shard(MPI_COMM_WORLD, X, y));
///
/// Every rank calls `fit` with the same settings, and gets the same model or the same exception. `weights` in the
/// options are those of this rank's rows. A shard refers to the variables that it is given, and keeps temporaries.
template <class Data, class Y = std::nullptr_t>
class Shard : detail::RowSourceBase {
 public:
  Shard(MPI_Comm communicator, Data&& X, Y&& y = {})
      : communicator_(communicator), X_(std::forward<Data>(X)), y_(std::forward<Y>(y)) {}

 private:
  template <class Settings>
  friend auto fit_source(const Settings& settings, const Shard& shard, const FitOptions& options) {
    return detail::fit_on_ranks(
        shard.communicator_, settings, options,
        [&](const detail::Team& team, const FitOptions& shared) { return shard.fit_own(settings, team, shared); });
  }

  template <class Settings>
  [[nodiscard]] auto fit_own(const Settings& settings, const detail::Team& team, const FitOptions& options) const {
    using namespace detail;
    if constexpr (std::same_as<Y, std::nullptr_t>) {
      static_assert(Portable<decltype(label_of_chunks(X_))>,
                    "a shard's labels must be numbers, enumerators or strings");
      return fit_source(settings, X_, options, team);
    } else {
      using Own = std::remove_cvref_t<Y>;
      static_assert(Portable<LabelOf<Own>>, "a shard's labels must be numbers, enumerators or strings");
      const auto feed = [&](FunctionRef<void(const RawChunk&, const Own&)> use) {
        offer(X_, y_, options.weights, use);
      };
      return fit_rows<ScalarOf<std::remove_cvref_t<Data>>, Own>(settings, feed, team, true, options);
    }
  }

  MPI_Comm communicator_;
  Data X_;
  Y y_;
};

template <class Data, class Y>
Shard(MPI_Comm, Data&&, Y&&) -> Shard<Data, Y>;

template <class Data>
Shard(MPI_Comm, Data&&) -> Shard<Data>;

}  // namespace ridgeline
