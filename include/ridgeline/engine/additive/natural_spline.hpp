#pragma once

#include <ridgeline/core/labels.hpp>
#include <ridgeline/engine/linalg/cholesky.hpp>

namespace ridgeline::detail {

/// The cubic B-splines on k knots, continued as straight lines beyond the first and the last. There are k + 2, of which
/// four are not zero at any point. The natural splines are those sums of them that have no curvature at either end.
class NaturalSpline {
 public:
  /// A stretch on which the B-splines from `first` on are cubics in  t = (x - origin) rate.
  struct Piece {
    double origin;
    double rate;
    int first;
    Eigen::Array<double, 4, 4, Eigen::ColMajor | Eigen::DontAlign> powers;  ///< column p multiplies t^p

    [[nodiscard]] Eigen::Array4d at(double x) const {
      const double t = (x - origin) * rate;
      return powers.col(0) + t * (powers.col(1) + t * (powers.col(2) + t * powers.col(3)));
    }
  };

  explicit NaturalSpline(std::vector<double> knots) : knots_(std::move(knots)) {
    if (knots_.size() < 2 || !strictly_increase(knots_) || !std::isfinite(knots_.back() - knots_.front()))
      reject("a smooth needs at least two knots, finite and increasing");
    pieces_.push_back(cubic(0));
    for (Index span = 0; span + 1 < count(); ++span) pieces_.push_back(cubic(span));
    pieces_.push_back(pieces_.back());
    Piece& last = pieces_.back();
    last.origin = knots_.back();
    last.powers.col(0) += last.powers.col(1) + last.powers.col(2) + last.powers.col(3);
    last.powers.col(1) += 2 * last.powers.col(2) + 3 * last.powers.col(3);
    last.powers.rightCols<2>().setZero();
    pieces_.front().powers.rightCols<2>().setZero();
  }

  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  [[nodiscard]] Index count() const { return std::ssize(knots_); }
  /// The number of B-splines.
  [[nodiscard]] Index size() const { return count() + 2; }

  /// One below the knots, one between each two, and one above.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

  /// Which of those holds x. The search has no branch to mispredict.
  [[nodiscard]] Index locate(double x) const {
    Index low = 0;
    for (Index left = count(); left > 1; left -= left / 2) low += knots_[low + left / 2 - 1] <= x ? left / 2 : 0;
    return low + (knots_[low] <= x ? 1 : 0);
  }

  /// The value and the second derivative at x of the spline with these coefficients. The range counts as 1.
  [[nodiscard]] std::array<double, 2> value_and_curvature(const double* coef, double x) const {
    const Piece& piece = pieces_[locate(x)];
    const Eigen::Array4d own = Eigen::Array4d::Map(coef + piece.first);
    const double t = (x - piece.origin) * piece.rate;
    return {(own * piece.at(x)).sum(), (own * (2 * piece.powers.col(2) + 6 * t * piece.powers.col(3))).sum() *
                                           std::pow((knots_.back() - knots_[0]) * piece.rate, 2)};
  }

  /// The weights of the bends below, for the spline with these second derivatives at the inner knots.
  [[nodiscard]] Vector bend_weights(const Vector& curvatures) const {
    return penalty_factor().transpose() * curvatures;
  }

  /// The B-splines' coefficients for a straight line, and then for k - 2 natural splines whose second derivatives are
  /// orthonormal. With a constant they span all natural splines. The range of the knots counts as 1.
  [[nodiscard]] Matrix line_and_bends() const {
    const Index bends = count() - 2;

    Matrix curvatures = Matrix::Zero(count(), bends + 1);
    curvatures.block(1, 1, bends, bends) = inverse_root(penalty_factor());
    Matrix slopes = integral(curvatures, 2);
    slopes.col(0).setOnes();
    return integral(slopes, 3);
  }

 private:
  [[nodiscard]] double knot(Index j) const { return knots_[std::clamp<Index>(j, 0, count() - 1)]; }
  [[nodiscard]] double distance(Index a, Index b) const { return (knot(b) - knot(a)) / (knots_.back() - knots_[0]); }

  /// Of the integral of the squared second derivative, as a quadratic form in its values at the inner knots.
  [[nodiscard]] Matrix penalty_factor() const {
    Matrix L = Matrix::Zero(count() - 2, count() - 2);
    for (Index j = 0; j < L.cols(); ++j) {
      L(j, j) = std::sqrt(distance(j, j + 2) / 3 - (j > 0 ? L(j, j - 1) * L(j, j - 1) : 0.0));
      if (j + 1 < L.cols()) L(j + 1, j) = distance(j + 1, j + 2) / 6 / L(j, j);
    }
    return L;
  }

  /// Integrates each column, from the coefficients of splines of one degree less. It starts in the middle, so that an
  /// outlying knot adds nothing large to the others.
  [[nodiscard]] Matrix integral(const Matrix& derivatives, Index degree) const {
    Matrix sums = Matrix::Zero(derivatives.rows() + 1, derivatives.cols());
    const auto length = [&](Index i) { return distance(i + 1 - degree, i + 1) / static_cast<double>(degree); };
    const Index middle = sums.rows() / 2;
    for (Index k = 0; k < sums.cols(); ++k) {
      for (Index i = middle; i + 1 < sums.rows(); ++i) sums(i + 1, k) = sums(i, k) + length(i) * derivatives(i, k);
      for (Index i = middle - 1; i >= 0; --i) sums(i, k) = sums(i + 1, k) - length(i) * derivatives(i, k);
    }
    return sums;
  }

  /// The recurrence of Cox and de Boor, on polynomials.
  [[nodiscard]] Piece cubic(Index span) const {
    const double width = knot(span + 1) - knot(span);
    if (!std::isnormal(width)) reject("the knots of a smooth are too close together: rescale its column");
    Piece piece{knot(span), 1 / width, static_cast<int>(span), Eigen::Array44d::Zero()};
    piece.powers(0, 0) = 1;
    for (Index degree = 1; degree <= 3; ++degree) {
      for (Index r = degree - 1; r >= 0; --r) {
        const double low = knot(span + r + 1 - degree);
        const double length = knot(span + r + 1) - low;
        for (Index p = 3; p >= 0; --p) {
          const double rising = (piece.origin - low) / length * piece.powers(r, p) +
                                (p > 0 ? width / length * piece.powers(r, p - 1) : 0.0);
          piece.powers(r + 1, p) += rising;
          piece.powers(r, p) -= rising;
        }
      }
    }
    return piece;
  }

  std::vector<double> knots_;
  std::vector<Piece> pieces_;
};

}  // namespace ridgeline::detail
