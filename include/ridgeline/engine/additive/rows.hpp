#pragma once

#include <ridgeline/engine/additive/basis.hpp>
#include <ridgeline/engine/additive/level_pairs.hpp>
#include <ridgeline/engine/linalg/number_pairs.hpp>

namespace ridgeline::detail {

/// Which pairs of random levels the rows have. It does not change as the smooths grow.
struct RowPairs {
  LevelPairs pattern;
  /// For each pair of random categoricals, the place of each row's pair among the pattern's values.
  std::vector<std::vector<std::int32_t>> places;

  RowPairs(const AdditiveBasis& basis, const MixedMatrix& X) {
    const auto random = basis.random_factors();
    const Index levels = basis.size - basis.fixed;
    std::vector<LevelPairs::Pair> pairs;
    const auto level_of = [&](const AdditiveBasis::Factor& factor, Index i) {
      return static_cast<std::int32_t>(factor.first - basis.fixed + X.categoricals()[factor.categorical].codes[i] + 1);
    };
    for (std::size_t a = 0; a < random.size(); ++a) {
      for (std::size_t b = a + 1; b < random.size(); ++b) {
        const auto first = [&](Index i) { return level_of(random[a], i); };
        const auto second = [&](Index i) { return level_of(random[b], i); };
        auto& own = places.emplace_back(X.rows());
        number_pairs(X.rows(), levels, levels, first, second, [&, before = std::ssize(pairs)](Index i, Index pair) {
          if (before + pair == std::ssize(pairs)) pairs.push_back({first(i), second(i)});
          own[i] = static_cast<std::int32_t>(levels + before + pair);
        });
      }
    }
    pattern = LevelPairs(levels, std::move(pairs));
  }
};

/// The matrix Z of a basis on the rows of X. It is never formed: a `Block` evaluates a few rows at a time.
///
/// A symmetric matrix over the basis is a flat list. First come its rows for the fixed functions, as a dense matrix,
/// and then the values of its `LevelPairs`.
class AdditiveRows {
 public:
  class Block;

  /// The arguments must outlive this object.
  AdditiveRows(const AdditiveBasis& basis, const MixedMatrix& X, const RowPairs& pairs)
      : basis_(basis), X_(X), pairs_(pairs) {
    check_memory("the products of the levels with the other terms", basis.fixed, basis.size, 8);
    for (const AdditiveBasis::Curve& curve : basis.curves) {
      auto& own = pieces_.emplace_back(X.rows());
      parallel_blocks(X.rows(), 4096, 10, [&](Range some) {
        for (Index i = some.first; i < some.end(); ++i)
          own[i] = static_cast<std::uint16_t>(curve.spline.locate(X.numbers()(i, curve.column)));
      });
    }
  }

  [[nodiscard]] const AdditiveBasis& basis() const { return basis_; }
  [[nodiscard]] const LevelPairs& pattern() const { return pairs_.pattern; }
  [[nodiscard]] Index dense_size() const { return basis_.fixed * basis_.size; }
  [[nodiscard]] Index symmetric_size() const { return dense_size() + pattern().size(); }

  /// Where row `i` lies along a curve, if each of its pieces is cut into that many `parts`.
  [[nodiscard]] Index cell_of(Index c, Index i, Index parts) const {
    const NaturalSpline::Piece& piece = basis_.curves[c].spline.pieces()[pieces_[c][i]];
    const double t = (X_.numbers()(i, basis_.curves[c].column) - piece.origin) * piece.rate;
    return pieces_[c][i] * parts + static_cast<Index>(std::clamp(t, 0.0, 1 - epsilon) * static_cast<double>(parts));
  }

  /// Calls `add(block, sums)` on all rows, and returns those `size` sums.
  [[nodiscard]] Vector sum(Index size, FunctionRef<void(const Block&, double*)> add) const;
  /// Z W
  [[nodiscard]] Matrix times(const Matrix& W) const;

 private:
  const AdditiveBasis& basis_;
  const MixedMatrix& X_;
  const RowPairs& pairs_;
  std::vector<std::vector<std::uint16_t>> pieces_;  // of each curve, that each row lies in
};

/// Every row has the same number of entries: those of the curves, the constant, the numbers and the categoricals. The
/// first ones come in runs of four adjacent functions, which take one vector operation.
class AdditiveRows::Block {
 public:
  static constexpr Index most_rows = 256;

