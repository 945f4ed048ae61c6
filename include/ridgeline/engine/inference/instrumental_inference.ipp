#pragma once

#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/engine/inference/two_stages.hpp>
#include <ridgeline/inference/instrumental_inference.hpp>

namespace ridgeline {
namespace detail {

/// Fits each endogenous column to the exogenous ones and the instruments, and then y to the exogenous ones and those
/// fits. The residuals are from the endogenous columns themselves.
class TwoStageFit {
 public:
  /// The arguments must outlive this object.
  TwoStageFit(InferenceSample& sample, InstrumentedColumns& data)
      : sample_(sample),
        data_(data),
        weights_(sample.weights()),
        first_(first_stage()),
        remainders_(data.select(data.endogenous)),
        second_(second_stage()),
        solution_(second_.fit(data.y)) {
    residuals = data.y - second_.scores(solution_.parameters) -
                remainders_ * solution_.parameters.col(0).segment(exogenous(), endogenous());
    solution_.report.objective = squares(residuals);
    solution_.report.solver = "two stages of " + solution_.report.solver;
    solution_.report.rank.reset();
  }

 private:
  InferenceSample& sample_;
  InstrumentedColumns& data_;
  Vector weights_;

 public:
  std::vector<FirstStage> first_stages;
  Vector residuals;

  [[nodiscard]] Index terms() const { return exogenous() + endogenous(); }
  [[nodiscard]] double noise() const {
    return squares(residuals) / (sample_.observations() - sample_.parameters(terms()));
  }

  /// Of all terms of the sample, and then the intercept.
  [[nodiscard]] LinearPosterior estimates() {
    const Wald wald = second_.wald(residuals);
    const Matrix classical = wald.to_user(wald.root());
    const Matrix root = widened(sample_.root(wald, terms(), noise(), [&] { return leverages(); }));
    sample_.check_clusters_suffice(root, std::sqrt(noise()) * widened(classical),
                                   data_.exogenous_and(data_.endogenous));
    for (Index k = 0; k < endogenous(); ++k) first_stages[k].conditional_f = conditional_f(classical, k);
    return {widened(solution_.parameters), root};
  }

  /// With a coefficient for every column of X.
  [[nodiscard]] Solution solution() const {
    Solution whole = solution_;
    whole.parameters = widened(solution_.parameters);
    if (sample_.effects() != nullptr)
      whole.parameters = sample_.effects()->with_effects(whole.parameters.topRows(data_.columns.cols()), data_.effects);
    return whole;
  }

  /// How much each row's prediction follows its own target, as in R's package AER.
  [[nodiscard]] Vector leverages() const {
    const Wald wald = second_.wald(residuals);
    const Matrix root = wald.to_user(wald.root());
    Vector leverage = wald.leverages();
    for (Index k = 0; k < endogenous(); ++k)
      leverage += weights_.cwiseProduct(remainders_.col(k))
                      .cwiseProduct(second_.scores(root * Vector(root.row(exogenous() + k))));
    return leverage;
  }

  /// The observations times the share of the residuals that the first stage's columns explain.
  [[nodiscard]] std::optional<JointTest> sargan() const {
    const Index spare = std::ssize(data_.instruments) - endogenous();
    if (spare == 0) return std::nullopt;
    return joint_test(
        sample_.observations() * squares(first_.scores(first_.fit(residuals).parameters)) / squares(residuals), spare,
        infinity);
  }

 private:
  [[nodiscard]] Index exogenous() const { return std::ssize(data_.exogenous); }
  [[nodiscard]] Index endogenous() const { return std::ssize(data_.endogenous); }
  [[nodiscard]] Index first_terms() const { return exogenous() + std::ssize(data_.instruments); }
  [[nodiscard]] double squares(const Vector& values) const { return weights_.dot(values.cwiseAbs2()); }

  /// Exogenous columns that the others explain are left out. Such an instrument is refused.
  Stage first_stage() {
    sample_.check_spare_rows(first_terms());
    while (true) {
      const Indices places = data_.exogenous_and(data_.instruments);
      Stage stage(sample_, data_.select(places), gather(data_.resolutions, places));
      Indices open = stage.open_columns();
      if (open.empty()) return stage;
      for (Index& j : open) j = places[j];
      Indices useless = open;
      std::erase_if(useless, [&](Index j) { return std::erase(data_.exogenous, j) > 0; });
      if (!useless.empty())
        reject(useless.size() == 1 ? "the instrument " : "each of the instruments ", sample_.describe(useless),
               " is constant, or the other columns", sample_.effects() != nullptr ? " and the absorbed effects" : "",
               " explain it, so it adds nothing");
      sample_.leave_out(open, false);
    }
  }

