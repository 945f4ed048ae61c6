#pragma once

#include <ridgeline/engine/kernel_source.hpp>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/kernels/samples.hpp>
#include <ridgeline/streaming/class_codes.hpp>
#include <ridgeline/streaming/request.hpp>

namespace ridgeline::detail {

/// Makes a `Chunk` from its targets or codes. Until then only its number of rows is known.
struct RawChunk {
  Index rows;
  const Vector& offset;
  FunctionRef<Chunk(const Matrix&)> with_targets;
  const Vector& weights;
  FunctionRef<Samples()> points;  ///< for a kernel method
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
       [&] { return samples_of(X); }},
      y);
}

/// The `Feed` of the chunks that `encode(y, raw)` gives their targets.
template <class Y>
auto chunks_of(RawFeed<Y> raw_feed, const auto& encode) {
  return [raw_feed, encode](FunctionRef<void(Chunk&)> use) {
    raw_feed([&](const RawChunk& raw, const Y& y) {
      Chunk chunk = raw.with_targets(encode(y, raw));
      use(chunk);
    });
  };
}

/// The fit of a statement, or its path, to rows that the `ranks` read.
template <class Scalar, class Y, class Request>
  requires(!KernelRequest<Request>)
auto fit_rows(const Request& request, RawFeed<Y> raw_feed, const Communicator& ranks, Rereading rereading,
              const FitOptions& options) {
  const auto& statement = statement_of(request);
  using Stated = std::remove_cvref_t<decltype(statement)>;
  if constexpr (Stated::classifies) {
    ClassCodes<LabelOf<Y>> labels;
    const auto feed = chunks_of(raw_feed, [&](const Y& y, const RawChunk& raw) {
      check_rows("y", static_cast<Index>(y.size()), raw.rows);
      return Stated::with_offset(labels.encode(label_list(y)), raw.offset);
    });
    const auto resolve = [&](const std::vector<double>& totals) {
      return labels.resolve(totals, ranks, statement.class_weights);
    };
    const auto state = [&](UseProblem use) {
      state_classifier(statement.template erased<true>(), {feed, ranks, rereading}, resolve, use);
    };
    return answer<Scalar, 1>(request, state, labels.classes, options);
  } else {
    static_assert(Targets<Y>, "a regression needs numbers as its targets");
    const auto feed = chunks_of(raw_feed, [&](const Y& y, const RawChunk& raw) {
      Matrix targets = checked_targets(y, raw.rows);
      statement.check_targets(targets);
      return Stated::with_offset(std::move(targets), raw.offset);
    });
    // A path repays a summary of any width. Without a penalty, only a factorization finds the solution of least norm.
    bool must_summarize = !std::same_as<Request, Stated>;
    if constexpr (HasLambda<decltype(statement.penalty)>)
      must_summarize = must_summarize || statement.penalty.lambda == 0;
    const auto state = [&](UseProblem use) {
      state_regression(statement.template erased<true>(), {feed, ranks, rereading}, must_summarize, use);
    };
    return answer<Scalar, outputs_of<Y>>(request, state, std::vector<double>(), options);
  }
}

/// The same for a kernel method.
template <class Scalar, class Y, KernelRequest Request>
auto fit_rows(const Request& request, RawFeed<Y> raw_feed, const Communicator& ranks, Rereading /*rereading*/,
              const FitOptions& options) {
  static_assert(Targets<Y>, "a regression needs numbers as its targets");
  const FitScope scope(options);
  Index features = -1;
  std::optional<std::uint64_t> first_digest;
  const auto feed = [&](KernelSource::Use use) {
    std::uint64_t digest = 0;
    raw_feed([&](const RawChunk& raw, const Y& y) {
      check_no_offset(raw.offset, "a kernel method");
      if (raw.weights.size() == raw.rows && raw.weights.isZero(0)) return;
      const auto data = observe(raw.points(), y, raw.weights);
      check_one_output(data.targets, "a Gaussian process has");
      if (features >= 0 && data.samples.features() != features)
        reject("a chunk has ", data.samples.features(), " columns but the first has ", features);
      features = data.samples.features();
      const KernelRows rows{data.samples, data.targets, data.weights};
      for (Index i = 0; i < data.size(); ++i) digest += hash_of_row(rows, i, 0);
      use(rows);
    });
    if (!first_digest) features = ranks.common_count("features", features);
    if (digest != first_digest.value_or(digest)) reject_changed_rows();
    first_digest = digest;
  };
  const auto combine = [&](Matrix own, Merge merge) { return ranks.combine(std::move(own), merge); };
  return request.template fit<Scalar>({feed, combine}, options);
}

/// The same for a standardizer, which needs only the first pass.
template <class Scalar, class Y>
ScalingMap fit_rows(const Standardizer& settings, RawFeed<Y> raw_feed, const Communicator& ranks, Rereading rereading,
                    const FitOptions& options) {
  check_no_start_or_offset(options, "a feature map");
  const FitScope scope(options);
  const auto feed = chunks_of(raw_feed, [](const Y&, const RawChunk& raw) { return large_zeros(raw.rows, 1); });
  const auto [moments, features, centrable] = column_moments({feed, ranks, rereading});
  return scaling_of(moments, features, settings.center ? centrable : 0);
}

}  // namespace ridgeline::detail
