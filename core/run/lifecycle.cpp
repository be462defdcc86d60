#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/rules.hpp"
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

error taken(const draft& to, std::string_view difference) {
  const std::string& id = to.with().key.id;
  return fail(errc::already_exists, "the run `", id, "` exists, with ", difference,
              "; choose another id, or carry on with `stet resume ", id, "`");
}

status attach(draft& to, const start& asked) {
  const v1::RunStarted& first = *to.run().origin;
  if (asked.child) return {};
  if (to.run().place->erased()) return refusal_of_erased(to.with().key.id);
  if (first.definition() != asked.definition) return taken(to, "another workflow");
  const value input = STET_TRY(workflow::complete_input(to.flow(), asked.input));
  if (STET_TRY(to.open(first.input())) != input) return taken(to, "other inputs");
  if (first.base() != asked.base) return taken(to, "other files in its workspace");
  if (first.files() != asked.files) return taken(to, "other `files`");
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

result<v1::RunStarted> describe_start(draft& to, const start& asked) {
  const workflow::model& flow = to.flow();
  const limits& bounds = to.with().bounds;
  if (asked.rules.checks_spelling && !flow.misspelt.empty())
    return invalid("on line ", flow.misspelt.front().at.line, " of the workflow, ",
                   flow.misspelt.front().message);
  STET_TRY(check_hidden_was_sent(flow));
  const value given = asked.child ? STET_TRY(to.open(asked.child->input())) : asked.input;
  const value input = STET_TRY(workflow::complete_input(flow, given));
  v1::RunStarted started;
  if (v1::Terms terms = STET_TRY(terms_for(to, asked)); terms.ByteSizeLong() > 0)
    started.mutable_terms()->Swap(&terms);
  if (started.terms().keeps_private()) to.keep_private(asked.rules);
  started.set_named(asked.named);
  started.set_rules(asked.rules.version);
  started.set_hides(!flow.hidden.empty());
  if (asked.child) *started.mutable_lineage() = asked.child->lineage();
  started.set_tended(asked.tended);
  started.set_workflow(flow.name);
  started.set_definition(asked.definition);
  *started.mutable_input() = to.packing().pack(input);
  for (const auto& [name, first] : flow.vars) {
    v1::Variable& variable = *started.add_vars();
    variable.set_name(name);
    *variable.mutable_value() = to.packing().pack(first);
  }
  started.set_base(asked.base);
  started.set_files(asked.files);
  if (asked.source.ByteSizeLong() > 0) *started.mutable_source() = asked.source;
  started.set_own_worker(asked.own_worker);
  started.set_salt(to.with().entropy);
  if (flow.limits.time) started.set_deadline_us(later(to.now(), *flow.limits.time));
  std::vector<std::string> requests;
  for (const expression::node& text : flow.contract.request) {
    input_scope names(input);
    const result<value> request = expression::evaluate(text, names, bounds, {asked.rules});
    if (!request) return invalid("the contract's `request`: ", request.failure().message);
    requests.push_back(to_text(*request));
  }
  if (!requests.empty()) *started.mutable_request() = to.packing().pack(join(requests, "\n\n"));
  started.set_contract(flow.contract.digest);
  for (v1::Gap& gap : find_gaps(flow, asked)) *started.add_gaps() = std::move(gap);
  if (asked.caller) {
    *started.mutable_offers() = asked.caller->offers();
    *started.mutable_labels() = asked.caller->labels();
  }
  return started;
}

// Otherwise a child, or a fork, would be one more rerun on the same subject.
void inherit_failures(draft& to, const std::vector<v1::Failure>& failures) {
  for (const v1::Failure& each : failures) {
    const evidence::claim* own = to.flow().contract.find_claim(each.claim());
    if (own == nullptr || clip(own->that.source, 500) != each.check().expression()) continue;
    v1::ClaimFailed failed;
    *failed.mutable_failure() = each;
    to.record(std::move(failed));
  }
}

void block_for_gaps(draft& to) {
  std::vector<std::string> gaps;
  for (const v1::Gap& gap : to.run().origin->gaps()) {
    if (!to.flow().task_for(gap.task()).optional)
      gaps.push_back(cat("the task `", gap.task(), "` ", describe(gap)));
  }
  if (!gaps.empty()) end_run(to, v1::OUTCOME_BLOCKED, "nothing was run: " + join(gaps, "; and "));
}

status on(draft& to, const start& asked) {
  if (to.run().exists()) return attach(to, asked);
  to.record_asked(STET_TRY(describe_start(to, asked)));
  if (asked.child)
    inherit_failures(to, {asked.child->failures().begin(), asked.child->failures().end()});
  block_for_gaps(to);
  return {};
}

error refusal_of_ended(const state& run) {
  if (run.place->erased()) return refusal_of_erased(run.head->id());
  return fail(errc::failed_precondition, "the run `", run.head->id(), "` has ended (",
              word(run.place->end().outcome()),
              "), and an end is final; go on from it with `stet fork ", run.head->id(), "`");
}

error refusal_of_paused(const state& run) {
  return fail(errc::failed_precondition, "the run is paused; lift that with `stet resume ",
              run.head->id(), "`");
}

status on(draft& to, const pause& /*asked*/) {
  if (to.run().ended()) return refusal_of_ended(to.run());
  to.record_asked(v1::RunPaused());
  return {};
}

status on(draft& to, const resume& /*asked*/) {
  if (to.run().ended()) return refusal_of_ended(to.run());
  to.record_asked(v1::RunResumed());
  return {};
}

status on(draft& to, const cancel& asked) {
  if (to.run().place->end().outcome() == v1::OUTCOME_CANCELLED) return {};
  if (to.run().ended()) return refusal_of_ended(to.run());
  v1::CancelRequested cancel;
  cancel.set_reason(asked.reason.empty() ? "cancelled on request" : clip(asked.reason, 2000));
  cancel.set_deadline_us(later(to.now(), to.with().bounds.cancel));
  to.record_asked(std::move(cancel));
  return {};
}

status on(draft& to, const erase& asked) {
  const state& run = to.run();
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
  erased.set_with_descendants(asked.with_descendants);
  erased.set_reason(clip(asked.reason, 2000));
  if (!run.place->erased()) to.record_asked(std::move(erased));
  return {};
}

void end_if_stopped(draft& to) {
  const v1::PlaceRow& place = *to.run().place;
  v1::RunEnded ended;
  *ended.mutable_unconfirmed() = place.unconfirmed();
  for (const auto& task : to.run().tasks) {
    if (task->status() != v1::TASK_STATUS_RUNNING && !awaits_child(*task)) continue;
    if (to.now() < place.cancel().deadline_us()) return;
    ended.add_unconfirmed(task->name());
  }
  ended.set_outcome(v1::OUTCOME_CANCELLED);
  ended.set_reason(place.cancel().reason());
  if (!ended.unconfirmed().empty()) {
    *ended.mutable_reason() += cat("; no worker confirmed that the processes of `",
                                   clip(join(ended.unconfirmed(), "`, `"), 500), "` are gone");
  }
  to.record(std::move(ended));
}

void end_run(draft& to, v1::Outcome outcome, const std::string& reason,
             const std::string& exhausts) {
  v1::RunEnded ended;
  ended.set_exhausts(exhausts);
  ended.set_outcome(outcome);
  ended.set_reason(clip(reason, 2000));
  if (const auto& formula = to.flow().output) {
    // So that it can read the elements that have finished.
    for (const auto& row : table(to.run().tasks)) {
      if (row->has_fan() && is_unfinished(*row)) to.record(cancellation(to, row->name()));
    }
    const result<value> output = to.evaluate(formula->root);
    if (output) {
      *ended.mutable_output() = to.packing().pack(*output);
    } else if (outcome == v1::OUTCOME_ACCEPTED) {
      // The caller of an accepted run counts on its output. Any other end may well lack one.
      ended.set_outcome(v1::OUTCOME_BLOCKED);
      ended.set_reason("the workflow's `output` cannot be evaluated: " + output.failure().message);
    }
  }
  to.record(std::move(ended));
}

}  // namespace stet::run
