#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/process_model.hpp>

namespace ridgeline {
namespace detail {

/// The logarithm of the mean of the logistic function over a normal score. The trapezoid rule gives 12 digits, over
/// whichever of the two densities is the narrower.
inline double log_mean_chance(double mean, double variance) {
  // The mean at m is exp(m + v / 2) times that at -m - v, which turns a far tail into the middle.
  if (mean < -variance / 2 - 1) return mean + variance / 2 + log_mean_chance(-mean - variance, variance);
  const double deviation = std::sqrt(variance);
  const bool is_narrow = deviation < 1;
  const int reach = is_narrow ? 18 : 120;
  double sum = 0;
  double total = 0;
  for (int node = -reach; node <= reach; ++node) {
    const double t = node / 2.0;
    const double density = is_narrow ? std::exp(-t * t / 2) : 1 / (1 + std::cosh(t));
    sum += density * (is_narrow ? 1 / (1 + std::exp(-mean - deviation * t))
                                : std::erfc((t - mean) / (std::numbers::sqrt2 * deviation)) / 2);
    total += density;
  }
  return std::log(std::max(sum / total, std::numeric_limits<double>::min()));
}

template <class Kernel, class Label, class Item>
struct LatentProcesses {
  std::vector<Label> classes;
  /// One for two classes, which favours the second, and else one for each class against the rest.
  std::vector<ProcessModel<Kernel, double, Item>> latent;
  Report report;
};

}  // namespace detail

/// A Gaussian process's posterior over log odds. Copies share their data, and threads may share a model. With more than
/// two classes it has a process for each against the rest, which `k` chooses.
template <class Kernel, std::floating_point Scalar, class Label, class Item = void>
class GaussianProcessClassifier {
  using State = detail::LatentProcesses<Kernel, Label, Item>;

 public:
  using Matrix = Eigen::MatrixX<Scalar>;

  GaussianProcessClassifier() = default;

  [[nodiscard]] std::vector<Label> classes() const { return state().classes; }
  [[nodiscard]] static Link link() { return Link::logistic; }
  [[nodiscard]] Kernel kernel(Eigen::Index k = 0) const { return latent(k).kernel(); }
  [[nodiscard]] Eigen::Index inputs() const { return latent(0).inputs(); }
  /// By Laplace's approximation. With several processes it is the mean of theirs.
  [[nodiscard]] double log_evidence() const { return -state().report.objective; }
  [[nodiscard]] Report report() const { return state().report; }

  /// The most probable class of each row.
  template <KernelInput Data>
  [[nodiscard]] std::vector<Label> predict(const Data& X) const {
    const bool is_binary = state().latent.size() == 1;  // then the variance changes no label
    const detail::Matrix Z = is_binary ? means(X) : log_probabilities(X);
    std::vector<Label> labels;
    labels.reserve(Z.rows());
    for (Eigen::Index i = 0; i < Z.rows(); ++i)
      labels.push_back(
          state().classes[is_binary ? (Z(i) > 0 ? 1 : 0) : detail::place_of_largest(Z.row(i).transpose())]);
    return labels;
  }

  template <class Sample = detail::SampleOf<Item>>
  [[nodiscard]] Label predict_one(const Sample& x) const {
    if (state().latent.size() == 1) return state().classes[latent(0).predict_one(x) > 0 ? 1 : 0];
    if constexpr (std::is_void_v<Item>)
      return predict(detail::Matrix(detail::one_sample<void>(x).vector(0).transpose()))[0];
    else
      return predict(detail::one_sample<Item>(x))[0];
  }

  /// The posterior mean of the log odds, with a column for each process. At the training rows it is the mode.
  template <KernelInput Data>
  [[nodiscard]] Matrix decision_function(const Data& X) const {
    return detail::as_result<Matrix>(means(X));
  }

  /// Of the log odds.
  template <KernelInput Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Eigen::Index k = 0) const {
    const auto [mean, variance] = latent(k).predict_marginal(X);
    return {detail::as_result<Eigen::VectorX<Scalar>>(mean), detail::as_result<Eigen::VectorX<Scalar>>(variance)};
  }

  /// Averaged over the posterior, so they are nearer even far from the data. Each row adds up to 1.
  template <KernelInput Data>
  [[nodiscard]] Matrix predict_proba(const Data& X) const {
    return log_probabilities(X).array().exp().template cast<Scalar>();
  }

  template <KernelInput Data>
  [[nodiscard]] Matrix predict_log_proba(const Data& X) const {
    return log_probabilities(X).template cast<Scalar>();
  }

 private:
  friend detail::Access;

  explicit GaussianProcessClassifier(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  [[nodiscard]] const auto& latent(Eigen::Index k) const {
    if (k < 0 || k >= std::ssize(state().latent))
      detail::reject("there is no process ", k, " among the model's ", state().latent.size());
    return state().latent[k];
  }

  [[nodiscard]] detail::Matrix means(const auto& X) const {
    detail::Matrix Z;
    for (Eigen::Index k = 0; k < std::ssize(state().latent); ++k) {
      const detail::Vector mean = latent(k).predict(X);
      Z.resize(mean.size(), std::ssize(state().latent));
      Z.col(k) = mean;
    }
    return Z;
  }

  [[nodiscard]] detail::Matrix log_probabilities(const auto& X) const {
    const bool is_binary = state().latent.size() == 1;
    detail::Matrix logs;
    for (Eigen::Index k = 0; k < std::ssize(state().latent); ++k) {
      const auto [mean, variance] = latent(k).predict_marginal(X);
      logs.resize(mean.size(), std::ssize(state().classes));
      logs.col(is_binary ? 1 : k) = mean.binaryExpr(variance, &detail::log_mean_chance);
      if (is_binary) logs.col(0) = (-mean).binaryExpr(variance, &detail::log_mean_chance);
    }
    return detail::log_probabilities(Link::softmax, logs);
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
