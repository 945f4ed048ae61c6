#pragma once

#include <ridgeline/engine/first_order/lazy_adagrad.hpp>
#include <ridgeline/engine/first_order/lazy_sgd.hpp>
#include <ridgeline/engine/first_order/stepper.hpp>

namespace ridgeline::detail {

/// Steps on a linear model: lazily where the rule and the penalty allow, and else on the whole of x.
class LinearStepper {
 public:
  LinearStepper(const StochasticMethod& method, const LinearSum& f, const Vector& x0) : rows_(f.features() + 1) {
    const bool may_lag = f.weights().is_plain() && !is_by_rate(method.average);
    if (may_lag && method.rule.kind == UpdateRule::Kind::sgd && LazySGD::suits(method, f)) {
      sgd_.emplace(method, f, x0);
    } else if (may_lag && method.rule.kind == UpdateRule::Kind::adagrad) {
      adagrad_.emplace(method, f, x0);
    } else {
      eager_.emplace(method, x0);
    }
  }

  void prefetch(const LinearSum& f, Batch order, std::size_t at) {
    sgd_ ? sgd_->prefetch(f, order, at) : f.prefetch(order, at, nullptr);
  }

  void step(LinearSum& f, Batch batch, double rate) {
    if (sgd_) return sgd_->step(f, batch, rate);
    adagrad_ ? adagrad_->step(f, batch, rate) : eager_->step(f, batch, rate);
  }

  [[nodiscard]] Vector result() const {
    if (sgd_) return sgd_->result();
    return adagrad_ ? adagrad_->result() : eager_->result();
  }

  /// The entry of the result for feature `j` and output `k`, in O(1).
  [[nodiscard]] double coefficient(Index j, Index k) const {
    if (sgd_) return sgd_->coefficient(j, k);
    return adagrad_ ? adagrad_->coefficient(j, k) : eager_->result()[k * rows_ + j];
  }

  [[nodiscard]] bool is_lazy() const { return !eager_; }

  static void archive(auto& self, auto& archive) {
    self.adagrad_ ? archive("lazy", self.adagrad_) : archive("lazy", self.sgd_);
    archive("eager", self.eager_);
  }

 private:
  Index rows_;                  // of the parameters
  std::optional<LazySGD> sgd_;  // exactly one of these three is set
  std::optional<LazyAdaGrad> adagrad_;
  std::optional<Stepper> eager_;
};

}  // namespace ridgeline::detail
