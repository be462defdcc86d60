#include "core/value/json.hpp"

#include "formats/reports/reports.hpp"

namespace stet::formats {

status read_json(std::string& bytes, const limits& bounds, evidence::reading& into) {
  // All of it becomes a value that claims read.
  if (bytes.size() > bounds.value) return over_limit("it", "value", bounds.value);
  into.documents.push_back(STET_TRY(parse_json(bytes, bounds.nesting)));
  return {};
}

}  // namespace stet::formats
