#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

namespace cli {

/// A numeric table, split into features and one target.
struct Table {
  std::vector<std::string> features;
  Eigen::MatrixXd X;
  Eigen::VectorXd y;
};

/// Reads a numeric CSV file with a header. Throws `ridgeline::ParseError`, naming the line and column.
Table read_table(const std::string& path, const std::string& target);

}  // namespace cli
