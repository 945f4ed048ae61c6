#pragma once

#include <Eigen/Eigenvalues>
#include <ridgeline/engine/additive/bordered_system.hpp>
#include <ridgeline/engine/additive/rows.hpp>
#include <ridgeline/engine/linalg/independent_columns.hpp>

namespace ridgeline::detail {

/// The parameters in which an additive model is fitted, and in which every penalty is a sum of squares.
///
/// First come the plain ones: the coefficients of the constant, of the numbers and of the linear levels, less those
/// that the data leave open. Then each curve has a straight line and its bends, all centred. The bends are in Demmler
/// and Reinsch's basis, in which they are also orthogonal on the data, from the smoothest on. Last come the levels.
class AdditiveParameters {
 public:
  /// `gram` is a result of `add_gram`, and `means` has each function's mean over the rows.
  AdditiveParameters(const AdditiveRows& rows, const Vector& gram, const Vector& means)
      : rows_(rows), basis_(rows.basis()) {
    const Matrix corner = corner_of(gram);
    for (const AdditiveBasis::Curve& curve : basis_.curves) {
      const auto [first, size] = curve.range();
      maps_.push_back(centred_curves(curve.spline, corner.block(first, first, size, size), means.segment(first, size),
                                     rotations_.emplace_back()));
    }
    plain_ = identity_order(1 + std::ssize(basis_.numbers));
    for (const AdditiveBasis::Factor& factor : basis_.factors) {
      const Index skipped = factor.has_base || factor.has_values ? 1 : 2;  // without a base, the first level is one
      for (Index j = factor.first + skipped; !factor.is_random && j < factor.range().end(); ++j) plain_.push_back(j);
    }
    leave_out_open_ones(corner);
  }

  /// The function of each plain parameter.
  [[nodiscard]] const Indices& plain() const { return plain_; }
  /// The functions that were left out, and the curves whose line the constant and the other lines explain.
  [[nodiscard]] const Indices& left_out() const { return left_out_; }
  [[nodiscard]] const Indices& open_curves() const { return open_curves_; }

  /// The parameters of a curve, with its line first.
  [[nodiscard]] Range of_curve(Index c) const {
    Index first = std::ssize(plain_);
    for (Index before = 0; before < c; ++before) first += maps_[before].cols();
    return {first, c < curves() ? maps_[c].cols() : 0};
  }
  [[nodiscard]] Range of_factor(const AdditiveBasis::Factor& random) const {
    return {random.first - basis_.fixed + fixed(), random.levels + 1};
  }
  /// From those to the coefficients of its B-splines.
  [[nodiscard]] const Matrix& curve_map(Index c) const { return maps_[c]; }

  [[nodiscard]] Index curves() const { return std::ssize(maps_); }
  [[nodiscard]] Index fixed() const { return of_curve(curves()).first; }
  [[nodiscard]] Index size() const { return fixed() + basis_.size - basis_.fixed; }
  /// The plain ones and the lines.
  [[nodiscard]] Indices unpenalized() const {
    Indices all = identity_order(std::ssize(plain_));
    for (Index c = 0; c < curves(); ++c) all.push_back(of_curve(c).first);
    return all;
  }

  // With T the matrix from parameters to coefficients, these give M T' and M T. Columns for the levels are optional.

  [[nodiscard]] Matrix to_functions(const Matrix& M) const {
    const Index levels = M.cols() - fixed();
    Matrix mapped = large_zeros(M.rows(), basis_.fixed + levels);
    for (Index j = 0; j < std::ssize(plain_); ++j) mapped.col(plain_[j]) = M.col(j);
    for (Index c = 0; c < curves(); ++c)
      add_product(&mapped(0, basis_.curves[c].first), M.rows(), 1, panel(M, {0, M.rows()}, of_curve(c)),
                  rows_in(maps_[c]));
    mapped.rightCols(levels) = M.rightCols(levels);
    return mapped;
  }

  [[nodiscard]] Matrix to_parameters(const Matrix& M) const {
    const Index levels = M.cols() - basis_.fixed;
    Matrix mapped = large_zeros(M.rows(), fixed() + levels);
    if (M.rows() == 0) return mapped;
    for (Index j = 0; j < std::ssize(plain_); ++j) mapped.col(j) = M.col(plain_[j]);
    for (Index c = 0; c < curves(); ++c)
      add_product(&mapped(0, of_curve(c).first), M.rows(), 1, panel(M, {0, M.rows()}, basis_.curves[c].range()),
                  columns_in(maps_[c]));
    mapped.rightCols(levels) = M.rightCols(levels);
    return mapped;
  }

  [[nodiscard]] Vector coefficients(const Vector& w) const { return to_functions(w.transpose()).transpose(); }
  [[nodiscard]] Vector gradient(const Vector& g) const { return to_parameters(g.transpose()).transpose(); }

