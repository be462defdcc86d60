#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/result.hpp"

namespace stet {

template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
    text += std::to_string(part);
  } else {
    text += part;
  }
}

/// Joins strings and integers into one string.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string joined;
  (append(joined, parts), ...);
  return joined;
}

template <class... Parts>
error fail(errc code, const Parts&... parts) {
  return {code, cat(parts...)};
}

template <class... Parts>
error invalid(const Parts&... parts) {
  return fail(errc::invalid_argument, parts...);
}

template <class Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  std::string joined;
  std::string_view before;
  for (const auto& part : parts) {
    joined.append(before).append(part);
    before = separator;
  }
  return joined;
}

/// The number that is all of `text`.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const char* end = std::to_address(text.end());
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, number);
  if (problem != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::vector<std::string_view> split(std::string_view text, char separator);
/// A temporary cannot be split: the parts would outlive it, also in the head of a `for`.
void split(std::same_as<std::string> auto&& temporary, char separator) = delete;
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);

/// A count with its noun: "1 task", "2 tasks".
std::string counted(std::size_t count, std::string_view noun);

/// The start of a list: "a, b, c and 4 more".
template <class Range>
std::string first_few(const Range& all, std::size_t most = 3) {
  const std::size_t count = std::size(all);
  if (count <= most) return join(all);
  return cat(join(std::views::take(all, most)), " and ", count - most, " more");
}

/// Those of the `wanted` names that are not `present`.
template <class Wanted, class Present>
std::vector<std::string> lacking(const Wanted& wanted, const Present& present) {
  std::vector<std::string> lacks;
  for (const std::string& each : wanted) {
    if (std::ranges::count(present, each) == 0) lacks.push_back(each);
  }
  return lacks;
}

/// A measurement for people: four significant digits, with no exponent and no trailing zeros.
std::string rounded(double number);

/// "$1.50", or for less than a cent, "$0.0042".
std::string dollars(double amount);

/// The text as one word of a shell command, quoted if it must be.
std::string shell_word(const std::string& text);

/// The text with U+FFFD for each byte that is not part of valid UTF-8.
std::string valid_utf8(std::string_view bytes);
bool is_utf8(std::string_view bytes);
std::size_t code_points(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

/// At most about `bytes` bytes, cut between characters, with an ellipsis if anything is gone.
std::string clip(std::string_view text, std::size_t bytes);

/// The length of the escape sequence that starts `text`. None reaches past the end of a line.
std::size_t escape_length(std::string_view text);

/// Valid UTF-8 that is safe to print: no escape sequences, and no controls but newline and tab.
std::string plain(std::string_view bytes);

/// Valid UTF-8 that is safe to print, as from `plain`, and on one line.
std::string plain_line(std::string_view bytes);

/// The last `count` lines that fit in `bytes`, as plain text.
std::string last_lines(std::string_view output, std::size_t count, std::size_t bytes);

/// How many letters must be added, dropped or changed, whatever their case.
std::size_t edit_distance(std::string_view left, std::string_view right);

/// "; did you mean `x`?" for the candidate nearest to a misspelt name, else a list of candidates.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace stet
