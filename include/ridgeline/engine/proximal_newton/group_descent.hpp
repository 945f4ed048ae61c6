#pragma once

#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline::detail {

// Below, parameters are a matrix with a column an output, and a group is some of its rows.

inline double group_dot(const Matrix& A, const Matrix& B, const FeatureGroup& group) {
  double sum = 0;
  for (const Index j : group.features) sum += A.row(j).dot(B.row(j));
  return sum;
}

inline double group_norm(const Matrix& A, const FeatureGroup& group) { return std::sqrt(group_dot(A, A, group)); }

/// The subgradient of least size at `V`, where the smooth part has the gradient `G`.
inline Matrix group_violations(const std::vector<FeatureGroup>& groups, const Matrix& V, Matrix G) {
  for (const FeatureGroup& group : groups) {
    const double size = group_norm(V, group);
    const double pull = group_norm(G, group);
    for (const Index j : group.features) {
      if (size > 0) G.row(j) += group.weight / size * V.row(j);
      if (size == 0) G.row(j) *= pull > group.weight ? 1 - group.weight / pull : 0.0;
    }
  }
  return G;
}

/// How much the penalty grows from `V` to `V + step`, in a form that keeps the digits of a short step.
inline double group_growth(const std::vector<FeatureGroup>& groups, const Matrix& V, const Matrix& step) {
  const Matrix next = V + step;
  const Matrix both = V + next;
  double sum = 0;
  for (const FeatureGroup& group : groups) {
    const double sizes = group_norm(V, group) + group_norm(next, group);
    if (sizes > 0) sum += group.weight * group_dot(both, step, group) / sizes;
  }
  return sum;
}

/// Minimizes a quadratic plus a weighted sum of groups' norms.
///
/// 1. Take a few proximal gradient steps, which let groups enter and leave.
/// 2. On the groups that are not zero the objective is smooth, so take Newton's steps, which correlated features do
///    not slow. A group that a step carries past zero stops there.
/// 3. Repeat until no optimality condition is violated by much.
class GroupDescent {
 public:
  /// The quadratic's Hessian, on the parameters column after column.
  struct Quadratic {
    LinearMap times;
    Vector diagonal;  ///< or an estimate of it
    Matrix matrix;    ///< empty if it is too large, and then conjugate gradients take the place of Cholesky
  };

  /// The quadratic has the gradient `G` at the start `V`. The first two arguments must outlive this object.
  GroupDescent(const Quadratic& H, const std::vector<FeatureGroup>& groups, Matrix V, Matrix G)
      : H_(H), groups_(groups), V_(std::move(V)), G_(std::move(G)) {
    // A group's proximal map has a closed form only if its members take the same step.
    metric_ = as_matrix(H.diagonal, V_.rows()).rowwise().maxCoeff();
    for (const FeatureGroup& group : groups) {
      const double largest = gather(metric_, group.features).maxCoeff();
      for (const Index j : group.features) metric_[j] = largest;
    }
  }

  Matrix solve(double accuracy) {
    constexpr int most_rounds = 40;
    constexpr int gradient_steps = 3;
    constexpr int most_newton_steps = 30;
    double last = infinity;
    int idle = 0;  // rounds in which the violation did not fall
    for (int round = 0; round < most_rounds && idle < 4 && Heartbeat::pulse(); ++round) {
      for (int count = 0; count < gradient_steps; ++count) gradient_step();
      for (int count = 0; count < most_newton_steps && violation() > accuracy && newton_step(accuracy);) ++count;
      const double left = violation();
      if (left <= accuracy) break;
      idle += left < last ? 0 : 1;
      last = left;
    }
    return V_;
  }

 private:
  [[nodiscard]] double violation() const { return group_violations(groups_, V_, G_).lpNorm<Eigen::Infinity>(); }
  [[nodiscard]] Matrix curve(const Matrix& step) const { return as_matrix(H_.times(flat(step)), step.rows()); }

  /// Goes to `next` if that is lower.
  bool move_to(Matrix next, const Matrix& image) {
    const Matrix step = next - V_;
    if (!(step.cwiseProduct(G_ + image / 2).sum() + group_growth(groups_, V_, step) < 0)) return false;
    V_ = std::move(next);
    G_ += image;
    return true;
  }

  void gradient_step() {
    constexpr double stiffest = 1e12;  // times the diagonal; far beyond any number of features
    for (stiffness_ = std::max(stiffness_ / 2, 1.0); stiffness_ < stiffest; stiffness_ *= 2) {
      const Vector lengths = (metric_.array() > 0).select((stiffness_ * metric_).array().inverse(), 0.0);
      Matrix next = V_ - lengths.asDiagonal() * G_;
      for (const FeatureGroup& group : groups_) {
        const double size = group_norm(next, group);
        const double threshold = lengths[group.features[0]] * group.weight;
        for (const Index j : group.features) next.row(j) *= size > threshold ? 1 - threshold / size : 0.0;
      }
      const Matrix step = next - V_;
      const Matrix image = curve(step);
      if (step.cwiseProduct(image).sum() > stiffness_ * metric_.dot(step.rowwise().squaredNorm())) continue;
      move_to(std::move(next), image);
      return;
    }
  }

