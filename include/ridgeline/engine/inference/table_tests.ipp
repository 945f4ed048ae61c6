#pragma once

#include <ridgeline/engine/inference/term_names.hpp>
#include <ridgeline/engine/inference/wald_tests.hpp>
#include <ridgeline/inference/coefficient_table.hpp>

namespace ridgeline {

RIDGELINE_INLINE JointTest CoefficientTable::test(const Names& names) const {
  detail::Indices rows = detail::terms_named(terms_, names);
  for (Eigen::Index& place : rows) place = rows_[place];
  return detail::test_of_zeros(parts_.estimates, rows, parts_.freedom, parts_.most_tested);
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
  const Matrix& restrictions = R;  // a copy where R is row-major
  const Vector excess = restrictions * gather(parts_.estimates.mean(), rows_) - q;
  const Matrix root = products(rows_in(restrictions), columns_in(gather_rows(parts_.estimates.root(), rows_)));
  const bool is_supported = static_cast<double>(R.rows()) <= parts_.most_tested;
  return joint_test(is_supported ? squared_distance(excess, root) : std::nan(""), R.rows(), parts_.freedom);
}

}  // namespace ridgeline
