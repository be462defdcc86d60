#pragma once

#include <string_view>

#include "base/result.hpp"
#include "core/value/value.hpp"

namespace stet::expression {

/// Takes tokens from the source as the parser asks, so that an expression can end inside a text.
/// Every call first passes over white space.
class scanner {
 public:
  explicit scanner(std::string_view source, std::size_t offset = 0)
      : source_(source), offset_(offset) {}

  /// Where the last token ended.
  std::size_t offset() const { return offset_; }

  /// What is left, from the next token on.
  std::string_view rest();

  /// Takes a symbol or a keyword if it comes next.
  bool take(std::string_view token);

  /// Takes an identifier; empty if none comes next.
  std::string_view word();

  bool at_number();
  result<value> number(bool negative);

  bool at_string();
  result<value> string();

 private:
  status unescape(std::string& text);

  std::string_view source_;
  std::size_t offset_;
};

}  // namespace stet::expression
