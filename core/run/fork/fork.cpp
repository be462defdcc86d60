#include "core/run/fork/fork.hpp"

#include "base/text.hpp"
#include "core/run/fleet/plans.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/matrix.hpp"
#include "core/run/proof/rework.hpp"
#include "core/run/proof/waivers_and_amendments.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"

namespace stet::run {
namespace {

bool is_final(const v1::Event& event) {
  return event.has_run_ended() || event.has_cancel_requested() ||
         (event.has_transitioned() && event.transitioned().entered().empty());
}

/// The fork comes to these again by itself, or is to try again.
bool leads_up(const v1::Event& event) {
  const v1::TaskFinished& finished = event.task_finished();
  return event.has_judged() || event.has_error_raised() || event.has_question_answered() ||
         event.has_wait_began() ||
         event.question_asked().question().kind() == v1::Question::KIND_DECISION ||
         finished.fatal() || finished.status() == v1::TASK_STATUS_CANCELLED;
}

std::set<std::string> hidden_trees(const workflow::model& flow) {
  std::set<std::string> trees;
  for (const v1::HiddenFolder& each : std::views::values(flow.hidden)) trees.insert(each.tree());
  return trees;
}

/// Carries a run's state over to the workflow and the limits of its fork.
class fork_migration {
 public:
  fork_migration(transaction& txn, const workflow::model& old_flow)
      : txn_(txn), before_(old_flow), after_(txn.flow()) {}

  result<v1::RunForked> describe(const fork& command) && {
    STET_TRY(describe_origin(command));
    STET_TRY(describe_place());
    STET_TRY(describe_proof());
    describe_tasks();
    return std::move(made_);
  }

 private:
  const state& run() const { return txn_.run(); }

  status describe_origin(const fork& command) {
    start anew = command.anew;
    value::map input = STET_TRY(txn_.open(run().origin->input())).fields_or_none();
    std::erase_if(input,
                  [&](const auto& each) { return !after_.input_schemas.contains(each.first); });
    for (const auto& [name, schema] : after_.input_schemas) {
      if (!input.contains(name) && schema.field("default") == nullptr)
        return invalid("a fork keeps its source's inputs; give the new input `", name,
                       "` a `default`");
    }
    anew.input = input;
    anew.base = run().origin->base();
    anew.proposal = run().origin->proposal();
    anew.asks_people = run().origin->asks_people();
    if (run().origin->has_rework()) anew.rework = run().origin->rework();
    anew.source = run().origin->source();
    anew.terms.set_priority(run().origin->terms().priority());
    v1::RunStarted& origin = *made_.mutable_origin() = STET_TRY(describe_start(txn_, anew));
    *origin.mutable_fork() = command.point;
    // The log that it inherits may quote its source's.
    origin.set_hides(origin.hides() || run().origin->hides());
    const auto is_known = [&](const v1::Variable& each) {
      return run().vars.find(each.name()) != nullptr;
    };
    auto& vars = *origin.mutable_vars();
    vars.erase(std::ranges::remove_if(vars, is_known).begin(), vars.end());
    return {};
  }

  status describe_place() {
    if (run().measuring()) return {};
    const auto here = after_.states.find(run().at());
    if (here == after_.states.end() || here->second.initial != nullptr)
      return fail(errc::failed_precondition, "the run is in `", run().at(),
                  "` then, and the new workflow has no such state without children; keep that "
                  "state, or fork at another event");
    for (const workflow::state* each : workflow::path_through(here->second))
      *made_.add_path() = entry_to(txn_, *each);
    if (after_.states.contains(run().place->previous()))
      made_.set_previous(run().place->previous());
    for (const evidence::source& each : std::views::values(after_.contract.sources)) {
      if (each.compare && each.compare->against_base &&
          before_.find_task(each.tasks.back()) != nullptr && measures_anew(each.tasks.back()))
        return fail(errc::failed_precondition, "the base was measured by `", each.tasks.back(),
                    "` as it was; keep that task, `setup` and `files`, or fork with --at 1");
    }
    return check_base_was_measured(before_.contract, after_.contract);
  }

