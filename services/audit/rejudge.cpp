#include "services/audit/rejudge.hpp"

#include "base/text.hpp"
#include "core/run/attempts/retries_and_results.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/proof/waivers_and_amendments.hpp"
#include "core/run/tasks/results.hpp"
#include "formats/definition.hpp"

namespace stet::audit {
namespace {

/// What the old contract made of the facts.
bool is_finding(const v1::Event& event) {
  return event.has_evidence_recorded() || event.has_claim_failed() || event.has_flakiness_seen() ||
         event.has_judged() || event.has_claim_waived() || event.has_contract_amended();
}

class rejudgment {
 public:
  rejudgment(archive_cache& cache, const history& events, const limits& bounds)
      : events_(events), run_(cache, events.front().event(), bounds) {}

  result<v1::Judgment> judge(workflow::model_ptr flow) {
    run_.go_by(std::move(flow));
    for (at_ = 0; at_ < events_.size(); ++at_) STET_TRY(take(events_[at_].event()));
    at_ = events_.size() - 1;
    v1::Judgment judged;
    STET_TRY(apply([&](run::transaction& txn) {
      judged = evidence::judge(txn.flow().contract, {}, txn);
      return status();
    }));
    return judged;
  }

 private:
  status apply(const std::function<status(run::transaction&)>& rule) {
    const v1::Event& event = events_[at_].event();
    aggregates::decision made = STET_TRY(run_.try_rule({}, event.time_us(), "", rule));
    STET_TRY(made.verdict);
    run_.apply(made);
    return {};
  }

  /// A fork may have begun under a workflow with other states.
  bool is_in_known_state() const {
    return run_.state().measuring() || run_.flow().states.contains(run_.state().at());
  }

  status take(const v1::Event& event) {
    if (event.has_judged() && is_in_known_state() &&
        run_.flow().states.at(run_.state().at()).judges)
      return apply(judge_here);
    if (is_finding(event)) return {};
    const workflow::task* task = run_.flow().find_task(event.task_finished().task());
    if (task != nullptr && !task->evidence.empty() && is_in_known_state())
      return take_result(*task, event);
    run_.replay_event(event);
    return event.has_subject_changed() || event.has_run_forked() ? apply(protect) : status();
  }

  static status judge_here(run::transaction& txn) {
    // The new contract need not have the claims that the state lists.
    const auto is_known = [&](const std::string& name) {
      return txn.flow().contract.find_claim(name) != nullptr;
    };
    if (std::ranges::all_of(txn.here().judged, is_known))
      run::record_judgment(txn, run::judge_now(txn));
    return {};
  }

  static status protect(run::transaction& txn) {
    v1::SubjectChanged changed;
    *changed.mutable_subject() = STET_TRY(run::hold_to(txn, txn.flow().contract, txn.subject()));
    txn.record(std::move(changed));
    return {};
  }

  status take_result(const workflow::task& task, v1::Event event) {
    const v1::TaskRow row = run_.state().tasks[event.task_finished().task()];
    v1::TaskFinished& finished = *event.mutable_task_finished();
    if (row.has_fan()) {
      run_.replay_event(event);
      const v1::Fan& fan = row.fan();
      if (fan.succeeded() + fan.failed() + fan.skipped() < fan.count()) return {};
      return apply([&](run::transaction& txn) {
        std::vector<v1::Evidence> lists = run::gather_evidence(txn, task, fan);
        const std::string subject = lists.front().subject();
        run::record_evidence(txn, subject, std::move(lists));
        return status();
      });
    }
    std::vector<v1::Evidence> all = STET_TRY(evidence_for(row, finished));
    if (task.for_each) finished.mutable_evidence()->Assign(all.begin(), all.end());
    run_.replay_event(event);
    if (task.for_each || all.empty()) return {};
    return apply([&](run::transaction& txn) {
      run::record_evidence(txn, row.attempt().subject(), all);
      return status();
    });
  }

  result<std::vector<v1::Evidence>> evidence_for(const v1::TaskRow& row,
                                                 const v1::TaskFinished& finished) {
    std::vector<v1::Evidence> recorded = evidence_of(commit(events_, at_));
    if ((finished.end().ending() != v1::ENDING_EXITED && !finished.of_pairing()) ||
        (!recorded.empty() && finished.status() != v1::TASK_STATUS_SUCCEEDED))
      return recorded;
    std::vector<v1::Evidence> all = STET_TRY(run_.read_again(finished, recorded));
    run::attribute(all, row, run_.flow().task_for(row.name()));
    return all;
  }

  const history& events_;
  past_stream run_;
  std::size_t at_ = 0;
};

}  // namespace

result<v1::Judgment> rejudge(archive_cache& cache, const std::string& run,
                             const v1::Definition& contract, const limits& bounds) {
  const history events = STET_TRY(cache.source().history_of(run));
  if (events.empty() || !stream::is_run(run)) return stream::no_such_stream(run);
  std::string definition;
  for (const auto& each : events) {
    const v1::Event& event = each.event();
    if (event.has_run_erased()) return stream::refusal_of_erased(run);
    if (event.has_run_started()) definition = event.run_started().definition();
    if (event.has_run_forked()) definition = event.run_forked().origin().definition();
  }
  const v1::Definition amended =
      STET_TRY(formats::amend(STET_TRY(cache.definition(definition)), contract.files(), bounds));
  workflow::model_ptr flow = STET_TRY(formats::load_definition(amended, bounds));
  if (std::ranges::all_of(flow->contract.claims, &evidence::claim::optional))
    return invalid("the contract has no mandatory claim, so it could prove nothing");
  return rejudgment(cache, events, bounds).judge(std::move(flow));
}

}  // namespace stet::audit
