#include "actors/streams/stream_actor.hpp"

#include "actors/engine/spending.hpp"
#include "actors/maintenance/migration.hpp"
#include "actors/streams/idea_queue.hpp"
#include "actors/streams/partition.hpp"
#include "actors/streams/run_workflow.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "events/hash_chain.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t most_waiting = 20'000;

constexpr std::uint64_t most_fact_bytes = 2 * mib;

constexpr duration letter_retry = std::chrono::seconds(1);

/// Nobody acts on hearing that one of these found nothing to do.
bool is_only_a_try(const aggregates::command& command) {
  return command.find<run::claim>() != nullptr || command.find<stream::tick>() != nullptr;
}

}  // namespace

stream_actor::stream_actor(const node& host, setup initial)
    : node_(host),
      key_(std::move(initial.key)),
      partition_(initial.partition),
      number_(initial.number),
      views_may_lag_(initial.after_crash) {}

void stream_actor::receive(request_ptr job) {
  ++received_;
  if (waiting_.size() >= most_waiting) {
    job->done(fail(errc::unavailable, "the run has too many requests waiting; try again shortly"));
    return;
  }
  waiting_.push_back(std::move(job));
  work();
}

void stream_actor::work() {
  while (!blocked_ && !waiting_.empty()) {
    if (!stored_) return load();
    request_ptr job = std::move(waiting_.front());
    waiting_.pop_front();
    if (job->history.empty()) {
      handle(std::move(job));
    } else {
      append_history(std::move(job));
    }
  }
  if (stored_) send_letters();
  if (stored_ && (stored_->state.run().ended() || !stored_->state->exists())) passivate_if_idle();
}

void stream_actor::end_preparation(request_ptr job, const status& prepared) {
  --being_prepared_;
  if (prepared) {
    waiting_.push_back(std::move(job));
  } else {
    job->done(prepared.failure());
  }
  work();
}

void stream_actor::passivate_if_idle() {
  if (blocked_ || being_prepared_ > 0 || !waiting_.empty() ||
      (stored_ && stored_->state->outbox.size() > 0))
    return;
  // Its successor loads from the views, so they must show all of its work first.
  node_.journal.when_durable(
      node_.partitions[partition_].reply_to<void>(&partition::passivate, key_, number_, received_));
}

template <class T, class Read>
void stream_actor::consult(reply<T> done, Read read) {
  blocked_ = true;
  if (std::exchange(views_may_lag_, false)) {
    node_.offload_when_durable(std::move(done), std::move(read));
  } else {
    node_.offload(std::move(done), std::move(read));
  }
}

void stream_actor::load() {
  auto done = address_of(this).reply_to<loaded>(&stream_actor::on_loaded);
  auto read = [&host = node_, key = key_]() -> result<loaded> {
    loaded found{STET_TRY(host.views.load(key))};
    found.flow = STET_TRY(workflow_of(host, key.team, found.stored.state.run()));
    return found;
  };
  consult(std::move(done), std::move(read));
}

void stream_actor::on_loaded(result<loaded> found) {
  blocked_ = false;
  if (!found) {
    for (request_ptr& job : std::exchange(waiting_, {})) job->done(found.failure());
    return;
  }
  known_.has_all_facts = !found->stored.state->exists();
  stored_ = std::move(found->stored);
  flow_ = std::move(found->flow);
  work();
}

void stream_actor::decide(request_ptr job) {
  if (!stored_->state->exists()) flow_ = job->flow;
  const team::settings settings = node_.teams.of(key_.team);
  const stream::context context{key_,
                                job->command.envelope,
                                known_,
                                node_.bounds,
                                node_.env.now(),
                                node_.env.entropy(),
                                &team::applied_policy(settings)};
  aggregates::decision made =
      aggregates::decide(stored_->state, job->command.what, context, flow_.get());
  if (made.missing.any()) {
    look_up(std::move(job), std::move(made.missing));
    return;
  }
  known_.artifacts.clear();
  known_.texts.clear();
  known_.team_ideas.reset();
  known_.spent_this_month.reset();
  remember(std::move(made.values));
  if (made.artifacts.empty()) {
    commit(std::move(job), std::move(made));
    return;
  }
  blocked_ = true;
  auto store = [&host = node_, team = key_.team, contents = std::move(made.artifacts)]() -> status {
    STET_TRY(host.artifacts.put(team, contents));
    return {};
  };
  node_.offload(
      address_of(this).reply_to<void>(&stream_actor::on_stored, std::move(job), std::move(made)),
      std::move(store));
}

void stream_actor::look_up(request_ptr job, stream::missing_lookups missing) {
  // What any run has just spent must count.
  views_may_lag_ = views_may_lag_ || missing.spent_this_month;
  auto done =
      address_of(this).reply_to<stream::lookups>(&stream_actor::on_looked_up, std::move(job));
  auto read = [&host = node_, key = key_,
               missing = std::move(missing)]() -> result<stream::lookups> {
    stream::lookups found;
    for (const std::string& name : missing.facts)
      found.facts[name] = STET_TRY(host.views.fact(key, name));
    for (const std::string& digest : missing.artifacts) {
      found.artifacts[digest] = STET_TRY(host.artifacts.fetch(key.team, digest));
    }
    for (const std::string& digest : missing.texts)
      found.texts[digest] = STET_TRY(host.withheld(key.team, digest));
    if (missing.team_ideas) found.team_ideas = STET_TRY(idea_queue::best_ideas(host, key.team));
    if (missing.spent_this_month)
      found.spent_this_month = STET_TRY(spent_this_month(host, key.team));
    return found;
  };
  consult(std::move(done), std::move(read));
}

