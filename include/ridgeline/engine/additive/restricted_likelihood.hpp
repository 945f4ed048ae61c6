#pragma once

#include <ridgeline/engine/additive/penalized_fit.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>

namespace ridgeline::detail {

/// Parameters that share a penalty: a curve's bends, or a categorical's levels. Each is taken to be normal, with a
/// variance of 1 / lambda times the dispersion.
///
/// The search is over  x = log(1 + information / lambda).  That goes with the variance near zero, so that Newton's
/// method can reach zero, and with its logarithm further on.
struct PenaltyBlock {
  /// Stands for a variance of zero. The gradient loses as many digits as this has zeros.
  static constexpr double least = 1e-7;

  Range range;
  double information;  ///< that the data have on one parameter
  double most;         ///< of x
  double x;

  [[nodiscard]] double lambda() const { return information / std::expm1(x); }
  void set_lambda(double lambda) { x = std::clamp(std::log1p(information / lambda), least, most); }
  [[nodiscard]] bool is_zero() const { return x == least; }

  /// Its effective degrees of freedom.
  [[nodiscard]] double freedom(const BorderedSystem::Inverse& inverse) const {
    const Index fixed = inverse.root.rows();
    const double own = lambda();
    double sum = 0;
    for (Index j = range.first; j < range.end(); ++j)
      sum += 1 - own * (j < fixed ? inverse.root.col(j).squaredNorm() : inverse.levels[j - fixed]);
    return sum;
  }
};

/// Chooses the strengths of the penalties. With D the least penalized loss, H its Hessian and q a block's size, minus
/// the restricted log likelihood is, by Laplace's approximation (Wood, 2011),
///
///     V = D / dispersion + (log det H - sum q log lambda) / 2.
///
/// A dispersion that is unknown is Pearson's estimate. Under the squared loss all this is exact. The gradient holds any
/// tilt of the fit still.
class RestrictedLikelihood {
 public:
  /// The first four must outlive this object. `spare_rows` are the observations less the unpenalized parameters.
  RestrictedLikelihood(const AdditiveLikelihood& likelihood, const AdditiveRows& rows,
                       const AdditiveParameters& parameters, PenalizedFit& fit, double spare_rows)
      : likelihood_(likelihood), rows_(rows), parameters_(parameters), fit_(fit), spare_rows_(spare_rows) {}

  std::vector<PenaltyBlock> blocks{};
  /// If set, it may raise an estimate of the dispersion.
  std::function<double(double)> raise_dispersion{};

  /// From now on. `guess` gives its units.
  void estimate_dispersion(double guess) { dispersion_ = first_dispersion_ = guess > 0 ? guess : 1.0; }
  [[nodiscard]] bool estimates_dispersion() const { return first_dispersion_ > 0; }
  [[nodiscard]] double dispersion() const { return dispersion_; }
  /// It stands for rounding, so that an exact fit has a maximum too.
  [[nodiscard]] double least_dispersion() const { return 1e-24 * first_dispersion_; }

  void set_lambdas() {
    for (const PenaltyBlock& block : blocks)
      fit_.lambda.segment(block.range.first, block.range.size).setConstant(block.lambda());
  }

  /// Fits at the blocks' penalties. Returns false if that fails.
  [[nodiscard]] bool refit() {
    set_lambdas();
    return fit_.minimize(dispersion_);
  }

  /// V, up to a constant that holds until the next gradient.
  [[nodiscard]] double value() const {
    double sum = fit_.system().log_determinant();
    if (fit_.is_frozen() && determinant_slope_.size() > 0) sum += determinant_slope_.dot(fit_.w());
    for (const PenaltyBlock& block : blocks) sum -= static_cast<double>(block.range.size) * std::log(block.lambda());
    return sum / 2 +
           (estimates_dispersion() ? spare_rows_ / 2 * std::log(dispersion_here()) : fit_.loss() + fit_.penalty());
  }

  /// At the last gradient.
  [[nodiscard]] const Vector& freedoms() const { return freedoms_; }
  /// Likewise, the gradient of log det A by the fixed parameters, where A is the levels' block of H. Empty if it is
  /// zero.
  [[nodiscard]] const Vector& level_slope() const { return level_slope_; }

  /// Of such a `value`. The coefficients are found to within 1e-6 standard errors.
  [[nodiscard]] double noise(double value) const {
    const double of_residuals = estimates_dispersion() ? std::sqrt(spare_rows_ * first_dispersion_ / dispersion_) : 0.0;
    return 1e-5 + value_noise * (std::abs(value) + of_residuals);
  }