  status describe_proof() {
    evidence::difference changed = evidence::compare_contracts(before_.contract, after_.contract);
    for (const auto& row : run().evidence) {
      if (measures_anew(row->evidence().task()) || is_read_otherwise(row->name()))
        changed.evidence.insert(row->name());
    }
    // As under an amendment, a claim changes with the evidence that it reads.
    for (const evidence::claim& each : after_.contract.claims) {
      if (lacking(each.reads, changed.evidence).size() < each.reads.size())
        changed.claims.insert(each.name);
    }
    made_.mutable_claims()->Add(changed.claims.begin(), changed.claims.end());
    made_.mutable_evidence()->Add(changed.evidence.begin(), changed.evidence.end());
    *made_.mutable_subject() = STET_TRY(hold_to(txn_, after_.contract, txn_.subject()));
    if (before_.contract.digest == after_.contract.digest && changed.claims.empty())
      *made_.mutable_approvals() = run().place->approvals();
    return {};
  }

  bool has_changed(const std::string& task) const {
    const workflow::task* old = before_.find_task(task);
    const workflow::task* now = after_.find_task(task);
    return old == nullptr || now == nullptr || old->written != now->written ||
           old->role->written != now->role->written;
  }

  /// Evidence rests on all that its command may use.
  bool measures_anew(const std::string& task) const {
    return has_changed(task) || before_.setup != after_.setup ||
           hidden_trees(before_) != hidden_trees(after_) ||
           made_.origin().files() != run().origin->files();
  }

  bool is_read_otherwise(const std::string& evidence) const {
    const auto source = after_.contract.sources.find(evidence);
    return run().rules().strict_reports != rules_of(made_.origin().rules()).strict_reports &&
           source != after_.contract.sources.end() &&
           (source->second.format == "junit" || source->second.format == "sarif");
  }

  bool must_begin_again(const workflow::task& task, const v1::TaskRow& row) const {
    if (row.status() == v1::TASK_STATUS_SUCCEEDED && !task.effect.empty()) return false;
    const auto is_lacking = [&](const evidence::source* source) {
      const v1::Evidence& made =
          (run().measuring() ? run().references : run().evidence)[source->name].evidence();
      return std::ranges::count(made_.evidence(), source->name) > 0 || measures_anew(task.name) ||
             (made.task() == task.name && !made.findings().empty() && !is_unfinished(row));
    };
    const auto is_again = [&](const std::string& need) {
      return std::ranges::count(made_.again(), need) > 0;
    };
    return has_changed(task.name) || (row.result().fatal() && !is_unfinished(row)) ||
           std::ranges::any_of(task.evidence, is_lacking) ||
           std::ranges::any_of(task.needs, is_again);
  }

  void find_again(const std::vector<const workflow::task*>& tasks) {
    for (const workflow::task* task : tasks) {
      const v1::TaskRow* row = run().tasks.find(task->name);
      if (row != nullptr && row->visit() == run().visit() && must_begin_again(*task, *row))
        made_.add_again(task->name);
    }
  }

  void describe_tasks() {
    for (const auto& row : run().tasks) {
      if (workflow::index_in(row->name())) continue;
      const workflow::task* old = before_.find_task(row->name());
      const workflow::task* now = after_.find_task(row->name());
      if (old == nullptr || now == nullptr || old->state->name != now->state->name)
        made_.add_dropped(row->name());
    }
    if (run().measuring()) {
      for (const auto& stage : after_.base_plan) find_again(stage);
    } else {
      find_again(txn_.here().tasks);
    }
  }

