#pragma once

#include <ridgeline/engine/additive/basis.hpp>
#include <ridgeline/engine/additive/bordered_system.hpp>
#include <ridgeline/engine/additive_state.hpp>
#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

/// A fitted sum of the functions of a basis, and its normal posterior. The covariance of the coefficients is
/// `root' root`, plus the inverse of `precision` among the random levels.
struct AdditivePosterior {
  AdditiveBasis basis;
  Vector coef;
  Matrix root;
  LevelPairs pattern;
  Vector precision;
  std::vector<double> deviations;  ///< of the levels of each random factor, in the units of X
};

/// Evaluates one.
class AdditivePredictor : public AdditivePosterior {
 public:
  explicit AdditivePredictor(AdditivePosterior posterior) : AdditivePosterior(std::move(posterior)) {}

  [[nodiscard]] Index inputs() const {
    Index columns = basis.number_columns();
    for (const AdditiveBasis::Factor& factor : basis.factors) columns += factor.levels;
    return columns;
  }

  [[nodiscard]] Vector scores(const MixedMatrix& X) const {
    Vector sums = Vector::Zero(X.rows());
    for_rows(X, 20, [&](Range rows) {
      for (Index i = rows.first; i < rows.end(); ++i)
        basis.for_each_in_row(X, i, [&](Index j, double z) { sums[i] += z * coef[j]; }, NewLevel{*this, i, nullptr});
    });
    return sums;
  }

  [[nodiscard]] Vector variances(const MixedMatrix& X) const {
    const SparseInverse* within = pattern.levels() > 0 ? &level_inverse_.get()->inverse : nullptr;
    Vector sums = Vector::Zero(X.rows());
    for_rows(X, 20 + 2 * root.rows(), [&](Range rows) {
      Vector mapped(root.rows());
      std::vector<std::pair<Index, double>> levels;
      for (Index i = rows.first; i < rows.end(); ++i) {
        mapped.setZero();
        levels.clear();
        const auto add = [&](Index j, double z) {
          mapped += z * root.col(j);
          if (j >= basis.fixed) levels.emplace_back(j - basis.fixed, z);
        };
        basis.for_each_in_row(X, i, add, NewLevel{*this, i, &sums[i]});
        sums[i] += mapped.squaredNorm() + (within != nullptr ? within->quadratic_form(levels) : 0.0);
      }
    });
    return sums;
  }

  /// `root` times the weighted sum of the rows' functions.
  [[nodiscard]] Vector spread(const MixedMatrix& X, const Vector& weights) const {
    Vector sums = Vector::Zero(basis.size);
    for (Index i = 0; i < X.rows(); ++i)
      basis.for_each_in_row(X, i, [&](Index j, double z) { sums[j] += weights[i] * z; }, NewLevel{*this, i, nullptr});
    return root * sums;
  }

  /// Of the curve in that column.
  [[nodiscard]] Marginal<double> effect(Index column, const Vector& values) const {
    const auto curve = std::ranges::find(basis.curves, column, &AdditiveBasis::Curve::column);
    if (curve == basis.curves.end()) reject(at_column(column), " has no curve");
    Marginal<double> marginal{Vector(values.size()), Vector(values.size())};
    for (Index i = 0; i < values.size(); ++i) {
      const NaturalSpline::Piece& piece = curve->spline.pieces()[curve->spline.locate(values[i])];
      const Vector z = piece.at(values[i]);
      marginal.mean[i] = z.dot(coef.segment(curve->first + piece.first, 4));
      marginal.variance[i] = (root.middleCols(curve->first + piece.first, 4) * z).squaredNorm();
    }
    return marginal;
  }

  [[nodiscard]] RandomEffect random_effect(Index r, std::string name, double freedom, Vector standard_errors) const {
    const AdditiveBasis::Factor& factor = basis.random_factors()[r];
    return {std::move(name),
            factor.categorical,
            deviations[r],
            freedom,
            coef.segment(factor.first + 1, factor.levels) / factor.scale,
            std::move(standard_errors),
            factor.has_base ? std::optional(coef[factor.first] / factor.scale) : std::nullopt};
  }

  /// The coefficients of these linear columns of X, in its units, and last the intercept.
  [[nodiscard]] LinearPosterior estimates(const Indices& columns) const {
    const Index last = std::ssize(columns);
    Vector mean(last + 1);
    Matrix spread(last + 1, root.rows());
    const auto set = [&](Index place, Index function, double scale) {
      mean[place] = coef[function] / scale;
      spread.row(place) = root.col(function) / scale;
    };
    set(last, 0, 1);
    for (Index place = 0; place < last; ++place) {
      const AdditiveBasis::Term term = basis.linear_term(columns[place]);
      set(place, term.function, term.scale);
      mean[last] -= term.center * mean[place];
      spread.row(last) -= term.center * spread.row(place);
    }
    return {std::move(mean), std::move(spread)};
  }

 private:
  struct LevelInverse {
    explicit LevelInverse(SparseCholesky factored) : factor(std::move(factored)), inverse(factor) {}

    SparseCholesky factor;
    SparseInverse inverse;
  };

  /// Refuses one of a linear categorical, and adds the variance of a random one.
  struct NewLevel {
    const AdditivePredictor& model;
    Index row;
    double* variance;

    void operator()(const AdditiveBasis::Factor& factor, double value) const {
      if (!factor.is_random)
        reject(at_row(row), " has a level of categorical ", factor.categorical,
               " that the fit did not have, and only a random categorical can have new levels");
      if (variance != nullptr)
        *variance +=
            std::pow(value * factor.scale * model.deviations[&factor - model.basis.random_factors().data()], 2);
    }
  };

  void for_rows(const MixedMatrix& X, Index cost, FunctionRef<void(Range)> body) const {
    if (X.numbers().cols() != basis.number_columns() || X.categoricals().size() != basis.factors.size()) {
      reject("X has ", X.numbers().cols(), " columns of numbers and ", X.categoricals().size(),
             " categoricals, but the model was fitted on ", basis.number_columns(), " and ", basis.factors.size());
    }
    for (const AdditiveBasis::Factor& factor : basis.factors) {
      if (X.rows() > 0 && (X.categoricals()[factor.categorical].values.size() > 0) != factor.has_values)
        reject("categorical ", factor.categorical, factor.has_values ? " needs" : " has",
               " values, but was fitted with", factor.has_values ? " them" : " none");
    }
    parallel_ranges(X.rows(), threads_for(X.rows(), cost), [&](int, Range rows) { body(rows); });
  }

  // Only variances need it.
  Lazy<std::unique_ptr<const LevelInverse>> level_inverse_{[this] {
    SparseCholesky factor = level_factor(pattern);
    if (!factor.factor(pattern.matrix(precision)))
      reject("the precision of the random levels is not positive definite");
    return std::make_unique<const LevelInverse>(std::move(factor));
  }};
};

/// Gives a table the estimates of its columns, and what its marginal effects need.
inline void complete_table(const AdditiveState& state, TableParts& table) {
  table.estimates = state.predictor->estimates(table.columns);
  table.settings = state.report.settings;
  table.link = state.link;
  table.has_intercept = table.has_mean = !state.origin.own;
  table.scores = [predictor = state.predictor, input = state.origin.input](const MixedMatrix& X, const Vector& offset) {
    input.check_prediction(offset, X.rows(), 1);
    return offset.size() > 0 ? Vector(predictor->scores(X) + offset) : predictor->scores(X);
  };
  table.spread = [predictor = state.predictor](const MixedMatrix& X, const Vector& weights) {
    return predictor->spread(X, weights);
  };
}

}  // namespace ridgeline::detail
