#pragma once

#include <string>
#include <vector>

#include "support/test.hpp"

/// The data that the documentation's snippets take for granted.
struct Snippet {
  MatrixXd X = test::regression_data(60, 4, 1).X;
  VectorXd y = test::regression_data(60, 4, 1).y;
  VectorXd w = VectorXd::LinSpaced(60, 1, 2);
  MatrixXd X_new = X.topRows(3);
  test::Csr X_sparse = X.sparseView();
  std::vector<std::string> labels;

  Snippet() {
    for (const double code : test::binary_data(60, 4, 1).y) labels.emplace_back(code > 0 ? "spam" : "ham");
  }
};
