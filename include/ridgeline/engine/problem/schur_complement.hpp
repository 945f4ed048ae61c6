#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/problem/costs.hpp>

namespace ridgeline::detail {

/// H^-1 g for a Hessian on the centred features, from a function that applies the inverse of that on the uncentred
/// ones.
inline Vector solve_uncentred(const Design& design, Vector g, FunctionRef<void(Vector&)> solve) {
  const Index p = design.features();
  const Vector mean = design.center().cwiseProduct(design.scale().head(p));
  g.head(p) += g[p] * mean;
  solve(g);
  g[p] += mean.dot(g.head(p));
  return g;
}

/// Factors H = Z' diag(h) Z + diag(l2) for a sparse design that has a long run of exclusive features, such as the
/// levels of a categorical column. Their block D of H is diagonal, so they can be eliminated exactly:
///
///     H = [D  B'],   and only  S = C - B D^-1 B'  is factored, which has a row for each of the other features.
///         [B  C ]
///
/// It works on the uncentred features, which are sparse. Centring only moves the intercept.
class SchurComplement {
 public:
  /// `design` must outlive this object.
  explicit SchurComplement(const Design& design)
      : design_(design), levels_(design.exclusive_features()), others_(design.cols() - levels_.size) {}

  /// Of `factor`, in operations of a matrix product, of which a scattered one takes as long as 30. Infinite if S would
  /// take more memory than both 128 MB and X.
  [[nodiscard]] double cost() const {
    const auto others = static_cast<double>(others_);
    const auto entries = static_cast<double>(design_.stored() + design_.rows());
    if (others * others > std::max(4.0 * direct_size * direct_size, entries)) return infinity;
    const double per_row = entries / static_cast<double>(design_.rows());
    return others * others * others / 3 + 30 * entries * (per_row + 10) + std::min(dense_cost(), scatter_cost(entries));
  }

  /// Returns false if H is not positive definite.
  [[nodiscard]] bool factor(const Vector& h, const Vector& l2) {
    // A dense B is quicker to fill, as long as it is no larger than X.
    const bool is_small = levels_.size * others_ <= 2 * (design_.stored() + design_.rows());
    std::optional<BorderedGram> blocks = is_small ? design_.bordered_gram(h) : std::nullopt;
    if (!blocks) blocks = sum_by_levels(h);
    const Vector diagonal = blocks->diagonal + l2.segment(levels_.first, levels_.size);
    links_ = std::move(blocks->border);
    lower_ = std::move(blocks->corner);
    inverse_diagonal_ = (diagonal.array() > 0).select(diagonal.array().inverse(), 0.0);
    lower_ -= links_.dense || dense_cost() < scatter_cost(static_cast<double>(links_.entries()))
                  ? dense_link_products()
                  : links_.outer_products(inverse_diagonal_, others_);
    for (Index at = 0; at < others_; ++at)
      lower_(at, at) += design_.scale()[column_at(at)] != 0 ? l2[column_at(at)] : 1.0;
    return factor_large_cholesky(lower_);
  }

  /// H^-1 g
  [[nodiscard]] Vector solve(Vector g) const {
    return solve_uncentred(design_, std::move(g), [&](Vector& b) { solve_in_place(b); });
  }

 private:
  void solve_in_place(Vector& g) const {
    Vector rest(others_);
    for (Index at = 0; at < others_; ++at) rest[at] = g[column_at(at)];
    auto own = g.segment(levels_.first, levels_.size);
    for (Index level = 0; level < own.size(); ++level)
      links_[level].add_to(-own[level] * inverse_diagonal_[level], rest.data());
    solve_cholesky(lower_, rest);
    for (Index level = 0; level < own.size(); ++level)
      own[level] = (own[level] - links_[level].dot(rest.data())) * inverse_diagonal_[level];
    for (Index at = 0; at < others_; ++at) g[column_at(at)] = rest[at];
  }

  BorderedGram sum_by_levels(const Vector& h) {
    if (rest_.lines() == 0) split_rows();
    BorderedGram G{Vector::Zero(levels_.size), {.length = others_}, rest_.outer_products(h, others_)};
    Vector link = Vector::Zero(others_);
    std::vector<std::int32_t> touched;
    for (Index level = 0; level < levels_.size; ++level) {
      members_[level].for_each([&](Index i, double x) {
        if (h[i] == 0) return;
        G.diagonal[level] += h[i] * x * x;
        rest_[i].for_each([&](Index j, double other) {
          if (link[j] == 0) touched.push_back(static_cast<std::int32_t>(j));
          link[j] += h[i] * x * other;
        });
      });
      std::sort(touched.begin(), touched.end());
      for (const std::int32_t j : touched) {
        if (link[j] != 0) G.border.push(j, std::exchange(link[j], 0.0));
      }
      G.border.end_line();
      touched.clear();
    }
    return G;
  }

  /// Of B D^-1 B', with B filled in, and with only this many entries.
  [[nodiscard]] double dense_cost() const {
    return static_cast<double>(levels_.size) * static_cast<double>(others_ * (others_ + 30));
  }
  [[nodiscard]] double scatter_cost(double entries) const {
    return 30 * entries * std::min(static_cast<double>(others_), entries / static_cast<double>(levels_.size + 1));
  }

  [[nodiscard]] Matrix dense_link_products() const {
    return sum_outer_products(levels_.size, others_, Precision::full, [&](Range some, Matrix& block) {
      block.setZero();
      for (Index level = some.first; level < some.end(); ++level)
        links_[level].add_to(std::sqrt(inverse_diagonal_[level]), &block(0, level - some.first));
      return rows_in(block);
    });
  }

  /// The design's column at this place among the others.
  [[nodiscard]] Index column_at(Index place) const { return place < levels_.first ? place : place + levels_.size; }

  void split_rows() {
    Compressed by_row{.length = levels_.size};
    rest_.length = others_;
    rest_.reserve(design_.stored() + design_.rows());
    Vector unused;
    for (Index i = 0; i < design_.rows(); ++i) {
      design_.row(i, unused).for_each([&](Index j, double x) {
        if (j >= levels_.first && j < levels_.end()) return by_row.push(j - levels_.first, x * design_.scale()[j]);
        rest_.push(j < levels_.first ? j : j - levels_.size, x * design_.scale()[j]);
      });
      if (design_.has_intercept()) rest_.push(others_ - 1, 1.0);
      rest_.end_line();
      by_row.end_line();
    }
    members_ = by_row.transposed();
  }

  const Design& design_;
  Range levels_;
  Index others_;        // the number of other columns, with the intercept last
  Compressed members_;  // the rows of each level
  Compressed rest_;     // each row's entries in the other columns
  Compressed links_;    // the columns of B
  Vector inverse_diagonal_;
  Matrix lower_;  // the factor of S
};

}  // namespace ridgeline::detail
