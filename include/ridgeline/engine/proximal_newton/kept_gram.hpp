#pragma once

#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// The Hessian of the loss over a superset of the working set's features, kept from step to step and along a path. That
/// of the squared loss never changes. Any other follows the steps by BFGS updates, until its owner has it formed anew.
///
/// Paths on dense data need it: they take nearly twice as long with a new Gram matrix for each step.
class KeptGram {
 public:
  /// `objective` must outlive this object.
  explicit KeptGram(const Objective& objective) : objective_(objective) {}

  /// Whether the last result of `hessian` was the true one, to a double's precision.
  [[nodiscard]] bool is_exact() const { return precision_ == Precision::full && !is_updated_; }

  [[nodiscard]] bool is_updated() const { return is_updated_; }

  void forget() {
    gram_.resize(0, 0);
    is_updated_ = false;
  }

  /// Takes in a step of the parameters, and the change that it made in the gradient of the smooth part.
  void update(const Vector& step, const Vector& change) {
    if (gram_.size() == 0 || is_constant()) return;
    const Indices places = objective_.places_of(features_);
    const Vector s = gather(step, places);
    Vector y = gather(change, places);
    for (Index i = 0; i < y.size(); ++i) y[i] -= objective_.l2()[places[i] % objective_.l2().size()] * s[i];
    const Vector image = gram_ * s;
    const double met = y.dot(s);
    const double expected = image.dot(s);
    if (!(met > expected / 2 && met < 2 * expected)) return forget();
    for (Index j = 0; j < s.size(); ++j) gram_.col(j) += y[j] / met * y - image[j] / expected * image;
    is_updated_ = true;
  }

  /// That of the `model`, with its L2 penalty.
  Matrix hessian(const WorkingSet& set, const QuadraticModel& model, const CurvedRows& rows) {
    cover(set.any_output, rows);
    const Index m = std::ssize(features_) + 1;
    Indices places;
    Indices intercepts;
    for (Index k = 0; k < objective_.outputs(); ++k) {
      for (const Index j : set.features[k]) places.push_back(k * m + IndexSet(features_).find(j));
      intercepts.push_back(std::ssize(places));
      places.push_back(k * m + m - 1);
    }
    Matrix H(set.size(), set.size());
    for (Index j = 0; j < set.size(); ++j) {
      for (Index i = 0; i < set.size(); ++i) H(i, j) = gram_(places[i], places[j]);
      H(j, j) += model.l2[j];
    }
    if (rows.is_of_classes()) pin_common_shift(H, intercepts);
    return H;
  }

 private:
  [[nodiscard]] bool is_constant() const { return objective_.loss().properties().is_quadratic; }

  void cover(const Indices& wanted, const CurvedRows& rows) {
    const StandardizedMatrix& design = objective_.matrix();
    const Index p = design.features();
    // A float Hessian takes half the time and costs a step or two more. If more, it is too ill-conditioned.
    const int float_steps = is_constant() ? 8 : 24;
    const bool large = !design.is_sparse() && design.rows() >= p && float_pays(design.rows(), p * objective_.outputs());
    const Precision precision = large && ++steps_ <= float_steps ? Precision::single : Precision::full;
    if (gram_.size() > 0 && precision == precision_ && std::ranges::includes(features_, wanted)) return;
    features_ = wanted;
    // Once the partial Gram matrices have cost a quarter as much as the whole one, build that and keep it.
    work_ = (is_constant() ? work_ : 0) + std::ssize(wanted) * std::ssize(wanted);
    const bool keeps_all = is_constant() || (is_tall(objective_.shape()) && objective_.outputs() == 1);
    if (keeps_all && 4 * work_ > p * p && p <= (design.is_sparse() ? sparse_gram_size : design.rows()))
      features_ = positive_entries(gather(design.scale(), design.all_features()));
    gram_ = Hessian(rows, Vector::Zero(design.cols()), features_).matrix(precision);
    precision_ = precision;
    is_updated_ = false;
  }

  const Objective& objective_;
  Indices features_;
  Matrix gram_;
  Precision precision_ = Precision::full;
  bool is_updated_ = false;
  Index work_ = 0;
  int steps_ = 0;
};

}  // namespace ridgeline::detail
