#pragma once

#include <bit>
#include <ridgeline/engine/additive/rows.hpp>
#include <ridgeline/engine/additive_state.hpp>
#include <ridgeline/engine/warnings.hpp>

namespace ridgeline::detail {

/// From the settings of an `Additive` to a basis: which columns get which functions, and where the knots lie. It
/// rejects by name the columns that cannot have what is asked of them.
class AdditiveLayout {
 public:
  static constexpr Index most_grown = 305;  ///< knots, of a smooth whose `basis` is left out

  /// `request` must outlive this object. `X` has its rows that have weight.
  AdditiveLayout(const AdditiveRequest& request, const MixedMatrix& X) : request_(request) {
    check_settings(X);
    name_columns(X);
    const Eigen::MatrixXd& numbers = X.numbers();
    for (Index j = 0; j < numbers.cols(); ++j) {
      if (std::ranges::count(request.smooths, j, &Smooth::column) > 0) continue;
      const double center = median_of(numbers.col(j));
      basis.numbers.push_back({j, center, typical_size(numbers.col(j).array() - center)});
    }
    for (const Smooth& smooth : request.smooths) {
      candidates_.push_back(knot_candidates(numbers.col(smooth.column), smooth.column));
      basis.curves.push_back({smooth.column, spline_on(candidates_.back(), smooth.basis)});
    }
    for (Index c = 0; c < std::ssize(X.categoricals()); ++c) {
      if (std::ranges::count(request.random, c) == 0) basis.factors.push_back(factor_of(X, c, false));
    }
    for (const Index c : request.random) basis.factors.push_back(factor_of(X, c, true));
    basis.number_functions();
    for (const Index c : request.random) seen_levels_.push_back(count_seen(X.categoricals()[c]));
    for (Index r = 0; r < std::ssize(request.random); ++r) {
      if (seen_levels_[r] < 2)
        reject(describe_random(r), seen_levels_[r] == 1 ? " has a single level" : " is zero in every row",
               ", so nothing shows how its levels vary: leave it out of ", at_setting("random"));
    }
  }

  AdditiveBasis basis;

  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] Message describe(const Indices& columns) const {
    return describe_columns(columns, request_.names.empty() ? Names() : names_);
  }
  [[nodiscard]] std::string random_name(Index r) const {
    return request_.random_names.empty() ? concat("categorical ", request_.random[r]) : request_.random_names[r];
  }
  [[nodiscard]] std::string describe_random(Index r) const {
    return request_.random_names.empty() ? random_name(r) : '"' + printable(random_name(r)) + '"';
  }

  /// The first random intercept that has a level for each of that many observations.
  [[nodiscard]] std::optional<Index> level_for_every(double observations) const {
    for (Index r = 0; r < std::ssize(seen_levels_); ++r) {
      if (static_cast<double>(seen_levels_[r]) >= observations && !basis.random_factors()[r].has_values) return r;
    }
    return std::nullopt;
  }

  /// Two random intercepts that group the rows alike would share their variance at will.
  void check_groupings_differ(const RowPairs& pairs) const {
    const auto random = basis.random_factors();
    auto places = pairs.places.begin();
    for (Index a = 0; a < std::ssize(random); ++a) {
      for (Index b = a + 1; b < std::ssize(random); ++b) {
        const auto [first, last] = std::ranges::minmax(*places++);
        if (!random[a].has_values && !random[b].has_values && seen_levels_[a] == seen_levels_[b] &&
            seen_levels_[a] == last - first + 1)
          reject(describe_random(a), " and ", describe_random(b), " group the rows alike: leave one out of ",
                 at_setting("random"));
      }
    }
  }

  /// Whether its number of knots was left out, and the column has values for more.
  [[nodiscard]] bool is_open(Index c) const {
    return !request_.smooths[c].basis.is_given && std::ranges::count(closed_, c) == 0 &&
           basis.curves[c].spline.count() < std::ssize(candidates_[c]);
  }
  [[nodiscard]] bool can_grow(Index c) const { return is_open(c) && basis.curves[c].spline.count() < most_grown; }

  /// Puts a knot between each two.
  void grow(Index c) {
    earlier_.resize(basis.curves.size());
    earlier_[c] = basis.curves[c].spline.knots();
    basis.curves[c].spline = spline_on(candidates_[c], 2 * basis.curves[c].spline.count() - 1);
    basis.number_functions();
  }

  void shrink_for_good(Index c) {
    basis.curves[c].spline = NaturalSpline(earlier_[c]);
    basis.number_functions();
    closed_.push_back(c);
  }

 private:
  static constexpr Index most_knots = 2000;

