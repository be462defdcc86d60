#include "formats/reports/reports.hpp"

#include <map>

#include "base/text.hpp"

namespace stet::formats {
namespace {

using report_reader = status (*)(std::string&, const limits&, evidence::reading&);

const std::map<std::string, report_reader, std::less<>> readers = {{"json", read_json},
                                                                   {"junit", read_junit}};

}  // namespace

std::vector<std::string> report_formats() {
  std::vector<std::string> names;
  names.reserve(readers.size());
  for (const auto& entry : readers) names.push_back(entry.first);
  return names;
}

void read_report(std::string_view format, std::string_view name, std::string& bytes,
                 const limits& bounds, evidence::reading& into) {
  if (bytes.size() > bounds.report) {
    refuse_report(name, over_limit("it", "report", bounds.report), into);
  } else if (trim(without_bom(bytes)).empty()) {
    ++into.reports;
    into.missing.push_back(cat(plain_line(name), " is empty"));
  } else if (const status read = readers.at(std::string(format))(bytes, bounds, into); !read) {
    refuse_report(name, read.failure(), into);
  } else {
    ++into.reports;
  }
}

void refuse_report(std::string_view name, const error& why, evidence::reading& into) {
  ++into.reports;
  into.malformed.push_back(cat(plain_line(name), " cannot be read: ", why.message));
}

}  // namespace stet::formats
