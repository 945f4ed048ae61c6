#pragma once

#include <cstring>
#include <ridgeline/core/types.hpp>
#include <variant>

namespace ridgeline::detail {

class StateVisitor;
template <class Archive>
class ErasedArchive;

/// A member that has members of its own.
struct NestedState {
  std::function<void(StateVisitor&)> visit;

  /// As in `Access`. An archive that writes passes a const `self`.
  template <class Self, class Archive>
  static void archive(Self& self, Archive& archive) {
    ErasedArchive<Archive> visitor(archive, !std::is_const_v<Self>);
    self.visit(visitor);
  }
};

/// An archive with its type erased. To a class's `archive` it looks like any other, so a state that is compiled once
/// can be saved and read back without a dependency on the file's format.
class StateVisitor {
 public:
  using Member = std::variant<double*, Index*, bool*, Vector*, Matrix*, Indices*, NestedState*,
                              std::optional<NestedState>*, std::vector<NestedState>*>;

  explicit StateVisitor(bool is_reading) : is_reading_(is_reading) {}
  StateVisitor(const StateVisitor&) = delete;
  StateVisitor& operator=(const StateVisitor&) = delete;
  virtual ~StateVisitor() = default;

  template <class T>
  StateVisitor& operator()(const char* name, T& value) {
    if constexpr (std::constructible_from<Member, T*>) {
      visit(name, &value);
    } else {
      auto erased = nested(value);
      visit(name, &erased);
    }
    return *this;
  }

  /// A list of structs that hold nothing but doubles, as those. Reading keeps its length unless it `may_grow`.
  template <class Item>
  void as_numbers(const char* name, std::vector<Item>& items, bool may_grow = false) {
    constexpr std::size_t each = sizeof(Item) / sizeof(double);
    std::vector<double> numbers(each * items.size());
    std::memcpy(numbers.data(), items.data(), sizeof(Item) * items.size());
    visit_numbers(name, numbers, may_grow);
    if (!is_reading_) return;
    require(!numbers.empty() && numbers.size() % each == 0);
    items.resize(numbers.size() / each);
    std::memcpy(static_cast<void*>(items.data()), numbers.data(), sizeof(Item) * items.size());
  }

  virtual void require(bool holds) = 0;
  /// False for a member that the file being read lacks.
  virtual bool has(const char* name) = 0;

 private:
  virtual void visit(const char* name, Member member) = 0;
  virtual void visit_numbers(const char* name, std::vector<double>& numbers, bool may_grow) = 0;

  template <class T>
  static NestedState nested(T& object) {
    return {[&object](StateVisitor& visitor) { T::archive(object, visitor); }};
  }

  template <class T>
  static std::optional<NestedState> nested(std::optional<T>& object) {
    return object ? std::optional(nested(*object)) : std::nullopt;
  }

  template <class T>
  static std::vector<NestedState> nested(std::vector<T>& objects) {
    std::vector<NestedState> all;
    all.reserve(objects.size());
    for (T& object : objects) all.push_back(nested(object));
    return all;
  }

  bool is_reading_;
};

template <class Archive>
class ErasedArchive final : public StateVisitor {
 public:
  ErasedArchive(Archive& archive, bool is_reading) : StateVisitor(is_reading), archive_(archive) {}

  void require(bool holds) override { archive_.require(holds); }
  bool has(const char* name) override { return archive_.has(name); }

 private:
  void visit(const char* name, Member member) override {
    std::visit([&](auto* value) { archive_(name, *value); }, member);
  }
  void visit_numbers(const char* name, std::vector<double>& numbers, bool may_grow) override {
    archive_.as_numbers(name, numbers, may_grow);
  }

  Archive& archive_;
};

}  // namespace ridgeline::detail
