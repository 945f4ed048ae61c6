#pragma once

#include <ridgeline/engine/inference/sample.hpp>
#include <ridgeline/engine/inference/wald_tests.hpp>

namespace ridgeline::detail {

/// Least squares on some dense columns, for any number of targets.
class Stage {
 public:
  /// The sample must outlive this object. `resolutions` has the rounding of each column, as a share of its spread.
  Stage(const InferenceSample& sample, Matrix columns, const Vector& resolutions)
      : sample_(sample),
        design_(design_over(DenseView(std::make_shared<const Matrix>(std::move(columns))), sample.weights(),
                            sample.effects() == nullptr && sample.request().statement.fit_intercept, epsilon)) {
    design_->set_resolutions(resolutions);
    design_->standardize(Vector::Zero(design_->features()));
    wald_ = Wald::of(*design_, Vector::Ones(design_->rows()), Vector());
  }

  /// The columns that are constant, or that the earlier ones explain.
  [[nodiscard]] Indices open_columns() const {
    Indices open = dead_features(*design_);
    if (open.empty() && !wald_) open = Wald::dependent(*design_);
    if (open.empty() && !wald_) reject_nearly_dependent();
    return open;
  }

  /// The coefficients, and then the intercept.
  [[nodiscard]] Solution fit(const Vector& target) const {
    return solve(sample_.request().statement.problem(design_, target, 0), exact_fit, {}, {});
  }
  [[nodiscard]] Vector scores(const Matrix& parameters) const { return design_->times(design_->from_user(parameters)); }

  /// Only if no column is open.
  [[nodiscard]] Wald wald(const Vector& residuals) const {
    return wald_.value().with_slopes(-residuals);
  }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  const InferenceSample& sample_;
  std::shared_ptr<Design> design_;
  std::optional<Wald> wald_;
};

/// The terms of a sample as dense columns, less what any absorbed effects explain, and the role of each. Its lists hold
/// places among the terms.
class InstrumentedColumns {
 public:
  InstrumentedColumns(const InferenceSample& sample, const Indices& of_endogenous, const Indices& of_instruments)
      : endogenous(places_of(sample, of_endogenous, "endogenous")),
        instruments(places_of(sample, of_instruments, "instruments")) {
    for (Index j = 0; j < std::ssize(sample.terms()); ++j) {
      const Index roles = std::ranges::count(endogenous, j) + std::ranges::count(instruments, j);
      if (roles > 1) reject(sample.describe({j}), " is listed twice among the endogenous columns and the instruments");
      if (roles == 0) exogenous.push_back(j);
    }
    if (endogenous.empty()) reject("two-stage least squares needs an ", at_setting("endogenous"), " column");
    if (instruments.size() < endogenous.size())
      reject(sample.describe(endogenous), endogenous.size() == 1 ? " needs" : " need", " at least ", endogenous.size(),
             " ", at_setting("instruments"), ", but there ", instruments.size() == 1 ? "is " : "are ",
             instruments.size());
    const Problem& problem = sample.problem();
    FixedEffects::Residuals within{std::static_pointer_cast<Design>(problem.rows), *problem.targets, {}};
    if (sample.effects() != nullptr)
      within = sample.effects()->residuals(Vector::Ones(problem.rows->rows()), *problem.targets);
    read(*within.design);
    y = within.target;
    effects = std::move(within.fits);
  }

  Indices endogenous;
  Indices instruments;
  Indices exogenous;
  Matrix columns;
  Vector resolutions;
  Vector y;
  Matrix effects;  ///< the absorbed ones that fit each column, and y

  /// The exogenous columns, and then these.
  [[nodiscard]] Indices exogenous_and(const Indices& more) const {
    Indices all = exogenous;
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  [[nodiscard]] Matrix select(const Indices& places) const {
    Matrix some = large_matrix(columns.rows(), std::ssize(places));
    for (Index j = 0; j < some.cols(); ++j) some.col(j) = columns.col(places[j]);
    return some;
  }

 private:
  static Indices places_of(const InferenceSample& sample, const Indices& wanted, const char* setting) {
    Indices places;
    for (const Index j : wanted) {
      places.push_back(IndexSet(sample.terms()).find(j));
      if (places.back() < 0)
        reject(at_setting(setting), " names column ", j, ", which X does not have, or which is absorbed");
    }
    std::ranges::sort(places);
    return places;
  }

  void read(const Design& design) {
    const Index count = design.features();
    check_memory("the columns of the two stages", design.rows(), count, 4, ": absorb the large categoricals");
    columns = large_matrix(design.rows(), count);
    resolutions.resize(count);
    for (Index j = 0; j < count; ++j) resolutions[j] = design.resolution(j);
    // Scaling is by powers of two, or by zero for a column of zeros.
    const Vector units = (design.scale().array() > 0).select(design.scale().array().inverse(), 0.0).head(count);
    Matrix block;
    for_blocks({0, design.rows()}, 256, [&](Range rows) {
      design.copy_rows(rows, design.all_features(), block, false);
      columns.middleRows(rows.first, rows.size) = (units.asDiagonal() * block.topRows(count)).transpose();
    });
    for (const Index j : dead_features(design)) columns.col(j).setZero();
  }
};

}  // namespace ridgeline::detail
