#pragma once

#include <iostream>
#include <sstream>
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
  VectorXd signs = 2 * test::binary_data(60, 4, 1).y.array() - 1;  // of the labels
  std::vector<std::string> labels;
  std::ostringstream printed;

  Snippet() {
    for (const double sign : signs) labels.emplace_back(sign > 0 ? "spam" : "ham");
  }

  /// Runs a whole program, and keeps what it prints.
  void run_program(int (*program)()) {
    std::streambuf* const screen = std::cout.rdbuf(printed.rdbuf());
    const int result = program();
    std::cout.rdbuf(screen);
    CHECK(result == 0);
  }
};
