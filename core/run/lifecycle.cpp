#include "core/run/lifecycle.hpp"

#include "base/assert.hpp"
#include "base/text.hpp"
#include "core/run/proof/rework.hpp"
#include "core/run/tasks/capabilities.hpp"
#include "core/run/tasks/task_graph.hpp"
#include "core/run/terms.hpp"
#include "core/value/json.hpp"
#include "core/workflow/inputs.hpp"

namespace stet::run {
namespace {

/// The scope of text in the contract.
class input_scope final : public expression::scope {
 public:
  explicit input_scope(value input) : input_(std::move(input)) {}
  result<found> find(const expression::path& /*names*/) override { return found{input_}; }

 private:
  value input_;
};

error taken(const transaction& txn, std::string_view difference) {
  const std::string& id = txn.key().id;
  return fail(errc::already_exists, "the run `", id, "` exists, with ", difference,
              "; choose another id, or carry on with `stet resume ", id, "`");
}

status attach(transaction& txn, const start& command) {
  const v1::RunStarted& first = *txn.run().origin;
  if (command.child) return {};
  if (txn.run().place->erased()) return stream::refusal_of_erased(txn.key().id);
  if (first.definition() != command.definition) return taken(txn, "another workflow");
  const value input = STET_TRY(workflow::complete_input(txn.flow(), command.input));
  if (STET_TRY(txn.open(first.input())) != input) return taken(txn, "other inputs");
  if (first.base() != command.base || first.proposal() != command.proposal)
    return taken(txn, "other files in its workspace");
  if (first.files() != command.files) return taken(txn, "other `files`");
  return {};
}

}  // namespace

status check_hidden_was_sent(const workflow::model& flow) {
  for (const auto& [path, folder] : flow.hidden) {
    if (folder.tree().empty())
      return invalid(
          "the hidden folder `", path,
          "` was not sent with the workflow; start a run with `stet run`, or publish it");
  }
  return {};
}

result<v1::RunStarted> describe_start(transaction& txn, const start& command) {
  const workflow::model& flow = txn.flow();
  const limits& bounds = txn.bounds();
  if (command.rules.checks_spelling && !flow.misspelt.empty())
    return invalid("on line ", flow.misspelt.front().at.line, " of the workflow, ",
                   flow.misspelt.front().message);
  STET_TRY(check_hidden_was_sent(flow));
  const value given = command.child ? STET_TRY(txn.open(command.child->input())) : command.input;
  const value input = STET_TRY(workflow::complete_input(flow, given));
  v1::RunStarted started;
  if (v1::Terms terms = STET_TRY(terms_for(txn, command)); terms.ByteSizeLong() > 0)
    started.mutable_terms()->Swap(&terms);
  if (command.rework && command.rework->keeps_private())
    started.mutable_terms()->set_keeps_private(true);
  if (started.terms().keeps_private()) txn.keep_private(command.rules.withholds_text);
  started.set_named(command.named);
  started.set_rules(command.rules.version);
  started.set_hides(!flow.hidden.empty() || (command.rework && command.rework->hides()));
  if (command.child) *started.mutable_lineage() = command.child->lineage();
  started.set_tended(command.tended);
  started.set_workflow(flow.name);
  started.set_definition(command.definition);
  *started.mutable_input() = txn.packing().pack(input);
  for (const auto& [name, first] : flow.vars) {
    v1::Variable& variable = *started.add_vars();
    variable.set_name(name);
    *variable.mutable_value() = txn.packing().pack(first);
  }
  started.set_base(command.base);
  started.set_proposal(command.proposal);
  started.set_asks_people(command.asks_people);
  if (command.rework) {
    STET_TRY(check_rework(flow, *command.rework));
    *started.mutable_rework() = *command.rework;
  }
  started.set_files(command.files);
  if (command.source.ByteSizeLong() > 0) *started.mutable_source() = command.source;
  started.set_own_worker(command.own_worker);
  started.set_salt(txn.entropy());
  if (flow.limits.time) started.set_deadline_us(later(txn.now(), *flow.limits.time));
  std::vector<std::string> requests;
  for (const expression::node& text : flow.contract.request) {
    input_scope names(input);
    const result<value> request = expression::evaluate(text, names, bounds, {command.rules});
    if (!request) return invalid("the contract's `request`: ", request.failure().message);
    requests.push_back(to_text(*request));
  }
  if (!requests.empty()) *started.mutable_request() = txn.packing().pack(join(requests, "\n\n"));
  started.set_contract(flow.contract.digest);
  for (v1::Gap& gap : find_gaps(flow, command)) *started.add_gaps() = std::move(gap);
  if (command.caller) {
    *started.mutable_offers() = command.caller->offers();
    *started.mutable_labels() = command.caller->labels();
  }
  return started;
}

// Otherwise a child, or a fork, would be one more rerun on the same subject.
void inherit_failures(transaction& txn, const std::vector<v1::Failure>& failures) {
  for (const v1::Failure& each : failures) {
    const evidence::claim* own = txn.flow().contract.find_claim(each.claim());
    if (own == nullptr || clip(own->that.source, 500) != each.check().expression()) continue;
    v1::ClaimFailed failed;
    *failed.mutable_failure() = each;
    txn.record(std::move(failed));
  }
}

void block_for_gaps(transaction& txn) {
  std::vector<std::string> gaps;
  for (const v1::Gap& gap : txn.run().origin->gaps()) {
    if (!txn.flow().task_for(gap.task()).optional)
      gaps.push_back(cat("the task `", gap.task(), "` ", describe(gap)));
  }
  if (!gaps.empty()) end_run(txn, v1::OUTCOME_BLOCKED, "nothing was run: " + join(gaps, "; and "));
}

status start_run(transaction& txn, const start& command) {
  if (txn.run().exists()) return attach(txn, command);
  txn.record_as_sender(STET_TRY(describe_start(txn, command)));
  if (command.child)
    inherit_failures(txn, {command.child->failures().begin(), command.child->failures().end()});
  block_for_gaps(txn);
  return {};
}

error refusal_of_ended(const state& run) {
  return stream::refusal_of_ended(run.head->id(), *run.place);
}

error refusal_of_paused(const state& run) {
  return fail(errc::failed_precondition, "the run is paused; lift that with `stet resume ",
              run.head->id(), "`");
}

status pause_run(transaction& txn, const pause& /*command*/) {
  if (txn.run().ended()) return refusal_of_ended(txn.run());
  txn.record_as_sender(v1::RunPaused());
  return {};
}

status resume_run(transaction& txn, const resume& /*command*/) {
  if (txn.run().ended()) return refusal_of_ended(txn.run());
  txn.record_as_sender(v1::RunResumed());
  return {};
}

status cancel_run(transaction& txn, const cancel& command) {
  if (txn.run().place->end().outcome() == v1::OUTCOME_CANCELLED) return {};
  if (txn.run().ended()) return refusal_of_ended(txn.run());
  v1::CancelRequested cancel;
  cancel.set_reason(command.reason.empty() ? "cancelled on request" : clip(command.reason, 2000));
  cancel.set_deadline_us(later(txn.now(), txn.bounds().cancel));
  txn.record_as_sender(std::move(cancel));
  return {};
}

status erase_run(transaction& txn, const erase& command) {
  const state& run = txn.run();
  if (!run.ended())
    return fail(errc::failed_precondition, "the run `", run.head->id(),
                "` has not ended; wait for it, or cancel it");
  if (run.place->pinned_us() != 0)
    return fail(errc::failed_precondition, "the run is a baseline; first `stet unpin ",
                run.head->id(), "`");
  // Its letters may name artifacts that their recipients have yet to take over.
  if (run.outbox.size() > 0)
    return fail(errc::unavailable, "the run has letters on their way; try again shortly");
  v1::RunErased erased;
  erased.set_with_descendants(command.with_descendants);
  erased.set_reason(clip(command.reason, 2000));
  if (!run.place->erased()) txn.record_as_sender(std::move(erased));
  return {};
}

void end_if_stopped(transaction& txn) {
  const v1::PlaceRow& place = *txn.run().place;
  v1::RunEnded ended;
  *ended.mutable_unconfirmed() = place.unconfirmed();
  for (const auto& task : txn.run().tasks) {
    if (task->status() != v1::TASK_STATUS_RUNNING && !awaits_child(*task)) continue;
    if (txn.now() < place.cancel().deadline_us()) return;
    ended.add_unconfirmed(task->name());
  }
  ended.set_outcome(v1::OUTCOME_CANCELLED);
  ended.set_reason(place.cancel().reason());
  if (!ended.unconfirmed().empty()) {
    *ended.mutable_reason() += cat("; no worker confirmed that the processes of `",
                                   clip(join(ended.unconfirmed(), "`, `"), 500), "` are gone");
  }
  txn.record(std::move(ended));
}

void end_run(transaction& txn, v1::Outcome outcome, const std::string& reason,
             const std::string& exhausts) {
  STET_ASSERT(outcome != v1::OUTCOME_UNSPECIFIED);
  v1::RunEnded ended;
  ended.set_exhausts(exhausts);
  ended.set_outcome(outcome);
  ended.set_reason(clip(reason, 2000));
  if (const auto& formula = txn.flow().output) {
    // So that it can read the elements that have finished.
    for (const auto& row : table(txn.run().tasks)) {
      if (row->has_fan() && is_unfinished(*row)) txn.record(cancellation(txn, row->name()));
    }
    const result<value> output = txn.evaluate(formula->root);
    if (output) {
      *ended.mutable_output() = txn.packing().pack(*output);
    } else if (outcome == v1::OUTCOME_ACCEPTED) {
      // The caller of an accepted run counts on its output. Any other end may well lack one.
      ended.set_outcome(v1::OUTCOME_BLOCKED);
      ended.set_reason("the workflow's `output` cannot be evaluated: " + output.failure().message);
    }
  }
  txn.record(std::move(ended));
}

status end_for_overflow(transaction& txn, const overflow& /*command*/) {
  if (txn.run().ended()) return refusal_of_ended(txn.run());
  txn.logged_command().mutable_overflow();
  end_run(txn, v1::OUTCOME_BLOCKED,
          over_limit("what this step would log", "batch", txn.bounds().batch).message);
  return {};
}

}  // namespace stet::run
