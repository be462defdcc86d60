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

status check_level(const std::string& level) {
  if (level.empty() || level == "error" || level == "warning" || level == "note" || level == "none")
    return {};
  return invalid("a result has the level `", level, "`, which SARIF does not define");
}

status check_kind(const value& kind) {
  static const value::list known = {value(),  "fail",          "pass",         "open",
                                    "review", "informational", "notApplicable"};
  if (std::ranges::count(known, kind) > 0) return {};
  return invalid("a result has the kind `", name_from(to_text(kind)),
                 "`, which SARIF does not define");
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
    return is_rule ? take_rule(at[3] == "driver" ? "" : at[4], at.back(), part) : status();
  }

  void finish() {
    if (!has_results_ && in_.into.idle.empty())
      in_.into.idle.emplace_back(
          "a run in the report has no list of `results`, so it analysed nothing");
    for (std::size_t at = 0; at < references_.size(); ++at) {
      evidence::remark& each = in_.into.remarks[first_remark_ + at];
      const auto indexed = id_by_place_.find(references_[at]);
      const std::string& declared = indexed != id_by_place_.end() ? indexed->second : each.rule;
      if (each.rule.starts_with('#')) each.rule = declared;
      if (each.level.empty()) each.level = level_of(is_strict() ? declared : each.rule);
    }
  }

 private:
  bool is_strict() const { return in_.rules.strict_reports; }

  /// Where a reference says that its rule stands: in which extension, if any, and at which index.
  std::string place_named_by(const value& reference, const value& index) const {
    const value& extension = reference["toolComponent"]["index"];
    return cat(extension.is_null() || !is_strict() ? "" : show(extension), "#", show(index));
  }

  /// A result may name a part of its rule, as in `A1/sub`.
  std::string level_of(std::string id) const {
    while (is_strict() && !level_by_id_.contains(id) && id.find('/') != std::string::npos)
      id.erase(id.rfind('/'));
    for (const auto& [reference, level] : overrides_) {
      const auto indexed = id_by_place_.find(reference);
      if ((indexed != id_by_place_.end() ? indexed->second : reference) == id) return level;
    }
    const auto configured = level_by_id_.find(id);
    return configured == level_by_id_.end() || configured->second.empty() ? "warning"
                                                                          : configured->second;
  }

  status take_rule(const std::string& extension, const std::string& index, const value& rule) {
    const std::string id = name_from(to_text(rule["id"]));
    id_by_place_[cat(extension, "#", index)] = id;
    level_by_id_[id] = name_from(to_text(rule["defaultConfiguration"]["level"]));
    if (is_strict()) STET_TRY(check_level(level_by_id_[id]));
    return in_.make_room(256 + 2 * id.size() + level_by_id_[id].size());
  }

  status take_invocation(const value& invocation) {
    for (const value& each : invocation["ruleConfigurationOverrides"].items_or_none()) {
      const value& rule = each["descriptor"];
      const std::string level = name_from(to_text(each["configuration"]["level"]));
      if (!is_strict() || level.empty()) continue;
      STET_TRY(check_level(level));
      overrides_[rule["index"].is_null() ? name_from(to_text(rule["id"]))
                                         : place_named_by(rule, rule["index"])] = level;
    }
    if (invocation["executionSuccessful"] != value(false)) return {};
    const std::string said =
        to_text(first_of(invocation["toolExecutionNotifications"])["message"]["text"]);
    return in_.add_stray(cat("the analyser says that it failed", said.empty() ? "" : ": ", said));
  }

  status take_result(const value& found) {
    if (found.fields() == nullptr)
      return invalid("one of its `results` is ", describe(found.type()));
    if (is_strict()) STET_TRY(check_kind(found["kind"]));
    const bool is_failure = found["kind"].is_null() || found["kind"] == value("fail");
    // Only a failure may have a level, so a result with one is taken for that.
    const bool is_error = is_strict() && found["level"] == value("error");
    if (!(is_failure || is_error) || is_suppressed(found) ||
        found["baselineState"] == value("absent"))
      return {};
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
    STET_TRY(check_level(made.level));
    references_.push_back(place_named_by(found["rule"], index));
    STET_TRY(in_.make_room(1024 + 2 * (made.rule.size() + made.message.size() + made.file.size())));
    in_.into.remarks.push_back(std::move(made));
    return {};
  }

  report& in_;
  std::size_t first_remark_;
  bool has_results_ = false;
  /// For each of its remarks.
  std::vector<std::string> references_;
  std::map<std::string, std::string> id_by_place_;
  /// By a rule's id, or its place.
  std::map<std::string, std::string> overrides_;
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