  /// Finds what the gradient needs of the rows: Pearson's statistic, and if it is to be `exact`, how their curvatures
  /// follow the fit. While the fit is frozen, those stand.
  void read_rows(bool exact) {
    if (fit_.is_quadratic() || likelihood_.coupled) return;
    if (estimates_dispersion()) {
      pearson_excess_ = likelihood_.pearson(rows_, fit_.coefficients()) / 2 - fit_.loss();
      if (raise_dispersion && count() > 0)
        pearson_excess_ += spare_rows_ / 2 * (raise_dispersion(dispersion_here()) - dispersion_here());
    }
    if (!exact || count() == 0) return;
    const BorderedSystem::Inverse& inverse = fit_.system().inverse();
    const auto [whole, of_levels] =
        likelihood_.determinant_gradients(rows_, fit_.coefficients(), parameters_.covariance(inverse), inverse.within);
    determinant_slope_ = parameters_.gradient(whole);
    if (inverse.within.size() > 0) level_slope_ = fit_.system().eliminated(parameters_.gradient(of_levels));
  }

  /// Projected Newton steps, until the gradient is under `tolerance` in standard errors. It adds to the `report`.
  void maximize(double tolerance, Report& report, const IterationCallback& on_iteration, int most_steps = 100) {
    report.status = Status::stalled;
    Derivatives last;
    for (int steps = 0; steps > 0 || refit(); ++steps, ++report.iterations) {
      Derivatives now = differentiate();
      const Indices open = movable(now, report.optimality);
      report.objective = value();
      const bool is_wanted = show_iteration(
          on_iteration,
          {.iteration = report.iterations, .objective = report.objective, .optimality = report.optimality});
      if (!is_wanted || report.optimality <= tolerance || steps == most_steps) {
        report.status = !is_wanted           ? Status::cancelled
                        : steps < most_steps ? Status::converged
                                             : Status::max_iterations;
        break;
      }
      if (open.empty() || !search_along(newton_step(now, last, open), now)) break;
      last = std::move(now);
    }
    if (Heartbeat::is_refused()) report.status = Status::cancelled;
  }

 private:
  /// Of V by x.
  struct Derivatives {
    Vector x;
    Vector gradient;
    Matrix hessian;
  };

  [[nodiscard]] Index count() const { return std::ssize(blocks); }

  [[nodiscard]] double dispersion_here() const {
    return 2 * std::max(fit_.loss() + pearson_excess_ + fit_.penalty(), 0.0) / spare_rows_ + least_dispersion();
  }

  /// The gradient is exact. The Hessian holds the rows' curvatures still. Where it would need the whole inverse among
  /// the levels, it is the average information (Gilmour, Thompson and Cullis, 1995).
  Derivatives differentiate() {
    if (!fit_.is_frozen()) read_rows(true);
    if (estimates_dispersion()) dispersion_ = dispersion_here();
    const BorderedSystem::Inverse& inverse = fit_.system().inverse();
    const Vector pulls = fit_.lambda.cwiseProduct(fit_.w());
    Derivatives d{Vector(count()), Vector(count()), Matrix(count(), count())};
    Vector through_fit = -2 / dispersion_ * fit_.tilt;  // twice the gradient of V by w
    if (determinant_slope_.size() > 0) through_fit += determinant_slope_;

    // First by the logarithms of the variances.
    Vector sizes(count());
    freedoms_.resize(count());
    const auto dot_on = [](Range range, const Vector& a, const Vector& b) {
      return a.segment(range.first, range.size).dot(b.segment(range.first, range.size));
    };
    for (Index j = 0; j < count(); ++j) {
      const Range own = blocks[j].range;
      Vector move = Vector::Zero(pulls.size());  // of w
      move.segment(own.first, own.size) = pulls.segment(own.first, own.size);
      move = fit_.system().solve(move);
      sizes[j] = dot_on(own, pulls, fit_.w()) / dispersion_;
      freedoms_[j] = blocks[j].freedom(inverse);
      d.x[j] = blocks[j].x;
      d.gradient[j] = (freedoms_[j] - sizes[j] + through_fit.dot(move)) / 2;
      if (likelihood_.coupled && !fit_.is_frozen()) d.gradient[j] += fit_.determinant_slope(move) / 2;
      for (Index k = 0; k < count(); ++k)
        d.hessian(k, j) = ((j == k ? sizes[j] : 0.0) - dot_on(blocks[k].range, pulls, move) / dispersion_) / 2;
    }
    const Vector rates = 1 - (-d.x.array()).exp();  // of x, by those logarithms
    add_exact_terms(inverse.root, rates, d);
    if (estimates_dispersion()) d.hessian -= sizes * sizes.transpose() / (2 * spare_rows_);
    d.gradient.array() /= rates.array();
    for (Index j = 0; j < count(); ++j) d.hessian.col(j).array() /= rates[j] * rates.array();
    return d;
  }

