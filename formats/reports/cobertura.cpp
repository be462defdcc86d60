#include "formats/reports/xml.hpp"

namespace stet::formats {
namespace {

/// From `50% (1/2)`. The percentage is rounded, and may have a decimal comma.
result<evidence::covered_file::branching> branches_in(std::string_view written) {
  const std::string_view ratio = written.substr(written.rfind('(') + 1);
  const std::size_t slash = std::min(ratio.find('/'), ratio.size());
  const std::string_view rest = ratio.substr(std::min(slash + 1, ratio.size()));
  const auto taken = number_in<std::uint32_t>(trim(ratio.substr(0, slash)));
  const auto all = number_in<std::uint32_t>(trim(rest.substr(0, rest.find(')'))));
  if (taken && all && *taken <= *all) return evidence::covered_file::branching{*taken, *all};
  return invalid("the condition-coverage `", name_from(clip(written, 40)),
                 "` is not like `50% (1/2)`");
}

/// The lines under a class's methods repeat its own, and are passed over.
status read_class(report& input, const pugi::xml_node& element) {
  const char* name = element.attribute("filename").as_string(element.attribute("name").value());
  evidence::covered_file& file = *STET_TRY(input.covered(name));
  for (const pugi::xml_node& line : element.child("lines").children("line")) {
    const std::string_view number = line.attribute("number").value();
    STET_TRY(input.add_line(file, number, line.attribute("hits").value()));
    const std::string_view conditions = line.attribute("condition-coverage").value();
    if (!conditions.empty())
      STET_TRY(input.add_branches(file, number, STET_TRY(branches_in(conditions))));
  }
  return {};
}

}  // namespace

status read_cobertura(report& input) {
  pugi::xml_document document;
  STET_TRY(load_xml(input, document));
  if (const pugi::xml_node root = document.document_element();
      !is(root, "coverage") || !root.child("project").empty()) {
    return invalid("it is not a Cobertura report, which has <packages> in <coverage>");
  }
  return each_element(document, [&](const pugi::xml_node& element) {
    return is(element, "class") ? read_class(input, element) : status();
  });
}

}  // namespace stet::formats
