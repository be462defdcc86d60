// What `jest --json` writes. Jest has no other report of its own.

#include "core/value/json.hpp"
#include "core/value/pattern.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

status read_jest_file(report& in, const value& file) {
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
      ++in.into.tests.skipped;
    } else {
      return invalid("a case has the status `", name_from(result), "`, which Jest does not define");
    }
  }
  if (has_failure || file["status"] != value("failed")) return {};
  return in.add_stand_in(path, trim(to_text(file["message"])));
}

}  // namespace

status read_jest(report& in) {
  static const std::vector<json_path> wanted = {{"testResults", "*"}, {"wasInterrupted"}};
  bool has_results = false;
  STET_TRY(
      pick_json(in.text, wanted, in.bounds, [&](const json_path& at, const value& part) -> status {
        if (at.size() == 2) return read_jest_file(in, part);
        has_results = has_results || (at.size() == 1 && at[0] == "testResults");
        return part == value(true) ? invalid("Jest was interrupted") : status();
      }));
  return has_results ? status() : invalid("it is not Jest's report: it has no `testResults`");
}

}  // namespace stet::formats
