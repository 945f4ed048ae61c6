#pragma once

#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/models/marginal.hpp>
#include <ridgeline/online/row_window.hpp>

namespace ridgeline {

/// The settings of `RecursiveLeastSquares`.
struct RecursiveOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// Needed if the filter's size is `Eigen::Dynamic`.
  Eigen::Index features = 0;
  double lambda = 1;
  /// Each step multiplies the weights of the earlier rows, and the penalty, by this. The memory is about
  /// 1 / (1 - forgetting) rows.
  double forgetting = 1;
  /// If not zero, the number of rows that count. It excludes `forgetting`.
  Eigen::Index window = 0;
  bool fit_intercept = true;

  static void list_settings(auto& self, auto& list) {
    list("features", self.features)("lambda", self.lambda)("forgetting", self.forgetting)("window", self.window);
    list("fit_intercept", self.fit_intercept);
  }
};

/// Least squares that learns one row at a time. After t rows it holds the exact minimum of
///
///     sum_i forgetting^(t - i) (y_i - w.x_i - b)^2 + forgetting^t lambda |w|^2,
///
/// or with a `window`, `Ridge`'s fit to the last rows.
///
///     ridgeline::RecursiveLeastSquares<8> filter({.lambda = 1e-3, .forgetting = 0.99});
///     double guess = filter.predict_one(x);
///     filter.update_one(x, y);
///
/// Only `model` allocates after construction. A step takes O(p^2), or O(p^3) with a window, and always about as long.
/// `Scalar` is that of the results; the state is in double.
template <int Size, std::floating_point Scalar = double>
class RecursiveLeastSquares {
  static_assert(Size > 0 || Size == Eigen::Dynamic, "the size is the number of features, or Eigen::Dynamic");
  using Triangle = detail::RowTriangle<Size>;

 public:
  using Coef = Eigen::Matrix<Scalar, Size, 1>;

  RecursiveLeastSquares() : RecursiveLeastSquares(RecursiveOptions{}) {}
  /// This is what empty braces as the argument mean.
  explicit RecursiveLeastSquares(std::nullptr_t) : RecursiveLeastSquares() {}

  explicit RecursiveLeastSquares(const RecursiveOptions& options)
      : options_(checked(options)),
        triangle_(inputs(), std::max(options.lambda, least_weight), options.fit_intercept),
        work_(inputs()),
        row_(work_.z),
        w_(Triangle::Coef::Zero(inputs())),
        idle_(w_),
        held_(w_),
        coef_(Coef::Zero(inputs())) {
    if (options.window > 0)
      window_.emplace(options.window, inputs(), std::max(options.lambda, least_weight), options.fit_intercept);
    // By then, what a feature's rows had shown is below the rounding of anything new.
    most_idle_ = options.forgetting < 1 ? std::log(1e-18) / std::log(options.forgetting) : detail::infinity;
  }

  /// A row that is refused changes nothing.
  template <detail::OneRow Row>
  void update_one(const Row& x, double y) {
    read(x, row_.template head<Size>(inputs()));
    if (!(std::abs(y) <= largest)) detail::reject("y is ", y, std::isfinite(y) ? ", beyond the limit of 1e60" : "");
    row_[inputs()] = y;
    constexpr double input_epsilon = std::numeric_limits<detail::ScalarOfRow<Row>>::epsilon();
    if (window_) {
      window_->add(row_, input_epsilon, triangle_, work_);
    } else {
      triangle_.fade(options_.forgetting);
      triangle_.add(row_, input_epsilon, work_);
      if (options_.forgetting < 1 || options_.lambda == 0) hold_idle_features();
    }
    triangle_.solve(w_);
    coef_ = w_.template cast<Scalar>();
  }

  template <detail::OneRow Row>
  [[nodiscard]] Scalar predict_one(const Row& x) const {
    return with_copy(x, [&](const auto& copy) { return static_cast<Scalar>(triangle_.score(copy, w_)); });
  }

  /// Of the fitted function at `x`, or of a new observation there. The noise is estimated from the residuals, so this
  /// is infinite until the rows outweigh the parameters.
  template <detail::OneRow Row>
  [[nodiscard]] Scalar variance(const Row& x, Noise added = Noise::excluded) const {
    const double leverage = with_copy(x, [&](auto& copy) { return triangle_.leverage(copy); });
    // Under forgetting, a parameter costs the mean of the weights by their own weight.
    const auto parameters = static_cast<double>(inputs() + (options_.fit_intercept ? 1 : 0));
    const double freedom = triangle_.weight() - parameters / (options_.forgetting < 1 ? 1 + options_.forgetting : 1.0);
    if (freedom <= 0) return std::numeric_limits<Scalar>::infinity();
    return static_cast<Scalar>(triangle_.least_objective() / freedom * (leverage + (added == Noise::included ? 1 : 0)));
  }

