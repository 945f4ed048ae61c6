#pragma once

#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// The Hessian of the loss over a superset of the working set's features, kept from step to step and along a path. That
/// of the squared loss never changes, and grows by the features that are new. Any other follows the steps by BFGS
/// updates, until its owner has it formed anew.
///
/// Paths on dense data need it: they take nearly twice as long with a new Gram matrix for each step.
class KeptGram {
 public:
  /// `objective` must outlive this object.
  explicit KeptGram(const Objective& objective) : objective_(objective), places_(objective.matrix().features(), -1) {}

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
      for (const Index j : set.features[k]) places.push_back(k * m + places_[j]);
      intercepts.push_back(std::ssize(places));
      places.push_back(k * m + m - 1);
    }
    Matrix H = large_matrix(set.size(), set.size());
    for (Index j = 0; j < set.size(); ++j) {
      const double* column = &gram_(0, places[j]);
      std::ranges::transform(places, &H(0, j), [=](Index at) { return column[at]; });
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
    if (precision != precision_ || gram_.size() == 0) clear();
    Indices fresh;
    std::ranges::copy_if(wanted, std::back_inserter(fresh), [&](Index j) { return places_[j] < 0; });
    if (gram_.size() > 0 && fresh.empty()) return;

    const bool can_grow = is_constant() && !design.is_sparse() && !design.is_pooled() && objective_.outputs() == 1;
    if (!can_grow || 2 * (features_.size() + fresh.size()) > 3 * wanted.size()) {
      clear();
      fresh = wanted;
    }
    if (whole_pays(std::ssize(fresh), can_grow)) {
      fresh.clear();
      for (Index j = 0; j < p; ++j) {
        if (design.scale()[j] != 0 && places_[j] < 0) fresh.push_back(j);
      }
    }
    precision_ = precision;
    add(fresh, rows);
  }

  /// Once the partial Gram matrices have cost a good part of the whole one, that is built and kept. It can wait longer
  /// if it would grow from them.
  bool whole_pays(Index added, bool can_grow) {
    constexpr Index cost_of_copy = 64;  // of a feature, in products with others
    const StandardizedMatrix& design = objective_.matrix();
    const Index p = design.features();
    const Index known = std::ssize(features_);
    work_ = (is_constant() ? work_ : 0) + added * (2 * known + added) + cost_of_copy * known;
    const bool keeps_all = is_constant() || (is_tall(objective_.shape()) && objective_.outputs() == 1);
    return keeps_all && (can_grow ? 1 : 4) * work_ > p * p &&
           p <= (design.is_sparse() ? sparse_gram_size : design.rows());
  }

  void add(const Indices& fresh, const CurvedRows& rows) {
    const Index known = std::ssize(features_);
    for (const Index j : fresh) {
      places_[j] = std::ssize(features_);
      features_.push_back(j);
    }
    is_updated_ = false;
    if (known == 0) {
      gram_ = Hessian(rows, Vector::Zero(objective_.matrix().cols()), features_).matrix(precision_);
      return;
    }
    Matrix grown = rows.design().gram(rows.curvature().entry(0, 0), features_, precision_, known);
    grown.topLeftCorner(known, known) = gram_.topLeftCorner(known, known);
    gram_ = std::move(grown);
  }

  void clear() {
    for (const Index j : std::exchange(features_, {})) places_[j] = -1;
    forget();
  }

  const Objective& objective_;
  Indices features_;  // in the order in which they came
  Indices places_;    // of each feature among those, or -1
  Matrix gram_;
  Precision precision_ = Precision::full;
  bool is_updated_ = false;
  Index work_ = 0;
  int steps_ = 0;
};

}  // namespace ridgeline::detail
