#include "services/worker/secrets/decoded_text.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace stet::worker {
namespace {

std::optional<char32_t> code_in(std::string_view digits, int base) {
  std::uint32_t code = 0;
  const char* end = std::to_address(digits.end());
  const auto [stop, problem] = std::from_chars(std::to_address(digits.begin()), end, code, base);
  if (problem != std::errc{} || stop != end || code > 0x10FFFF) return std::nullopt;
  return code;
}

// Each of these adds what the escape at the start of `text` stands for, and gives its length, or
// zero if it is none.

std::size_t undo_json(std::string_view text, std::string& decoded) {
  // `\'` is not JSON's, but Python and others print it.
  constexpr std::string_view letters = "'\"\\/bfnrt";
  constexpr std::string_view meanings = "'\"\\/\b\f\n\r\t";
  if (text.size() > 1 && letters.find(text[1]) != std::string_view::npos) {
    decoded += meanings[letters.find(text[1])];
    return 2;
  }
  const auto unit_at = [&](std::size_t offset) {
    return text.size() >= offset + 6 && text.substr(offset, 2) == "\\u"
               ? code_in(text.substr(offset + 2, 4), 16)
               : std::nullopt;
  };
  const std::optional<char32_t> first = unit_at(0);
  if (!first) return 0;
  const char32_t second = unit_at(6).value_or(0);
  const bool is_pair = *first >> 10U == 0x36 && second >> 10U == 0x37;
  append_utf8(decoded, is_pair ? 0x10000 + ((*first & 0x3FFU) << 10U) + (second & 0x3FFU) : *first);
  return is_pair ? 12 : 6;
}

std::size_t undo_xml(std::string_view text, std::string& decoded) {
  static const std::map<std::string_view, char32_t> named = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  const std::size_t end = text.substr(0, 10).find(';');
  if (end == std::string_view::npos) return 0;
  const std::string_view name = text.substr(1, end - 1);
  const std::optional<char32_t> code = named.contains(name)     ? named.at(name)
                                       : name.starts_with("#x") ? code_in(name.substr(2), 16)
                                       : name.starts_with('#')  ? code_in(name.substr(1), 10)
                                                                : std::nullopt;
  if (code) append_utf8(decoded, *code);
  return code ? end + 1 : 0;
}

std::size_t undo_url(std::string_view text, std::string& decoded) {
  const std::optional<char32_t> byte =
      text.size() > 2 ? code_in(text.substr(1, 2), 16) : std::nullopt;
  if (byte) decoded += static_cast<char>(*byte);
  return byte ? 3 : 0;
}

}  // namespace

decoded_text::decoded_text(std::string_view written, char mark) {
  std::size_t done = 0;
  for (std::size_t at = 0; (at = written.find(mark, done)) != std::string_view::npos;) {
    text_ += written.substr(done, at - done);
    const std::size_t start = text_.size();
    const std::string_view rest = written.substr(at);
    const std::size_t length = mark == '\\'  ? undo_json(rest, text_)
                               : mark == '&' ? undo_xml(rest, text_)
                               : mark == '%' ? undo_url(rest, text_)
                                             : escape_length(rest);
    length == 0 ? text_.push_back(mark)
                : escapes_.push_back({start, text_.size(), at, at + length});
    done = at + std::max<std::size_t>(length, 1);
  }
  text_ += written.substr(done);
}

std::pair<std::size_t, std::size_t> decoded_text::source_of(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(escapes_, offset, {}, &escape::start);
  if (next == escapes_.begin()) return {offset, offset + 1};
  const escape& last = *std::prev(next);
  if (offset < last.end) return {last.written_start, last.written_end};
  const std::size_t source = last.written_end + (offset - last.end);
  return {source, source + 1};
}

}  // namespace stet::worker
