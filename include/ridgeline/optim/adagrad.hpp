#pragma once

#include <ridgeline/optim/squared_gradients.hpp>
#include <ridgeline/optim/stochastic.hpp>

namespace ridgeline {

/// AdaGrad (Duchi, Hazan and Singer, 2011):  G <- G + g^2,  x <- x - rate * g / (sqrt(G) + epsilon).
///
/// Rare features get long steps, which suits text. In an estimator g is the loss's gradient, and the whole
/// penalty is applied by a proximal step, as in that paper.
struct AdaGrad {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.1;
  double epsilon = 1e-8;
  /// This and the rest are as in `SGD`.
  int batch_size = 1;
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
class detail::Rule<AdaGrad> {
 public:
  static constexpr const char* name = "AdaGrad";

  Rule(const AdaGrad& settings, const Vector& x0) : squares_(settings.epsilon, x0.size()) {}

  void update(Vector& x, const Vector& gradient, double rate) {
    squares_.update(1, 1, gradient);
    squares_.descend(x, rate, gradient);
  }

  [[nodiscard]] const Vector& scales() const { return squares_.scales(); }

  static void archive(auto& self, auto& archive) { archive("squares", self.squares_); }

 private:
  SquaredGradients squares_;
};

}  // namespace ridgeline
