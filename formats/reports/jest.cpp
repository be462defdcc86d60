// What `jest --json` writes. Jest has no other report of its own.

#include "core/value/json.hpp"
#include "core/value/pattern.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

status read_jest_file(report& in, const value& file) {
  if (file.fields() == nullptr)
    return invalid("one of its `testResults` is ", describe(file.type()));
  static const pattern checkout(R"(^/.*?/checkouts/\d+/workspace/)");
  const std::string path = checkout.replace_all(to_text(file["name"]), "");
  bool has_failure = false;
  for (const value& each : file["assertionResults"].items_or_none()) {
    const std::string name = cat(path, " > ", to_text(each["fullName"]));
    const std::string result = to_text(each["status"]);
    if (result == "passed") {
      STET_TRY(in.add_pass(name, each["invocations"].number() > 1));
    } else if (result == "failed") {
      has_failure = true;
      const value::list& messages = each["failureMessages"].items_or_none();
      STET_TRY(in.add_failure(name, messages.empty() ? "" : to_text(messages.front())));
    } else if (result == "pending" || result == "skipped" || result == "todo" ||
               result == "disabled") {
      in.add_skip(name);
    } else {
      return invalid("a case has the status `", name_from(result), "`, which Jest does not define");
    }
  }
  if (has_failure || file["status"] != value("failed")) return {};
  return in.add_stand_in(path, trim(to_text(file["message"])));
}

}  // namespace

status read_jest(report& in) {
  static const std::vector<json_path> wanted = {
      {"testResults", "*"}, {"wasInterrupted"}, {"numFailedTests"}, {"numFailedTestSuites"}};
  const std::size_t failures_before = in.into.tests.failures.size();
  value::map totals;
  STET_TRY(pick_json(in.text, wanted, in.bounds, [&](const json_path& at, const value& part) {
    if (at.size() == 1) totals[at[0]] = part;
    return at.size() == 2 ? read_jest_file(in, part) : status();
  }));
  if (!totals.contains("testResults"))
    return invalid("it is not Jest's report: it has no `testResults`");
  if (totals["wasInterrupted"] == value(true)) return invalid("Jest was interrupted");
  const bool counts_failure =
      totals["numFailedTests"].number() + totals["numFailedTestSuites"].number() > 0;
  return counts_failure && in.into.tests.failures.size() == failures_before
             ? in.add_stray("its totals count a failure, and none of its cases failed")
             : status();
}

}  // namespace stet::formats
