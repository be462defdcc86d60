#include "formats/reports/xml.hpp"

namespace stet::formats {
namespace {

/// The most that pugixml can allocate for a text: a node for each tag that opens and each run of
/// text after a tag, and an attribute for each `=` before a quote.
std::uint64_t weight_of_tree(std::string_view text) {
  constexpr std::uint64_t node_bytes = 64;
  constexpr std::uint64_t attribute_bytes = 40;
  std::uint64_t bytes = 0;
  char before = '\0';
  for (const char letter : text) {
    if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') continue;
    if ((before == '<' && letter != '/') || (before == '>' && letter != '<')) bytes += node_bytes;
    if (before == '=' && (letter == '"' || letter == '\'')) bytes += attribute_bytes;
    before = letter;
  }
  return bytes;
}

}  // namespace

status load_xml(report& input, pugi::xml_document& document) {
  if (weight_of_tree(input.text) > 3 * std::max(input.bounds.report, mib))
    return over_limit("what its elements take in memory", "report", input.bounds.report);
  const pugi::xml_parse_result parsed =
      document.load_buffer_inplace(input.text.data(), input.text.size());
  if (parsed) return {};
  return invalid("it is cut short or is not XML (", parsed.description(), ", at byte ",
                 parsed.offset, ")");
}

}  // namespace stet::formats
