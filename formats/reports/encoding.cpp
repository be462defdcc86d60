#include <bit>
#include <cwchar>
#include <locale>

#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

using namespace std::string_view_literals;

/// By the standard library's converter, since iconv would load its own from a file.
result<std::string> decode_utf16(std::string bytes, std::endian order) {
  using converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  if (order != std::endian::native) {
    for (std::size_t odd = 1; odd < bytes.size(); odd += 2) std::swap(bytes[odd - 1], bytes[odd]);
  }
  const auto* units = reinterpret_cast<const char16_t*>(bytes.data());
  const std::size_t count = bytes.size() / 2;
  std::string text(3 * count, '\0');
  auto* output = reinterpret_cast<char8_t*>(text.data());
  const char16_t* read_end = units;
  char8_t* written_end = output;
  std::mbstate_t state{};
  std::use_facet<converter>(std::locale::classic())
      .out(state, units, units + count, read_end, output, output + text.size(), written_end);
  if (bytes.size() % 2 != 0)
    return invalid("it is UTF-16 that is cut short, or is mixed with another encoding");
  if (read_end != units + count)
    return invalid("it is UTF-16 with half of a surrogate pair, at ", 2 * (read_end - units),
                   ": it is cut short or damaged; have it written as UTF-8");
  text.resize(written_end - output);
  return text;
}

}  // namespace

status recode_as_utf8(std::string& bytes) {
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04"))
    return invalid("it is compressed; have the task unpack it");
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
    return invalid("it is UTF-32, or no text at all; have it written as UTF-8");
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    const std::endian order = bytes.front() == '\xFF' ? std::endian::little : std::endian::big;
    bytes = STET_TRY(decode_utf16(std::exchange(bytes, {}), order));
    bytes.shrink_to_fit();
  }
  bytes.erase(0, bytes.size() - without_bom(bytes).size());
  // A reader would stop there, or pass over what follows, and any failure in it.
  const std::size_t nul = bytes.find('\0');
  if (nul == std::string::npos) return {};
  return invalid("it holds a NUL byte, at ", nul,
                 ": it is damaged, or part of it is UTF-16, or it is UTF-16 or UTF-32 with no byte "
                 "order mark; have it written as UTF-8");
}

}  // namespace stet::formats
