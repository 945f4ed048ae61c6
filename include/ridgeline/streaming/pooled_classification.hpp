#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/streaming/chunk_pool.hpp>
#include <ridgeline/streaming/class_census.hpp>

namespace ridgeline::detail {

/// Logistic or softmax regression. The chunks' targets are codes from `labels`.
template <class Scalar, class Settings, class Label>
LinearClassifier<Scalar, Label> fit_pooled_classifier(const Settings& settings, const RowSupply& supply,
                                                      ClassCensus<Label>& labels, const FitOptions& options) {
  constexpr bool is_binary = requires { settings.threshold; };
  using L = std::conditional_t<is_binary, LogisticLoss, SoftmaxLoss>;
  const ElasticNetPenalty penalty{.lambda = settings.lambda, .l1_ratio = settings.l1_ratio};
  penalty_weights(penalty, 1);  // checks them before the long read
  if constexpr (is_binary) check_fraction("threshold", settings.threshold);

  Census census;
  supply.feed([&](Chunk& chunk) {
    census.add(chunk);
    labels.add(chunk);
  });
  census.share(supply.team);
  labels.share(supply.team);
  const Index classes = labels.totals.size();
  if (is_binary) check_binary(classes);
  const Index outputs = is_binary ? 1 : classes;
  const Vector factors = class_factors(labels.classes, labels.totals, settings.class_weights);

  const auto loss_on = [&](const Design& design, const Indices& places) -> std::unique_ptr<RowLoss> {
    Vector codes(design.rows());
    std::copy(places.begin(), places.end(), codes.data());
    return std::make_unique<BoundLoss<L>>(L{}, design.weights(), is_binary ? signs_of_class(codes, 1) : codes, outputs);
  };
  const auto bind = [&](Chunk& chunk) {
    Indices places(chunk.targets.size());
    for (Index i = 0; i < chunk.targets.size(); ++i) {
      const auto code = static_cast<std::size_t>(chunk.targets(i));
      if (code >= labels.places.size()) reject_changed_rows();
      places[i] = labels.places[code];
    }
    Vector own(chunk.targets.size());
    for (Index i = 0; i < own.size(); ++i) own[i] = factors[places[i]];
    chunk.design->reweigh(own);
    return loss_on(*chunk.design, places);
  };
  const Matrix no_features = zeros(classes, 1);
  const auto few = make_design(no_features, product(factors, labels.totals), settings.fit_intercept);
  const Index p = census.widths.features;
  Solution solution = ChunkPool(supply, census, settings.fit_intercept, few.total_weight(), bind)
                          .solve(few, *loss_on(few, few.kept_rows()), penalty_weights(penalty, p), settings.optimizer,
                                 checked_start(options.start, p, outputs), options.on_iteration);
  if (!is_binary) centre_classes(solution.parameters, settings.lambda > 0);
  warn_if_unfinished(solution.report, options.warn);
  auto model = make_classifier<Scalar>(std::move(labels.classes), std::move(solution), L::link);
  if constexpr (is_binary) model = model.with_threshold(settings.threshold);
  return model;
}

}  // namespace ridgeline::detail
