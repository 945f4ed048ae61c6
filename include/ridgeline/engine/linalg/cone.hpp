#pragma once

#include <ridgeline/engine/linalg/cholesky.hpp>

namespace ridgeline::detail {

/// The point nearest to `target` in the cone of the d with a . d >= 0 for every column a of `A`. Those must have unit
/// length. It is `target + A alpha` for the alpha >= 0 that makes it shortest, which Lawson and Hanson's active-set
/// method finds. Each a . d may fall short by `slack` times |d|. Nothing if rounding keeps it from finishing.
inline std::optional<Vector> project_on_cone(const Matrix& A, const Vector& target, double slack) {
  constexpr double vanished = 1e-10;  // of the target; what is left then is rounding
  const Index n = A.rows();
  Indices active;
  Vector alpha = Vector::Zero(A.cols());
  Matrix Q = Matrix::Zero(n, n);  // the active columns are Q L', by Gram and Schmidt
  Matrix L = Matrix::Zero(n, n);
  const auto without_first = [&](Index count, Vector v, Vector& components) {
    components.setZero(count);
    for (Index at = 0; at < 2 * count; ++at) {  // twice is enough for orthogonality
      const double component = Q.col(at % count).dot(v);
      components[at % count] += component;
      v -= component * Q.col(at % count);
    }
    return v;
  };
  Vector d = target;
  Vector components;
  for (Index round = 0; round < 10 * n; ++round) {
    if (d.norm() <= vanished * target.norm() || std::ssize(active) == n) return Vector::Zero(n);
    const Vector shortfalls = -(A.transpose() * d);
    if (shortfalls.maxCoeff() <= slack * d.norm()) return d;
    active.push_back(place_of_largest(shortfalls));
    for (Index changed = std::ssize(active) - 1; changed >= 0;) {
      for (Index k = changed; k < std::ssize(active); ++k) {
        const Vector rest = without_first(k, A.col(active[k]), components);
        L.row(k).head(k) = components;
        L(k, k) = rest.norm();
        Q.col(k) = rest / L(k, k);
      }
      d = without_first(std::ssize(active), target, components);
      solve_upper(L, components);
      // Go toward the best alpha on the active columns, which is minus that, until one reaches zero and leaves.
      double length = 1;
      changed = -1;
      for (Index k = 0; k < components.size(); ++k) {
        const double limit = components[k] > 0 ? alpha[active[k]] / (alpha[active[k]] + components[k]) : infinity;
        if (limit < length) std::tie(length, changed) = std::pair(limit, k);
      }
      for (Index k = 0; k < components.size(); ++k) alpha[active[k]] -= length * (components[k] + alpha[active[k]]);
      if (changed < 0) break;
      alpha[active[changed]] = 0;
      active.erase(active.begin() + changed);
    }
  }
  return std::nullopt;
}

}  // namespace ridgeline::detail
