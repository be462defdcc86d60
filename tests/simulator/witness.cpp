#include "tests/simulator/witness.hpp"

#include <span>

#include "base/digest.hpp"
#include "base/words.hpp"
#include "core/run/attempts/assignment.hpp"
#include "events/hash_chain.hpp"
#include "tests/simulator/workflows.hpp"

namespace stet::simulator {
namespace {

/// These find nothing to do, and write nothing: a look into a mailbox that is empty, a change that
/// is queued already, and a cancel of what is cancelled.
bool may_leave_no_trace(const aggregates::command& asked,
                        std::span<const v1::LogResponse::Entry> before) {
  bool may_be_idle = false;
  aggregates::visit_command<v1::PopMailRequest>(asked.what,
                                                [&](const auto& /*pop*/) { may_be_idle = true; });
  aggregates::visit_command<v1::QueueStep>(asked.what,
                                           [&](const auto& step) { may_be_idle = step.has_add(); });
  if (may_be_idle) return true;
  return asked.find<run::cancel>() != nullptr &&
         std::ranges::any_of(before, [](const v1::LogResponse::Entry& each) {
           return each.event().run_ended().outcome() == v1::OUTCOME_CANCELLED;
         });
}

const std::string& kind_of(const v1::Event& event) {
  return v1::Event::descriptor()->FindFieldByNumber(event.type_case())->name();
}

}  // namespace

void witness::read(std::uint32_t partition, std::uint64_t offset, const v1::Record& record) {
  epoch& current = epochs_[partition];
  if (!record.claimant().empty()) {
    current = {.claim = offset};
    return;
  }
  if (record.epoch() != current.claim || record.sequence() != current.records + 1) {
    stage_.count("record fenced off");
    stage_.trace("record ", offset, " of partition ", partition, " does not count");
    return;
  }
  ++current.records;
  for (const std::string& commit : record.commits()) {
    ++commits_;
    for (events::stored_event& each : *events::unseal(commit)) {
      const std::string id = stream::id_in_log(each.event.stream());
      v1::LogResponse::Entry& entry = of(id).events.emplace_back();
      entry.mutable_event()->Swap(&each.event);
      entry.set_stored(std::move(each.bytes));
      entry.set_hash(hex(each.hash));
      follow(id, entry.event());
    }
  }
}

void witness::follow(const std::string& id, const v1::Event& event) {
  history& own = of(id);
  if (stage_.traces()) stage_.trace(event.ShortDebugString());
  stage_.count(kind_of(event));
  if (event.sequence() != own.events.size())
    stage_.breach(promise::replayed, "event ", own.events.size(), " of ", id, " has the number ",
                  event.sequence());
  // One claim may win several tasks, each in a commit of its own.
  if (!event.request_id().empty() && !event.has_attempt_started() &&
      own.requests.emplace(event.request_id(), commits_).first->second != commits_)
    stage_.breach(promise::once, id, " has carried out ", event.request_id(), " twice");
  if (event.has_run_started()) {
    own.workflow = event.run_started().workflow();
    own.subject = event.run_started().base();
  }
  if (event.has_subject_changed()) own.subject = event.subject_changed().subject().digest();
  if (const v1::Mail& mail = event.mail_arrived().mail();
      event.has_mail_arrived() && !arrived_.emplace(mail.id(), mail).second)
    stage_.breach(promise::once, mail.id(), " has arrived twice");
  if (const auto done = own.checks.find(event.request_id()); done != own.checks.end())
    own.has_passed[done->second.subject] = done->second.passed;
  if (event.has_run_ended()) stage_.count(word(event.run_ended().outcome()));
  if (event.run_ended().outcome() == v1::OUTCOME_ACCEPTED) check_acceptance(id);
  if (on_event) on_event(event);
}

void witness::check_acceptance(const std::string& id) {
  history& own = of(id);
  if (!own.has_passed[own.subject])
    stage_.breach(promise::proved, "the subject of ", id, " has not passed its latest check");
  if (own.workflow == needs_approval && !own.approved.contains(own.subject))
    stage_.breach(promise::proved, "nobody has approved the subject of ", id);
}

void witness::hear_of_change(const std::string& id, const aggregates::command& asked,
                             std::uint64_t sequence) {
  const audit::history& events = of(id).events;
  if (sequence > events.size() ||
      (!may_leave_no_trace(asked, std::span(events).first(sequence)) &&
       (sequence == 0 || events[sequence - 1].event().request_id() != asked.envelope.request_id)))
    stage_.breach(promise::kept, asked.envelope.request_id, " is not event ", sequence, " of ", id);
}

void witness::hear_of_assignment(const v1::Assignment& given) {
  const v1::AttemptId& attempt = given.attempt();
  const std::string name = cat(attempt.run(), " ", run::result_request_id(attempt));
  const auto began_it = [&](const auto& entry) {
    const v1::AttemptStarted& started = entry.event().attempt_started();
    return started.nonce() == given.nonce() && started.task() == attempt.task();
  };
  if (std::ranges::none_of(of(attempt.run()).events, began_it))
    stage_.breach(promise::kept, "a worker has ", name, ", and the log does not");
  if (!assigned_.insert(name).second) stage_.breach(promise::once, name, " was given out twice");
}

void witness::hear_of_result(const v1::AttemptId& attempt) {
  if (!of(attempt.run()).requests.contains(run::result_request_id(attempt)))
    stage_.breach(promise::kept, attempt.run(), " lacks ", run::result_request_id(attempt));
}

std::vector<std::string> witness::read_at(const std::string& id, std::uint64_t sequence) {
  const audit::history& events = of(id).events;
  if (sequence == 0 || sequence > events.size()) return {};
  const auto& ids = events[sequence - 1].event().mail_read().ids();
  return {ids.begin(), ids.end()};
}

void witness::see_effect(const std::string& id) {
  history& own = of(id);
  stage_.count("effect had");
  if (!own.effect_is_allowed) stage_.breach(promise::once, "nobody has allowed the effect of ", id);
  if (++own.effects > 1 + own.retries)
    stage_.breach(promise::once, "the effect of ", id, " was had again, unasked");
}

}  // namespace stet::simulator
