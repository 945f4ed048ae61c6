#pragma once

#include <cstring>
#include <map>
#include <ridgeline/core/labels.hpp>
#include <ridgeline/streaming/chunk.hpp>
#include <ridgeline/streaming/team.hpp>

namespace ridgeline::detail {

/// A label that can be sent to another process.
template <class Label>
concept Portable = std::is_arithmetic_v<Label> || std::is_enum_v<Label> || std::same_as<Label, std::string>;

/// Finds the classes as their rows come. Until all are known, a label's code is its place in the order of arrival.
template <class Label>
class ClassCensus {
 public:
  Matrix encode(const std::vector<Label>& labels) {
    constexpr Index most = 100000;  // bounds the memory, should the labels be measurements
    check_no_nan(labels);
    Matrix codes(std::ssize(labels), 1);
    for (Index i = 0; i < codes.size(); ++i) {
      codes(i) = static_cast<double>(codes_.try_emplace(labels[i], std::ssize(codes_)).first->second);
      if (std::ssize(codes_) > most) reject("y has more than ", most, " classes");
    }
    return codes;
  }

  void add(const Chunk& chunk) {
    own_totals_.resize(codes_.size());
    for (Index i = 0; i < chunk.targets.rows(); ++i) {
      own_totals_[static_cast<Index>(chunk.targets(i))] += chunk.design->weights()[i] * chunk.design->total_weight();
    }
  }

  /// Sets the three fields, from all members' rows.
  void share(const Team& team) {
    std::map<Label, double> all;
    for (const auto& [label, code] : codes_) all[label] = own_totals_[code];
    if constexpr (Portable<Label>) all = unpack(team.combine(pack(all), by_columns));
    totals.resize(std::ssize(all));
    for (const auto& [label, total] : all) {
      totals[std::ssize(classes)] = total;
      classes.push_back(label);
    }
    classes = distinct_classes(classes);
    places.resize(std::ssize(codes_));
    for (const auto& [label, code] : codes_) {
      places[code] = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    }
  }

  /// Changes a chunk's codes to places in `classes`, and multiplies each row's weight by its class's factor.
  void recode(Chunk& chunk, const Vector& factors) const {
    Vector own(chunk.targets.rows());
    for (Index i = 0; i < own.size(); ++i) {
      const auto code = static_cast<std::size_t>(chunk.targets(i));
      if (code >= places.size()) reject_changed_rows();
      chunk.targets(i) = static_cast<double>(places[code]);
      own[i] = factors[places[code]];
    }
    chunk.design->reweigh(own);
  }

  std::vector<Label> classes;  ///< sorted
  Vector totals;               ///< of their sample weights
  Indices places;              ///< in `classes`, for each code

 private:
  /// For each label its total, its length and its bytes.
  static Matrix pack(const std::map<Label, double>& all) {
    std::vector<double> numbers;
    for (const auto& [label, total] : all) {
      std::string bytes(sizeof(Label), '\0');
      if constexpr (std::same_as<Label, std::string>) {
        bytes = label;
      } else {
        std::memcpy(bytes.data(), &label, sizeof(Label));
      }
      numbers.insert(numbers.end(), {total, static_cast<double>(bytes.size())});
      for (const char byte : bytes) numbers.push_back(static_cast<unsigned char>(byte));
    }
    return Eigen::Map<const Matrix>(numbers.data(), 1, std::ssize(numbers));
  }

  static std::map<Label, double> unpack(const Matrix& numbers) {
    std::map<Label, double> all;
    for (Index at = 0; at < numbers.size();) {
      const double total = numbers(at++);
      std::string bytes(static_cast<std::size_t>(numbers(at++)), '\0');
      for (char& byte : bytes) byte = static_cast<char>(static_cast<unsigned char>(numbers(at++)));
      if constexpr (std::same_as<Label, std::string>) {
        all[bytes] += total;
      } else {
        Label label{};
        std::memcpy(&label, bytes.data(), std::min(bytes.size(), sizeof(Label)));
        all[label] += total;
      }
    }
    return all;
  }

  std::map<Label, Index> codes_;
  std::vector<double> own_totals_;
};

}  // namespace ridgeline::detail
