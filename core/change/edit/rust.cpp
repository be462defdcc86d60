#include "core/change/edit/rust.hpp"

#include <cctype>

#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

/// Gives tokens, with no comments, and each literal whole.
class rust_scanner {
 public:
  explicit rust_scanner(std::string_view text) : text_(text) {}

  std::size_t offset() const { return offset_; }
  std::string_view peek() const { return rust_scanner(*this).next(); }

  /// Empty at the end.
  std::string_view next() {
    while (skip_blank()) continue;
    const std::size_t start = offset_;
    if (offset_ < text_.size()) is_word(text_[offset_]) ? skip_word() : skip_symbol();
    offset_ = std::min(offset_, text_.size());
    return text_.substr(start, offset_ - start);
  }

  /// Goes on to the bracket that closes one which has been read.
  void skip_group() {
    for (std::size_t depth = 1; depth > 0;) {
      const std::string_view token = next();
      if (token.empty()) return;
      if (opens(token)) ++depth;
      if (token == ")" || token == "]" || token == "}") --depth;
    }
  }

  static bool opens(std::string_view token) { return token == "(" || token == "[" || token == "{"; }

 private:
  static bool is_word(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
  }

  std::string_view rest() const { return text_.substr(std::min(offset_, text_.size())); }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, offset_);
    offset_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  bool skip_blank() {
    const std::size_t start = offset_;
    offset_ = std::min(text_.find_first_not_of(" \t\r\n", offset_), text_.size());
    if (rest().starts_with("//")) skip_past("\n");
    for (std::size_t depth = 0; rest().starts_with("/*") || (depth > 0 && !rest().empty());) {
      const bool opening = rest().starts_with("/*");
      const bool closing = rest().starts_with("*/");
      depth = opening ? depth + 1 : closing ? depth - 1 : depth;
      offset_ += opening || closing ? 2 : 1;
    }
    return offset_ != start;
  }

  void skip_word() {
    const std::size_t start = offset_;
    while (offset_ < text_.size() && is_word(text_[offset_])) ++offset_;
    const std::string_view word = text_.substr(start, offset_ - start);
    if (word != "r" && word != "br" && word != "cr") return;
    const std::size_t hashes = std::min(rest().find_first_not_of('#'), rest().size());
    if (!rest().substr(hashes).starts_with('"')) return;
    offset_ += hashes + 1;
    skip_past("\"" + std::string(hashes, '#'));
  }

  void skip_symbol() {
    static const pattern character(R"(^('(?:\\.[^']*|[^'\\][\x80-\xBF]*)'))");
    const char first = text_[offset_];
    // Any other apostrophe begins a lifetime.
    offset_ += first == '\''
                   ? std::max<std::size_t>(character.group_in(rest().substr(0, 16)).size(), 1)
                   : 1;
    if (first != '"') return;
    while (offset_ < text_.size() && text_[offset_] != '"')
      offset_ += text_[offset_] == '\\' ? 2 : 1;
    ++offset_;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
};

struct rust_item {
  /// After the comments before it.
  std::size_t start = 0;
  bool is_test = false;
  /// It is `#![…]`, which is about the whole file.
  bool is_inner = false;
  std::string module;
};

bool marks_a_test(std::string_view attribute) {
  static const pattern marks(
      R"(^\s*(cfg\s*\(\s*(all\s*\(([^(]*,)?\s*)?test\b|(\w+::)*(test|rstest|test_case|quickcheck)\b))");
  return marks.is_in(attribute);
}

rust_item read_item(rust_scanner& scanner, std::string_view text) {
  rust_item made{.start = static_cast<std::size_t>(scanner.peek().data() - text.data())};
  while (scanner.peek() == "#") {
    scanner.next();
    made.is_inner = scanner.next() == "!";
    if (made.is_inner) scanner.next();
    const std::size_t start = scanner.offset();
    scanner.skip_group();
    made.is_test = made.is_test || marks_a_test(text.substr(start, scanner.offset() - start));
    if (made.is_inner) return made;
  }
  // Braces end a function or a module, but not the value of a constant.
  bool is_constant = false;
  std::string_view previous;
  for (std::string_view token = scanner.next(); !token.empty() && token != ";";
       token = scanner.next()) {
    if (previous == "mod" && scanner.peek() == ";") made.module = token;
    if (token == "const" || token == "static")
      is_constant = is_constant || previous.empty() || previous == "pub" || previous == "(";
    if (token == "fn" && scanner.peek() != "(") is_constant = false;
    if (rust_scanner::opens(token)) scanner.skip_group();
    if (token == "{" && !is_constant && scanner.peek() != ";") break;
    previous = token;
  }
  return made;
}

}  // namespace

rust_file split_rust(std::string_view text) {
  rust_file made;
  for (rust_scanner scanner(text); scanner.offset() < text.size();) {
    const std::size_t start = scanner.offset();
    const rust_item item = read_item(scanner, text);
    if (item.is_inner && item.is_test) return {.tests = std::string(text)};
    const std::string_view written = text.substr(start, scanner.offset() - start);
    // The comments that open a file are about all of it.
    const std::size_t preamble = start == 0 && written.find("//!") < item.start ? item.start : 0;
    made.code += written.substr(0, preamble);
    (item.is_test ? made.tests : made.code) += written.substr(preamble);
    if (item.module.empty()) continue;
    item.is_test ? void(made.test_modules.insert(item.module))
                 : void(made.modules[item.module] += written.substr(item.start - start));
  }
  return made;
}

std::string rust_module_of(std::string_view path) {
  path.remove_suffix(path.ends_with("/mod.rs") ? 7 : 3);
  return std::string(path.substr(path.rfind('/') + 1));
}

}  // namespace stet::change
