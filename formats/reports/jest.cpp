// What `jest --json` writes. Jest has no other report of its own.

#include "core/value/pattern.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

status read_jest_file(report& input, const value& file) {
  if (file.fields() == nullptr)
    return invalid("one of its `testResults` is ", describe(file.type()));
  static const pattern checkout(R"(^/.*?/checkouts/\d+/workspace/)");
  const std::string path = checkout.replace_all(to_text(file["name"]), "");
  bool has_failure = false;
  for (const value& each : file["assertionResults"].items_or_none()) {
    const std::string name = cat(path, " > ", to_text(each["fullName"]));
    const std::string result = to_text(each["status"]);
    if (result == "passed") {
      STET_TRY(input.add_pass(name, each["invocations"].number() > 1));
    } else if (result == "failed") {
      has_failure = true;
      const value::list& messages = each["failureMessages"].items_or_none();
      STET_TRY(input.add_failure(name, messages.empty() ? "" : to_text(messages.front())));
    } else if (result == "pending" || result == "skipped" || result == "todo" ||
               result == "disabled") {
      input.add_skip(name);
    } else {
      return invalid("a case has the status `", name_from(result), "`, which Jest does not define");
    }
  }
  if (has_failure || file["status"] != value("failed")) return {};
  return input.add_failure(path, trim(to_text(file["message"])), /*is_stand_in=*/true);
}

}  // namespace

status read_jest(report& input) {
  static const std::vector<json_path> wanted = {
      {"testResults", "*"}, {"wasInterrupted"}, {"numFailedTests"}, {"numFailedTestSuites"}};
  const std::size_t failures_before = input.reading.tests.failures.size();
  value::map totals;
  STET_TRY(
      pick_json(input.text, wanted, input.bounds, [&](const json_path& path, const value& part) {
        if (path.size() == 1) totals[path[0]] = part;
        return path.size() == 2 ? read_jest_file(input, part) : status();
      }));
  if (!totals.contains("testResults"))
    return invalid("it is not Jest's report: it has no `testResults`");
  if (totals["wasInterrupted"] == value(true)) return invalid("Jest was interrupted");
  const bool counts_failure =
      totals["numFailedTests"].number() + totals["numFailedTestSuites"].number() > 0;
  return counts_failure && input.reading.tests.failures.size() == failures_before
             ? input.add_stray("its totals count a failure, and none of its cases failed")
             : status();
}

}  // namespace stet::formats
