#pragma once

#include <ridgeline/optim/stochastic.hpp>

namespace ridgeline {

/// SGD with momentum:  x <- x - rate * g + momentum * (x - the x before it).
struct Momentum {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  double momentum = 0.9;
  /// Takes g where the momentum alone would lead.
  bool nesterov = false;
  /// This and the rest are as in `SGD`.
  int batch_size = 32;
  int epochs = 10;
  Schedule schedule{};
  Averaging average{};
  bool shuffle = true;
  bool with_replacement = false;
  std::uint64_t seed = 0;

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return detail::run_stochastic(*this, f, x0, on_iteration);
  }
};

template <>
class detail::Rule<Momentum> {
 public:
  static constexpr const char* name = "Momentum";

  Rule(const Momentum& settings, const Vector& x0)
      : momentum_(settings.momentum), nesterov_(settings.nesterov), previous_(x0), ahead_(x0) {
    check_below_one("momentum", momentum_);
  }

  const Vector& look_ahead(const Vector& x) {
    ahead_ = x + momentum_ * (x - previous_);
    return nesterov_ ? ahead_ : x;  // NOLINT(bugprone-return-const-ref-from-parameter): x is the stepper's own
  }

  void update(Vector& x, const Vector& gradient, double rate) {
    previous_.swap(x);
    x = ahead_ - rate * gradient;
  }

  static void archive(auto& self, auto& archive) { archive("previous", self.previous_); }

 private:
  double momentum_;
  bool nesterov_;
  Vector previous_;
  Vector ahead_;
};

}  // namespace ridgeline
