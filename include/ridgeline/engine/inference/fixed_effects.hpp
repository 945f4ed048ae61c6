#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/effect_keys.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/inference/standard_errors.hpp>
#include <ridgeline/views/make_design.hpp>
#include <set>

namespace ridgeline::detail {

/// The categoricals of X that are fitted but get no terms. The other coefficients have the covariance of a fit to what
/// these leave of their columns (Frisch and Waugh, 1933), so no matrix over the levels is ever inverted.
class FixedEffects {
 public:
  /// `weights` has an entry for each row.
  FixedEffects(MixedMatrix X, Indices absorbed, Vector weights, bool has_intercept)
      : X_(std::move(X)), absorbed_(std::move(absorbed)), weights_(std::move(weights)), has_intercept_(has_intercept) {
    std::ranges::sort(absorbed_);
    const Index count = std::ssize(X_.categoricals());
    if (absorbed_[0] < 0 || absorbed_.back() >= count)
      reject(at_setting("absorb"), " names categorical ", absorbed_[0] < 0 ? absorbed_[0] : absorbed_.back(),
             ", but X has ", count, ", numbered from 0");
    if (const auto twice = std::ranges::adjacent_find(absorbed_); twice != absorbed_.end())
      reject(at_setting("absorb"), " names categorical ", *twice, " twice");
    Vector is_term = Vector::Ones(X_.cols());
    for (const Index c : absorbed_) is_term.segment(first_column(X_, c), categorical(c).levels).setZero();
    terms_ = positive_entries(is_term);
    if (terms_.empty()) reject(at_setting("absorb"), " leaves no column to report");
  }

  /// The columns that are not absorbed.
  [[nodiscard]] const Indices& terms() const { return terms_; }
  [[nodiscard]] const MixedMatrix& matrix() const { return X_; }
  /// Those of the user, with zeros for the dropped rows.
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] const std::vector<DroppedLevel>& dropped() const { return dropped_; }

  /// Takes the columns that are not absorbed from another matrix of the same shape.
  void replace_terms(const MixedMatrix& X) {
    std::vector<Categorical> categoricals = X.categoricals();
    for (const Index c : absorbed_) categoricals[c] = categorical(c);
    X_ = derived_from(X, X.numbers(), std::move(categoricals));
  }

  /// Drops each level whose rows all gain as its effect goes to one infinity. That may leave more such levels.
  /// `problem` is the one on X.
  void drop_unbounded_levels(const Problem& problem) {
    const RowLoss loss = problem.row_loss();
    const Indices& kept = problem.design().kept_rows();
    for (std::size_t before = 1; before != dropped_.size();) {
      before = dropped_.size();
      for (const double side : {-1.0, 1.0}) {
        std::vector<bool> loses(X_.rows());
        for (Index i = 0; i < std::ssize(kept); ++i) loses[kept[i]] = loss.margin_of_row(i, side) < 0;
        for (const Index c : absorbed_) drop_where_none(loses, c, side);
      }
    }
    if (weights_.sum() == 0) reject("no level of the absorbed effects has a finite estimate");
  }

