#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/features/polynomial_features.hpp>

namespace ridgeline {

void PolynomialMap::for_products(const auto& f) const {
  for (Index k = 2, next = inputs_; k <= degree_; ++k) {
    const Index end = next;
    for (Index j = 0; j < inputs_; ++j) {
      for (Index from = end - monomials(inputs_ - j - step_, k - 1); from < end; ++from) f(next++, from, j);
    }
  }
}

RIDGELINE_INLINE PolynomialMap::PolynomialMap(Eigen::Index inputs, int degree, bool interactions_only)
    : inputs_(inputs), degree_(degree), step_(interactions_only ? 1 : 0) {
  using namespace detail;
  constexpr int highest = 1000;  // a double overflows at 2^1024
  check_at_least("inputs", inputs, 1);
  if (degree < 1 || degree > highest) reject(at_setting("degree"), " must be from 1 to ", highest, ", got ", degree);
  if (interactions_only) degree_ = static_cast<int>(std::min<Index>(degree, inputs));
  double total = 0;
  double of_degree = 1;
  for (int k = 1; k <= degree_; ++k) {
    of_degree = of_degree * static_cast<double>(interactions_only ? inputs - k + 1 : inputs + k - 1) / k;
    total += of_degree;
  }
  if (!(total < std::numeric_limits<std::int32_t>::max())) {
    reject(at_setting("degree"), " ", degree, " in ", inputs, " features gives ", std::round(total),
           " columns, too many to hold: use KernelRidge with a PolynomialKernel");
  }
  outputs_ = std::llround(total);
}

RIDGELINE_INLINE Names PolynomialMap::names(const Names& of_inputs) const {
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

RIDGELINE_INLINE void PolynomialMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                               double /*input_epsilon*/) const {
  out.head(inputs_) = x;
  for_products([&](Index next, Index from, Index j) { out[next] = out[from] * out[j]; });
}

RIDGELINE_INLINE Eigen::Index PolynomialMap::monomials(Index variables, Index k) const {
  Index count = 1;
  for (Index t = 1; t <= k && count > 0; ++t) count = count * (step_ == 1 ? variables - t + 1 : variables + t - 1) / t;
  return count;
}

RIDGELINE_INLINE void PolynomialMap::for_monomials(Index variables, int k,
                                                   detail::FunctionRef<void(const detail::Indices&)> f) const {
  detail::Indices chosen(k, 0);
  for (int from = 0; from >= 0;) {
    for (int t = from + 1; t < k; ++t) chosen[t] = chosen[t - 1] + step_;
    if (chosen.back() >= variables) return;
    f(chosen);
    for (from = k - 1; from >= 0 && ++chosen[from] + step_ * (k - 1 - from) >= variables;) --from;
  }
}

RIDGELINE_INLINE detail::Matrix PolynomialMap::expand(const detail::Points& points, detail::Range some) const {
  detail::Matrix Z = detail::large_matrix(some.size, outputs_);
  Z.leftCols(inputs_) = points.columns(some).transpose();
  for_products([&](Index next, Index from, Index j) { Z.col(next) = Z.col(from).cwiseProduct(Z.col(j)); });
  return Z;
}

RIDGELINE_INLINE detail::Compressed PolynomialMap::expand(const detail::Compressed& rows) const {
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

}  // namespace ridgeline
