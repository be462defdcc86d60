#include "services/cli/commands/git/rework_request.hpp"

#include "core/subject/glob.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/checked_out_commits.hpp"

namespace stet::cli {
namespace {

/// It only spares a run that could do nothing but end, so guards are left to the engine.
bool can_go_on_after_failure(const workflow::model& flow, const workflow::state& judge) {
  const auto goes_on = [&](const workflow::route& way) {
    return way.to == "back" || flow.states.contains(way.to);
  };
  for (const workflow::state* row = &judge; row != nullptr; row = row->parent) {
    if (const auto cell = row->on.find("failed");
        cell != row->on.end() && std::ranges::any_of(cell->second, goes_on))
      return true;
  }
  return judge.decider.has_value();
}

std::string feedback_on(const std::string& branch, const std::vector<std::string>& conflicts,
                        const std::string& fault) {
  std::string text = cat("Your work was accepted, but `", branch,
                         "` has changed since. The files now have your work merged onto it.");
  if (!conflicts.empty())
    text += cat("\nIt conflicts in ", first_few(conflicts, 50),
                ". Edit each of those so that both changes hold, and remove its markers. The first "
                "side is that of `",
                branch, "`, and the second yours. A file with no markers has only one of the two.");
  return valid_utf8(text + fault);
}

}  // namespace

result<std::optional<std::string>> fault_of(client::client& api, const v1::Landing& returned) {
  if (returned.proof().empty())
    return returned.conflicts() ? std::optional<std::string>("") : std::nullopt;
  const v1::Run proof = STET_TRY(get_run(api, returned.proof()));
  const v1::Verdict verdict = proof.judgment().verdict();
  if (verdict == v1::VERDICT_PASSED || verdict == v1::VERDICT_UNSPECIFIED ||
      proof.outcome() == v1::OUTCOME_CANCELLED)
    return std::optional<std::string>();
  return std::optional("\nMerged, it does not pass:\n" + proof.judgment().feedback());
}

result<std::string> way_back(client::client& api, const run_change& change) {
  if (!change.origin.proposal().empty()) return "";
  const formats::workflow_ptr flow =
      STET_TRY(stored_workflow_at(client::reader_of(api), change.origin.definition())).model;
  for (const std::string& name : std::views::reverse(change.states)) {
    if (const auto found = flow->states.find(name);
        found != flow->states.end() && found->second.judges)
      return can_go_on_after_failure(*flow, found->second) ? name : "";
  }
  return "";
}

result<v1::StartRequest> prepare_rework(client::client& api, const start_options& options,
                                        const workspace::repository& home,
                                        const workspace::branch& target, const run_change& change,
                                        v1::ReworkRequest asked) {
  const v1::RunStarted& origin = change.origin;
  v1::StartRequest request;
  STET_TRY(describe_own_worker(api, options, request));
  if (request.own_worker() && options.offers.empty()) *request.mutable_offers() = origin.offers();
  if (request.own_worker() && options.labels.empty()) *request.mutable_labels() = origin.labels();
  request.set_definition_digest(origin.definition());
  request.set_files(origin.files());
  request.set_priority(origin.terms().priority());
  request.set_input_json(to_json(STET_TRY(client::download(api, origin.input()))));

  const std::string tip = STET_TRY(target.tip());
  const fs::path inside = subject::tidy_path(change.prefix());
  // It finds what the tasks can borrow.
  if (const fs::path folder = STET_TRY(os::full_path(home.top() / inside)); os::exists(folder)) {
    const auto [definition, flow] =
        STET_TRY(stored_workflow_at(client::reader_of(api), origin.definition()));
    STET_TRY(workspace::scan_workspace(api, folder, *flow, definition.hidden(),
                                       *request.mutable_source()));
  }
  request.mutable_source()->set_commit(tip);
  request.mutable_source()->set_prefix(change.prefix());

  const auto merged = STET_TRY(
      merge_change(home, change, STET_TRY(home.git().line({"rev-parse", tip + "^{tree}"}))));
  auto commits = STET_TRY(checked_out_commits::of(home));
  request.set_base(STET_TRY(commits.send(api, tip, inside)));
  asked.set_tree(STET_TRY(commits.send(api, merged.tree, inside)));
  asked.set_feedback(feedback_on(target.name(), merged.conflicts, asked.feedback()));
  asked.mutable_conflicts()->Add(merged.conflicts.begin(), merged.conflicts.end());
  asked.set_commit_message(valid_utf8(change.message));
  *request.mutable_rework() = std::move(asked);
  return request;
}

}  // namespace stet::cli