  [[nodiscard]] Eigen::Index inputs() const { return Size == Eigen::Dynamic ? options_.features : Size; }
  [[nodiscard]] const Coef& coef() const& { return coef_; }
  [[nodiscard]] Coef coef() && { return std::move(coef_); }
  [[nodiscard]] Scalar intercept() const {
    return static_cast<Scalar>(triangle_.score(Triangle::Coef::Zero(inputs()), w_));
  }

  /// A copy of the current fit.
  [[nodiscard]] LinearRegressor<Scalar> model() const {
    const Report report{.status = Status::converged,
                        .objective = triangle_.least_objective(),
                        .optimality = 0,
                        .solver = "recursive QR"};
    return detail::Access::with_origin(LinearRegressor<Scalar>(coef_, intercept(), Link::none, report),
                                       detail::squared_origin());
  }

 private:
  friend detail::Access;

  // Between these, no sum of squares overflows or is lost.
  static constexpr double largest = 1e60;
  static constexpr double least_weight = 1e-150;

  static RecursiveOptions checked(RecursiveOptions options) {
    using namespace detail;
    if (Size != Eigen::Dynamic && options.features == 0) options.features = Size;
    if (Size != Eigen::Dynamic && options.features != Size)
      reject(at_setting("features"), " is ", options.features, ", but the filter's size is ", Size);
    check_at_least("features", options.features, 1);
    check_memory("the filter", options.features, options.features);
    check_nonnegative("lambda", options.lambda);
    if (!(options.forgetting > 0 && options.forgetting <= 1))
      reject(at_setting("forgetting"), " must be in (0, 1], got ", options.forgetting);
    check_at_least("window", options.window, 0);
    if (options.window > 0 && options.forgetting < 1)
      reject(at_setting("forgetting"), " and ", at_setting("window"), " exclude each other");
    return options;
  }

  template <class Row, class Out>
  void read(const Row& sample, Out&& out) const {
    using namespace detail;
    const auto& x = as_eigen(sample);
    if (length_of(x) != inputs()) reject("x has ", length_of(x), " entries but the filter has ", inputs(), " features");
    if constexpr (Dense<Row> || NumberList<Row>) {
      copy_row(x, out);
    } else {
      static_assert(Sparse<Row>, "the filter takes an Eigen vector, a std::array or a std::span");
      out.setZero();
      for_each_entry(x, {0, x.outerSize()}, [&](Index row, Index col, double value) { out[row + col] = value; }, [] {});
    }
    for (Index j = 0; !(out.cwiseAbs().sum() <= largest) && j < inputs(); ++j) {
      if (!(std::abs(out[j]) <= largest))
        reject(at_entry("x", j), " is ", out[j], std::isfinite(out[j]) ? ", beyond the limit of 1e60" : "");
    }
  }

  /// `f` of a checked copy of `x`: on the stack, or if that is too long for it, in the thread's scratch space.
  [[nodiscard]] auto with_copy(const auto& x, const auto& f) const {
    if constexpr (Size != Eigen::Dynamic) {
      typename Triangle::Coef copy;
      read(x, copy);
      return f(copy);
    } else {
      std::array<double, 1024> room;
      detail::VectorMap copy(inputs() <= std::ssize(room) ? room.data() : detail::scratch<Triangle>(inputs()),
                             inputs());
      read(x, copy);
      return f(copy);
    }
  }

  /// What is known of a direction that the rows have stopped exciting fades, until rounding would decide its
  /// coefficient. Before that, the coefficient is held where it is.
  void hold_idle_features() {
    constexpr double no_chance = 32;  // steps in a row
    for (Eigen::Index j = 0; j < inputs(); ++j) {
      idle_[j] = work_.z[j] == 0 ? idle_[j] + 1 : 0.0;
      const bool is_held = idle_[j] > 0 && (idle_[j] >= most_idle_ ||
                                            (idle_[j] >= no_chance && (held_[j] > 0 || triangle_.is_dependent(j))));
      held_[j] = is_held ? triangle_.hold(j, w_[j], held_[j]) : 0.0;
    }
    triangle_.flush(next_flushed_, least_weight);
    next_flushed_ = next_flushed_ < inputs() ? next_flushed_ + 1 : 0;
  }

  [[nodiscard]] const RecursiveOptions& state() const { return options_; }

  static void archive(auto& self, auto& archive) {
    archive("whole", self.triangle_)("window", self.window_)("w", self.w_)("coef", self.coef_);
    archive("idle", self.idle_)("held", self.held_)("next_flushed", self.next_flushed_);
    archive.require(self.next_flushed_ >= 0 && self.next_flushed_ <= self.inputs());
  }

  RecursiveOptions options_;
  Triangle triangle_;
  std::optional<detail::RowWindow<Size>> window_;
  typename Triangle::Work work_;
  typename Triangle::Row row_;
  typename Triangle::Coef w_;
  typename Triangle::Coef idle_;  // the steps since each feature brought anything new
  typename Triangle::Coef held_;  // the weight of each coefficient that is held, or zero
  Coef coef_;
  double most_idle_ = 0;
  Eigen::Index next_flushed_ = 0;
};

}  // namespace ridgeline
