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