void stream_actor::on_looked_up(request_ptr job, result<stream::lookups> found) {
  blocked_ = false;
  if (found) {
    known_.facts.merge(found->facts);
    known_.artifacts.merge(found->artifacts);
    known_.texts.merge(found->texts);
    if (found->team_ideas) known_.team_ideas = std::move(found->team_ideas);
    if (found->spent_this_month) known_.spent_this_month = found->spent_this_month;
    waiting_.push_front(std::move(job));
  } else {
    job->done(found.failure());
  }
  work();
}

void stream_actor::on_stored(request_ptr job, aggregates::decision made, const status& stored) {
  blocked_ = false;
  if (stored) {
    commit(std::move(job), std::move(made));
  } else {
    drop(std::move(job), stored.failure());
  }
  work();
}

void stream_actor::drop(request_ptr job, const error& reason) {
  // Some are known by the number of an event that is not to be.
  known_.values.clear();
  job->done(reason);
}

void stream_actor::commit(request_ptr job, aggregates::decision made) {
  if (!made.events.empty()) {
    STET_ASSERT(made.events.front().sequence() == stored_->state->head->sequence() + 1);
    result<events::sealed_commit> sealed = events::seal(made.events, stored_->tip);
    if (!sealed) return drop(std::move(job), sealed.failure());
    record({key_,
            std::move(stored_->state),
            {std::move(made.after), std::move(sealed->tip)},
            std::move(sealed->bytes),
            std::move(made.entries)});
  } else if (!made.verdict || !is_only_a_try(job->command)) {
    job->done = node_.once_confirmed(std::move(job->done));
  }
  if (made.flow) flow_ = std::move(made.flow);
  if (!made.verdict) return job->done(made.verdict.failure());
  answer outcome{.sequence = made.sequence};
  for (const std::string& task : made.granted) {
    outcome.granted.push_back(run::assignment_for(stored_->state.run(), *flow_, task));
  }
  job->done(std::move(outcome));
}

void stream_actor::append_history(request_ptr job) {
  auto updates = replay_commits(key_, *stored_, job->history);
  if (!updates) {
    job->done(fail(errc::unavailable, "the run has moved on meanwhile; try again"));
    return;
  }
  flow_ = job->flow;
  const std::uint64_t before = stored_->state->head->sequence();
  for (projections::update& each : *updates) record(std::move(each));
  job->done(answer{.events_added = stored_->state->head->sequence() - before});
}

void stream_actor::record(projections::update made) {
  remember(made.entries);
  projections::task_index_delta task_changes =
      projections::diff_task_index(made.before.run(), made.after.state.run());
  stored_ = made.after;
  node_.journal.submit(partition_, std::move(made));
  node_.announce(key_, std::move(task_changes));
}

void stream_actor::remember(const stream::index_entries& entries) {
  if (weight_of_facts_ > most_fact_bytes) {
    known_ = {.values = std::move(known_.values)};
    weight_of_facts_ = 0;
    views_may_lag_ = true;
  }
  constexpr std::size_t bookkeeping_bytes = 128;
  for (const stream::index_entry& each : entries) {
    if (each.index != stream::index::lookups) continue;
    weight_of_facts_ += each.key.size() + each.content.size() + bookkeeping_bytes;
    known_.facts[each.key] = each.content;
  }
}

void stream_actor::remember(std::unordered_map<std::string, value> values) {
  if (weight_of_values_ > 2 * node_.bounds.value) {
    known_.values.clear();
    weight_of_values_ = 0;
  }
  for (const auto& entry : values) weight_of_values_ += entry.first.size() + entry.second.weight();
  known_.values.merge(values);
}

void stream_actor::send_letters() {
  for (v1::Letter& each : outbox_sender_.take_due(stored_->state->outbox)) {
    auto done =
        address_of(this).reply_to<void>(&stream_actor::on_letter_answered, each.name(), each.to());
    post(node_, key_, std::move(each), std::move(done));
  }
}

void stream_actor::on_letter_answered(const std::string& name, const std::string& recipient,
                                      const status& answer) {
  if (!outbox_sender_.note_answer(name, answer)) {
    address_of(this).send_after(letter_retry, &stream_actor::free_recipient, recipient);
    return;
  }
  outbox_sender_.free(recipient);
  // By way of the mailbox, so that the answers which came with this one share its event.
  if (!std::exchange(arrivals_due_, true)) address_of(this).send(&stream_actor::record_arrivals);
}

void stream_actor::free_recipient(const std::string& recipient) {
  outbox_sender_.free(recipient);
  work();
}

void stream_actor::record_arrivals() {
  arrivals_due_ = false;
  stream::delivered arrived = outbox_sender_.arrivals(stored_->state->outbox);
  if (arrived.letters.empty()) return;
  // One batch may not have room for them all.
  auto again = [self = address_of(this)](const result<answer>& outcome) {
    self.send_after(outcome ? duration() : letter_retry, &stream_actor::record_arrivals);
  };
  // Whoever sent mail, or saw the run end, waits to find this in the log. The rest can go with the
  // next sync.
  const bool is_awaited = std::ranges::any_of(arrived.letters, [&](const auto& each) {
    const v1::Letter& letter = stored_->state->outbox[each.first];
    return letter.has_mail() || letter.has_closed() || stored_->state.run().ended();
  });
  reply<answer> done = std::move(again);
  waiting_.push_back(
      make_request({aggregates::action_for(key_.kind, std::move(arrived)),
                    stream::actor(v1::Actor::KIND_ENGINE)},
                   is_awaited ? node_.once_durable<answer>(std::move(done)) : std::move(done)));
  work();
}

}  // namespace stet::actors
