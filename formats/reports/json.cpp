#include "core/value/json.hpp"

#include <algorithm>

#include "formats/reports/report.hpp"

namespace stet::formats {

status read_json(report& in) {
  // All of it becomes a value that claims read.
  if (in.text.size() > in.bounds.value) return over_limit("it", "value", in.bounds.value);
  const auto count = [&](char mark) {
    return static_cast<std::uint64_t>(std::ranges::count(in.text, mark));
  };
  STET_TRY(in.make_room(16 * count(',') + 64 * (count(':') + count('[') + count('{'))));
  in.into.documents.push_back(STET_TRY(parse_json(in.text, in.bounds.nesting)));
  return {};
}

}  // namespace stet::formats
