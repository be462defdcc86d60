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

struct rule {
  std::string id;
  std::string level;
};

/// The ways in which a result names its rule.
struct reference {
  std::string place;
  std::string component;
  std::string id;
  std::string guid;
};

/// The driver is no component, an extension is its index, and one that is named otherwise is `*`.
reference refer(const value& component, const value& index, const value& id, const value& guid) {
  const std::string within = component.is_null()            ? ""
                             : component["index"].is_null() ? "*"
                                                            : show(component["index"]);
  return {cat(within, "#", show(index)), within, name_from(to_text(id)), name_from(to_text(guid))};
}

class rule_book {
 public:
  const rule& add(const std::string& extension, const std::string& index, const value& written) {
    const rule& made =
        all_.emplace_back(name_from(to_text(written["id"])),
                          name_from(to_text(written["defaultConfiguration"]["level"])));
    by_key_["last " + made.id] = &made;
    for (const std::string& within : {extension, std::string("*")}) {
      keep(cat(within, "#", index), made);
      keep(cat(within, " ", made.id), made);
    }
    if (!written["guid"].is_null()) keep("guid " + name_from(to_text(written["guid"])), made);
    return made;
  }

  const rule* at(const std::string& key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  }

  const rule* last_named(const std::string& id) const { return at("last " + id); }

  const rule* find(const reference& wanted) const {
    for (const std::string& key : {wanted.place, "guid " + wanted.guid}) {
      if (const rule* found = at(key)) return found;
    }
    // A result may name a part of its rule, as in `A1/sub`.
    for (std::string id = wanted.id;; id.erase(id.rfind('/'))) {
      for (const std::string& key : {cat(wanted.component, " ", id), "* " + id}) {
        if (const rule* found = at(key)) return found;
      }
      if (id.find('/') == std::string::npos) return nullptr;
    }
  }

 private:
  /// Where a key could mean several rules, an error counts.
  void keep(const std::string& key, const rule& one) {
    if (const rule*& kept = by_key_[key]; kept == nullptr || kept->level != "error") kept = &one;
  }

  std::deque<rule> all_;
  std::map<std::string, const rule*> by_key_;
};

/// One of a log's `runs`. Its rules may come after its results, so levels are settled at the end.
class analysis {
 public:
  explicit analysis(report& input) : input_(input), first_remark_(input.reading.remarks.size()) {}

  /// `path` starts with the run's own place.
  status take(const json_path& path, const value& part) {
    if (path.size() == 3)
      has_results_ = has_results_ || (path[2] == "results" && part.items() != nullptr);
    if (path.size() == 4 && path[2] == "results") return take_result(part);
    if (path.size() == 4 && path[2] == "invocations") return take_invocation(part);
    const bool is_rule = path.size() > 4 && path[path.size() - 2] == "rules";
    return is_rule ? take_rule(path[3] == "driver" ? "" : path[4], path.back(), part) : status();
  }

  void finish() {
    if (!has_results_ && input_.reading.idle.empty())
      input_.reading.idle.emplace_back(
          "a run in the report has no list of `results`, so it analysed nothing");
    for (std::size_t at = 0; at < references_.size(); ++at) {
      evidence::remark& each = input_.reading.remarks[first_remark_ + at];
      const rule* indexed = rules_.at(references_[at].place);
      if (indexed != nullptr && each.rule.starts_with('#')) each.rule = indexed->id;
      if (each.level.empty()) each.level = level_of(references_[at], each.rule);
      if (each.level.empty()) each.level = "warning";
    }
  }

 private:
  bool is_strict() const { return input_.rules.strict_reports; }

  std::string level_of(const reference& wanted, const std::string& id) const {
    const rule* found = is_strict() ? rules_.find(wanted) : rules_.last_named(id);
    for (const auto& [target, level] : overrides_) {
      const rule* overridden = rules_.find(target);
      if (found != nullptr ? overridden == found : overridden == nullptr && target.id == id)
        return level;
    }
    return found == nullptr ? "" : found->level;
  }

  status take_rule(const std::string& extension, const std::string& index, const value& written) {
    const rule& made = rules_.add(extension, index, written);
    if (is_strict()) STET_TRY(check_level(made.level));
    return input_.make_room(256 + 2 * made.id.size() + made.level.size());
  }

  status take_invocation(const value& invocation) {
    constexpr std::size_t most_overrides = 1000;
    for (const value& each : invocation["ruleConfigurationOverrides"].items_or_none()) {
      const value& target = each["descriptor"];
      const std::string level = name_from(to_text(each["configuration"]["level"]));
      if (!is_strict() || level.empty()) continue;
      STET_TRY(check_level(level));
      if (overrides_.size() == most_overrides)
        return invalid("it overrides the levels of over ", most_overrides, " rules");
      overrides_.emplace_back(
          refer(target["toolComponent"], target["index"], target["id"], target["guid"]), level);
    }
    for (const value& each : invocation["toolExecutionNotifications"].items_or_none()) {
      if (is_strict() && each["level"] == value("error") &&
          invocation["executionSuccessful"] != value(false))
        return input_.add_stray(
            cat("the analyser met an error: ", to_text(each["message"]["text"])));
    }
    if (invocation["executionSuccessful"] != value(false)) return {};
    const std::string said =
        to_text(first_of(invocation["toolExecutionNotifications"])["message"]["text"]);
    return input_.add_stray(
        cat("the analyser says that it failed", said.empty() ? "" : ": ", said));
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
    references_.push_back(refer(is_strict() ? found["rule"]["toolComponent"] : value(), index, id,
                                found["rule"]["guid"]));
    STET_TRY(
        input_.make_room(1024 + 2 * (made.rule.size() + made.message.size() + made.file.size())));
    input_.reading.remarks.push_back(std::move(made));
    return {};
  }

  report& input_;
  std::size_t first_remark_;
  bool has_results_ = false;
  /// For each of its remarks.
  std::vector<reference> references_;
  rule_book rules_;
  std::vector<std::pair<reference, std::string>> overrides_;
};

}  // namespace

status read_sarif(report& input) {
  static const std::vector<json_path> wanted = {
      {"runs", "*", "results", "*"},
      {"runs", "*", "invocations", "*"},
      {"runs", "*", "tool", "driver", "rules", "*"},
      {"runs", "*", "tool", "extensions", "*", "rules", "*"}};
  bool has_runs = false;
  std::optional<analysis> run;
  STET_TRY(
      pick_json(input.text, wanted, input.bounds, [&](const json_path& path, const value& part) {
        has_runs = has_runs || path.size() == 1;
        if (path.size() == 2) {
          if (run) run->finish();
          run.emplace(input);
        }
        return run ? run->take(path, part) : status();
      }));
  if (!has_runs) return invalid("it is not a SARIF log: it has no `runs`");
  run ? run->finish()
      : void(input.reading.idle.emplace_back("the report has no run of an analyser"));
  return {};
}

}  // namespace stet::formats
