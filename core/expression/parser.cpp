#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "core/expression/functions.hpp"
#include "core/expression/scanner.hpp"
#include "core/expression/syntax.hpp"

namespace stet::expression {
namespace {

constexpr std::uint32_t deepest = 100;

struct binary_operator {
  std::string_view symbol;
  int binding;
};

// A symbol comes before those that it starts with.
constexpr std::array<binary_operator, 14> binary_operators = {{{"||", 1},
                                                               {"&&", 2},
                                                               {"==", 3},
                                                               {"!=", 3},
                                                               {"<=", 3},
                                                               {">=", 3},
                                                               {"<", 3},
                                                               {">", 3},
                                                               {"in", 3},
                                                               {"+", 4},
                                                               {"-", 4},
                                                               {"*", 5},
                                                               {"/", 5},
                                                               {"%", 5}}};

constexpr std::array<std::string_view, 4> macros = {"all", "exists", "filter", "map"};

error too_deep() { return invalid("the expression nests deeper than ", deepest, " levels"); }

template <class... Operands>
std::vector<node> all_of(Operands... operands) {
  std::vector<node> list;
  (list.push_back(std::move(operands)), ...);
  return list;
}

result<node> combine(node::kind type, std::string_view word, std::vector<node> operands) {
  node made{.type = type, .word = std::string(word), .operands = std::move(operands)};
  for (const node& operand : made.operands) made.depth = std::max(made.depth, operand.depth + 1);
  if (made.depth > deepest) return too_deep();
  return made;
}

class parser {
 public:
  parser(std::string_view source, std::size_t offset) : tokens_(source, offset) {}

  std::size_t offset() const { return tokens_.offset(); }

  /// An expression and then `closer`, or the end of the source if that is empty.
  result<node> whole(std::string_view closer) {
    node made = STET_TRY(expression());
    if (!closer.empty()) STET_TRY(expect(closer));
    if (closer.empty() && !tokens_.rest().empty()) return unexpected("the end of the expression");
    return made;
  }

 private:
  error unexpected(std::string_view wanted) {
    const std::string_view rest = tokens_.rest();
    if (rest.empty()) return invalid("expected ", wanted, ", but the expression ends");
    if (rest.starts_with("${{")) return invalid("this is an expression already: drop the `${{ }}`");
    if (rest.starts_with('=')) return invalid("write `==` to compare");
    if (rest.starts_with("and ")) return invalid("write `&&` for `and`");
    if (rest.starts_with("or ")) return invalid("write `||` for `or`");
    return invalid("expected ", wanted, ", but found `", plain_line(clip(rest, 20)), "`");
  }

  status expect(std::string_view token) {
    if (!tokens_.take(token)) return unexpected(cat("`", token, "`"));
    return {};
  }

  /// Runs a rule that may come round to itself, within a bound on the stack.
  result<node> descend(result<node> (parser::*rule)()) {
    if (nesting_ >= deepest) return too_deep();
    ++nesting_;
    result<node> made = (this->*rule)();
    --nesting_;
    return made;
  }

  result<node> expression() { return descend(&parser::conditional); }

  result<node> conditional() {
    node condition = STET_TRY(binary(1));
    if (!tokens_.take("?")) return condition;
    node yes = STET_TRY(expression());
    STET_TRY(expect(":"));
    node no = STET_TRY(expression());
    return combine(node::kind::conditional,
                   "?:", all_of(std::move(condition), std::move(yes), std::move(no)));
  }

  result<node> binary(int weakest) {
    node left = STET_TRY(unary());
    while (true) {
      const auto* found = std::ranges::find_if(binary_operators, [&](const binary_operator& next) {
        return next.binding >= weakest && tokens_.take(next.symbol);
      });
      if (found == binary_operators.end()) return left;
      node right = STET_TRY(binary(found->binding + 1));
      left = STET_TRY(combine(found->binding <= 2 ? node::kind::logic : node::kind::operation,
                              found->symbol, all_of(std::move(left), std::move(right))));
    }
  }

  result<node> unary() {
    const bool negated = tokens_.take("!");
    if (!negated && !tokens_.take("-")) return postfix();
    if (!negated && tokens_.at_number()) return literal(STET_TRY(tokens_.number(true)));
    node operand = STET_TRY(descend(&parser::unary));
    return combine(node::kind::operation, negated ? "!" : "-", all_of(std::move(operand)));
  }

