#include "formats/reports/encoding.hpp"

#include <string_view>

#include "base/text.hpp"

namespace stet::formats {
namespace {

using namespace std::string_view_literals;

result<std::string> from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0)
    return invalid("it is UTF-16 that is cut short, or is mixed with another encoding");
  const auto unit_at = [&](std::size_t at) -> char32_t {
    if (at >= bytes.size()) return 0;
    return static_cast<unsigned char>(bytes[big_endian ? at : at + 1]) * 256U +
           static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t letter = unit_at(at);
    if (letter >> 10U == 0x36 && unit_at(at + 2) >> 10U == 0x37) {
      at += 2;
      letter = 0x10000 + ((letter & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(text, letter >> 11U == 0x1B ? U'\uFFFD' : letter);
  }
  return text;
}

}  // namespace

status recode_as_utf8(std::string& bytes) {
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04"))
    return invalid("it is compressed; have the task unpack it");
  const std::string_view start = std::string_view(bytes).substr(0, 4);
  if (start.find_first_not_of('\0') != std::string_view::npos &&
      (start.starts_with("\0\0"sv) || start.ends_with("\0\0"sv)))
    return invalid("it is UTF-32, or no text at all; have it written as UTF-8");
  // With no mark, the ASCII that every format starts with gives the byte order away.
  const bool big_endian =
      start.starts_with("\xFE\xFF") || (start.size() > 1 && start[0] == '\0' && start[1] != '\0');
  const bool little_endian = start.starts_with("\xFF\xFE") || start.find('\0') == 1;
  if (big_endian || little_endian) bytes = STET_TRY(from_utf16(bytes, big_endian));
  bytes.erase(0, bytes.size() - without_bom(bytes).size());
  // A reader would stop there, or pass over what follows, and any failure in it.
  const std::size_t nul = bytes.find('\0');
  if (nul == std::string::npos) return {};
  return invalid("it holds a NUL byte, at ", nul, ": it is damaged, or part of it is UTF-16");
}

}  // namespace stet::formats