  void check_settings(const MixedMatrix& X) const {
    const Index numbers = X.numbers().cols();
    for (const Smooth& smooth : request_.smooths) {
      if (smooth.column < 0 || smooth.column >= numbers)
        reject(at_setting("smooths"), " names column ", smooth.column, ", but X has ", numbers,
               " columns of numbers, numbered from 0");
      if (std::ranges::count(request_.smooths, smooth.column, &Smooth::column) > 1)
        reject(at_setting("smooths"), " names ", at_column(smooth.column), " twice");
      if (smooth.basis < 3 || smooth.basis > most_knots)
        reject("the ", at_setting("basis"), " of ", at_column(smooth.column), " must be from 3 to ", most_knots,
               ", got ", smooth.basis.value);
    }
    for (const Index c : request_.random) {
      if (X.categoricals().empty()) reject(at_setting("random"), " needs a MixedMatrix with categoricals as X");
      if (c < 0 || c >= std::ssize(X.categoricals()))
        reject(at_setting("random"), " names categorical ", c, ", but X has ", X.categoricals().size(),
               ", numbered from 0");
      if (std::ranges::count(request_.random, c) > 1) reject(at_setting("random"), " names categorical ", c, " twice");
    }
    if (!request_.random_names.empty() && request_.random_names.size() != request_.random.size())
      reject("there are ", request_.random_names.size(), " ", at_setting("random_names"), " for ",
             request_.random.size(), " random categoricals");
  }

  /// Random levels get no names.
  void name_columns(const MixedMatrix& X) {
    Vector is_named = Vector::Ones(X.cols());
    for (const Index c : request_.random) is_named.segment(first_column(X, c), X.categoricals()[c].levels).setZero();
    const Indices named = positive_entries(is_named);
    const Names& given = request_.names;
    if (!given.empty() && given.size() != named.size()) {
      names_ = input_names(given, X.cols());
      return;
    }
    names_.resize(X.cols());
    for (std::size_t at = 0; at < named.size(); ++at)
      names_[named[at]] = given.empty() ? concat("x", named[at]) : given[at];
  }

  /// Of a sample.
  static double median_of(const Vector& values) {
    constexpr Index enough = 1001;
    std::vector<double> some(std::min(values.size(), enough));
    for (Index i = 0; i < std::ssize(some); ++i) some[i] = values[i * values.size() / std::ssize(some)];
    std::nth_element(some.begin(), some.begin() + std::ssize(some) / 2, some.end());
    return some[some.size() / 2];
  }

  /// Of the values that are not zero, whatever outliers there are.
  static double typical_size(const Vector& values) {
    const Vector sizes = values.cwiseAbs();
    const Indices filled = positive_entries(sizes);
    return filled.empty() ? 1.0 : median_of(gather(sizes, filled));
  }

  /// The distinct values in order, or of very many an even selection with both ends.
  [[nodiscard]] std::vector<double> knot_candidates(const Vector& values, Index column) const {
    std::vector<double> distinct = sorted_distinct(values);
    const auto same = [](double a, double b) { return b - a <= 4 * epsilon * std::abs(b); };
    distinct.erase(std::unique(distinct.begin(), distinct.end(), same), distinct.end());
    if (distinct.size() < 2)
      reject(describe({column}), " is constant, so it can have no curve: ", advising("X", "drop it"));
    if (!std::isfinite(distinct.back() - distinct[0]))
      reject("the range of ", describe({column}), " overflows: rescale it");
    return evenly(distinct, 16 * most_knots);
  }

  /// Most repeats are caught by a small cache, so that a column of few values needs no long sort.
  static std::vector<double> sorted_distinct(const Vector& values) {
    constexpr int bits = 13;
    std::vector<double> recent(1U << bits, infinity);
    std::vector<double> list;
    for (const double x : values) {
      double& slot = recent[std::bit_cast<std::uint64_t>(x) * 0x9E3779B97F4A7C15U >> (64U - bits)];
      if (std::exchange(slot, x) != x) list.push_back(x);
    }
    std::sort(list.begin(), list.end());
    return list;
  }

  static std::vector<double> evenly(const std::vector<double>& list, Index most) {
    const Index gaps = std::min(most, std::ssize(list)) - 1;
    std::vector<double> some;
    for (Index k = 0; k <= gaps; ++k) some.push_back(list[(k * (std::ssize(list) - 1) + gaps / 2) / gaps]);
    return some;
  }

  static NaturalSpline spline_on(const std::vector<double>& candidates, Index knots) {
    return NaturalSpline(evenly(candidates, knots));
  }

  static AdditiveBasis::Factor factor_of(const MixedMatrix& X, Index c, bool is_random) {
    const Categorical& one = X.categoricals()[c];
    return {.categorical = c,
            .levels = one.levels,
            .is_random = is_random,
            .has_base = one.codes.minCoeff() < 0,
            .has_values = one.values.size() > 0,
            .scale = typical_size(one.values)};
  }

  static Index count_seen(const Categorical& one) {
    std::vector<bool> is_seen(one.levels + 1);
    for (Index i = 0; i < one.codes.size(); ++i) {
      if (indicator(one, i) != 0) is_seen[one.codes[i] + 1] = true;
    }
    return std::count(is_seen.begin(), is_seen.end(), true);
  }

  const AdditiveRequest& request_;
  Names names_;
  std::vector<std::vector<double>> candidates_;
  std::vector<std::vector<double>> earlier_;  // the knots before a curve last grew
  Indices closed_;
  Indices seen_levels_;
};

}  // namespace ridgeline::detail