  explicit Block(const AdditiveRows& all)
      : all_(all),
        basis_(all.basis_),
        constant_(4 * std::ssize(basis_.curves)),
        in_runs_(constant_ + (1 + std::ssize(basis_.numbers)) / 4 * 4),
        width_(constant_ + 1 + std::ssize(basis_.numbers) + std::ssize(basis_.factors)),
        fixed_(width_ - std::ssize(basis_.random_factors())),
        functions_(most_rows * width_),
        values_(most_rows * width_, 1.0) {
    for (Index i = 0; i < most_rows; ++i)
      std::iota(&functions_[i * width_ + constant_], &functions_[i * width_] + width_, 0);
  }

  [[nodiscard]] Range range() const { return range_; }

  void move_to(Range range) {
    range_ = range;
    for (Index c = 0; c < std::ssize(basis_.curves); ++c) fill(basis_.curves[c], all_.pieces_[c], 4 * c);
    Index entry = constant_;
    for (const AdditiveBasis::Number& number : basis_.numbers) fill(number, ++entry);
    for (const AdditiveBasis::Factor& factor : basis_.factors) fill(factor, ++entry);
  }

  /// Z w
  [[nodiscard]] Matrix times(const ConstVectorRef& w) const {
    Matrix scores(range_.size, 1);
    for_rows([&](Index i, const double* z, const std::int32_t* at) {
      Run of_runs = Run::Zero();
      double rest = 0;
      for (Index e = 0; e < in_runs_; e += 4) of_runs += Run::Map(z + e) * Run::Map(w.data() + at[e]);
      for (Index e = in_runs_; e < width_; ++e) rest += z[e] * w[at[e]];
      scores(i) = of_runs.sum() + rest;
    });
    return scores;
  }

  /// Adds Z' v.
  void add_transposed(const double* v, double* sums) const {
    for_rows([&, runs = in_runs_, width = width_](Index i, const double* z, const std::int32_t* at) {
      const double own = v[i];
      for (Index e = 0; e < runs; e += 4) Run::Map(sums + at[e]) += own * Run::Map(z + e);
      for (Index e = runs; e < width; ++e) sums[at[e]] += own * z[e];
    });
  }

  /// Adds Z' diag(h) Z to a symmetric matrix. But its square corner gets only a matrix M such that M + M' is that.
  void add_gram(const double* h, double* gram) const {
    for_rows([&, runs = in_runs_, fixed = fixed_, stride = basis_.fixed, width = width_](Index i, const double* z,
                                                                                         const std::int32_t* at) {
      for (Index a = 0; a < runs; a += 4) {
        const Run left = h[i] * Run::Map(z + a);
        const Run half = left / 2;
        double* row = gram + at[a];
        for (Index b = a; b < a + 4; ++b) Run::Map(row + stride * at[b]) += z[b] * half;
        for (Index b = a + 4; b < width; ++b) Run::Map(row + stride * at[b]) += z[b] * left;
      }
      for (Index a = runs; a < fixed; ++a) {
        const double left = h[i] * z[a];
        double* row = gram + at[a];
        row[stride * at[a]] += z[a] * left / 2;
        for (Index b = a + 1; b < width; ++b) row[stride * at[b]] += z[b] * left;
      }
    });
    double* levels = gram + all_.dense_size();
    for_level_pairs([&](Index i, Index place, double product, bool) { levels[place] += h[i] * product; });
  }

  /// z' S z for each row z, and a symmetric matrix S.
  [[nodiscard]] Vector quadratic_forms(const Vector& S) const {
    const Index stride = basis_.fixed;
    Vector forms = level_forms(S.data() + all_.dense_size());
    for_rows([&](Index i, const double* z, const std::int32_t* at) {
      Run of_runs = Run::Zero();
      double rest = 0;
      for (Index a = 0; a < in_runs_; a += 4) {
        const double* row = &S[at[a]];
        Run own = Run::Zero();
        Run later = Run::Zero();
        for (Index b = a; b < a + 4; ++b) own += z[b] * Run::Map(row + stride * at[b]);
        for (Index b = a + 4; b < width_; ++b) later += z[b] * Run::Map(row + stride * at[b]);
        of_runs += Run::Map(z + a) * (own + 2 * later);
      }
      for (Index a = in_runs_; a < fixed_; ++a) {
        for (Index b = a; b < width_; ++b) rest += (a == b ? 1 : 2) * z[a] * z[b] * S[at[a] + stride * at[b]];
      }
      forms[i] += of_runs.sum() + rest;
    });
    return forms;
  }

