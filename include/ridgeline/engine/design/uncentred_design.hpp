#pragma once

#include <ridgeline/engine/design/design.hpp>

namespace ridgeline::detail {

/// What the designs share whose X is mostly zeros. Centring would fill such an X, so they sum over its entries as they
/// are, and centre the sums. `Storage` is the derived class, and has these members:
///
/// - `column_sums(count, add)`: that many sums for each column, to which `add(i, j, x, sums)` adds each entry;
/// - `stored_columns(features)`, unscaled;
/// - `raw_gram(h, features)`: the lower triangle of the sum of h x x', where x holds the scaled but uncentred features
///   and a last entry of 1.
template <class Storage>
class UncentredDesign : public Design {
 public:
  [[nodiscard]] bool is_sparse() const final { return true; }

  [[nodiscard]] Vector gram_diagonal(const Vector& h) const final {
    const double total = h.sum();
    const Matrix sums = storage().column_sums(2, [&](Index i, Index j, double x, double* sum) {
      sum[0] += h[i];
      sum[1] += h[i] * square((x - center()[j]) * scale()[j]);
    });
    Vector diagonal = Vector::Constant(cols(), scale()[features()] * total);
    for (Index j = 0; j < features(); ++j) {
      diagonal[j] = sums(1, j) + std::max(total - sums(0, j), 0.0) * square(center()[j] * scale()[j]);
    }
    return diagonal;
  }

  [[nodiscard]] Matrix outer_gram(const Vector& d) const final {
    const Compressed A = columns(all_features());
    const Vector squares = d.cwiseAbs2();
    Vector cross = Vector::Zero(rows());
    double constant = 0;
    for (Index j = 0; j < features(); ++j) {
      const double mean = center()[j] * scale()[j];
      A[j].add_to(squares[j] * mean, cross.data());
      constant += squares[j] * mean * mean;
    }
    Matrix G = A.outer_products(squares, rows());
    for (Index j = 0; j < rows(); ++j)
      G.col(j).tail(rows() - j).array() += constant - cross.tail(rows() - j).array() - cross[j];
    return G;
  }

  [[nodiscard]] Compressed columns(IndexSet features) const final {
    Compressed lines = storage().stored_columns(features);
    for (Index j = 0; j < features.size(); ++j) {
      for (Index e = lines.start[j]; e < lines.start[j + 1]; ++e) lines.value[e] *= scale()[features[j]];
    }
    return lines;
  }

 protected:
  /// Measures the columns from `first` on. Plain sums do for one that is mostly zeros, whose mean cannot cancel its
  /// mean square.
  void measure_columns(Index first) {
    constexpr double safe = 1e200;  // between its reciprocal and it, a mean square has its digits
    const Matrix sums = storage().column_sums(3, [&](Index i, Index, double x, double* sum) {
      sum[0] += weights()[i];
      sum[1] += weights()[i] * x;
      sum[2] += weights()[i] * x * x;
    });
    Indices delicate;
    for (Index j = first; j < features(); ++j) {
      if (sums(0, j) < 0.5 && sums(2, j) < safe && sums(2, j) > 1 / safe) {
        set_moments(j, 0, sums(1, j), std::sqrt(sums(2, j) - square(sums(1, j))));
      } else if (sums(0, j) > 0) {
        delicate.push_back(j);
      }
    }
    if (delicate.empty()) return;
    const Compressed lines = storage().stored_columns(delicate);
    for (Index at = 0; at < lines.lines(); ++at) measure_column(delicate[at], lines[at]);
  }

  /// Differences from one of its entries make a constant column exactly zero.
  void measure_column(Index j, const Line& line) {
    const double reference = line.size == rows() ? line.value[0] : 0.0;
    double offset = 0;
    double largest = 0;
    double on_zeros = 1;
    line.for_each([&](Index i, double x) {
      offset += weights()[i] * (x - reference);
      largest = std::max(largest, std::abs(x - reference));
      on_zeros -= weights()[i];
    });
    const double unit = reciprocal_power_of_two(largest);
    double variance = line.size == rows() ? 0.0 : std::max(on_zeros, epsilon) * square(offset * unit);
    line.for_each([&](Index i, double x) { variance += weights()[i] * square((x - reference - offset) * unit); });
    const bool is_rounding = line.size == rows() && largest <= rounding_of(reference, input_epsilon()) &&
                             is_constant({line.value, line.value + line.size}, input_epsilon());
    set_moments(j, reference, offset, is_rounding ? 0.0 : std::sqrt(variance) / unit);
  }

 private:
  friend Storage;

  UncentredDesign(const UncentredDesign&) = default;
  UncentredDesign(Index rows, Index features, const Vector& weights, bool fit_intercept, double input_epsilon)
      : Design(rows, features, weights, fit_intercept, input_epsilon) {}

  static double square(double x) { return x * x; }

  [[nodiscard]] const Storage& storage() const { return static_cast<const Storage&>(*this); }

  [[nodiscard]] Matrix lower_gram(const Vector& h, IndexSet features, Precision /*precision*/,
                                  Index /*known*/) const final {
    const Index count = features.size();
    const double total = h.sum();
    const Vector mean = gather(center(), features).cwiseProduct(gather(scale(), features));
    Matrix G = storage().raw_gram(h, features);
    const Vector sums = G.row(count);
    const double ones = scale()[this->features()];
    for (Index j = 0; j < count; ++j) {
      const double centred_sum = sums[j] - total * mean[j];
      for (Index i = j; i < count; ++i) G(i, j) -= mean[i] * centred_sum + sums[i] * mean[j];
      G(count, j) = ones * centred_sum;
    }
    G(count, count) = ones * total;
    return G;
  }
};

}  // namespace ridgeline::detail
