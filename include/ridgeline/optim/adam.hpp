#pragma once

#include <ridgeline/optim/squared_gradients.hpp>
#include <ridgeline/optim/stochastic.hpp>

namespace ridgeline {

/// Adam (Kingma and Ba, 2015). With m and v the moving means of g and of g^2, each corrected for its start at
/// zero:  x <- x - rate * m / (sqrt(v) + epsilon).
struct Adam {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  double beta1 = 0.9;
  double beta2 = 0.999;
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
class detail::Rule<Adam> {
 public:
  static constexpr const char* name = "Adam";

  Rule(const Adam& settings, const Vector& x0)
      : beta1_(settings.beta1),
        beta2_(settings.beta2),
        mean_(Vector::Zero(x0.size())),
        squares_(settings.epsilon, x0.size()) {
    check_below_one("beta1", beta1_);
    check_below_one("beta2", beta2_);
  }

  void update(Vector& x, const Vector& gradient, double rate) {
    power1_ *= beta1_;
    power2_ *= beta2_;
    mean_ = beta1_ * mean_ + (1 - beta1_) * gradient;
    squares_.update(beta2_, 1 - beta2_, gradient, 1 / (1 - power2_));
    squares_.descend(x, rate / (1 - power1_), mean_);
  }

  [[nodiscard]] const Vector& scales() const { return squares_.scales(); }

  static void archive(auto& self, auto& archive) {
    archive("power1", self.power1_)("power2", self.power2_)("mean", self.mean_)("squares", self.squares_);
  }

 private:
  double beta1_;
  double beta2_;
  double power1_ = 1;
  double power2_ = 1;
  Vector mean_;
  SquaredGradients squares_;
};

}  // namespace ridgeline
