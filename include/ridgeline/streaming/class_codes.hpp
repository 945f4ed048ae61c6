#pragma once

#include <cstring>
#include <map>
#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/streaming.hpp>

namespace ridgeline::detail {

/// A label that can be sent to another process.
template <class Label>
concept Portable = std::is_arithmetic_v<Label> || std::is_enum_v<Label> || std::same_as<Label, std::string>;

/// Finds the classes as their rows come. Until all are known, a label's code is its place in the order of arrival.
template <class Label>
class ClassCodes {
 public:
  Matrix encode(const std::vector<Label>& labels) {
    check_no_nan(labels);
    Matrix codes(std::ssize(labels), 1);
    for (Index i = 0; i < codes.size(); ++i) {
      codes(i) = static_cast<double>(codes_.try_emplace(labels[i], std::ssize(codes_)).first->second);
      if (std::ssize(codes_) > most_classes)
        reject(at_setting("y"), " has more classes than the limit of ", most_classes);
    }
    return codes;
  }

  /// Sets `classes` from the rows of all ranks. `own_totals` has this rank's weight for each code.
  FoundClasses resolve(const std::vector<double>& own_totals, const Communicator& ranks, const ClassWeights& by_class) {
    std::map<Label, double> all;
    for (const auto& [label, code] : codes_) all[label] = code < std::ssize(own_totals) ? own_totals[code] : 0.0;
    if constexpr (Portable<Label>) all = summed_over(ranks, all);
    FoundClasses found{.places = Indices(codes_.size()), .totals = Vector(std::ssize(all))};
    for (const auto& [label, total] : all) {
      found.totals[std::ssize(classes)] = total;
      classes.push_back(label);
    }
    classes = distinct_classes(classes);
    for (const auto& [label, code] : codes_)
      found.places[code] = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    found.factors = class_factors(classes, found.totals, by_class);
    return found;
  }

  std::vector<Label> classes;  ///< sorted

 private:
  static std::map<Label, double> summed_over(const Communicator& ranks, const std::map<Label, double>& own) {
    std::vector<std::pair<std::string, double>> entries;
    for (const auto& [label, total] : own) {
      if constexpr (std::same_as<Label, std::string>) {
        entries.emplace_back(label, total);
      } else {
        entries.emplace_back(std::string(reinterpret_cast<const char*>(&label), sizeof(Label)), total);
      }
    }
    std::map<Label, double> all;
    for (const auto& [bytes, total] : ranks.gather(entries)) {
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
};

}  // namespace ridgeline::detail