  /// Returns true if it dropped a group, after which another step is worth its cost.
  bool newton_step(double accuracy) {
    constexpr int most_halvings = 12;
    const Matrix direction = newton_direction(accuracy);
    // The length at which each group has no part left along its present direction.
    Vector crossings = Vector::Constant(std::ssize(groups_) + 1, infinity);
    for (Index g = 0; g < std::ssize(groups_); ++g) {
      const double inward = -group_dot(V_, direction, groups_[g]);
      if (inward > 0) crossings[g] = group_dot(V_, V_, groups_[g]) / inward;
    }
    const auto try_length = [&](double length) {
      Matrix next = V_ + length * direction;
      for (Index g = 0; g < std::ssize(groups_); ++g) {
        for (const Index j : groups_[g].features) next.row(j) *= crossings[g] <= length ? 0 : 1;
      }
      const Matrix image = curve(next - V_);
      return move_to(std::move(next), image);
    };
    const double first = std::min(crossings.minCoeff(), 1.0);
    for (int quarterings = 0; quarterings < 3; ++quarterings) {
      const double length = std::ldexp(1.0, -2 * quarterings);
      if (length > first && try_length(length)) return true;
    }
    if (try_length(first)) return first < 1;
    for (int halvings = 1; halvings <= most_halvings && !try_length(std::ldexp(first, -halvings));) ++halvings;
    return false;
  }

  /// The penalty's Hessian in a group is  weight / |v| (I - v v' / |v|^2).
  [[nodiscard]] Matrix newton_direction(double accuracy) const {
    Matrix is_open = (as_matrix(H_.diagonal, V_.rows()).array() > 0).cast<double>();
    Vector bend = Vector::Zero(V_.rows());               // weight / |v|
    Matrix radial = Matrix::Zero(V_.rows(), V_.cols());  // v / |v|
    for (const FeatureGroup& group : groups_) {
      const double size = group_norm(V_, group);
      for (const Index j : group.features) {
        is_open.row(j).setConstant(size > 0 ? 1 : 0);
        if (size == 0) continue;
        bend[j] = group.weight / size;
        radial.row(j) = V_.row(j) / size;
      }
    }
    const Matrix pull = -is_open.cwiseProduct(group_violations(groups_, V_, G_));
    if (H_.matrix.size() > 0) return by_cholesky(positive_entries(flat(is_open)), bend, radial, pull);

    const Matrix own = bend.asDiagonal() * (1 - radial.array().square()).matrix();
    const Vector diagonal = (H_.diagonal + flat(own)).cwiseMax(std::numeric_limits<double>::min());
    const auto times = [&](const Vector& v) -> Vector {
      Matrix across = as_matrix(v, V_.rows());
      for (const FeatureGroup& group : groups_) {
        const double along = group_dot(radial, across, group);
        for (const Index j : group.features) across.row(j) = bend[j] * (across.row(j) - along * radial.row(j));
      }
      across = (bend.array() > 0).cast<double>().matrix().asDiagonal() * across;
      return flat(is_open).cwiseProduct(H_.times(v) + flat(across));
    };
    const auto precondition = [&](const Vector& r) -> Vector { return r.cwiseQuotient(diagonal); };
    const auto is_done = [&](const Vector& r) { return r.lpNorm<Eigen::Infinity>() <= accuracy / 2; };
    constexpr int most_steps = 50;  // then the groups are worth revising
    return as_matrix(conjugate_gradient(times, precondition, flat(pull), most_steps, is_done).x, V_.rows());
  }

  [[nodiscard]] Matrix by_cholesky(const Indices& open, const Vector& bend, const Matrix& radial,
                                   const Matrix& pull) const {
    Matrix system = gather_rows(gather_rows(H_.matrix, open).transpose(), open);
    for (const FeatureGroup& group : groups_) {
      const double weight = bend[group.features[0]];
      Indices members;
      for (Index base = 0; weight > 0 && base < V_.size(); base += V_.rows()) {
        for (const Index j : group.features) members.push_back(IndexSet(open).find(base + j));
      }
      for (const Index a : members) {
        for (const Index b : members) system(b, a) += weight * ((a == b ? 1 : 0) - radial(open[a]) * radial(open[b]));
      }
    }
    Matrix direction = Matrix::Zero(V_.rows(), V_.cols());
    // Dependent columns make it singular. A lift of the diagonal only shortens the step.
    for (const double lift : {1e-14, 1e-11, 1e-6}) {
      Matrix L = system;
      L.diagonal() *= 1 + lift;
      if (!factor_large_cholesky(L)) continue;
      Vector step = gather(flat(pull), open);
      solve_cholesky(L, step);
      for (Index at = 0; at < step.size(); ++at) direction(open[at]) = step[at];
      break;
    }
    return direction;
  }

  const Quadratic& H_;
  const std::vector<FeatureGroup>& groups_;
  Matrix V_;
  Matrix G_;
  Vector metric_;         // the curvature that a gradient step assumes for each row,
  double stiffness_ = 1;  // times this
};

}  // namespace ridgeline::detail
