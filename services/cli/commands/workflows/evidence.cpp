#include "core/evidence/health.hpp"
#include "formats/reports/reports.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/facts.hpp"

namespace stet::cli {
namespace {

struct evidence_options : file_options {
  std::string format;
};

constexpr int unhealthy_exit_code = 11;

void print_examination(const evidence::examination& seen, const value::map& facts) {
  const palette paint(STDOUT_FILENO);
  std::vector<row> rows;
  for (const v1::Finding& each : seen.findings)
    rows.push_back({{each.code(), tone::wary}, {each.message()}});
  for (const auto& [name, shown] : list_facts(facts)) rows.push_back({{name}, {shown}});
  print(cat(seen.findings.empty() ? paint(tone::good, "healthy") : paint(tone::wary, "unhealthy"),
            "\n", table_of(rows, paint, "  "), indent(plain(seen.detail), "")));
}

result<int> evidence_read_command(const evidence_options& options) {
  STET_TRY(check_choice("report format", options.format, formats::report_formats()));
  const limits bounds = STET_TRY(configured_limits());
  evidence::reading read;
  if (os::exists(options.file) && options.format == "file") {
    formats::note_file(options.file, STET_TRY(os::digest_file(options.file)), read);
  } else if (os::exists(options.file)) {
    std::string bytes = STET_TRY(read_named_file(options.file, bounds.report));
    formats::read_report(options.format, options.file, bytes, bounds, read);
  } else {
    read = {.reports = 1, .missing = {options.file + " does not exist"}};
  }
  const evidence::examination seen = evidence::examine({.format = options.format}, read, {});
  value::map record = seen.facts.fields_or_none();
  if (options.json) {
    record["findings"] = list_of(seen.findings, record_by_schema);
    record["health"] = seen.findings.empty() ? "healthy" : "unhealthy";
    print_json(record);
  } else {
    print_examination(seen, record);
  }
  return seen.findings.empty() ? 0 : unhealthy_exit_code;
}

}  // namespace

void add_evidence(const syntax& stet) {
  const syntax evidence = stet.add_family("evidence", "`evidence read`: show what a report yields");
  const auto read = evidence.add_offline(
      "read", "Show what a report yields; exit 11 if it is unhealthy", evidence_read_command);
  read.text("FILE", "", read->file, "The report").required();
  read.text("--format", "F", read->format,
            "junit, tap, go-test, cargo-test, jest, json, events, google-benchmark, hyperfine, "
            "sarif, lcov, cobertura or file")
      .required();
}

}  // namespace stet::cli
