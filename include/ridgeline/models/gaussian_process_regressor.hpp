#pragma once

#include <ridgeline/models/process_model.hpp>

namespace ridgeline {

/// A Gaussian process's posterior. Copies share their data, and threads may share a model. `Item` is the type of a
/// sample that came in a list, and `void` for the rows of a matrix.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class GaussianProcessRegressor : public detail::ProcessModel<Kernel, Scalar, Item> {
  using State = detail::ProcessPosterior<Kernel, Item>;

 public:
  GaussianProcessRegressor() = default;

  /// The posterior with more observations and the same parameters, in O(n^2) for each.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] GaussianProcessRegressor updated(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    check_no_start_or_offset(options, "an update");
    const State& old = this->state();
    auto queries = this->checked(queries_of<Item>(X));
    State grown = old;
    grown.given += std::ssize(queries);
    auto more = observe(std::move(queries), y, options.weights);
    check_one_output(more.targets, "a Gaussian process has");
    old.mean.add_to(more.targets, -1, more.samples);
    auto& all = grown.data;
    all.append(more);
    if (old.noise == 0) all = without_repeats(old.kernel, std::move(all), old.data.size());
    grown.has_repeats = old.has_repeats || all.size() < old.data.size() + more.size();
    for (Index i = old.data.size(); i < all.size(); ++i) all.rows[i] += old.given;
    if (all.size() > old.data.size()) {
      grown.solve(extend_factor(*old.factor, old.kernel, all.samples, row_noises(old.noise, all.weights)));
      warn_if_unfinished(grown.report, options.warn);
    }
    return GaussianProcessRegressor(std::move(grown));
  }

  /// The posterior without the rows at these positions, in O(n^2) for each. Rows count in the order in which `fit` and
  /// `updated` got them, and those that remain close up.
  [[nodiscard]] GaussianProcessRegressor without(std::vector<Eigen::Index> rows) const {
    using namespace detail;
    const State& old = this->state();
    if (old.has_repeats) reject("without needs noise > 0 where inputs repeat, as only one of each is kept");
    std::ranges::sort(rows);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (rows[k] < 0 || rows[k] >= old.given)
        reject("there is no ", at_row(rows[k]), " among the model's ", old.given);
      if (k > 0 && rows[k] == rows[k - 1]) reject(at_row(rows[k]), " is listed twice");
    }
    Indices kept;
    for (Index i = 0; i < old.data.size(); ++i) {
      if (!std::ranges::binary_search(rows, old.data.rows[i])) kept.push_back(i);
    }
    if (kept.empty()) reject("without would leave no rows");
    State shrunk{old.kernel, old.noise, old.mean, old.data.copy(kept), old.given - std::ssize(rows)};
    for (Index& row : shrunk.data.rows)
      row = old.data.rows[row] - (std::ranges::lower_bound(rows, old.data.rows[row]) - rows.begin());
    const double largest = kernel_diagonal(old.kernel, shrunk.data.samples, {0, std::ssize(kept)}).maxCoeff();
    shrunk.solve(shrink_factor(*old.factor, kept, largest));
    return GaussianProcessRegressor(std::move(shrunk));
  }

 private:
  friend detail::Access;

  explicit GaussianProcessRegressor(State state) : detail::ProcessModel<Kernel, Scalar, Item>(std::move(state)) {}
  GaussianProcessRegressor(State state, void (*solve)(State&))
      : detail::ProcessModel<Kernel, Scalar, Item>(std::move(state), solve) {}
};

}  // namespace ridgeline
