#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "core/value/value.hpp"

/// A subset of CEL, and text that holds it as `${{ … }}`.
namespace stet::expression {

using path = std::vector<std::string>;

struct node {
  enum class kind : std::uint8_t {
    literal,
    name,  ///< `names`, such as tasks.build.status
    list,
    map,        ///< operands are keys and values in turn
    index,      ///< also a field of something that is not a plain name
    has,        ///< operands are the owner and the field
    operation,  ///< `word` is an operator, a function or a method, whose receiver comes first
    logic,      ///< `&&` and `||`, which may leave an operand unevaluated
    conditional,
    macro,  ///< `word` over the first operand, with `names[0]` bound in the second
    text,   ///< the operands, joined as text
  };

  kind type = kind::literal;
  value constant;
  std::string word;
  path names;
  std::vector<node> operands;
  /// Where it starts in the source, in bytes.
  std::size_t offset = 0;
  std::uint32_t depth = 1;
};

inline node literal(value constant) { return {.constant = std::move(constant)}; }

/// Parses an expression. On an error, `fault_offset` tells where in the source it lies.
result<node> parse(std::string_view source, std::size_t* fault_offset = nullptr);

/// Parses text. One that is a single `${{ … }}` and nothing else keeps that expression's type.
result<node> parse_template(std::string_view source, std::size_t* fault_offset = nullptr);

/// The `name` nodes that read from the scope, not from a macro's variable.
std::vector<const node*> references(const node& root);

/// A path as it would be written: `tasks['my-task'].output`.
std::string spell(const path& names);

bool is_identifier(std::string_view word);

}  // namespace stet::expression