  /// The parameters of the same fit as `coef`, which are in a basis whose curves have only some of these knots.
  [[nodiscard]] Vector carried_over(const AdditiveBasis& old, const Vector& coef) const {
    Vector w(size());
    for (Index j = 0; j < std::ssize(plain_); ++j)
      w[j] = coef[plain_[j] <= std::ssize(old.numbers) ? plain_[j] : plain_[j] - basis_.size + old.size];
    w.tail(size() - fixed()) = coef.tail(size() - fixed());
    for (Index c = 0; c < curves(); ++c) {
      const NaturalSpline& spline = basis_.curves[c].spline;
      const auto before = [&](Index knot) {
        return old.curves[c].spline.value_and_curvature(&coef[old.curves[c].first], spline.knots()[knot]);
      };
      const Index last = spline.count() - 1;
      Vector curvatures(last - 1);
      for (Index knot = 1; knot < last; ++knot) curvatures[knot - 1] = before(knot)[1];
      Vector own = Vector::Zero(last);
      own.tail(last - 1) = rotations_[c].transpose() * spline.bend_weights(curvatures);
      // At either end a spline equals its outermost coefficient.
      const Vector rise = maps_[c].row(last + 2) - maps_[c].row(0);
      own[0] = (before(last)[0] - before(0)[0] - rise.dot(own)) / rise[0];
      w.segment(of_curve(c).first, last) = own;
    }
    return w;
  }

  /// From a result of `add_gram`.
  [[nodiscard]] BorderedMatrix hessian(const Vector& gram) const {
    const Eigen::Map<const Matrix> border(gram.data() + basis_.fixed * basis_.fixed, basis_.fixed,
                                          basis_.size - basis_.fixed);
    return {to_parameters(to_parameters(corner_of(gram)).transpose()), to_parameters(border.transpose()),
            gram.tail(rows_.pattern().size())};
  }

  /// The inverse as a symmetric matrix over the basis, for `quadratic_forms`.
  [[nodiscard]] Vector covariance(const BorderedSystem::Inverse& inverse) const {
    const Matrix root = to_functions(inverse.root);
    Vector S = Vector::Zero(rows_.symmetric_size());
    add_product(S.data(), basis_.fixed, 1, columns_in(root).block({0, basis_.fixed}, {0, root.rows()}),
                columns_in(root));
    S.tail(inverse.levels.size()) = inverse.levels;
    return S;
  }

 private:
  [[nodiscard]] Matrix corner_of(const Vector& gram) const {
    const Eigen::Map<const Matrix> half(gram.data(), basis_.fixed, basis_.fixed);
    return half + half.transpose();
  }

  static Matrix centred_curves(const NaturalSpline& spline, const Matrix& gram, const Vector& means, Matrix& rotation) {
    Matrix T = spline.line_and_bends();
    // The B-splines sum to one, so a shift of their coefficients is one of the curve.
    for (Index j = 0; j < T.cols(); ++j) T.col(j).array() -= means.dot(T.col(j));
    const Vector line = T.col(0);
    const Vector weighted = gram * line;
    T.col(0) /= std::sqrt(means.dot(line.cwiseAbs2()));
    if (T.cols() == 1) return T;
    Matrix bends = T.rightCols(T.cols() - 1);
    for (Index j = 0; j < bends.cols(); ++j) bends.col(j) -= weighted.dot(bends.col(j)) / weighted.dot(line) * line;
    Eigen::SelfAdjointEigenSolver<Matrix> solver;
    solver.compute(products(columns_in(bends), columns_in(products(rows_in(gram), columns_in(bends)))));
    rotation = solver.eigenvectors().rowwise().reverse();
    T.rightCols(bends.cols()) = products(rows_in(bends), columns_in(rotation));
    return T;
  }

  /// The constant has the first claim, and the lines have the next.
  void leave_out_open_ones(const Matrix& corner) {
    Indices order = unpenalized();
    std::rotate(order.begin() + 1, order.end() - curves(), order.end());
    const Matrix C = to_parameters(to_parameters(corner).transpose());
    const Indices kept = independent_columns(gather_rows(gather_rows(C, order).transpose(), order));
    const Indices all = std::exchange(plain_, {0});
    for (Index at = 1; at < std::ssize(order); ++at) {
      const bool is_kept = std::ranges::binary_search(kept, at);
      if (at > curves()) (is_kept ? plain_ : left_out_).push_back(all[order[at]]);
      if (at <= curves() && !is_kept) open_curves_.push_back(at - 1);
    }
  }

  const AdditiveRows& rows_;
  const AdditiveBasis& basis_;
  std::vector<Matrix> maps_;
  std::vector<Matrix> rotations_;  // from the parameters of the bends to the spline's own
  Indices plain_;
  Indices left_out_;
  Indices open_curves_;
};

}  // namespace ridgeline::detail