  result<node> postfix() {
    node made = STET_TRY(primary());
    while (true) {
      if (tokens_.take("[")) {
        node key = STET_TRY(whole("]"));
        made = STET_TRY(select(std::move(made), std::move(key)));
      } else if (tokens_.take(".")) {
        const std::string name(tokens_.word());
        if (name.empty()) return unexpected("a field's name");
        made = STET_TRY(tokens_.take("(") ? call(name, all_of(std::move(made)))
                                          : select(std::move(made), literal(name)));
      } else {
        return made;
      }
    }
  }

  /// Constant steps join the name, so that the checker and the scope see the whole path.
  static result<node> select(node owner, node key) {
    if (owner.type == node::kind::name && key.constant.string() != nullptr) {
      owner.names.push_back(*key.constant.string());
      return owner;
    }
    return combine(node::kind::index, "[]", all_of(std::move(owner), std::move(key)));
  }

  result<node> primary() {
    if (tokens_.at_number()) {
      const std::size_t start = tokens_.offset();
      return node{.constant = STET_TRY(tokens_.number(false)), .offset = start};
    }
    if (tokens_.at_string()) return literal(STET_TRY(tokens_.string()));
    if (tokens_.take("true")) return literal(true);
    if (tokens_.take("false")) return literal(false);
    if (tokens_.take("null")) return literal({});
    if (tokens_.take("(")) return whole(")");
    if (tokens_.take("[")) return combine(node::kind::list, "", STET_TRY(sequence({}, "]")));
    if (tokens_.take("{")) return combine(node::kind::map, "", STET_TRY(sequence({}, "}")));
    const std::size_t start = tokens_.offset();
    const std::string name(tokens_.word());
    if (name.empty()) return unexpected("a value");
    if (name == "not") return invalid("write `!` for `not`");
    if (tokens_.take("(")) return call(name, {});
    return node{.type = node::kind::name, .names = {name}, .offset = start};
  }

  /// Adds comma-separated expressions to `made`; before a `}` they come as `key: value`.
  result<std::vector<node>> sequence(std::vector<node> made, std::string_view closer) {
    while (!tokens_.take(closer)) {
      if (closer == "}") made.push_back(STET_TRY(whole(":")));
      made.push_back(STET_TRY(expression()));
      if (tokens_.take(",")) continue;
      STET_TRY(expect(closer));
      break;
    }
    return made;
  }

  result<node> call(const std::string& name, std::vector<node> receiver) {
    const bool is_method = !receiver.empty();
    std::vector<node> operands = STET_TRY(sequence(std::move(receiver), ")"));
    if (name == "has" && !is_method) return presence(std::move(operands));
    if (std::ranges::count(macros, name) == 0) {
      STET_TRY(check_call(name, operands));
      return combine(node::kind::operation, name, std::move(operands));
    }
    if (!is_method || operands.size() != 3 || operands[1].type != node::kind::name ||
        operands[1].names.size() != 1) {
      return invalid("write it as LIST.", name, "(x, EXPRESSION)");
    }
    node made = STET_TRY(
        combine(node::kind::macro, name, all_of(std::move(operands[0]), std::move(operands[2]))));
    made.names = operands[1].names;
    return made;
  }

  static result<node> presence(std::vector<node> operands) {
    if (operands.size() == 1 && operands[0].type == node::kind::index) {
      return combine(node::kind::has, "has", std::move(operands[0].operands));
    }
    if (operands.size() != 1 || operands[0].type != node::kind::name ||
        operands[0].names.size() < 2) {
      return invalid("`has` takes one field, as in has(event.note)");
    }
    node field = literal(operands[0].names.back());
    operands[0].names.pop_back();
    return combine(node::kind::has, "has", all_of(std::move(operands[0]), std::move(field)));
  }

  scanner tokens_;
  std::uint32_t nesting_ = 0;
};

}  // namespace

result<node> parse(std::string_view source, std::size_t* fault_offset) {
  parser reading(source, 0);
  result<node> made = reading.whole("");
  if (fault_offset != nullptr) *fault_offset = reading.offset();
  return made;
}

result<node> parse_template(std::string_view source, std::size_t* fault_offset) {
  constexpr std::string_view opener = "${{";
  node text{.type = node::kind::text};
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t open = std::min(source.find(opener, at), source.size());
    if (open > at) text.operands.push_back(literal(std::string(source.substr(at, open - at))));
    if (open == source.size()) break;
    parser reading(source, open + opener.size());
    result<node> made = reading.whole("}}");
    at = reading.offset();
    if (fault_offset != nullptr) *fault_offset = at;
    text.operands.push_back(STET_TRY(std::move(made)));
  }
  if (text.operands.empty()) return literal("");
  if (text.operands.size() == 1) return std::move(text.operands.front());
  return text;
}

}  // namespace stet::expression