  /// The same over the random levels alone, for the values of a `LevelPairs`.
  [[nodiscard]] Vector level_forms(const double* S) const {
    Vector forms = Vector::Zero(range_.size);
    for_level_pairs([&](Index i, Index place, double product, bool is_diagonal) {
      forms[i] += (is_diagonal ? 1 : 2) * product * S[place];
    });
    return forms;
  }

 private:
  using Run = Eigen::Array4d;

  /// Calls `f(row, its values, their functions)`. Going row by row keeps apart the updates of any one sum.
  void for_rows(const auto& f) const {
    const double* z = values_.data();
    const std::int32_t* at = functions_.data();
    for (Index i = 0, rows = range_.size, width = width_; i < rows; ++i) f(i, z + i * width, at + i * width);
  }

  /// Calls `f(row, place among the `LevelPairs`, product, is on the diagonal)` on the pairs of random levels.
  void for_level_pairs(const auto& f) const {
    auto places = all_.pairs_.places.begin();
    for (Index a = fixed_; a < width_; ++a) {
      for_rows(
          [&](Index i, const double* z, const std::int32_t* at) { f(i, at[a] - basis_.fixed, z[a] * z[a], true); });
      for (Index b = a + 1; b < width_; ++b) {
        const std::int32_t* own = &(*places++)[range_.first];
        for_rows([&](Index i, const double* z, const std::int32_t*) { f(i, own[i], z[a] * z[b], false); });
      }
    }
  }

  void fill(const AdditiveBasis::Curve& curve, const std::vector<std::uint16_t>& pieces, Index entry) {
    const double* x = &all_.X_.numbers()(range_.first, curve.column);
    const std::uint16_t* own = &pieces[range_.first];
    const NaturalSpline::Piece* all = curve.spline.pieces().data();
    const Eigen::Array4i functions = Eigen::Array4i(0, 1, 2, 3) + static_cast<int>(curve.first);
    double* z = &values_[entry];
    std::int32_t* at = &functions_[entry];
    for (Index i = 0, rows = range_.size, width = width_, step = all_.X_.numbers().rowStride(); i < rows; ++i) {
      Run::Map(z + i * width) = all[own[i]].at(x[i * step]);
      Eigen::Array4i::Map(at + i * width) = functions + all[own[i]].first;
    }
  }

  void fill(const AdditiveBasis::Number& number, Index entry) {
    const Eigen::MatrixXd& X = all_.X_.numbers();
    for (Index i = 0; i < range_.size; ++i)
      values_[i * width_ + entry] = (X(range_.first + i, number.column) - number.center) / number.scale;
  }

  void fill(const AdditiveBasis::Factor& factor, Index entry) {
    const Categorical& one = all_.X_.categoricals()[factor.categorical];
    for (Index i = 0; i < range_.size; ++i)
      functions_[i * width_ + entry] = static_cast<std::int32_t>(factor.first + 1 + one.codes[range_.first + i]);
    for (Index i = 0; factor.has_values && i < range_.size; ++i)
      values_[i * width_ + entry] = one.values[range_.first + i] / factor.scale;
  }

  const AdditiveRows& all_;
  const AdditiveBasis& basis_;
  // These count a row's entries: before the constant, in runs, in all, and before the random levels.
  Index constant_;
  Index in_runs_;
  Index width_;
  Index fixed_;
  Range range_;
  std::vector<std::int32_t> functions_;
  std::vector<double> values_;
};

inline Vector AdditiveRows::sum(Index size, FunctionRef<void(const Block&, double*)> add) const {
  // Each thread has sums of its own, so it must have more work than those have entries.
  const Index cost = 20 * (1 + basis_.number_columns() + std::ssize(basis_.factors));
  const int threads = std::min(threads_for(X_.rows(), cost), threads_for(X_.rows() * cost / (8 * size), 1 << 20));
  return parallel_sum(X_.rows(), threads, size, 1, [&](Range rows, Matrix& sums) {
    Block block(*this);
    for_blocks(rows, Block::most_rows, [&](Range some) {
      block.move_to(some);
      add(block, sums.data());
    });
  });
}

inline Matrix AdditiveRows::times(const Matrix& W) const {
  Matrix scores = large_matrix(X_.rows(), W.cols());
  static_cast<void>(sum(1, [&](const Block& block, double* /*sum*/) {
    for (Index k = 0; k < W.cols(); ++k)
      scores.col(k).segment(block.range().first, block.range().size) = block.times(W.col(k));
  }));
  return scores;
}

}  // namespace ridgeline::detail
