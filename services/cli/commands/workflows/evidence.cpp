#include <unistd.h>

#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/value/json.hpp"
#include "formats/reports/reports.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/output/facts.hpp"
#include "services/cli/output/findings.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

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

}  // namespace

result<int> check_command(const options& given) {
  if (fs::path(given.file).stem().extension() == ".test")
    return invalid("by its name this is a file of tests; run `stet test ", given.file, "`");
  const auto loaded = STET_TRY(load_workflow_file(given));
  return loaded ? report_findings(given, *loaded) : 2;
}

result<int> evidence_read_command(const options& given) {
  const std::vector<std::string> known = formats::report_formats();
  if (std::ranges::count(known, given.format) == 0) {
    return invalid("there is no report format `", given.format, "`", suggest(given.format, known));
  }
  const limits bounds = STET_TRY(configured_limits());
  evidence::reading read;
  if (os::exists(given.file) && given.format == "file") {
    formats::note_file(given.file, STET_TRY(os::digest_file(given.file)), read);
  } else if (os::exists(given.file)) {
    std::string bytes = STET_TRY(read_named_file(given.file, bounds.report));
    formats::read_report(given.format, given.file, bytes, bounds, read);
  } else {
    read = {.reports = 1, .missing = {given.file + " does not exist"}};
  }
  const evidence::examination seen = evidence::examine({.format = given.format}, read, {});
  value::map record = seen.facts.fields() != nullptr ? *seen.facts.fields() : value::map{};
  if (given.json) {
    value::list findings;
    for (const v1::Finding& each : seen.findings) findings.push_back(record_of(each));
    record["findings"] = findings;
    record["health"] = findings.empty() ? "healthy" : "unhealthy";
    print_json(record);
  } else {
    print_examination(seen, record);
  }
  return seen.findings.empty() ? 0 : unhealthy_exit_code;
}

}  // namespace stet::cli
