#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The monomials of degree 1 up to `degree`: by degree, and then as a dictionary would list their factors.
class PolynomialMap {
 public:
  PolynomialMap() = default;

  PolynomialMap(Eigen::Index inputs, int degree, bool interactions_only)
      : inputs_(inputs), degree_(degree), step_(interactions_only ? 1 : 0) {
    using namespace detail;
    constexpr int highest = 1000;  // a double overflows at 2^1024
    check_at_least("inputs", inputs, 1);
    if (degree < 1 || degree > highest) reject("degree must be from 1 to ", highest, ", got ", degree);
    if (interactions_only) degree_ = static_cast<int>(std::min<Index>(degree, inputs));
    double total = 0;
    double of_degree = 1;
    for (int k = 1; k <= degree_; ++k) {
      of_degree = of_degree * static_cast<double>(interactions_only ? inputs - k + 1 : inputs + k - 1) / k;
      total += of_degree;
    }
    if (!(total < std::numeric_limits<std::int32_t>::max())) {
      reject("degree ", degree, " in ", inputs, " features gives ", std::round(total),
             " columns, too many to hold: use KernelRidge with a PolynomialKernel");
    }
    outputs_ = std::llround(total);
  }

  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] bool interactions_only() const { return step_ == 1; }
  [[nodiscard]] Eigen::Index inputs() const { return inputs_; }
  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  /// Such as `a`, `a^2` and `a^2 b`.
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    using namespace detail;
    const Names factors = input_names(of_inputs, inputs_);
    check_memory("the list of names", outputs_, 1, 8);
    Names result;
    for (int k = 1; k <= degree_; ++k) {
      for_monomials(inputs_, k, [&](const Indices& chosen) {
        std::string& name = result.emplace_back();
        for (auto at = chosen.begin(); at != chosen.end();) {
          const auto next = std::upper_bound(at, chosen.end(), *at);
          name += (name.empty() ? "" : " ") + factors[*at] + (next - at > 1 ? concat("^", next - at) : "");
          at = next;
        }
      });
    }
    return result;
  }

  /// A sparse X stays sparse.
  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    check_features(X.cols(), inputs_);
    if constexpr (!Dense<Data>) {
      return to_sparse<ScalarOf<Data>>(expand(rows_of(X)));
    } else {
      return map_rows(X, inputs_, outputs_,
                      [&](const Points& points, Range some) { return expand(points.columns(some)); });
    }
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    out.head(inputs_) = x;
    for_products([&](Index next, Index from, Index j) { out[next] = out[from] * out[j]; });
  }

  using Index = Eigen::Index;

  /// The number of monomials of degree `k` in `variables` variables.
  [[nodiscard]] Index monomials(Index variables, Index k) const {
    Index count = 1;
    for (Index t = 1; t <= k && count > 0; ++t)
      count = count * (step_ == 1 ? variables - t + 1 : variables + t - 1) / t;
    return count;
  }

  /// Calls `f` on the factors of each monomial of degree `k`, in order.
  void for_monomials(Index variables, int k, detail::FunctionRef<void(const detail::Indices&)> f) const {
    detail::Indices chosen(k, 0);
    for (int from = 0; from >= 0;) {
      for (int t = from + 1; t < k; ++t) chosen[t] = chosen[t - 1] + step_;
      if (chosen.back() >= variables) return;
      f(chosen);
      for (from = k - 1; from >= 0 && ++chosen[from] + step_ * (k - 1 - from) >= variables;) --from;
    }
  }

  /// Calls `f(output, earlier output, j)` for each monomial above the first degree, which is the product of those two.
  /// Those of a degree that begin with x_j are x_j times the last ones of the degree before.
  void for_products(const auto& f) const {
    for (Index k = 2, next = inputs_; k <= degree_; ++k) {
      const Index end = next;
      for (Index j = 0; j < inputs_; ++j) {
        for (Index from = end - monomials(inputs_ - j - step_, k - 1); from < end; ++from) f(next++, from, j);
      }
    }
  }

  [[nodiscard]] detail::Matrix expand(const detail::Matrix& points) const {
    detail::Matrix Z = detail::large_matrix(points.cols(), outputs_);
    Z.leftCols(points.rows()) = points.transpose();
    for_products([&](Index next, Index from, Index j) { Z.col(next) = Z.col(from).cwiseProduct(Z.col(j)); });
    return Z;
  }

  /// A monomial's column follows from the number of those after it.
  [[nodiscard]] detail::Compressed expand(const detail::Compressed& rows) const {
    using namespace detail;
    Index entries = 0;
    for (Index i = 0; i < rows.lines(); ++i) {
      for (int k = 1; k <= degree_; ++k) entries += monomials(rows[i].size, k);
    }
    check_memory("the list of the transformed X's nonzeros", entries, 1, 3);
    Compressed Z{.length = outputs_};
    Z.reserve(entries);
    for (Index i = 0; i < rows.lines(); ++i) {
      const Line x = rows[i];
      Index end = 0;
      for (int k = 1; k <= degree_; ++k) {
        end += monomials(inputs_, k);
        for_monomials(x.size, k, [&](const Indices& chosen) {
          Index position = end - 1;
          double value = 1;
          for (int t = k - 1; t >= 0; --t) {
            position -= monomials(inputs_ - x.index[chosen[t]] - 1, k - t);
            value *= x.value[chosen[t]];
          }
          Z.push(position, value);
        });
      }
      Z.end_line();
    }
    return Z;
  }

  Index inputs_ = 0;
  int degree_ = 1;
  Index step_ = 0;  // the least by which a factor's number exceeds the one before
  Index outputs_ = 0;
};

/// All products of up to `degree` features. There is no constant, since estimators have an intercept.
struct PolynomialFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 2;
  /// Whether to leave out products that repeat a feature.
  bool interactions_only = false;

  template <DesignMatrix Data>
  [[nodiscard]] PolynomialMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_fit_input(X, options);
    PolynomialMap map(X.cols(), degree, interactions_only);
    if (detail::Dense<Data>) detail::check_output_memory<detail::ScalarOf<Data>>(X.rows(), map.outputs());
    return map;
  }
};

}  // namespace ridgeline
