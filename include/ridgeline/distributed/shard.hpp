#pragma once

// Fits to rows that are spread over the ranks of an MPI communicator. It needs the CMake target ridgeline::mpi.

#include <ridgeline/distributed/mpi_communicator.hpp>
#include <ridgeline/streaming/chunks.hpp>
#include <ridgeline/views/settings.hpp>

namespace ridgeline {
namespace detail {

/// What the ranks must agree on, for each kind of request.
inline Digest digest_of(const Standardizer& settings) { return Digest().add(settings.center ? 1 : 0); }

Digest digest_of(const KernelRequest auto& request) { return Digest().add(as_vector(request.settings())); }

template <Loss L, Optimizer Method, Penalty P, PenaltyKind kind>
Digest digest_of(const Statement<L, Method, P, kind>& statement) {
  check_can_stream<Statement<L, Method, P, kind>>();
  Digest digest;
  if constexpr (kind != PenaltyKind::prox_only)
    for_each_setting(statement.penalty, [&](const char* /*name*/, const auto& setting) { digest.add(setting); });
  digest.add(statement.fit_intercept ? 1 : 0).add(numbers_of(statement.class_weights)).add(statement.sum_factor);
  digest.add(static_cast<int>(statement.lambda_rule));
  digest.add(statement.threshold).add(statement.optimizer.tolerance).add(statement.optimizer.max_iterations);
  // A loss is known by its values. They are rounded, since processors may differ in the last bits.
  const auto loss = erased_loss(statement.loss);
  const double one = 1;
  for (const double score : {-1e12, -30.0, -0.5, 0.25, 3.0, 30.0, 1e12}) {
    Matrix scores = Matrix::Zero(1, task_of<L> == Task::multiclass ? 2 : 1);
    scores(0) = score;
    const double value = loss->differentiate({0, &one, &one}, scores);
    digest.add(std::abs(value) < std::numeric_limits<float>::max() ? static_cast<float>(value) : infinity);
  }
  return digest;
}

template <class Stated>
Digest digest_of(const PathStatement<Stated>& path) {
  return digest_of(path.statement).add(path.grid.count).add(path.grid.min_ratio).add(as_vector(path.grid.lambdas));
}

/// Runs `fit(ranks, options)` on all ranks. Each repeats the solver's small steps, so they share those steps' inputs.
template <class Request, class Fit>
auto fit_on_ranks(MPI_Comm communicator, const Request& request, FitOptions options, const Fit& fit) {
  const MpiCommunicator ranks(communicator);
  std::optional<decltype(fit(ranks, options))> model;
  bool is_wanted = true;
  ranks.together([&] {
    ranks.agree("the settings of the fit",
                digest_of(request).add(options.start.coef()).add(options.start.intercept()).value());
    share_options(ranks, MpiCommunicator::allows_threads(), options, is_wanted);
    model.emplace(fit(ranks, options));
    if constexpr (std::convertible_to<decltype(*model), Start>) {
      const Start result = *model;
      ranks.agree("the model, so they cannot be running the same program",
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
/// Every rank calls `fit` with the same settings, and gets the same model or the same exception. `weights` and `offset`
/// in the options are those of this rank's rows. A shard refers to the variables that it is given, and keeps
/// temporaries.
template <class Data, class Y = std::nullptr_t>
class Shard : detail::RowSourceBase {
 public:
  Shard(MPI_Comm communicator, Data&& X, Y&& y = {})
      : communicator_(communicator), X_(std::forward<Data>(X)), y_(std::forward<Y>(y)) {}

 private:
  template <class Request>
  friend auto fit_source(const Request& request, const Shard& shard, const FitOptions& options) {
    return detail::fit_on_ranks(shard.communicator_, request, options,
                                [&](const detail::Communicator& ranks, const FitOptions& shared) {
                                  return shard.fit_own(request, ranks, shared);
                                });
  }

  template <class Request>
  [[nodiscard]] auto fit_own(const Request& request, const detail::Communicator& ranks,
                             const FitOptions& options) const {
    using namespace detail;
    if constexpr (std::same_as<Y, std::nullptr_t>) {
      static_assert(Portable<decltype(label_of_chunks(X_))>,
                    "a shard's labels must be numbers, enumerators or strings");
      return fit_source(request, X_, options, ranks);
    } else {
      using Own = std::remove_cvref_t<Y>;
      static_assert(Portable<LabelOf<Own>>, "a shard's labels must be numbers, enumerators or strings");
      const auto feed = [&](FunctionRef<void(const RawChunk&, const Own&)> use) {
        offer(X_, y_, options.weights, options.offset, use);
      };
      return fit_rows<ScalarOf<std::remove_cvref_t<Data>>, Own>(request, feed, ranks, Rereading::free, options);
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
