#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stet {

/// An immutable JSON value that is cheap to copy. Its strings are valid UTF-8.
class value {
 public:
  using list = std::vector<value>;
  using map = std::map<std::string, value, std::less<>>;
  enum class kind : std::uint8_t { null, boolean, integer, real, string, list, map };

  value() = default;
  template <std::integral Integer>
  value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      held_ = number;
    } else {
      held_ = static_cast<std::int64_t>(number);
    }
  }
  value(double number) : held_(number) {}
  value(std::string text) : held_(std::make_shared<const std::string>(std::move(text))) {}
  value(const char* text) : value(std::string(text)) {}
  value(list items);
  value(map fields);

  kind type() const { return static_cast<kind>(held_.index()); }
  bool is_null() const { return type() == kind::null; }
  bool is_number() const { return type() == kind::integer || type() == kind::real; }

  /// Each gives null if the value is of another kind.
  const bool* boolean() const { return std::get_if<bool>(&held_); }
  const std::int64_t* integer() const { return std::get_if<std::int64_t>(&held_); }
  const std::string* string() const;
  const list* items() const;
  const map* fields() const;
  const value* field(std::string_view name) const;

  /// For walking a document of unknown shape: each gives an empty one for what is not there.
  const value& operator[](std::string_view name) const;
  const list& items_or_none() const;
  const map& fields_or_none() const;

  /// An integer or a real, exactly; zero for anything else.
  long double number() const;

  /// Roughly the length of its JSON. Parts are shared, so this can far exceed its memory.
  std::uint64_t weight() const;
  std::uint32_t depth() const;

  /// Integers and reals compare by their number.
  friend bool operator==(const value& left, const value& right);

 private:
  template <class Parts>
  struct compound {
    Parts parts;
    std::uint64_t weight = 2;
    std::uint32_t depth = 1;
  };

  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const compound<list>>, std::shared_ptr<const compound<map>>>
      held_;
};

/// "a string", "a list" and so on, for messages.
std::string_view describe(value::kind type);

template <class Map>
std::vector<std::string> keys_of(const Map& all) {
  const auto keys = std::views::keys(all);
  return std::vector<std::string>(keys.begin(), keys.end());
}

}  // namespace stet
