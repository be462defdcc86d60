#pragma once

#include <pugixml.hpp>

#include "formats/reports/report.hpp"

namespace stet::formats {

/// Parses a report in place. It is lenient with characters that XML forbids and runners write.
status load_xml(report& input, pugi::xml_document& document);

inline bool is(const pugi::xml_node& element, std::string_view name) {
  return element.name() == name;
}

/// Calls `visit` for each element, in order and without recursion, until it fails.
template <class Visit>
status each_element(const pugi::xml_document& document, Visit visit) {
  status outcome;
  document.find_node([&](const pugi::xml_node& node) {
    if (node.type() == pugi::node_element) outcome = visit(node);
    return !outcome;
  });
  return outcome;
}

}  // namespace stet::formats
