#pragma once

#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/curvature.hpp>

namespace ridgeline::detail {

/// Shifting one feature's coefficients, at `places`, by the same amount changes no multiclass loss. With
/// no penalty that direction is singular; any curvature will do there, since the gradient has no component along it.
inline void pin_common_shift(Matrix& H, const Indices& places) {
  double curvature = 0;
  for (const Index at : places) curvature += H(at, at) / static_cast<double>(places.size() * places.size());
  for (const Index j : places) {
    for (const Index i : places) H(i, j) += curvature;
  }
}

/// The Hessian of a linear model's loss plus its L2 penalty, over some features and the intercept.
/// Parameters are ordered by output, and within an output as the design orders them.
class Hessian {
 public:
  /// `l2` has an entry for each column of the design. What the arguments refer to must outlive this object.
  Hessian(const Design& design, const Curvature& curvature, const Vector& l2, IndexSet features)
      : Hessian({design, curvature}, l2, features) {}
  Hessian(CurvedRows rows, const Vector& l2, IndexSet features)
      : rows_(std::move(rows)), design_(rows_.matrix()), l2_(l2), features_(features) {}

  [[nodiscard]] Index block_size() const { return features_.size() + 1; }
  [[nodiscard]] Index size() const { return block_size() * rows_.outputs(); }

  [[nodiscard]] Index live_columns() const {
    return std::ssize(positive_entries(gather(design_.scale(), features_))) + (design_.has_intercept() ? 1 : 0);
  }

