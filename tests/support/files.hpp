#pragma once

#include <Eigen/Core>
#include <array>
#include <memory>
#include <string>
#include <vector>

namespace test {

/// A path in the repository, and one in the folder of outside reference data.
std::string source_file(const std::string& name);
std::string reference_file(const std::string& name);
bool has_reference_data();

/// A JSON value. It hides the parser, which is slow to compile.
class Json {
 public:
  explicit Json(const std::string& path);

  Json operator[](const std::string& key) const;
  /// Whether `key` is there and not null.
  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::string text() const;
  /// Of a number, a boolean, or a string that holds a number.
  [[nodiscard]] double number() const;
  /// Of a number, a list, or a list of rows.
  [[nodiscard]] Eigen::MatrixXd matrix() const;

 private:
  Json() = default;
  std::shared_ptr<const void> value_;
};

/// One of NIST's regressions, with its certified values.
struct Nist {
  explicit Nist(const std::string& name);

  static constexpr std::array names{"Norris",   "Pontius",  "NoInt1",   "NoInt2",   "Filip",   "Longley",
                                    "Wampler1", "Wampler2", "Wampler3", "Wampler4", "Wampler5"};

  Eigen::MatrixXd X;  ///< of a polynomial, its raw powers
  Eigen::VectorXd y;
  bool has_intercept = false;
  Eigen::VectorXd coef;  ///< with any intercept first
  Eigen::VectorXd standard_errors;
  double r_squared = 0;
};

/// A file in LIBSVM's format, as a matrix whose first column holds the labels.
Eigen::MatrixXd read_libsvm(const std::string& path, Eigen::Index features);

/// A plain CSV file with a header. `TRUE`, `Present` and `AML` read as 1, and other words as 0.
struct Csv {
  explicit Csv(const std::string& path);
  [[nodiscard]] Eigen::MatrixXd columns(const std::vector<std::string>& wanted) const;

  std::vector<std::string> names;
  Eigen::MatrixXd values;
};

}  // namespace test
