#pragma once

#include <iostream>
#include <iterator>
#include <ridgeline/io/csv.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/test.hpp"

// A snippet names results to show their types.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wshadow"

/// The names that docs/getting-started.md defines for the short snippets. Its test compares them with these.
struct Snippet {
  rl::Table some_tumours = rl::read_csv("examples/data/breast_cancer.csv");
  MatrixXd measured =
      some_tumours.matrix({"mean_area", "mean_texture", "mean_concavity", "mean_fractal_dimension"}).middleRows(40, 60);
  MatrixXd X = rl::Standardizer{}.fit(measured).transform(measured);
  VectorXd y = some_tumours.numbers("worst_radius").segment(40, 60);
  VectorXd w = VectorXd::LinSpaced(60, 1, 2);
  MatrixXd X_new = X.topRows(3);
  test::Csr X_sparse = X.sparseView();
  VectorXd signs = 2 * some_tumours.numbers("malignant").segment(40, 60).array() - 1;  // of the labels
  std::vector<std::string> labels;

  Snippet() {
    for (const double sign : signs) labels.emplace_back(sign > 0 ? "malignant" : "benign");
  }
};

/// Whether two words are the same, or numbers that agree to about five digits.
inline bool reads_alike(const std::string& a, const std::string& b) {
  char* rest_of_a = nullptr;
  char* rest_of_b = nullptr;
  const double first = std::strtod(a.c_str(), &rest_of_a);
  const double second = std::strtod(b.c_str(), &rest_of_b);
  return a == b || (std::string_view(rest_of_a) == rest_of_b && std::abs(first - second) <= 2e-5 * std::abs(first));
}

/// Runs a whole program, which must print what the manual shows.
inline void check_program(int (*program)(), const std::string& shown) {
  const std::ostringstream printed;
  const std::ios::fmtflags flags = std::cout.flags();
  const std::streamsize precision = std::cout.precision();
  std::streambuf* const screen = std::cout.rdbuf(printed.rdbuf());
  const int result = program();
  std::cout.rdbuf(screen);
  std::cout.flags(flags);
  std::cout.precision(precision);
  const auto words_of = [](const std::string& text) {
    std::istringstream words(text);
    return std::vector<std::string>(std::istream_iterator<std::string>(words), {});
  };
  INFO(printed.str());
  CHECK((result == 0 && std::ranges::equal(words_of(printed.str()), words_of(shown), reads_alike)));
}
