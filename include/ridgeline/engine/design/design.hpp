#pragma once

#include <ridgeline/engine/compressed.hpp>
#include <ridgeline/engine/design/standardized_matrix.hpp>
#include <ridgeline/engine/linalg/gram.hpp>

namespace ridgeline::detail {

/// Takes the scores of a block of rows that starts at the given row, replaces them by derivatives,
/// and returns the block's loss. It is called from several threads at once.
using BlockFunction = FunctionRef<double(Index, Matrix&)>;

/// A symmetric matrix whose first block is diagonal.
struct BorderedGram {
  Vector diagonal;
  Compressed border;  ///< a line for each entry of the diagonal
  Matrix corner;      ///< its lower triangle
};

/// Rows in memory, as the matrix Z that `StandardizedMatrix` describes. Z is never formed. An operation on selected
/// features also covers the last column, in last place. Single rows are for use before `standardize`.
class Design : public StandardizedMatrix, public Rows {
 public:
  [[nodiscard]] bool is_sparse() const override = 0;

  /// The rows of the user's X that have weight, and their weights divided by the total.
  [[nodiscard]] const Indices& kept_rows() const { return kept_; }
  [[nodiscard]] const Vector& weights() const { return weights_; }

  /// Multiplies each row's weight by a positive factor, before `follow`.
  void reweigh(const Vector& factors) { weights_.array() *= factors.array(); }

  /// Makes these rows a chunk of a standardized `whole`, or catches up with it: they take its coordinates, and their
  /// weights become shares of its total. Sums over the chunks are then the whole's.
  void follow(const StandardizedMatrix& whole) {
    if (!std::exchange(is_chunk_, true)) weights_ *= total_weight_ / whole.total_weight();
    take_coordinates(whole);
  }

  /// Z U, for selected features. `U` has a row for each, and a last row for the intercept.
  [[nodiscard]] Matrix times(IndexSet features, const Matrix& U) const {
    const Matrix W = unscaled(features, U);
    Matrix scores = features.size() > 0 ? storage_times(features, W) : large_zeros(rows(), U.cols());
    for (Index k = 0; k < W.cols(); ++k) scores.col(k).array() += W(W.rows() - 1, k);
    return scores;
  }
  [[nodiscard]] Matrix times(const Matrix& U) const { return times(all_features(), U); }

  /// The scores under parameters `W` in the user's coordinates, reading only the features that have a coefficient.
  [[nodiscard]] Matrix sparse_scores(const Matrix& W) const {
    Indices used = positive_entries(W.topRows(features_).cwiseAbs().rowwise().sum());
    used.push_back(features_);
    const Matrix U = gather_rows(from_user(W), used);
    used.pop_back();
    return times(used, U);
  }

  /// Z' D
  [[nodiscard]] Matrix transposed_times(const Matrix& D) const {
    Matrix G = storage_transposed_times(D);
    for (Index k = 0; k < D.cols(); ++k) G(features_, k) = D.col(k).sum();
    scale_gradient(G);
    return G;
  }

  /// The last row of Z' D.
  [[nodiscard]] Matrix intercept_gradient(const Matrix& D) const { return scale_[features_] * D.colwise().sum(); }

  /// Computes the scores Z U, has `f` turn them into derivatives D, sets `G` to Z' D and returns the
  /// sum of what `f` returned. Where it can, the storage does all this in one read of X.
  virtual double pass(const Matrix& U, BlockFunction f, Matrix& G) const {
    Matrix D = times(U);
    const double value = transform(D, f);
    G = transposed_times(D);
    return value;
  }

  /// The same with its products in single precision, where that is faster. It is no basis for a certificate.
  virtual double rough_pass(const Matrix& U, BlockFunction f, Matrix& G) const { return pass(U, f, G); }

  /// Applies `f` to all rows of `scores`, in place, block by block.
  static double transform(Matrix& scores, BlockFunction f) {
    constexpr Index block_rows = 512;  // a loss's temporaries stay in the L1 cache
    constexpr Index cost_of_loss = 16;
    const int threads = threads_for(scores.rows(), cost_of_loss * scores.cols());
    return parallel_sum(scores.rows(), threads, 1, 1, [&](Range range, Matrix& sum) {
      Matrix block;
      for_blocks(range, block_rows, [&](Range rows) {
        block = scores.middleRows(rows.first, rows.size);
        sum(0) += f(rows.first, block);
        scores.middleRows(rows.first, rows.size) = block;
      });
    })(0);
  }

  /// Z' diag(h) Z, for selected features and h >= 0. Rows with h = 0 cost nothing. It may leave out the block of the
  /// first `known` features.
  [[nodiscard]] Matrix gram(const Vector& h, IndexSet features, Precision precision = Precision::full,
                            Index known = 0) const {
    if (features.size() == 0) return intercept_gradient(h);
    Matrix G = lower_gram(h, features, precision, known);
    symmetrize(G);
    return G;
  }

