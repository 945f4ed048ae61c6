#pragma once

#include <ridgeline/optim/squared_gradients.hpp>
#include <ridgeline/optim/stochastic.hpp>

namespace ridgeline {

/// RMSProp:  G <- decay * G + (1 - decay) * g^2,  x <- x - rate * g / (sqrt(G) + epsilon).
///
/// Its steps never shrink by themselves, so it needs a falling schedule to converge.
struct RMSProp {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  double decay = 0.9;
  double epsilon = 1e-8;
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
class detail::Rule<RMSProp> {
 public:
  static constexpr const char* name = "RMSProp";

  Rule(const RMSProp& settings, const Vector& x0) : decay_(settings.decay), squares_(settings.epsilon, x0.size()) {
    check_below_one("decay", decay_);
  }

  void update(Vector& x, const Vector& gradient, double rate) {
    squares_.update(decay_, 1 - decay_, gradient);
    squares_.descend(x, rate, gradient);
  }

  [[nodiscard]] const Vector& scales() const { return squares_.scales(); }

  static void archive(auto& self, auto& archive) { archive("squares", self.squares_); }

 private:
  double decay_;
  SquaredGradients squares_;
};

}  // namespace ridgeline
