#include "core/expression/scanner.hpp"

#include "base/text.hpp"

namespace stet::expression {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }
bool is_wordy(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

char letter_at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}

}  // namespace

std::string_view scanner::rest() {
  offset_ = std::min(source_.find_first_not_of(" \t\r\n", offset_), source_.size());
  return source_.substr(offset_);
}

bool scanner::take(std::string_view token) {
  const std::string_view text = rest();
  if (!text.starts_with(token)) return false;
  if (is_wordy(token.back()) && is_wordy(letter_at(text, token.size()))) return false;
  offset_ += token.size();
  return true;
}

std::string_view scanner::word() {
  if (at_number()) return {};
  const std::size_t start = offset_;
  while (is_wordy(letter_at(source_, offset_))) ++offset_;
  return source_.substr(start, offset_ - start);
}

bool scanner::at_number() { return is_digit(letter_at(rest(), 0)); }

result<value> scanner::number(bool negative) {
  const std::string_view text = rest();
  std::size_t end = 0;
  const auto goes_on = [&] {
    const char letter = letter_at(text, end);
    const bool sign = (letter == '+' || letter == '-') && (text[end - 1] | 0x20) == 'e';
    return is_wordy(letter) || ((letter == '.' || sign) && is_digit(letter_at(text, end + 1)));
  };
  while (goes_on()) ++end;
  const std::string digits = cat(negative ? "-" : "", text.substr(0, end));
  value made;
  if (digits.find_first_of(".eE") == std::string::npos) {
    if (const auto whole = number_in<std::int64_t>(digits)) made = *whole;
  } else if (const auto real = number_in<double>(digits)) {
    made = *real;
  }
  if (made.is_null()) return invalid("`", clip(digits, 40), "` is not a number that fits 64 bits");
  offset_ += end;
  return made;
}

bool scanner::at_string() {
  const std::string_view text = rest();
  return is_quote(letter_at(text, text.starts_with('r') ? 1 : 0));
}

result<value> scanner::string() {
  const bool raw = rest().starts_with('r');
  const std::size_t start = offset_;
  if (raw) ++offset_;
  const char quote = source_[offset_++];
  std::string text;
  while (offset_ < source_.size()) {
    const char letter = source_[offset_++];
    if (letter == quote) return text;
    if (letter == '\\' && !raw) {
      STET_TRY(unescape(text));
    } else {
      text += letter;
    }
  }
  offset_ = start;
  return invalid("this string has no closing ", quote);
}

status scanner::unescape(std::string& text) {
  constexpr std::string_view written = "\\'\"`?abfnrtv";
  constexpr std::string_view meant = "\\'\"`?\a\b\f\n\r\t\v";
  const char letter = letter_at(source_, offset_);
  if (const auto simple = written.find(letter); simple != std::string_view::npos) {
    text += meant[simple];
    ++offset_;
    return {};
  }
  const std::size_t length = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (length > 0 && offset_ + length < source_.size()) {
    const char* first = source_.data() + offset_ + 1;
    std::uint32_t code = 0;
    const bool whole = std::from_chars(first, first + length, code, 16).ptr == first + length;
    if (whole && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF)) {
      append_utf8(text, code);
      offset_ += length + 1;
      return {};
    }
  }
  --offset_;
  return invalid(R"(unknown escape; write \\ for a backslash, or use a raw string: r'\d+')");
}

}  // namespace stet::expression
