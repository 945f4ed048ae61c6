#pragma once

#include <ridgeline/engine/first_order/lazy_adagrad.hpp>
#include <ridgeline/engine/first_order/lazy_sgd.hpp>

namespace ridgeline {

struct SGD;
struct AdaGrad;

namespace detail {

/// Steps on a linear model: lazily where the rule and the penalty allow, and else on the whole of x.
template <Stochastic Method>
class LinearStepper {
 public:
  LinearStepper(const Method& method, const LinearSum& f, const Vector& x0) : rows_(f.features() + 1) {
    if constexpr (can_be_lazy) {
      if (Lazy::suits(method, f) && !is_by_rate(method.average)) {
        lazy_.emplace(method, f, x0);
        return;
      }
    }
    eager_.emplace(method, x0);
  }

  void prefetch(const LinearSum& f, Batch order, std::size_t at) {
    if constexpr (std::same_as<Method, SGD>) {
      if (lazy_) return lazy_->prefetch(f, order, at);
    }
    f.prefetch(order, at, nullptr);
  }

  void step(LinearSum& f, Batch batch, double rate) {
    lazy_ ? lazy_->step(f, batch, rate) : eager_->step(f, batch, rate);
  }

  [[nodiscard]] Vector result() const { return lazy_ ? lazy_->result() : eager_->result(); }

  /// The entry of the result for feature `j` and output `k`, in O(1).
  [[nodiscard]] double coefficient(Index j, Index k) const {
    if constexpr (can_be_lazy) {
      if (lazy_) return lazy_->coefficient(j, k);
    }
    return eager_->result()[k * rows_ + j];
  }

  [[nodiscard]] bool is_lazy() const { return lazy_.has_value(); }

  static void archive(auto& self, auto& archive) { archive("lazy", self.lazy_)("eager", self.eager_); }

 private:
  static constexpr bool can_be_lazy = std::same_as<Method, SGD> || std::same_as<Method, AdaGrad>;
  using Lazy = std::conditional_t<can_be_lazy, std::conditional_t<std::same_as<Method, SGD>, LazySGD, LazyAdaGrad>,
                                  Stepper<Method>>;

  Index rows_;  // of the parameters
  std::optional<Lazy> lazy_;
  std::optional<Stepper<Method>> eager_;
};

}  // namespace detail
}  // namespace ridgeline
