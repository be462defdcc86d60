#include "core/expression/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"

namespace stet::expression {
namespace {

struct signature {
  std::string_view name;
  std::size_t least;
  std::size_t most;
  std::string_view usage;
};

constexpr std::array<signature, 9> functions = {{{"size", 1, 1, "size(x)"},
                                                 {"string", 1, 1, "string(x)"},
                                                 {"int", 1, 1, "int(x)"},
                                                 {"double", 1, 1, "double(x)"},
                                                 {"contains", 2, 2, "text.contains(part)"},
                                                 {"startsWith", 2, 2, "text.startsWith(part)"},
                                                 {"endsWith", 2, 2, "text.endsWith(part)"},
                                                 {"matches", 2, 2, "text.matches(pattern)"},
                                                 {"join", 1, 2, "list.join(separator)"}}};

error mismatch(std::string_view word, std::span<const value> operands) {
  std::vector<std::string_view> types;
  for (const value& operand : operands) types.push_back(describe(operand.type()));
  return invalid("`", word, "` cannot take ", join(types, " and "));
}

result<value> integer_arithmetic(char symbol, std::int64_t left, std::int64_t right) {
  std::int64_t made = 0;
  bool overflow = false;
  switch (symbol) {
    case '+': overflow = __builtin_add_overflow(left, right, &made); break;
    case '-': overflow = __builtin_sub_overflow(left, right, &made); break;
    case '*': overflow = __builtin_mul_overflow(left, right, &made); break;
    default:
      overflow = left == INT64_MIN && right == -1;
      if (!overflow) made = symbol == '/' ? left / right : left % right;
  }
  if (overflow) return invalid("the result of `", symbol, "` does not fit 64 bits");
  return made;
}

result<value> arithmetic(char symbol, const value& left, const value& right) {
  if ((symbol == '/' || symbol == '%') && right.number() == 0) return invalid("division by zero");
  if (left.integer() != nullptr && right.integer() != nullptr) {
    return integer_arithmetic(symbol, *left.integer(), *right.integer());
  }
  const auto first = static_cast<double>(left.number());
  const auto second = static_cast<double>(right.number());
  double made = 0;
  switch (symbol) {
    case '+': made = first + second; break;
    case '-': made = first - second; break;
    case '*': made = first * second; break;
    case '/': made = first / second; break;
    default: made = std::fmod(first, second);
  }
  if (!std::isfinite(made)) return invalid("the result of `", symbol, "` is too large");
  return made;
}

bool is_ordered(std::string_view symbol, std::partial_ordering order) {
  if (std::is_eq(order)) return symbol.ends_with('=');
  return std::is_lt(order) == symbol.starts_with('<');
}

result<value> joined(const value::list& items, std::string_view separator, std::uint64_t most) {
  std::string text;
  for (const value& item : items) {
    if (&item != items.data()) text += separator;
    text += to_text(item);
    if (text.size() > most) return over_limit("the result of `join`", "value", most);
  }
  return text;
}

result<value> converted(std::string_view type_name, const value& operand) {
  std::optional<double> real;
  if (operand.is_number()) real = static_cast<double>(operand.number());
  if (operand.string() != nullptr) real = number_in<double>(trim(*operand.string()));
  if (type_name == "double" && real && std::isfinite(*real)) return *real;
  if (type_name == "int" && operand.integer() != nullptr) return operand;
  if (type_name == "int" && operand.string() != nullptr) {
    if (const auto whole = number_in<std::int64_t>(trim(*operand.string()))) return *whole;
  } else if (type_name == "int" && real && std::abs(*real) < 0x1p63) {
    return static_cast<std::int64_t>(*real);
  }
  return invalid("`", type_name, "` cannot convert ", show(operand));
}

result<value> apply_unary(std::string_view word, const value& operand, std::uint64_t most) {
  if (word == "!" && operand.boolean() != nullptr) return !*operand.boolean();
  if (word == "-" && operand.is_number()) return arithmetic('-', 0, operand);
  if (word == "size" && operand.string() != nullptr) return code_points(*operand.string());
  if (word == "size" && operand.items() != nullptr) return operand.items()->size();
  if (word == "size" && operand.fields() != nullptr) return operand.fields()->size();
  if (word == "string") return operand.is_null() ? "null" : to_text(operand);
  if (word == "int" || word == "double") return converted(word, operand);
  if (word == "join" && operand.items() != nullptr) return joined(*operand.items(), "", most);
  return mismatch(word, {&operand, 1});
}

result<value> apply_binary(std::string_view word, std::span<const value> both, std::uint64_t most) {
  const value& left = both[0];
  const value& right = both[1];
  const bool orders = word[0] == '<' || word[0] == '>';
  if (word == "==" || word == "!=") return (left == right) == (word == "==");
  if (word == "in" && right.items() != nullptr) return std::ranges::count(*right.items(), left) > 0;
  if (word == "in" && right.fields() != nullptr) {
    return left.string() != nullptr && right.field(*left.string()) != nullptr;
  }
  if (left.is_number() && right.is_number()) {
    if (orders) return is_ordered(word, left.number() <=> right.number());
    if (word.size() == 1) return arithmetic(word[0], left, right);
  }
  if (left.string() != nullptr && right.string() != nullptr) {
    const std::string& text = *left.string();
    const std::string& part = *right.string();
    if (orders) return is_ordered(word, text <=> part);
    if (word == "+") return text + part;
    if (word == "contains") return text.find(part) != std::string::npos;
    if (word == "startsWith") return text.starts_with(part);
    if (word == "endsWith") return text.ends_with(part);
    if (word == "matches") return STET_TRY(matches(text, part));
  }
  if (word == "+" && left.items() != nullptr && right.items() != nullptr) {
    value::list items = *left.items();
    items.insert(items.end(), right.items()->begin(), right.items()->end());
    return items;
  }
  if (word == "join" && left.items() != nullptr && right.string() != nullptr) {
    return joined(*left.items(), *right.string(), most);
  }
  return mismatch(word, both);
}

}  // namespace

status check_call(std::string_view name, const std::vector<node>& operands) {
  const auto* found = std::ranges::find(functions, name, &signature::name);
  if (found == functions.end()) {
    std::vector<std::string> names = {"has", "all", "exists", "filter", "map"};
    for (const signature& known : functions) names.emplace_back(known.name);
    return invalid("there is no function `", name, "`", suggest(name, names));
  }
  if (operands.size() < found->least || operands.size() > found->most) {
    return invalid("write it as ", found->usage);
  }
  if (name == "matches" && operands[1].constant.string() != nullptr) {
    STET_TRY(matches("", *operands[1].constant.string()));
  }
  return {};
}

result<value> apply(std::string_view word, std::span<const value> operands,
                    std::uint64_t most_bytes) {
  return operands.size() == 1 ? apply_unary(word, operands[0], most_bytes)
                              : apply_binary(word, operands, most_bytes);
}

}  // namespace stet::expression
