#pragma once

#include <string>
#include <vector>

#include "support/test.hpp"

// A snippet names results to show their types.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wshadow"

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