  /// Turns the average information among the curves into the second derivatives.
  void add_exact_terms(const Matrix& root, const Vector& rates, Derivatives& d) const {
    const auto columns = [&](Index j) { return columns_in(root).block(blocks[j].range, {0, root.rows()}); };
    for (Index j = 0; j < count() && blocks[j].range.first < root.rows(); ++j) {
      for (Index k = 0; k <= j; ++k) {
        Matrix part = std::sqrt(blocks[j].lambda()) * std::sqrt(blocks[k].lambda()) * products(columns(j), columns(k));
        if (j == k) part.diagonal().array() -= 1;
        d.hessian(j, k) = d.hessian(k, j) = 2 * d.hessian(j, k) - part.squaredNorm() / 2;
      }
      d.hessian(j, j) += rates[j] * d.gradient[j];
    }
  }

  /// The blocks that no bound holds. The `optimality` is the largest slope, of all but those that are held at zero.
  [[nodiscard]] Indices movable(const Derivatives& d, double& optimality) const {
    const Vector& gradient = d.gradient;
    Indices open;
    optimality = 0;
    for (Index j = 0; j < count(); ++j) {
      if (blocks[j].is_zero() && gradient[j] >= 0) continue;
      const double slope = std::abs(gradient[j]) / std::sqrt(std::max(d.hessian(j, j), 1.0));
      optimality = slope <= optimality ? optimality : slope;  // keeps a NaN
      if (blocks[j].x < blocks[j].most || gradient[j] > 0) open.push_back(j);
    }
    return open;
  }

  /// After a short step, a BFGS update supplies what the Hessian leaves out along it.
  [[nodiscard]] Vector newton_step(const Derivatives& now, const Derivatives& last, const Indices& open) const {
    const Vector gradient = gather(now.gradient, open);
    Matrix M = gather_rows(gather_rows(now.hessian, open).transpose(), open);
    M.diagonal() = M.diagonal().cwiseAbs() + 0.05 * gradient.cwiseAbs();
    if (last.x.size() > 0 && (now.x - last.x).lpNorm<Eigen::Infinity>() < 0.5) {
      const Vector moved = gather(Vector(now.x - last.x), open);
      const Vector change = gather(Vector(now.gradient - last.gradient), open);
      const Vector expected = M * moved;
      if (moved.dot(expected) > 0 && moved.dot(change) > 0.1 * moved.dot(expected))
        M += change * change.transpose() / moved.dot(change) - expected * expected.transpose() / moved.dot(expected);
    }
    Matrix L;
    const auto try_factor = [&](double jitter) {
      L = M;
      L.diagonal() = (1 + jitter) * M.diagonal().array() + 1e-12;
      return factor_cholesky(L);
    };
    Vector step = -gradient;
    if (factor_with_jitter({0, 0.1, 1, 10, 1e3}, try_factor)) solve_cholesky(L, step);
    Vector all = Vector::Zero(count());
    for (Index at = 0; at < step.size(); ++at) all[open[at]] = step[at];
    return all;
  }

  /// For a balanced categorical V is a multiple of  x + c exp(-x),  whose minimum is -log(1 - d) away when Newton's
  /// step is d. The search bends so.
  bool search_along(const Vector& step, const Derivatives& from) {
    constexpr double longest = 0.98;  // a step of 4
    const double before = value();

    const auto try_step = [&](double length) {
      double slope = 0;
      for (Index j = 0; j < count(); ++j) {
        const double move = -std::log1p(-std::min(length * step[j], longest));
        blocks[j].x = std::clamp(from.x[j] + move, PenaltyBlock::least, blocks[j].most);
        slope += from.gradient[j] * (blocks[j].x - from.x[j]);
      }
      return refit() && value() <= before + sufficient_decrease * std::min(slope, 0.0) + noise(before);
    };
    if (backtracking_search(1, 20, try_step)) return true;
    try_step(0);
    return false;
  }

  const AdditiveLikelihood& likelihood_;
  const AdditiveRows& rows_;
  const AdditiveParameters& parameters_;
  PenalizedFit& fit_;
  double spare_rows_;
  double dispersion_ = 1;
  double first_dispersion_ = 0;
  double pearson_excess_ = 0;  // of half Pearson's statistic over the loss
  Vector freedoms_;
  Vector determinant_slope_;  // of log det H, by w
  Vector level_slope_;
};

}  // namespace ridgeline::detail
