#include <algorithm>
#include <map>

#include "core/value/json.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

const value& first_of(const value& list) {
  static const value none;
  return list.items_or_none().empty() ? none : list.items_or_none().front();
}

bool is_suppressed(const value& found) {
  return std::ranges::any_of(found["suppressions"].items_or_none(), [](const value& each) {
    return each["status"].is_null() || each["status"] == value("accepted");
  });
}

/// One of a log's `runs`. Its rules may come after its results, so levels are settled at the end.
class analysis {
 public:
  explicit analysis(report& in) : in_(in), first_remark_(in.into.remarks.size()) {}

  /// `at` starts with the run's own place.
  status take(const json_path& at, const value& part) {
    if (at.size() == 3)
      has_results_ = has_results_ || (at[2] == "results" && part.items() != nullptr);
    if (at.size() == 4 && at[2] == "results") return take_result(part);
    if (at.size() == 4 && at[2] == "invocations") return take_invocation(part);
    const bool is_rule = at.size() > 4 && at[at.size() - 2] == "rules";
    return is_rule ? take_rule(at[3] == "driver" ? at.back() : "", part) : status();
  }

  void finish() {
    if (!has_results_ && in_.into.idle.empty())
      in_.into.idle.emplace_back(
          "a run in the report has no list of `results`, so it analysed nothing");
    for (std::size_t at = first_remark_; at < in_.into.remarks.size(); ++at) {
      evidence::remark& each = in_.into.remarks[at];
      if (const auto rule = id_by_index_.find(each.rule); rule != id_by_index_.end())
        each.rule = rule->second;
      if (!each.level.empty()) continue;
      const auto configured = level_by_id_.find(each.rule);
      each.level = configured == level_by_id_.end() || configured->second.empty()
                       ? "warning"
                       : configured->second;
    }
  }

 private:
  status take_rule(const std::string& index, const value& rule) {
    const std::string id = name_from(to_text(rule["id"]));
    if (!index.empty()) id_by_index_["#" + index] = id;
    level_by_id_[id] = name_from(to_text(rule["defaultConfiguration"]["level"]));
    return in_.make_room(256 + 2 * id.size() + level_by_id_[id].size());
  }

  status take_invocation(const value& invocation) {
    if (invocation["executionSuccessful"] != value(false)) return {};
    const std::string said =
        to_text(first_of(invocation["toolExecutionNotifications"])["message"]["text"]);
    return in_.add_stray(cat("the analyser says that it failed", said.empty() ? "" : ": ", said));
  }

  status take_result(const value& found) {
    if (found.fields() == nullptr)
      return invalid("one of its `results` is ", describe(found.type()));
    const bool is_failure = found["kind"].is_null() || found["kind"] == value("fail");
    if (!is_failure || is_suppressed(found) || found["baselineState"] == value("absent")) return {};
    const value& place = first_of(found["locations"])["physicalLocation"];
    const value& line = place["region"]["startLine"];
    const value& id = found["ruleId"].is_null() ? found["rule"]["id"] : found["ruleId"];
    const value& index = found["ruleIndex"].is_null() ? found["rule"]["index"] : found["ruleIndex"];
    evidence::remark made{
        .rule = name_from(id.is_null() && !index.is_null() ? "#" + show(index) : to_text(id)),
        .level = name_from(to_text(found["level"])),
        .message = name_from(to_text(found["message"]["text"])),
        .file = name_from(to_text(place["artifactLocation"]["uri"])),
        .line = line.integer() != nullptr && line.number() > 0
                    ? static_cast<std::uint64_t>(line.number())
                    : 0};
    if (!made.level.empty() && made.level != "error" && made.level != "warning" &&
        made.level != "note" && made.level != "none")
      return invalid("a result has the level `", made.level, "`, which SARIF does not define");
    STET_TRY(in_.make_room(1024 + 2 * (made.rule.size() + made.message.size() + made.file.size())));
    in_.into.remarks.push_back(std::move(made));
    return {};
  }

  report& in_;
  std::size_t first_remark_;
  bool has_results_ = false;
  std::map<std::string, std::string> id_by_index_;
  std::map<std::string, std::string> level_by_id_;
};

}  // namespace

status read_sarif(report& in) {
  static const std::vector<json_path> wanted = {
      {"runs", "*", "results", "*"},
      {"runs", "*", "invocations", "*"},
      {"runs", "*", "tool", "driver", "rules", "*"},
      {"runs", "*", "tool", "extensions", "*", "rules", "*"}};
  bool has_runs = false;
  std::optional<analysis> run;
  STET_TRY(pick_json(in.text, wanted, in.bounds, [&](const json_path& at, const value& part) {
    has_runs = has_runs || at.size() == 1;
    if (at.size() == 2) {
      if (run) run->finish();
      run.emplace(in);
    }
    return run ? run->take(at, part) : status();
  }));
  if (!has_runs) return invalid("it is not a SARIF log: it has no `runs`");
  run ? run->finish() : void(in.into.idle.emplace_back("the report has no run of an analyser"));
  return {};
}

}  // namespace stet::formats
