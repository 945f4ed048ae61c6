#pragma once

#include <ridgeline/engine/inference/wald_tests.hpp>
#include <ridgeline/inference/coefficient_table.hpp>
#include <set>

namespace ridgeline {
namespace detail {

/// The places of the terms that a name stands for: its own, or else those of the levels "name=...". An interaction's
/// term goes on from one of those with a colon, and does not count. Under softmax a class may come before each.
inline Indices terms_named(const std::vector<CoefficientTable::Term>& terms, const std::string& name) {
  const auto own = std::ranges::find(terms, name, &CoefficientTable::Term::name);
  if (own != terms.end()) return {own - terms.begin()};
  Indices places;
  std::set<std::string_view> levels;
  std::size_t prefix = 0;  // the length of a class's name, which its first term shows
  for (Index at = 0; at < std::ssize(terms); ++at) {
    if (terms[at].output > 0 && (at == 0 || terms[at - 1].output != terms[at].output))
      prefix = terms[at].name.find(": ") + 2;
    const std::string_view rest = std::string_view(terms[at].name).substr(prefix);
    if (rest != name && !rest.starts_with(name + "=")) continue;
    bool is_interaction = false;
    for (std::size_t colon = 0; (colon = rest.find(':', colon + 1)) != std::string_view::npos;)
      is_interaction = is_interaction || levels.contains(rest.substr(0, colon));
    if (is_interaction) continue;
    levels.insert(rest);
    places.push_back(at);
  }
  if (places.empty()) reject("there is no term \"", printable(name), "\"");
  return places;
}

}  // namespace detail

RIDGELINE_INLINE JointTest CoefficientTable::test(const Names& names) const {
  if (names.empty()) detail::reject("a test needs at least one term");
  std::set<Eigen::Index> rows;
  for (const std::string& name : names) {
    for (const Eigen::Index place : detail::terms_named(terms_, name)) rows.insert(rows_[place]);
  }
  return detail::test_of_zeros(parts_.estimates, detail::Indices(rows.begin(), rows.end()), parts_.freedom,
                               parts_.most_tested);
}

RIDGELINE_INLINE JointTest CoefficientTable::test_main_effect(const Names& names, const Names& interactions) const {
  if (interactions.empty()) return test(names);
  Names all = names;
  all.insert(all.end(), interactions.begin(), interactions.end());
  const JointTest both = test(all);
  const JointTest higher = test(interactions);
  if (both.freedom == higher.freedom) detail::reject("a main effect needs a term that is not among the interactions");
  const auto squares = [&](const JointTest& one) {
    return one.statistic * (parts_.freedom < detail::infinity ? one.freedom : 1);
  };
  return detail::joint_test(std::max(squares(both) - squares(higher), 0.0), std::lround(both.freedom - higher.freedom),
                            parts_.freedom);
}

RIDGELINE_INLINE JointTest CoefficientTable::test(const Eigen::MatrixXd& R, const Eigen::VectorXd& q) const {
  using namespace detail;
  if (R.cols() != std::ssize(terms_))
    reject("R has ", R.cols(), " columns, but there are ", terms_.size(), " terms, with any intercept first");
  if (R.rows() == 0 || q.size() != R.rows())
    reject("R has ", R.rows(), " rows and q has ", q.size(), ", but they need the same number, and at least one");
  check_finite("R", R);
  check_finite("q", q);
  const Matrix restrictions = R;
  const Vector excess = restrictions * gather(parts_.estimates.mean(), rows_) - q;
  const Matrix root = products(rows_in(restrictions), columns_in(gather_rows(parts_.estimates.root(), rows_)));
  const bool is_supported = static_cast<double>(R.rows()) <= parts_.most_tested;
  return joint_test(is_supported ? squared_distance(excess, root) : std::nan(""), R.rows(), parts_.freedom);
}

}  // namespace ridgeline
