#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

namespace stet {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";

bool continues(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// The length of the character that starts `text`, or 0 if it is not valid UTF-8.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  if (first < 0xC2 || first > 0xF4) return 0;
  const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), continues)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90);
  const bool no_character = (first == 0xED && second > 0x9F) || (first == 0xF4 && second > 0x8F);
  return overlong || no_character ? 0 : length;
}

/// C0 and C1 controls, and the overrides that make text read in another order than it is stored.
bool is_control(std::string_view character) {
  if (character.size() == 1) {
    return (character[0] < ' ' || character[0] == 0x7F) && character != "\n" && character != "\t";
  }
  const auto last = static_cast<unsigned char>(character.back());
  return (character[0] == '\xC2' && last < 0xA0) ||
         (character.starts_with("\xE2\x80") && last >= 0xAA && last <= 0xAE);
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return cat(count, " ", noun, count == 1 ? "" : "s");
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    // Most text is ASCII, and can be passed eight bytes at a time.
    if (std::uint64_t eight = 0; bytes.size() >= sizeof eight) {
      std::memcpy(&eight, bytes.data(), sizeof eight);
      if ((eight & 0x8080'8080'8080'8080U) == 0) {
        bytes.remove_prefix(sizeof eight);
        continue;
      }
    }
    const std::size_t length = character_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string rounded(double number) {
  const double magnitude = std::isnormal(number) ? std::floor(std::log10(std::abs(number))) : 0;
  const int decimals = std::clamp(3 - static_cast<int>(magnitude), 0, 12);
  std::array<char, 400> buffer{};
  std::string digits(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed, decimals).ptr);
  if (decimals > 0) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

std::string valid_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = character_length(bytes);
    text += length == 0 ? replacement : bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::size_t code_points(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues));
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const unsigned following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> following) | (code_point >> (6 * following)));
  for (unsigned left = following; left > 0; --left) {
    text += static_cast<char>(0x80U | ((code_point >> (6 * (left - 1))) & 0x3FU));
  }
}

std::string clip(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && continues(text[bytes])) --bytes;
  return cat(text.substr(0, bytes), "…");
}

std::size_t escape_length(std::string_view text) {
  std::size_t at = 1;
  const auto skip = [&](char low, char high) {
    while (at < text.size() && text[at] >= low && text[at] <= high) ++at;
  };
  if (text.size() > 1 && std::string_view("]PX^_").find(text[1]) != std::string_view::npos) {
    at = std::min(text.find_first_of("\a\x1B\n", 2), text.size());
    return at;
  }
  if (text.size() > 1 && text[1] == '[') {
    at = 2;
    skip(' ', '?');
  } else {
    skip(' ', '/');
  }
  return at < text.size() && text[at] >= '0' && text[at] <= '~' ? at + 1 : at;
}

std::string shell_word(const std::string& text) {
  const auto is_bare = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/@%").find(char(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_bare)) return text;
  return cat("'", join(split(text, '\''), R"('\'')"), "'");
}

std::string dollars(double amount) {
  if (amount > 0 && amount < 0.01) return "$" + rounded(amount);
  const auto cents = static_cast<std::uint64_t>(std::llround(amount * 100));
  return cat("$", cents / 100, ".", cents / 10 % 10, cents % 10);
}

std::string plain(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    std::size_t length = character_length(bytes);
    if (length == 0) {
      text += replacement;
      length = 1;
    } else if (bytes[0] == '\x1B') {
      length = escape_length(bytes);
    } else if (bytes[0] == '\r' && !bytes.starts_with("\r\n")) {
      text += '\n';  // A progress bar's redraws become lines.
    } else if (!is_control(bytes.substr(0, length))) {
      text += bytes.substr(0, length);
    }
    bytes.remove_prefix(length);
  }
  return text;
}

std::string plain_line(std::string_view bytes) {
  std::string text(trim(plain(bytes)));
  std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return text;
}

std::string last_lines(std::string_view output, std::size_t count, std::size_t bytes) {
  if (output.size() > bytes) {
    output.remove_prefix(output.size() - bytes);
    for (int step = 0; step < 3 && !output.empty() && continues(output[0]); ++step) {
      output.remove_prefix(1);
    }
  }
  const std::string text = plain(output);
  auto lines = split(trim(text), '\n');
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - std::ptrdiff_t(count));
  return join(lines, "\n");
}

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + ((letter | 0x20) == (right[at - 1] | 0x20) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t most_listed = 16;
  constexpr std::size_t most_compared = 2000;
  name = name.substr(0, 64);
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(name.size() / 2, 1) + 1;
  for (std::size_t at = 0; at < std::min(candidates.size(), most_compared); ++at) {
    const std::size_t distance =
        edit_distance(name, std::string_view(candidates[at]).substr(0, 64));
    if (distance < least) {
      least = distance;
      nearest = &candidates[at];
    }
  }
  if (nearest != nullptr) return cat("; did you mean `", *nearest, "`?");
  if (candidates.empty() || candidates.size() > most_listed) return "";
  return cat("; use ", candidates.size() > 1 ? "one of " : "", "`", join(candidates, "`, `"), "`");
}

}  // namespace stet
