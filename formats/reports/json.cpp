#include "formats/reports/report.hpp"

namespace stet::formats {

status read_json(report& input) {
  // All of it becomes a value that claims read.
  if (input.text.size() > input.bounds.value) return over_limit("it", "value", input.bounds.value);
  const auto count = [&](char mark) {
    return static_cast<std::uint64_t>(std::ranges::count(input.text, mark));
  };
  STET_TRY(input.make_room(16 * count(',') + 64 * (count(':') + count('[') + count('{'))));
  input.reading.documents.push_back(STET_TRY(parse_json(input.text, input.bounds.nesting)));
  return {};
}

}  // namespace stet::formats