  /// It leaves in `remainders_` what the first stage does not explain.
  Stage second_stage() {
    const Indices places = data_.exogenous_and(data_.endogenous);
    Matrix columns = data_.select(places);
    Vector resolutions = gather(data_.resolutions, places);
    const double spare_rows = sample_.observations() - sample_.parameters(first_terms());
    for (Index k = 0; k < endogenous(); ++k) {
      const Matrix parameters = first_.fit(remainders_.col(k)).parameters;
      columns.col(exogenous() + k) = first_.scores(parameters);
      remainders_.col(k) -= columns.col(exogenous() + k);
      resolutions[exogenous() + k] += 1e-10;  // of the fit
      const Wald wald = first_.wald(remainders_.col(k));
      const LinearPosterior estimates(parameters,
                                      sample_.root(wald, first_terms(), squares(remainders_.col(k)) / spare_rows,
                                                   [&] { return wald.leverages(); }));
      first_stages.push_back({sample_.names()[sample_.terms()[data_.endogenous[k]]],
                              test_of_zeros(estimates, Range{exogenous(), std::ssize(data_.instruments)},
                                            sample_.test_freedom(first_terms()), sample_.errors().cluster_freedom())});
    }
    Stage stage(sample_, std::move(columns), resolutions);
    Indices open = stage.open_columns();
    for (Index& j : open) j = places[j];
    if (!open.empty())
      reject("the instruments say nothing of ", sample_.describe(open),
             " beyond what the other columns do, so it has no estimate");
    return stage;
  }

  /// A column of the second stage's inverse gives the mix of the endogenous columns that is left of one after the
  /// others.
  [[nodiscard]] double conditional_f(const Matrix& root, Index k) const {
    const Vector column = root * Vector(root.row(exogenous() + k));
    const double variance = column[exogenous() + k];
    const double unexplained = squares(remainders_ * Vector(column.segment(exogenous(), endogenous()) / variance));
    const auto free = static_cast<double>(std::ssize(data_.instruments) - endogenous() + 1);
    return 1 / variance / free / (unexplained / (sample_.observations() - sample_.parameters(first_terms())));
  }

  /// From the rows of the second stage to those of all terms.
  [[nodiscard]] Matrix widened(const Matrix& rows) const {
    const Indices places = data_.exogenous_and(data_.endogenous);
    Matrix all = Matrix::Zero(data_.columns.cols() + 1, rows.cols());
    for (Index j = 0; j < rows.rows(); ++j) all.row(j < std::ssize(places) ? places[j] : all.rows() - 1) = rows.row(j);
    return all;
  }

  Stage first_;
  Matrix remainders_;
  Stage second_;
  Solution solution_;
};

}  // namespace detail

RIDGELINE_INLINE InstrumentalSummary InstrumentalSummary::of(const detail::InferenceRequest& request,
                                                             const detail::Indices& endogenous,
                                                             const detail::Indices& instruments,
                                                             const FitOptions& options) {
  using namespace detail;
  check_no_start(options, "InstrumentalInference");
  InferenceSample sample(request, options);
  InstrumentedColumns data(sample, endogenous, instruments);
  TwoStageFit fit(sample, data);
  const LinearPosterior estimates = fit.estimates();
  const double freedom = sample.test_freedom(fit.terms());
  Indices shown = data.exogenous_and(data.endogenous);
  std::ranges::sort(shown);
  TableParts table = sample.table(estimates, shown, freedom);
  const FittedRows rows(nullptr, false, Link::none, data.y - fit.residuals, data.y, sample.weights());
  table.influence = sample.on_all_rows(rows.influence(sample.effects() != nullptr ? Vector() : fit.leverages(),
                                                      fit.noise(), sample.parameters(fit.terms())));

  InstrumentalSummary summary(std::move(table));
  summary.model_ = sample.model(fit.solution(), request.origin.loss, estimates, fit.noise(), freedom, 0);
  summary.residual_freedom_ = sample.observations() - sample.parameters(fit.terms());
  summary.first_stages_ = fit.first_stages;
  summary.overidentification_ = fit.sargan();
  return summary;
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const InstrumentalSummary& s) {
  using detail::padded;
  out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
      << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12) << " degrees of freedom\n";
  for (const FirstStage& stage : s.first_stages_) {
    out << "First stage of " << detail::printable(stage.name) << ": " << stage.test
        << (s.first_stages_.size() > 1 ? "; conditional F " + padded(stage.conditional_f, 4) : "") << '\n';
    if (std::isnan(stage.test.statistic)) out << "There are too few clusters to say how strong the instruments are\n";
    if (stage.is_weak())
      out << "The instruments are weak for " << detail::printable(stage.name)
          << ", so its estimate may be biased and its interval too narrow\n";
  }
  if (s.overidentification_) out << "Sargan's test of overidentification: " << *s.overidentification_ << '\n';
  s.print_ending(out, s.model_.report().status);
  return out;
}

}  // namespace ridgeline