  [[nodiscard]] Matrix matrix(Precision precision = Precision::full) const {
    Matrix H = rows_.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      return loss_matrix(design, curvature, precision);
    });
    for (Index at = 0; at < size(); ++at) H(at, at) += l2_[column_of(at)];
    return H;
  }

  /// The product with `v`, in one pass. Only for a Hessian over all features.
  [[nodiscard]] Vector times(const Vector& v, Precision precision = Precision::full) const {
    const Matrix V = as_matrix(v, design_.cols());
    Matrix image = rows_.reduce(by_sum, [&](const Design& design, const Curvature& curvature) {
      if (rows_.is_coupled()) {
        const Vector moves = design.times(V);
        Matrix own =
            design.transposed_times(flat(curvature.a()).cwiseProduct(moves) + curvature.coupling().times(moves));
        own(design.features()) += curvature.coupling().pin * V(design.features());
        return own;
      }
      const auto apply = [&](Index first, Matrix& block) {
        curvature.apply(first, block);
        return 0.0;
      };
      Matrix own;
      precision == Precision::full ? design.pass(V, apply, own) : design.rough_pass(V, apply, own);
      return own;
    });
    image += l2_.asDiagonal() * V;
    return flat(image);
  }

  /// The inverse by the cheapest factorization that is accurate: Cholesky of a float Gram matrix, of a
  /// double one, or QR. Nothing if it takes QR and that costs too much. Each of the `systems` to be solved adds to the
  /// cost of the further refinement that floats need.
  [[nodiscard]] std::optional<Inverse> inverse(Index systems = 1) const {
    constexpr double float_error = 1e-6;  // 16 roundings, so that a step of refinement gains over a digit
    // Past this width a Gram matrix is singular, or far larger than X.
    const Index widest = is_penalized() ? std::max(4 * design_.rows(), direct_size) : design_.rows();
    if (live_columns() <= widest) {
      if (!design_.is_sparse() && !rows_.is_coupled() && float_pays(design_.rows(), size()) && size() > 4 * systems) {
        if (auto found = by_cholesky(Precision::single, float_error)) return found;
      }
      if (auto found = by_cholesky(Precision::full, gram_error)) return found;
    }
    if (!qr_is_affordable()) return std::nullopt;
    return qr_inverse();
  }

  /// Whether QR takes a few seconds at most. Dense data with one output is allowed any time.
  [[nodiscard]] bool qr_is_affordable() const {
    constexpr double most_cost = 2e10;
    const auto rows = static_cast<double>(design_.rows() * rows_.outputs());
    const double entries = std::min(rows, static_cast<double>(size())) * static_cast<double>(size());
    if (design_.is_sparse() && entries > direct_size * direct_size) return false;
    return (!design_.is_sparse() && rows_.outputs() == 1) || rows * entries <= most_cost;
  }

  /// A matrix R with R' R equal to the Hessian of the loss alone, by QR on blocks of rows.
  [[nodiscard]] Matrix root() const {
    if (rows_.is_coupled()) return root_of_matrix();
    const Index count = design_.rows() * rows_.outputs();
    if (count < size()) {
      check_memory("the QR factor", count, size(), 3);
      const auto all_roots = [&](const Design& design, const Curvature& curvature) {
        Matrix all;
        fill_roots(design, curvature, {0, design.rows()}, all);
        return all;
      };
      return rows_.reduce(by_columns, all_roots).transpose();
    }
    const auto by_qr = [](Matrix& total, Matrix& other) { absorb_vectors(total, other); };
    const auto triangle = [&](const Design& design, const Curvature& curvature) {
      return triangular_root(design.rows(), size(),
                             [&](Range rows, Matrix& block) { fill_roots(design, curvature, rows, block); });
    };
    return rows_.reduce(by_qr, triangle).transpose();
  }

  /// The inverse by QR, whatever the conditioning or the rank.
  [[nodiscard]] Inverse qr_inverse() const {
    // Rounding in QR grows like a random walk over the rows and columns.
    const double arithmetic = epsilon * (16 + 4 * std::sqrt(static_cast<double>(design_.rows() + size())));
    Vector noise(size());
    Vector metric(size());
    Vector l2(size());
    const bool by_penalty = is_penalized();  // else the norm is that of the user's coefficients
    for (Index at = 0; at < size(); ++at) {
      const Index j = column_of(at);
      noise[at] = arithmetic + data_noise(at);
      l2[at] = l2_[j];
      metric[at] = by_penalty || j == design_.features() ? std::sqrt(l2_[j]) : design_.scale()[j];
    }
    return Inverse::by_qr(root(), noise, metric, l2);
  }

  /// Eigenvalues below this, at a unit diagonal, may come from the rounding of the user's numbers.
  [[nodiscard]] double rounding_eigenvalue() const {
    double worst = 0;
    for (Index at = 0; at < block_size(); ++at) worst = std::max(worst, data_noise(at));
    return 16 * worst * worst;
  }

 private:
  [[nodiscard]] Index column_of(Index at) const {
    const Index j = at % block_size();
    return j < features_.size() ? features_[j] : design_.features();
  }

  [[nodiscard]] bool is_penalized() const { return gather(l2_, features_).sum() > 0; }

  /// A penalized problem has one exact answer, however its data was rounded.
  [[nodiscard]] double data_noise(Index at) const {
    return l2_[column_of(at)] > 0 ? 0.0 : design_.resolution(column_of(at));
  }

  [[nodiscard]] std::optional<Inverse> by_cholesky(Precision precision, double error) const {
    Matrix H = matrix(precision);
    const Index m = block_size();
    const Index outputs = rows_.outputs();
    for (Index j = 0; rows_.is_of_classes() && j < m; ++j) {
      Indices places;
      for (Index k = 0; k < outputs; ++k) places.push_back(k * m + j);
      if (l2_[column_of(j)] == 0) pin_common_shift(H, places);
    }
    auto inverse = Inverse::by_cholesky(std::move(H), error, rounding_eigenvalue());
    if (inverse && inverse->rank() < live_columns() * outputs) return std::nullopt;
    return inverse;
  }

  [[nodiscard]] Matrix loss_matrix(const Design& design, const Curvature& curvature, Precision precision) const {
    const Index m = block_size();
    if (curvature.outputs() == 1) {
      Matrix G = design.gram(curvature.entry(0, 0), features_, rows_.is_coupled() ? Precision::full : precision);
      if (rows_.is_coupled()) curvature.coupling().add_to_gram(design, features_, G);
      return G;
    }
    if (features_.size() == 0 && curvature.is_of_classes())
      return design.scale()[design.features()] * curvature.total();
    check_memory("the Hessian", size(), size());
    Matrix H = large_zeros(size(), size());
    for (Index k = 0; k < curvature.outputs(); ++k) {
      for (Index l = k; l < (curvature.is_of_classes() ? curvature.outputs() : k + 1); ++l) {
        H.block(l * m, k * m, m, m) = (k == l ? 1.0 : -1.0) * design.gram(curvature.entry(k, l), features_, precision);
      }
    }
    symmetrize(H);
    return H;
  }

  /// Coupled rows have no root each, so this one has only the digits of the matrix.
  [[nodiscard]] Matrix root_of_matrix() const {
    const Matrix H = loss_matrix(rows_.design(), rows_.curvature(), Precision::full);
    const Vector sizes = H.diagonal().cwiseSqrt();
    const Vector inverses = (sizes.array() > 0).select(sizes.cwiseInverse(), 0.0);
    return (sizes.asDiagonal() *
            pivoted_cholesky(inverses.asDiagonal() * H * inverses.asDiagonal(), cancelled_share).root)
        .transpose();
  }

  /// Fills `block` with vectors whose outer products sum to the Hessian of the loss on `rows`.
  void fill_roots(const Design& design, const Curvature& curvature, Range rows, Matrix& block) const {
    const Index m = block_size();
    const Index outputs = rows_.outputs();
    Matrix samples;
    design.copy_rows(rows, features_, samples);
    block = large_matrix(size(), rows.size * outputs);
    for (Index at = 0; at < block.cols(); ++at) {
      const Index i = at / outputs;
      for (Index l = 0; l < outputs; ++l) {
        block.col(at).segment(l * m, m) = curvature.root(rows.first + i, at % outputs, l) * samples.col(i);
      }
    }
  }

  CurvedRows rows_;
  const StandardizedMatrix& design_;
  const Vector& l2_;
  IndexSet features_;
};

}  // namespace ridgeline::detail
