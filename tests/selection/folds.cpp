#include <ridgeline/selection/train_test_split.hpp>

#include "support/test.hpp"

using Rows = std::vector<Index>;

TEST_CASE("every row is tested once, and never while it is trained on") {
  const Index n = GENERATE(7, 23, 100);
  const VectorXd y = test::multiclass_data(n, 2, 3, 1).y;
  std::vector<int> groups(n);
  for (Index i = 0; i < n; ++i) groups[i] = static_cast<int>(i % 6);
  for (const rl::Splits& splits : {rl::KFold{}.split(y), rl::StratifiedKFold{}.split(y),
                                   rl::GroupKFold{.groups = groups}.split(y), rl::LeaveOneOut{}.split(y)}) {
    VectorXd tested = VectorXd::Zero(n);
    for (Index k = 0; k < splits.size(); ++k) {
      VectorXd used = VectorXd::Zero(n);
      for (const Index i : splits[k].test) tested[i] += ++used[i];
      for (const Index i : splits[k].train) ++used[i];
      CHECK(used == VectorXd::Ones(n));
    }
    CHECK(tested == VectorXd::Ones(n));
  }
  CHECK(rl::KFold{.seed = 1}.split(y)[0].test == rl::KFold{.seed = 1}.split(y)[0].test);
  CHECK(rl::KFold{.seed = 1}.split(y)[0].test != rl::KFold{.seed = 2}.split(y)[0].test);
  CHECK_REJECTS(rl::KFold{.folds = 101}.split(y), "there are 101 folds but only");
}

TEST_CASE("folds keep class shares, whole groups, and the order of time") {
  const std::vector<std::string> y{"a", "a", "a", "a", "a", "a", "b", "b", "b"};
  for (Index k = 0; k < 3; ++k)
    CHECK(rl::take_rows(y, rl::StratifiedKFold{.folds = 3}.split(y)[k].test) ==
          std::vector<std::string>{"a", "a", "b"});
  CHECK(rl::KFold{.folds = 3, .shuffle = false}.split(y)[1].test == Rows{3, 4, 5});
  CHECK(rl::GroupKFold{.groups = y, .folds = 2}.split(y)[1].test == Rows{6, 7, 8});
  const rl::Split later = rl::TimeSeriesFolds{.folds = 2, .gap = 1}.split(y)[1];
  CHECK(later.train == Rows{0, 1, 2, 3, 4});
  CHECK(later.test == Rows{6, 7, 8});
  CHECK(rl::TimeSeriesFolds{.folds = 2}.split(y)[0].train == Rows{0, 1, 2});
}

TEST_CASE("a train and test split keeps each row with its target, in any storage") {
  const MatrixXd X = VectorXd::LinSpaced(12, 1, 12).replicate(1, 2);
  const VectorXd y = X.col(0);
  const auto [X_train, X_test, y_train, y_test] = rl::train_test_split(test::Csc(X.sparseView()), y);
  CHECK(X_test.rows() == 3);
  CHECK(MatrixXd(X_train).col(1) == y_train);
  CHECK(y_train.sum() + y_test.sum() == 78);
  CHECK(rl::train_test_split(test::RowMatrix(X), y, {.shuffle = false}).X_test == X.bottomRows(3));
  const VectorXd rare = (y.array() > 8).cast<double>();
  CHECK(rl::train_test_split(2 * X, rare, {.stratify = true}).y_test.sum() == 1);
}
