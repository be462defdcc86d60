#include "services/cli/commands/git/lander.hpp"

#include "base/digest.hpp"
#include "core/subject/glob.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/checked_out_commits.hpp"

namespace stet::cli {
namespace {

/// Whether anything but the run's end can follow a failure in that state.
bool has_way_back(const workflow::model& flow, const std::string& name) {
  const auto found = flow.states.find(name);
  if (found == flow.states.end()) return false;
  for (const workflow::state* row = &found->second; row != nullptr; row = row->parent) {
    const auto cell = row->on.find("failed");
    const auto goes_on = [&](const workflow::route& way) {
      return way.to == "back" || flow.states.contains(way.to);
    };
    if (cell != row->on.end() && std::ranges::any_of(cell->second, goes_on)) return true;
  }
  return found->second.decider.has_value();
}

}  // namespace

std::string lander::rework_id(const std::string& run) const {
  constexpr std::size_t longest_stem = 100;
  return cat(run.substr(0, std::min(run.find("-rework-"), longest_stem)), "-rework-",
             hex(sha256(queue(), run).substr(0, 4)));
}

result<std::optional<v1::Run>> lander::find_rework(const std::string& run) {
  result<v1::Run> found = get_run(api_, rework_id(run));
  if (!found && found.failure().code == errc::not_found) return std::optional<v1::Run>();
  return std::optional(STET_TRY(std::move(found)));
}

/// Its `last` names the last accepted run of the line, and `rework` any later one that is open.
result<landing> lander::latest_of(const std::string& run) {
  landing found{run};
  found.last.set_run(run);
  for (int left = most_reworks; left > 0; --left) {
    const std::optional<v1::Run> next = STET_TRY(find_rework(found.last.run()));
    if (!next) break;
    if (next->outcome() == v1::OUTCOME_UNSPECIFIED) found.rework = next->id();
    if (next->outcome() != v1::OUTCOME_ACCEPTED) break;
    found.last.set_run(found.rework = next->id());
  }
  return found;
}

status lander::await(std::vector<landing>& all, const std::vector<std::string>& queued) {
  for (const v1::Landing& left : STET_TRY(driver_.drive(queued))) {
    for (landing& each : all) {
      if (each.last.run() == left.run()) each.last = left;
    }
  }
  return {};
}

result<std::vector<landing>> lander::withdraw(const std::vector<std::string>& runs) {
  std::vector<landing> all;
  std::vector<std::string> latest;
  for (const std::string& run : runs) {
    latest.push_back(all.emplace_back(STET_TRY(latest_of(run))).last.run());
    STET_TRY(driver_.withdraw(latest.back()));
  }
  STET_TRY(await(all, latest));
  return all;
}

result<std::vector<landing>> lander::land(const std::vector<std::string>& runs,
                                          const budget_check& may_spend) {
  std::vector<landing> all;
  std::vector<std::string> queued;
  for (const std::string& run : runs) {
    const landing& change = all.emplace_back(STET_TRY(latest_of(run)));
    // While its agent mends it, the earlier work must not land too.
    if (!change.rework.empty() && change.rework != change.last.run()) continue;
    STET_TRY(driver_.add(queued.emplace_back(change.last.run())));
  }
  STET_TRY(await(all, queued));
  // One at a time, or those that clash with each other would spend their tries on that.
  for (landing& change : all) {
    for (int left = most_reworks;
         left > 0 && !change.has_landed() && STET_TRY(redo(change, may_spend)); --left) {
      STET_TRY(driver_.add(change.rework));
      change.last = STET_TRY(driver_.drive({change.rework})).front();
    }
  }
  return all;
}

/// Gives whether there is an accepted rework to queue.
result<bool> lander::redo(landing& change, const budget_check& may_spend) {
  std::optional<v1::Run> rework = STET_TRY(find_rework(change.last.run()));
  if (!rework && (!may_spend || may_spend(spent_))) rework = STET_TRY(start_rework(change.last));
  if (!rework) return false;
  change.rework = rework->id();
  if (rework->outcome() == v1::OUTCOME_UNSPECIFIED)
    rework = STET_TRY(follow(api_.server(), options_, *rework, 0, involvement_of(api_, options_)));
  const v1::Spend before = STET_TRY(get_run(api_, change.last.run())).spent();
  spent_.set_usd(spent_.usd() + rework->spent().usd() - before.usd());
  spent_.set_tokens(spent_.tokens() + rework->spent().tokens() - before.tokens());
  if (rework->outcome() == v1::OUTCOME_ACCEPTED) return true;
  change.last.set_reason(cat(change.last.reason(), change.last.reason().empty() ? "" : "; ",
                             "its rework `", rework->id(), "` is ", word(rework->outcome())));
  return false;
}

/// Empty if the change has not come back for anything that its agent could mend.
result<std::string> lander::feedback_for(const v1::Landing& returned,
                                         const std::vector<std::string>& conflicts) {
  std::string fault;
  if (!returned.proof().empty()) {
    const v1::Run proof = STET_TRY(get_run(api_, returned.proof()));
    const v1::Verdict verdict = proof.judgment().verdict();
    if (verdict == v1::VERDICT_PASSED || verdict == v1::VERDICT_UNSPECIFIED ||
        proof.outcome() == v1::OUTCOME_CANCELLED)
      return "";
    fault = "\nMerged, it does not pass:\n" + proof.judgment().feedback();
  } else if (!returned.conflicts()) {
    return "";
  }
  if (!conflicts.empty())
    fault.insert(0, cat("\nIt conflicts in ", first_few(conflicts, 50),
                        ". Resolve each conflict so that both changes hold, and remove its "
                        "markers. Where a file has none, see that it has your change."));
  return valid_utf8(cat("Your work was accepted, but `", target_.name(),
                        "` has changed since. The files now have your work merged onto it.",
                        fault));
}

result<std::optional<v1::Run>> lander::start_rework(const v1::Landing& returned) {
  const run_change& change = *STET_TRY(driver_.change(returned.run()));
  const auto [definition, flow] =
      STET_TRY(stored_workflow_at(client::reader_of(api_), change.origin.definition()));
  if (!change.origin.proposal().empty() || !has_way_back(*flow, change.judged_in))
    return std::optional<v1::Run>();
  const std::string tip = STET_TRY(target_.tip());
  const auto merged = STET_TRY(
      merge_change(home_, change, STET_TRY(home_.git().line({"rev-parse", tip + "^{tree}"}))));
  const std::string feedback = STET_TRY(feedback_for(returned, merged.conflicts));
  if (feedback.empty()) return std::optional<v1::Run>();

  const auto commits = STET_TRY(checked_out_commits::of(home_));
  const fs::path inside = subject::tidy_path(change.prefix());
  const result<v1::Run> started = start_run(api_, [&]() -> result<v1::StartRequest> {
    v1::StartRequest request;
    STET_TRY(describe_own_worker(api_, options_, request));
    if (request.own_worker() && options_.offers.empty())
      *request.mutable_offers() = change.origin.offers();
    if (request.own_worker() && options_.labels.empty())
      *request.mutable_labels() = change.origin.labels();
    request.set_id(rework_id(returned.run()));
    request.set_definition_digest(change.origin.definition());
    request.set_files(change.origin.files());
    request.set_priority(change.origin.terms().priority());
    request.set_input_json(to_json(STET_TRY(client::download(api_, change.origin.input()))));
    const fs::path folder = STET_TRY(os::full_path(home_.top() / inside));
    if (os::exists(folder))
      STET_TRY(workspace::scan_workspace(api_, folder, *flow, definition.hidden(),
                                         *request.mutable_source()));
    request.mutable_source()->set_commit(tip);
    request.mutable_source()->set_prefix(change.prefix());
    request.set_base(STET_TRY(commits.send(api_, tip, inside)));
    v1::Rework& rework = *request.mutable_rework();
    rework.set_run(returned.run());
    rework.set_tree(STET_TRY(commits.send(api_, merged.tree, inside)));
    rework.set_state(change.judged_in);
    rework.set_feedback(feedback);
    return request;
  });
  // Another client has begun it, from another commit.
  if (!started && started.failure().code == errc::already_exists)
    return find_rework(returned.run());
  return std::optional(STET_TRY(result(started)));
}

}  // namespace stet::cli
