#include "files.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

namespace test {
namespace {

using nlohmann::json;

const json& parsed(const std::shared_ptr<const void>& value) { return *static_cast<const json*>(value.get()); }

std::ifstream open(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  return file;
}

std::vector<std::string> split(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, ',');) fields.push_back(field);
  return fields;
}

}  // namespace

std::string source_file(const std::string& name) { return RIDGELINE_SOURCE_DIR "/" + name; }
std::string reference_file(const std::string& name) { return RIDGELINE_REFERENCE_DIR "/" + name; }
bool has_reference_data() { return std::filesystem::is_directory(RIDGELINE_REFERENCE_DIR); }

Json::Json(const std::string& path) : value_(std::make_shared<const json>(json::parse(open(path)))) {}

Json Json::operator[](const std::string& key) const {
  Json member;
  member.value_ = {value_, &parsed(value_).at(key)};
  return member;
}

bool Json::has(const std::string& key) const { return parsed(value_).contains(key) && !parsed(value_)[key].is_null(); }

std::vector<std::string> Json::keys() const {
  std::vector<std::string> names;
  for (const auto& member : parsed(value_).items()) names.push_back(member.key());
  return names;
}

std::vector<Json> Json::items() const {
  std::vector<Json> list;
  for (const json& item : parsed(value_)) {
    list.push_back(Json());
    list.back().value_ = {value_, &item};
  }
  return list;
}

std::string Json::text() const { return parsed(value_).get<std::string>(); }

double Json::number() const {
  const json& value = parsed(value_);
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  return value.is_string() ? std::stod(text()) : value.get<double>();
}

Eigen::MatrixXd Json::matrix() const {
  const std::vector<Json> rows = items();  // a plain value is its own only item
  Eigen::MatrixXd A(rows.size(), rows.at(0).items().size());
  for (Eigen::Index i = 0; i < A.rows(); ++i) {
    const std::vector<Json> row = rows[i].items();
    for (Eigen::Index j = 0; j < A.cols(); ++j) A(i, j) = row.at(j).number();
  }
  return A;
}

Csv::Csv(const std::string& path) {
  std::ifstream file = open(path);
  std::string line;
  std::getline(file, line);
  names = split(line);
  std::vector<double> numbers;
  while (std::getline(file, line)) {
    for (const std::string& field : split(line)) {
      numbers.push_back(field == "TRUE" || field == "Present" || field == "AML" ? 1
                                                                                : std::strtod(field.c_str(), nullptr));
    }
  }
  values = Eigen::MatrixXd::Map(numbers.data(), std::ssize(names), std::ssize(numbers) / std::ssize(names)).transpose();
}

Eigen::MatrixXd Csv::columns(const std::vector<std::string>& wanted) const {
  Eigen::MatrixXd picked(values.rows(), wanted.size());
  for (Eigen::Index j = 0; j < picked.cols(); ++j) {
    const auto found = std::find(names.begin(), names.end(), wanted[j]);
    if (found == names.end()) throw std::runtime_error("no column " + wanted[j]);
    picked.col(j) = values.col(found - names.begin());
  }
  return picked;
}

Nist::Nist(const std::string& name) {
  std::ifstream file = open(source_file("tests/data/nist/" + name + ".dat"));
  std::vector<double> certified;
  int headings = 0;  // the second one of the data stands above its numbers
  for (std::string line; headings < 2 && std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    words >> word;
    headings += word == "Data:" ? 1 : 0;
    has_intercept = has_intercept || word == "B0";
    if (word == "R-Squared") words >> r_squared;
    for (double value = 0; word.starts_with('B') && word.size() <= 3 && words >> value;) certified.push_back(value);
  }
  const auto pairs = Eigen::MatrixXd::Map(certified.data(), 2, std::ssize(certified) / 2);
  coef = pairs.row(0);
  standard_errors = pairs.row(1);
  const Eigen::Index features = coef.size() - (has_intercept ? 1 : 0);
  const Eigen::Index width = name == "Longley" ? features + 1 : 2;
  std::vector<double> numbers;
  for (double value = 0; file >> value;) numbers.push_back(value);
  const auto rows = Eigen::MatrixXd::Map(numbers.data(), width, std::ssize(numbers) / width);
  y = rows.row(0);
  X.resize(y.size(), features);
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    for (Eigen::Index j = 0; j < features; ++j) X(i, j) = width > 2 ? rows(j + 1, i) : std::pow(rows(1, i), j + 1);
  }
}

Eigen::MatrixXd read_libsvm(const std::string& path, Eigen::Index features) {
  std::ifstream file(path);
  std::vector<double> values;
  for (std::string line; std::getline(file, line);) {
    const std::size_t first = values.size();
    values.resize(first + features + 1);
    std::istringstream words(line);
    words >> values[first];
    char colon = 0;
    for (std::size_t j = 0; words >> j >> colon;) words >> values.at(first + j);
  }
  return Eigen::MatrixXd::Map(values.data(), features + 1, std::ssize(values) / (features + 1)).transpose();
}

}  // namespace test
