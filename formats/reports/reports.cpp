#include "formats/reports/reports.hpp"

#include "base/digest.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

const std::map<std::string, status (*)(report&), std::less<>> readers = {
    {"cobertura", read_cobertura},   {"events", read_events},
    {"go-test", read_go_test},       {"google-benchmark", read_google_benchmark},
    {"hyperfine", read_hyperfine},   {"json", read_json},
    {"junit", read_junit},           {"lcov", read_lcov},
    {"sarif", read_sarif},           {"tap", read_tap},
    {"cargo-test", read_cargo_test}, {"jest", read_jest}};

void note_empty(std::string_view name, evidence::reading& reading) {
  reading.missing.push_back(cat(plain_line(name), " is empty"));
}

status read_text(std::string_view format, std::string_view name, report input) {
  if (input.text.size() > input.bounds.report)
    return over_limit("it", "report", input.bounds.report);
  STET_TRY(recode_as_utf8(input.text));
  if (!trim(input.text).empty()) return readers.at(std::string(format))(input);
  note_empty(name, input.reading);
  return {};
}

}  // namespace

std::vector<std::string> report_formats() {
  std::vector<std::string> names = {"file"};
  for (const auto& entry : readers) names.push_back(entry.first);
  return names;
}

void read_report(std::string_view format, std::string_view name, std::string& bytes,
                 const limits& bounds, evidence::reading& reading, rule_set rules) {
  if (format == "file") {
    v1::Artifact file;
    file.set_digest(digest_of(bytes));
    file.set_size(bytes.size());
    note_file(name, file, reading);
  } else if (const status read = read_text(format, name, {bytes, bounds, reading, rules}); !read) {
    refuse_report(name, read.failure(), reading);
  } else {
    ++reading.reports;
  }
}

void note_file(std::string_view name, const v1::Artifact& file, evidence::reading& reading) {
  ++reading.reports;
  file.size() == 0 ? note_empty(name, reading) : reading.files.push_back(file);
}

void refuse_report(std::string_view name, const error& reason, evidence::reading& reading) {
  ++reading.reports;
  reading.malformed.push_back(cat(plain_line(name), " cannot be read: ", reason.message));
}

}  // namespace stet::formats