  /// The diagonal of Z' diag(h) Z.
  [[nodiscard]] virtual Vector gram_diagonal(const Vector& h) const = 0;

  /// The lower triangle of Z diag(d)^2 Z', leaving out the last column of Z.
  [[nodiscard]] virtual Matrix outer_gram(const Vector& d) const = 0;

  /// Selected rows of Z, as the columns of `block`. Without centring they are exact. With `h`, each is times the
  /// root of its entry there.
  void copy_rows(IndexSet rows, IndexSet features, Matrix& block, bool centred = true,
                 const double* h = nullptr) const {
    const Index count = features.size();
    block.resize(count + 1, rows.size());
    storage_copy(rows, features, block);
    Vector origin = Vector::Zero(count + 1);
    Vector factor = Vector::Constant(count + 1, scale_[features_]);
    for (Index j = 0; j < count; ++j) {
      origin[j] = centred ? center_[features[j]] : 0.0;
      factor[j] = scale_[features[j]];
    }
    for (Index i = 0; i < rows.size(); ++i) {
      block(count, i) = 1;
      auto row = block.col(i);
      row = (row - origin).cwiseProduct(factor) * (h != nullptr ? std::sqrt(h[rows[i]]) : 1.0);
    }
  }

  /// Selected features, scaled but not centred, so that sparse ones stay sparse.
  [[nodiscard]] virtual Compressed columns(IndexSet features) const = 0;
  /// A new design that has those `columns` as its X.
  [[nodiscard]] virtual std::shared_ptr<Design> subset(IndexSet features) const = 0;
  /// A new design whose X has these columns times their `factors`. Only before `standardize`.
  [[nodiscard]] std::shared_ptr<Design> with_columns_times(const Vector& factors) const {
    const std::shared_ptr<Design> scaled = clone();
    scaled->scale_.head(features_) = factors;
    return scaled->subset(all_features());
  }
  /// The longest run of features of which no row has two, as with the indicators of one categorical column.
  [[nodiscard]] virtual Range exclusive_features() const { return {}; }
  /// The uncentred Z' diag(h) Z, with those features first and a dense border. Nothing unless the storage has a quicker
  /// way to it than through its rows.
  [[nodiscard]] virtual std::optional<BorderedGram> bordered_gram(const Vector& /*h*/) const { return std::nullopt; }

  /// Whether a whole Gram matrix takes no longer than the passes that would choose a sample of the rows for it.
  [[nodiscard]] virtual bool has_cheap_gram() const { return false; }

  /// Lets the storage spend memory on a copy that is quicker to read.
  virtual void prepare_for_many_fits() {}

  /// A design on the same X, whose coordinates can change apart from these.
  [[nodiscard]] virtual std::shared_ptr<Design> clone() const = 0;

 protected:
  Design(const Design&) = default;
  Design(Index rows, Index features, const Vector& weights, bool fit_intercept, double input_epsilon)
      : StandardizedMatrix(rows, features, fit_intercept, input_epsilon) {
    weights_ = checked_weights(weights, rows);
    total_weight_ = weights_.sum();
    weights_ /= total_weight_;
    kept_ = positive_entries(weights_);
    if (std::ssize(kept_) < rows) weights_ = gather(weights_, kept_);
    rows_ = weights_.size();
  }

  /// Coefficients for the storage's own entries, with what centring adds to every score in the last row.
  [[nodiscard]] Matrix unscaled(IndexSet features, const Matrix& U) const {
    Matrix W = large_matrix(U.rows(), U.cols());
    const Index count = features.size();
    for (Index k = 0; k < U.cols(); ++k) {
      double offset = scale_[features_] * U(count, k);
      for (Index j = 0; j < count; ++j) {
        W(j, k) = scale_[features[j]] * U(j, k);
        offset -= center_[features[j]] * W(j, k);
      }
      W(count, k) = offset;
    }
    return W;
  }

  /// Turns the storage's product with D, whose last row holds the sums of D, into Z' D.
  void scale_gradient(Matrix& G) const {
    for (Index k = 0; k < G.cols(); ++k) {
      G.col(k).head(features_) -= G(features_, k) * center_;
      G.col(k).array() *= scale_.array();
    }
  }

 private:
  // The storage's side. It holds the kept rows of X, less the shift.

  [[nodiscard]] virtual Matrix storage_times(IndexSet features, const Matrix& W) const = 0;
  /// The result has `cols()` rows, the last one unset.
  [[nodiscard]] virtual Matrix storage_transposed_times(const Matrix& D) const = 0;
  virtual void storage_copy(IndexSet rows, IndexSet features, Matrix& block) const = 0;
  [[nodiscard]] virtual Matrix lower_gram(const Vector& h, IndexSet features, Precision precision,
                                          Index known) const = 0;

  bool is_chunk_ = false;  // of a whole
  Indices kept_;
  Vector weights_;
};

}  // namespace ridgeline::detail
