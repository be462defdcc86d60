#include "core/value/value.hpp"

#include <algorithm>
#include <array>

namespace stet {
namespace {

template <class Compound>
void count_in(Compound& whole, const value& part, std::size_t key_size) {
  constexpr std::uint64_t heaviest = 1ULL << 60U;
  whole.weight = std::min(heaviest, whole.weight + key_size + 1 + part.weight());
  whole.depth = std::max(whole.depth, part.depth() + 1);
}

}  // namespace

value::value(list items) {
  auto whole = std::make_shared<compound<list>>(std::move(items));
  for (const value& item : whole->parts) count_in(*whole, item, 0);
  held_ = std::move(whole);
}

value::value(map fields) {
  auto whole = std::make_shared<compound<map>>(std::move(fields));
  for (const auto& [key, item] : whole->parts) count_in(*whole, item, key.size() + 3);
  held_ = std::move(whole);
}

const std::string* value::string() const {
  return type() == kind::string ? std::get<4>(held_).get() : nullptr;
}

const value::list* value::items() const {
  return type() == kind::list ? &std::get<5>(held_)->parts : nullptr;
}

const value::map* value::fields() const {
  return type() == kind::map ? &std::get<6>(held_)->parts : nullptr;
}

const value* value::field(std::string_view name) const {
  const map* all = fields();
  if (all == nullptr) return nullptr;
  const auto found = all->find(name);
  return found == all->end() ? nullptr : &found->second;
}

const value& value::operator[](std::string_view name) const {
  static const value none;
  const value* found = field(name);
  return found != nullptr ? *found : none;
}

const value::list& value::items_or_none() const {
  static const list none;
  return items() != nullptr ? *items() : none;
}

const value::map& value::fields_or_none() const {
  static const map none;
  return fields() != nullptr ? *fields() : none;
}

long double value::number() const {
  if (type() == kind::integer) return std::get<std::int64_t>(held_);
  return type() == kind::real ? std::get<double>(held_) : 0;
}

std::uint64_t value::weight() const {
  switch (type()) {
    case kind::string: return std::get<4>(held_)->size() + 2;
    case kind::list: return std::get<5>(held_)->weight;
    case kind::map: return std::get<6>(held_)->weight;
    default: return 1;
  }
}

std::uint32_t value::depth() const {
  if (type() == kind::list) return std::get<5>(held_)->depth;
  return type() == kind::map ? std::get<6>(held_)->depth : 0;
}

bool operator==(const value& left, const value& right) {
  if (left.is_number() && right.is_number()) return left.number() == right.number();
  if (left.type() != right.type()) return false;
  switch (left.type()) {
    case value::kind::boolean: return *left.boolean() == *right.boolean();
    case value::kind::string: return *left.string() == *right.string();
    case value::kind::list: return *left.items() == *right.items();
    case value::kind::map: return *left.fields() == *right.fields();
    default: return true;
  }
}

std::string_view describe(value::kind type) {
  constexpr std::array<std::string_view, 7> names = {
      "null", "a boolean", "an integer", "a number", "a string", "a list", "a map"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace stet