  transaction& txn_;
  const workflow::model& before_;
  const workflow::model& after_;
  v1::RunForked made_;
};

/// Whether a child that may have had effects, and may not have told of them, is to begin again.
bool repeats_a_child(const transaction& txn, const workflow::model& old_flow,
                     const v1::RunForked& forked) {
  const auto had_effects = [&](const std::string& name) {
    const workflow::task* old = old_flow.find_task(name);
    return old != nullptr && old->has_effects_below &&
           txn.run().tasks[name].status() != v1::TASK_STATUS_SKIPPED;
  };
  return !txn.run().review->unstopped().empty() ||
         (rules_of(forked.origin().rules()).children_share_doubts &&
          std::ranges::any_of(forked.again(), had_effects));
}

result<workflow::model_ptr> with_inherited_plans(transaction& txn, workflow::model_ptr flow) {
  bool has_plans = false;
  for (const auto& row : txn.run().tasks) {
    if (!row->has_plan()) continue;
    has_plans = true;
    if (const workflow::task* planner = flow->find_task(row->name());
        planner == nullptr || !planner->plans)
      return fail(errc::failed_precondition, "`", row->name(),
                  "` has made a plan, and the new workflow has no such task with `plans`; keep it, "
                  "or fork at an earlier event");
  }
  return has_plans ? with_plans(txn, *flow) : std::move(flow);
}

}  // namespace

bool completes_a_result(const v1::Event& event) {
  return event.has_evidence_recorded() || event.has_claim_failed() || event.has_flakiness_seen() ||
         event.has_subject_changed();
}

std::size_t cut_for_fork(const std::vector<v1::Event>& history, std::uint64_t sequence) {
  const auto last =
      static_cast<std::size_t>(std::ranges::find_if(history, is_final) - history.begin());
  std::size_t cut = sequence == 0 ? last : std::min(sequence, last);
  while (cut < last && completes_a_result(history[cut])) ++cut;
  while (leads_up(history[cut - 1])) --cut;
  // A rework enters its state, takes its subject and fails in one step, which the fork takes anew.
  if (cut < history.size() && history[cut].error_raised().finding().code() == not_landed) cut -= 2;
  return cut;
}

v1::Event inherited(v1::Event event, const std::string& source, const std::string& id) {
  event.set_stream(stream::name_in_log(id));
  event.clear_request_id();
  if (event.inherited_from().empty()) event.set_inherited_from(source);
  return event;
}

std::vector<v1::Failure> failures_after(const std::vector<v1::Event>& history, std::size_t cut) {
  // So that they fit in one batch.
  constexpr std::size_t most_with_detail = 20;
  std::vector<v1::Failure> all;
  std::map<std::string, std::string> calls;
  for (std::size_t at = 0; at < history.size(); ++at) {
    const v1::Event& event = history[at];
    if (event.has_child_started())
      calls[event.child_started().task()] = event.child_started().call();
    if (at < cut) continue;
    if (event.has_claim_failed()) all.push_back(event.claim_failed().failure());
    for (const v1::Failure& each : event.task_finished().child().failures())
      all.emplace_back(each).add_calls(calls[event.task_finished().task()]);
  }
  for (v1::Failure& each : std::views::drop(all, most_with_detail)) each.clear_detail();
  return all;
}

status fork_run(transaction& txn, const fork& command) {
  if (!txn.run().head->inheriting() || txn.run().head->sequence() != command.point.sequence())
    return fail(errc::already_exists, "the run `", txn.key().id, "` exists; choose another id");
  const workflow::model& before = txn.flow();
  txn.go_by(STET_TRY(with_inherited_plans(txn, command.flow)));
  v1::RunForked forked = STET_TRY(fork_migration(txn, before).describe(command));
  constexpr int most_below = 20;
  std::vector<v1::Failure> failures;
  for (const v1::Failure& each : command.failures) {
    if (each.calls().empty()) {
      if (std::ranges::count(forked.claims(), each.claim()) == 0) failures.push_back(each);
    } else if (forked.failures_below_size() < most_below) {
      *forked.add_failures_below() = each;
    }
  }
  forked.mutable_doubts()->Add(command.doubts.begin(), command.doubts.end());
  if (repeats_a_child(txn, before, forked) &&
      std::ranges::count(forked.doubts(), any_effect, &v1::Doubt::file) == 0)
    *forked.add_doubts() = make_doubt(any_effect, any_effect);
  txn.record_as_sender(forked);
  inherit_failures(txn, failures);
  block_for_gaps(txn);
  return {};
}

}  // namespace stet::run