  /// Makes a level the base in each categorical whose indicators would add up to a column that is there already.
  void choose_bases() {
    std::optional<std::vector<Categorical>> changed;
    bool has_ones = has_intercept_;
    for (const Index c : absorbed_) {
      const Indices sizes = level_sizes(c);
      if (sizes[0] > 0 || categorical(c).values.size() > 0 || !std::exchange(has_ones, true)) continue;
      const auto base = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin() - 1);
      if (!changed) changed = X_.categoricals();
      for (int& code : (*changed)[c].codes) code = code == base ? -1 : code;
    }
    if (changed) X_ = derived_from(X_, X_.numbers(), std::move(*changed));
  }

  /// Drops those of the `saturated` rows whose scores the other rows leave free to run off, as when a zero count is all
  /// that joins two markets. Returns whether there were any.
  bool drop_unbounded_rows(const Indices& saturated) {
    Vector others = weights_;
    for (const Index i : saturated) others[i] = 0;
    const EffectKeys keys = rank_of_effects(X_, absorbed_, others, has_intercept_).keys;
    const Index before = unbounded_rows_;
    for (const Index i : saturated) {
      if (is_identified(keys, X_, i)) continue;
      weights_[i] = 0;
      ++unbounded_rows_;
    }
    return unbounded_rows_ > before;
  }

  [[nodiscard]] Index unbounded_rows() const { return unbounded_rows_; }

  /// The rank of the effects, with the intercept. Those that are nested in any of these `groups` do not count.
  [[nodiscard]] Index count(std::initializer_list<const Eigen::VectorXi*> groups) const {
    Indices counted;
    bool has_ones = has_intercept_;
    for (const Index c : absorbed_) {
      if (std::ranges::none_of(groups,
                               [&](const Eigen::VectorXi* one) { return one->size() > 0 && is_nested(c, *one); }))
        counted.push_back(c);
      else if (level_sizes(c)[0] == 0 && categorical(c).values.size() == 0)
        has_ones = true;
    }
    return rank_of_effects(X_, counted, weights_, has_ones).rank;
  }

  /// For the model, which takes rows coded as the user's X is. Null if every row has a prediction.
  [[nodiscard]] std::shared_ptr<const EffectKeys> keys(const MixedMatrix& X) const {
    EffectKeys keys = rank_of_effects(X, absorbed_, weights_, has_intercept_).keys;
    for (const Index c : absorbed_) {
      if (X.categoricals()[c].codes.minCoeff() >= 0 && categorical(c).values.size() == 0) keys[c][0] = any_row;
    }
    for (const DroppedLevel& level : dropped_) keys[level.categorical][level.level + 1] = any_row;
    const auto tells_levels_apart = [&](Index c) {
      std::set<Index> distinct(keys[c].begin(), keys[c].end());
      distinct.erase(any_row);
      return distinct.size() > 1;
    };
    if (std::ranges::none_of(absorbed_, tells_levels_apart)) return nullptr;
    return std::make_shared<const EffectKeys>(std::move(keys));
  }

  /// What the effects leave of the `terms` and of a target, on the rows that have weight.
  struct Residuals {
    std::shared_ptr<Design> design;  ///< without an intercept
    Matrix target;
    Matrix fits;  ///< the effects and the intercept that fit each term, and then the target
  };

  /// Under the rows' weights times their `information`. `target` may have no columns.
  [[nodiscard]] Residuals residuals(const Vector& information, const Matrix& target) const {
    constexpr double explained = 1e-8;  // a column with less than this share left has only the error of that fit
    std::vector<Categorical> own;
    for (const Index c : absorbed_) own.push_back(categorical(c));
    const auto effects = make_design(derived_from(X_, {}, std::move(own)), weights_, has_intercept_);
    effects->standardize(Vector::Zero(effects->features()));
    const Vector h = effects->weights().cwiseProduct(information) / effects->weights().dot(information);

    const Index count = std::ssize(terms_);
    Matrix columns = term_columns(effects->kept_rows(), target.cols());
    if (target.cols() > 0) columns.rightCols(1) = target;
    const Vector rounding = 2 * Access::state(X_).input_epsilon * columns.leftCols(count).colwise().stableNorm();
    const Eigen::RowVectorXd means = (has_intercept_ ? 1 : 0) * h.transpose() * columns;
    columns.rowwise() -= means;
    const Vector errors = explained * columns.leftCols(count).colwise().stableNorm().transpose() + rounding;
    Matrix fits = remove_fit(*effects, h, columns);
    fits.bottomRows(1) += means;
    const Vector left = columns.leftCols(count).colwise().stableNorm();
    for (const Index j : positive_entries((left.array() <= errors.array()).cast<double>())) columns.col(j).setZero();

    auto design = design_over(DenseView(std::make_shared<const Matrix>(columns.leftCols(count))),
                              gather(weights_, effects->kept_rows()), false, epsilon);
    design->set_resolutions(errors.cwiseQuotient(left.cwiseMax(errors).cwiseMax(std::numeric_limits<double>::min())));
    design->standardize(Vector::Zero(count));
    return {std::move(design), columns.rightCols(target.cols()), std::move(fits)};
  }

  /// All parameters of a least-squares fit, from the `slopes` of its terms and the `fits` of `residuals`.
  [[nodiscard]] Matrix with_effects(const Vector& slopes, const Matrix& fits) const {
    const Vector effects = fits.rightCols(1) - fits.leftCols(slopes.size()) * slopes;
    Matrix W(X_.cols() + 1, 1);
    for (Index j = 0, term = 0; j < W.size(); ++j) {
      const bool is_term = term < slopes.size() && terms_[term] == j;
      W(j) = is_term ? slopes[term] : effects[j - term];
      term += is_term ? 1 : 0;
    }
    return W;
  }

  /// Gives the dropped levels effects so large that their predictions are at the end of the range.
  void write_dropped(Matrix& W) const {
    constexpr double largest = 1e6;  // keeps 10 digits of the other effects
    double large_effect = 50;
    for (std::size_t at = dropped_.size(); at-- > 0;) {
      // A level was dropped for all its rows that were left, so it must outweigh the later ones that go the other way.
      if (at + 1 < sides_.size() && sides_[at] != sides_[at + 1])
        large_effect = std::min(large_effect * static_cast<double>(absorbed_.size()), largest);
      const auto [c, level, rows] = dropped_[at];

      const double effect = sides_[at] * large_effect;
      if (level >= 0) {
        W(first_column(X_, c) + level) += effect;
      } else {
        W(X_.cols()) += effect;
        W.middleRows(first_column(X_, c), categorical(c).levels).array() -= effect;
      }
    }
  }

 private:
  [[nodiscard]] const Categorical& categorical(Index c) const { return X_.categoricals()[c]; }

  /// The rows with weight in the base level, and then in each other.
  [[nodiscard]] Indices level_sizes(Index c) const {
    const Categorical& one = categorical(c);
    Indices sizes(one.levels + 1, 0);
    for (Index i = 0; i < weights_.size(); ++i)
      sizes[one.codes[i] + 1] += weights_[i] > 0 && indicator(one, i) != 0 ? 1 : 0;
    return sizes;
  }

  void drop_where_none(const std::vector<bool>& loses, Index c, double side) {
    const Categorical& one = categorical(c);
    if (one.values.size() > 0) return;
    Indices sizes = level_sizes(c);
    if (!has_intercept_) sizes[0] = 0;
    for (Index i = 0; i < X_.rows(); ++i) {
      if (weights_[i] > 0 && loses[i]) sizes[one.codes[i] + 1] = 0;
    }
    for (Index i = 0; i < X_.rows(); ++i) weights_[i] = sizes[one.codes[i] + 1] > 0 ? 0.0 : weights_[i];
    for (Index level = -1; level < one.levels; ++level) {
      if (sizes[level + 1] == 0) continue;
      dropped_.push_back({c, level, sizes[level + 1]});
      sides_.push_back(side);
    }
  }

  /// Whether each level lies within one group.
  [[nodiscard]] bool is_nested(Index c, const Eigen::VectorXi& groups) const {
    const Categorical& one = categorical(c);
    Indices firsts(one.levels + 1, -1);
    for (Index i = 0; i < weights_.size(); ++i) {
      if (weights_[i] == 0) continue;
      Index& first = firsts[one.codes[i] + 1];
      if (first < 0) first = i;
      if (groups[first] != groups[i]) return false;
    }
    return true;
  }

  /// With that many `spare` columns after them.
  [[nodiscard]] Matrix term_columns(const Indices& rows, Index spare) const {
    check_memory("the columns that are not absorbed", std::ssize(rows), std::ssize(terms_));
    Indices places(X_.cols(), -1);
    for (Index at = 0; at < std::ssize(terms_); ++at) places[terms_[at]] = at;
    Matrix columns = large_zeros(std::ssize(rows), std::ssize(terms_) + spare);
    for (Index i = 0; i < columns.rows(); ++i) {
      for_each_in_row(X_, rows[i], [&](Index j, double x) {
        if (places[j] >= 0) columns(i, places[j]) = x;
      });
    }
    return columns;
  }

  MixedMatrix X_;
  Indices absorbed_;
  Vector weights_;
  bool has_intercept_;
  Indices terms_;
  Index unbounded_rows_ = 0;
  std::vector<DroppedLevel> dropped_;
  std::vector<double> sides_;  // the infinity that each of those goes to
};

}  // namespace ridgeline::detail
