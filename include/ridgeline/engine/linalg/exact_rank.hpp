#pragma once

// The rank of a very sparse matrix, such as the indicators of a few categoricals, in arithmetic modulo a prime.

#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// A wrong zero has a chance of one in this, and a product fits in 64 bits.
inline constexpr Index modulus = (Index{1} << 31) - 1;

/// A double is a whole number times a power of two, and 2^31 is 1.
inline Index residue_of(double value) {
  if (value == 1) return 1;
  int exponent = 0;
  const auto whole = static_cast<Index>(std::ldexp(std::frexp(value, &exponent), 53));
  return (whole % modulus + modulus) * (Index{1} << (((exponent - 53) % 31 + 31) % 31)) % modulus;
}

/// By Fermat's little theorem.
inline Index inverse_residue(Index value) {
  Index result = 1;
  for (Index power = modulus - 2; value != 1 && power > 0; power /= 2, value = value * value % modulus)
    result = power % 2 == 1 ? result * value % modulus : result;
  return result;
}

struct Residue {
  Index place;
  Index value;  ///< not zero
};

/// Solves A z = 0 by structured Gaussian elimination (LaMacchia and Odlyzko, 1990). A row with one open unknown gives
/// that unknown in terms of a few parameters, and where there is no such row, an unknown becomes a new parameter. The
/// rows that are left over are conditions on the parameters.
class NullSpace {
 public:
  /// Row i has the `entries` from `starts[i]` to `starts[i + 1]`. The arguments must outlive this object.
  NullSpace(const std::vector<Residue>& entries, const Indices& starts, Index unknowns)
      : entries_(entries), starts_(starts), unknowns_(unknowns) {
    peel();
    // Most rows add no condition, which a random solution of the conditions so far shows at little cost.
    std::size_t patience = 64;
    do {
      draw();
    } while (add_conditions(patience *= 2));
  }

  [[nodiscard]] Index dimension() const { return std::ranges::count_if(conditions_, &Form::empty); }
  [[nodiscard]] const Indices& random_solution() const { return solution_; }

 private:
  /// A combination of parameters, sorted by their places.
  using Form = std::vector<Residue>;

  [[nodiscard]] Index rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const Residue> row(Index i) const {
    return {entries_.data() + starts_[i], entries_.data() + starts_[i + 1]};
  }

  /// a + factor * b
  static Form added(const Form& a, Index factor, const Form& b) {
    Form sum;
    sum.reserve(a.size() + b.size());
    auto left = a.begin();
    for (const auto [place, value] : b) {
      for (; left != a.end() && left->place < place; ++left) sum.push_back(*left);
      const Index own = left != a.end() && left->place == place ? (left++)->value : 0;
      if (const Index both = (own + factor * value) % modulus; both != 0) sum.push_back({place, both});
    }
    sum.insert(sum.end(), left, a.end());
    return sum;
  }

  /// An open unknown counts as zero.
  [[nodiscard]] Form form_of_row(Index i) const {
    Form sum;
    for (const auto [j, value] : row(i)) sum = added(sum, value, forms_[j]);
    return sum;
  }

  void peel() {
    std::vector<Indices> rows_of(unknowns_);
    Indices open(rows());
    std::array<Indices, 3> waiting;  // the rows that have had one, two or more open unknowns
    const auto enlist = [&](Index i) {
      if (open[i] > 0) waiting[std::min<Index>(open[i], 3) - 1].push_back(i);
    };
    for (Index i = 0; i < rows(); ++i) {
      for (const Residue& entry : row(i)) rows_of[entry.place].push_back(i);
      open[i] = std::ssize(row(i));
      enlist(i);
    }
    forms_.resize(unknowns_);
    std::vector<bool> is_closed(unknowns_);
    const auto close = [&](Index j, Form form) {
      forms_[j] = std::move(form);
      is_closed[j] = true;
      for (const Index i : rows_of[j]) {
        --open[i];
        enlist(i);
      }
    };
    const auto new_parameter = [&] {
      conditions_.emplace_back();
      return Form{{std::ssize(conditions_) - 1, 1}};
    };
    for (auto list = waiting.begin(); list != waiting.end();
         list = std::ranges::find_if_not(waiting, &Indices::empty)) {
      if (list->empty()) continue;
      const Index i = list->back();
      list->pop_back();
      if (open[i] == 0) continue;
      // The unknown in the most rows unlocks the most.
      const Residue next = std::ranges::max(
          row(i), {}, [&](const Residue& entry) { return is_closed[entry.place] ? 0 : rows_of[entry.place].size(); });
      close(next.place,
            open[i] > 1 ? new_parameter() : added({}, modulus - inverse_residue(next.value), form_of_row(i)));
    }
    for (Index j = 0; j < unknowns_; ++j) {
      if (!is_closed[j]) close(j, new_parameter());
    }
  }

  static Index value_of(std::span<const Residue> form, const Indices& values) {
    Index sum = 0;
    for (const auto [place, value] : form) sum = (sum + value * values[place]) % modulus;
    return sum;
  }

  void draw() {
    Indices parameters(conditions_.size(), 0);
    for (std::size_t q = 0; q < parameters.size(); ++q) {
      parameters[q] = conditions_[q].empty() ? static_cast<Index>(random_.bits() % modulus)
                                             : (modulus - value_of(conditions_[q], parameters)) % modulus;
    }
    solution_.clear();
    for (const Form& form : forms_) solution_.push_back(value_of(form, parameters));
  }

  /// Those of the rows that the solution fails, until `patience` of them have added nothing. Returns whether any did.
  bool add_conditions(std::size_t patience) {
    bool has_added = false;
    for (Index i = 0; i < rows() && patience > 0; ++i) {
      if (value_of(row(i), solution_) == 0) continue;
      Form form = form_of_row(i);
      while (!form.empty() && !conditions_[form.back().place].empty())
        form = added(form, modulus - form.back().value, conditions_[form.back().place]);
      Heartbeat::pulse();
      patience -= form.empty() ? 1 : 0;
      if (form.empty()) continue;
      conditions_[form.back().place] = added({}, inverse_residue(form.back().value), form);
      has_added = true;
    }
    return has_added;
  }

  const std::vector<Residue>& entries_;
  const Indices& starts_;
  Index unknowns_;
  std::vector<Form> forms_;       // of the unknowns
  std::vector<Form> conditions_;  // for each parameter, a form that is zero and ends in it; empty if it is free
  Indices solution_;
  Random random_{0};
};

}  // namespace ridgeline::detail
