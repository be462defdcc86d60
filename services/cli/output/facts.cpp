#include "services/cli/output/facts.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/change/facts.hpp"
#include "core/value/json.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

/// A line for each fact of `change` that names any case.
std::vector<std::string> change_lines(const value& facts) {
  std::vector<std::string> lines;
  for (const std::string& name : change::fact_names()) {
    std::vector<std::string> items;
    for (const value& each : facts[name].items_or_none()) items.push_back(clip(to_text(each), 100));
    if (!items.empty() && name != "files" && name != "altered")
      lines.push_back(cat(name, ": ", first_few(items)));
  }
  return lines;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> list_facts(const value& facts) {
  std::vector<std::pair<std::string, std::string>> listed;
  for (const auto& [name, fact] : facts.fields_or_none()) {
    if (name == "metrics" || name == "failures" || name == "results") continue;
    listed.emplace_back(
        name, fact.type() == value::kind::real ? rounded(double(fact.number())) : show(fact));
  }
  for (const auto& entry : facts["metrics"].fields_or_none()) {
    const auto ms = [&](const char* name) { return rounded(double(entry.second[name].number())); };
    listed.emplace_back(entry.first, cat("p50 ", ms("p50"), " ms, p95 ", ms("p95"), " ms, of ",
                                         show(entry.second["count"])));
  }
  return listed;
}

std::string facts_line(const value& facts) {
  if (facts.items() != nullptr) return counted(facts.items()->size(), "report");
  std::vector<std::string> parts;
  for (const auto& [name, shown] : list_facts(facts)) parts.push_back(cat(name, " ", shown));
  return first_few(parts, 8);
}

cell health_of(const v1::Evidence& made, const v1::Run& run) {
  std::vector<std::string> codes;
  for (const v1::Finding& each : made.findings()) codes.push_back(each.code());
  // Only a judgment can tell whether the claims account for a failing exit code.
  for (const auto* judged : {&run.judgment().findings(), &run.judgment().warnings()}) {
    for (const v1::Finding& each : *judged) {
      if (codes.empty() && made.unexplained_exit() != 0 && each.evidence() == made.name())
        codes.push_back(each.code());
    }
  }
  const std::string health = made.proof().has_next() ? "being compared with the base"
                             : codes.empty()         ? "healthy"
                                                     : join(codes);
  if (made.subject() != run.subject())
    return {cat(health, ", on the earlier subject ", short_digest(made.subject())), tone::dim};
  return {health, codes.empty() ? tone::good : tone::wary};
}

std::vector<std::string> comparison_lines(const v1::Comparison& compared) {
  if (compared.summary().empty()) return {};
  const std::string against =
      compared.baseline() == v1::Comparison::BASELINE_UNSPECIFIED ? ""
      : compared.run().empty()
          ? "against the base, "
          : cat("against the ", word(compared.baseline()), " run ", compared.run(), ", ");
  std::vector<std::string> lines = {against + compared.summary()};
  for (const auto& each : compared.left_out())
    lines.push_back(
        cat("left out", each.run().empty() ? "" : " ", each.run(), ": ", each.reason()));
  return lines;
}

result<std::vector<row>> evidence_rows(client::client& api, const v1::Run& run) {
  std::vector<row> rows;
  for (const v1::Evidence& each : run.evidence()) {
    rows.push_back({{each.name()},
                    health_of(each, run),
                    {facts_line(STET_TRY(client::download(api, each.facts())))}});
    for (std::string& line : comparison_lines(each.comparison()))
      rows.push_back({{}, {}, {std::move(line)}});
    for (std::string& line : change_lines(STET_TRY(client::download(api, each.proof().change()))))
      rows.push_back({{}, {}, {std::move(line)}});
  }
  return rows;
}

result<std::vector<std::pair<std::string, subject::change>>> artifacts_of(
    const client::artifact_reader& read, const v1::Run& run) {
  std::vector<std::pair<std::string, subject::change>> all;
  for (const v1::Run::Task& task : run.tasks()) {
    if (task.artifacts().empty()) continue;
    for (subject::change& file :
         STET_TRY(client::trees_from(read).diff(std::string(empty_digest), task.artifacts())))
      all.emplace_back(task.name(), std::move(file));
  }
  return all;
}

bool is_decision(const v1::Event& event) {
  const bool is_move =
      event.by().kind() == v1::Actor::KIND_USER || event.by().kind() == v1::Actor::KIND_TASK;
  return is_move && !event.has_run_started() && !event.has_run_paused() &&
         !event.has_run_resumed() && !event.has_idea_offered();
}

std::string kind_of(const subject::change& change) {
  return !change.before ? "added" : change.after ? "modified" : "removed";
}

}  // namespace stet::cli
