#include "projections/rows.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "projections/task_index.hpp"

namespace stet::projections::rows {
namespace {

constexpr char tip_kind = 'c';
constexpr char head_kind = 'h';

std::string name_of(const stream::key& key) { return cat(key.team, '\0', key.id, '\0'); }

template <class Row>
void write_part(storage::batch& batch, const std::string& key, const shared_row<Row>& before,
                const shared_row<Row>& after) {
  if (!after.is(before)) batch.put(key, after->SerializeAsString());
}

template <class Row>
void write_part(storage::batch& batch, const std::string& key, const table<Row>& before,
                const table<Row>& after) {
  after.each_changed(before, false, [&](const Row& old, const Row& row) {
    if (row.name().empty()) {
      batch.erase(key + old.name());
    } else {
      batch.put(key + row.name(), row.SerializeAsString());
    }
  });
}

template <class Row>
Row& row_in(shared_row<Row>& part, std::string_view /*name*/) {
  return part.edit();
}

template <class Row>
Row& row_in(table<Row>& part, std::string_view name) {
  return part.edit(std::string(name));
}

void write_task_index(storage::batch& batch, const std::string& name,
                      const task_index_delta& change) {
  const auto queue_key = [](const v1::ReadyRow& row) {
    return queue_of(row.team(), lane_of(row)) + place_in_queue(row);
  };
  const auto lease_key = [&](const v1::LeaseRow& row) {
    return cat(leases, name, row.attempt().task());
  };
  for (const auto& row : change.ready_removed) batch.erase(queue_key(row));
  for (const auto& row : change.ready_added) batch.put(queue_key(row), row.SerializeAsString());
  for (const auto& row : change.leases_removed) batch.erase(lease_key(row));
  for (const auto& row : change.leases_added) batch.put(lease_key(row), row.SerializeAsString());
}

std::string newest_first(time_us time, const std::string& id) {
  return storage::sortable(INT64_MAX - time) + id;
}

std::string inbox_key(const std::string& team, const v1::Question& question) {
  return cat(inbox_of(team), storage::sortable(question.asked_us()), question.id());
}

void write_inbox(storage::batch& batch, const std::string& team, const v1::PlaceRow& before,
                 const v1::PlaceRow& after) {
  for (const v1::Question& each : before.questions()) batch.erase(inbox_key(team, each));
  for (v1::Question each : after.questions()) {
    each.clear_judgment();
    batch.put(inbox_key(team, each), each.SerializeAsString());
  }
}

void write_agents(storage::batch& batch, const stream::key& key, const mail::state& before,
                  const mail::state& after) {
  bool has_changed = false;
  after.agents.each_changed(before.agents, false, [&](const auto& old, const auto& row) {
    has_changed = true;
    if (old.incarnation() == row.incarnation()) return;
    for (const std::string& other : old.terminal().talk())
      batch.erase(edges_to(key.team, other) + old.name());
    for (const std::string& other : row.terminal().talk())
      batch.put(edges_to(key.team, other) + row.name(), "");
  });
  if (!has_changed) return;
  const auto is_alive = [](const auto& row) { return row->alive(); };
  const std::string listed = agents_of(key.team) + key.id;
  if (key.kind == stream::kind::agent || std::ranges::any_of(after.agents, is_alive)) {
    batch.put(listed, "");
  } else {
    batch.erase(listed);
  }
}

void write_history(storage::batch& batch, const stream::key& run, const run::state& before,
                   const run::state& after) {
  if (!after.ended() || after.contract().empty()) return;
  const std::string outcome = word(after.place->end().outcome());
  batch.put(history_of(run.team, after.contract()) + newest_first(after.head->started_us(), run.id),
            outcome);
  const auto pin_key = [&](const run::state& state) {
    return pins_of(run.team, state.contract()) + newest_first(state.place->pinned_us(), run.id);
  };
  if (before.place->pinned_us() != 0) batch.erase(pin_key(before));
  if (after.place->pinned_us() != 0) batch.put(pin_key(after), outcome);
}

/// `workflow` is that of the run whose notices they are, if they are a run's.
void write_notices(storage::batch& batch, const std::string& team, const inbox::state& before,
                   const inbox::state& after, const std::string& workflow = "") {
  after.notices.each_changed(before.notices, false, [&](const auto& old, const auto& row) {
    if (old.has_question()) batch.erase(inbox_key(team, old.question()));
    if (!row.has_question()) return;
    v1::Question listed = row.question();
    if (!workflow.empty()) listed.set_workflow(workflow);
    batch.put(inbox_key(team, listed), listed.SerializeAsString());
  });
}

void write_dead_letters(storage::batch& batch, const std::string& team, const mail::state& before,
                        const mail::state& after) {
  const auto dead_key = [&](const v1::DeadLetterRow& row) {
    return cat(dead_letters_of(team), storage::sortable(row.letter().died_us()), row.name());
  };
  after.dead.each_changed(before.dead, false, [&](const auto& old, const auto& row) {
    if (old.has_letter()) batch.erase(dead_key(old));
    if (row.has_letter()) batch.put(dead_key(row), row.letter().SerializeAsString());
  });
}

// Each aggregate has its indexes here, or does not compile.

void write_indexes(storage::batch& batch, const stream::key& run, const run::state& before,
                   const run::state& after) {
  const std::string name = name_of(run);
  write_task_index(batch, name, diff_task_index(before, after));
  write_agents(batch, run, before, after);
  write_notices(batch, run.team, before, after, after.origin->workflow());
  write_dead_letters(batch, run.team, before, after);
  if (!after.place.is(before.place)) {
    write_inbox(batch, run.team, *before.place, *after.place);
    write_history(batch, run, before, after);
  }
  if (!before.exists() || (after.ended() && !after.place.is(before.place)))
    batch.put(runs_of(run.team) + newest_first(after.head->started_us(), run.id),
              listing_of(after).SerializeAsString());
  if (!before.exists() && !after.ended()) {
    batch.put(cat(open_runs, name), "");
  } else if (before.exists() && after.ended()) {
    batch.erase(cat(open_runs, name));
  }
}

void write_indexes(storage::batch& batch, const stream::key& key, const agent::state& before,
                   const agent::state& after) {
  write_agents(batch, key, before, after);
  write_notices(batch, key.team, before, after);
  write_dead_letters(batch, key.team, before, after);
}

void write_indexes(storage::batch& batch, const stream::key& key, const track_record::state& before,
                   const track_record::state& after) {
  write_notices(batch, key.team, before, after);
}

void write_indexes(storage::batch& batch, const stream::key& key, const team::state& before,
                   const team::state& /*after*/) {
  if (!before.exists()) batch.put(cat(teams, key.team), "");
}

void write_indexes(storage::batch& batch, const stream::key& key, const merge_queue::state& before,
                   const merge_queue::state& /*after*/) {
  if (!before.exists()) batch.put(merge_queues_of(key.team) + key.id, "");
}

/// The list of ideas is made of index entries.
void write_indexes(storage::batch& /*batch*/, const stream::key& /*key*/,
                   const ideas::state& /*before*/, const ideas::state& /*after*/) {}

/// A stream with letters to deliver is always due, so that a server which starts wakes its actor.
time_us timer_of(const stream::aggregate auto& state) {
  return state.outbox.size() > 0 ? 1 : wake_time(state);
}

template <stream::aggregate State>
void write_state(storage::batch& batch, const stream::key& key, const State& stored,
                 const State& after) {
  const std::string prefix = state_of(key);
  State::each_part([&](char letter, auto part) {
    write_part(batch, prefix + letter, stored.*part, after.*part);
  });
  // A fork is in no index before its own first event.
  if (after.head->inheriting()) return;
  static const State none;
  const State& before = stored.head->inheriting() ? none : stored;
  write_indexes(batch, key, before, after);
  const time_us old_wake = timer_of(before);
  const time_us new_wake = timer_of(after);
  if (old_wake == new_wake) return;
  if (old_wake != 0) batch.erase(cat(timers, storage::sortable(old_wake), name_of(key)));
  if (new_wake != 0) batch.put(cat(timers, storage::sortable(new_wake), name_of(key)), "");
}

}  // namespace

std::string state_of(const stream::key& key) { return cat(streams, name_of(key), 's'); }
std::string commits_of(const stream::key& key) { return cat(streams, name_of(key), 'e'); }
std::string facts_of(const stream::key& key) { return cat(streams, name_of(key), 'm'); }
std::string runs_of(const std::string& team) { return cat(listings, team, '\0'); }
std::string head_of(const stream::key& key) { return state_of(key) + head_kind; }

std::string queue_of(const std::string& team, const std::string& queue) {
  return cat(queues, team, '\0', queue, '\0');
}

std::string inbox_of(const std::string& team) { return cat("i", team, '\0'); }
std::string ideas_of(const std::string& team) { return cat("y", team, '\0'); }
std::string references_of(const std::string& team) { return cat("n", team, '\0'); }
std::string erasures_of(const std::string& team) { return cat("z", team, '\0'); }
std::string spending_of(const std::string& team) { return cat("s", team, '\0'); }
std::string threads_of(const std::string& team) { return cat("m", team, '\0'); }
std::string dead_letters_of(const std::string& team) { return cat("x", team, '\0'); }
std::string agents_of(const std::string& team) { return cat(agents, team, '\0'); }
std::string open_runs_of(const std::string& team) { return cat(open_runs, team, '\0'); }

std::string merge_queues_of(const std::string& team) { return cat("M", team, '\0'); }

std::string edges_to(const std::string& team, const std::string& address) {
  return cat("g", team, '\0', address, '\0');
}

std::string history_of(const std::string& team, const std::string& contract) {
  return cat("h", team, '\0', contract, '\0');
}
std::string pins_of(const std::string& team, const std::string& contract) {
  return cat("p", team, '\0', contract, '\0');
}

bool holds_commits(std::string_view key) {
  return key.starts_with(streams) &&
         key.starts_with(commits_of(stream_key_in(key.substr(streams.size()))));
}

stream::key stream_key_in(std::string_view key) {
  const auto names = split(key, '\0');
  return {std::string(names.at(0)), std::string(names.at(1))};
}

void write_changes(storage::batch& batch, const stream::key& key,
                   const aggregates::any_state& before, const stored_stream& after) {
  batch.put(state_of(key) + tip_kind, after.tip);
  std::visit(
      [&]<class State>(const State& now) { write_state(batch, key, before.as<State>(), now); },
      after.state.held);
}

void write_entry(storage::batch& batch, const stream::key& key, const stream::index_entry& entry) {
  switch (entry.index) {
    case stream::index::lookups: return batch.put(facts_of(key) + entry.key, entry.content);
    case stream::index::threads: return batch.put(threads_of(key.team) + entry.key, entry.content);
    case stream::index::erasures: return batch.put(erasures_of(key.team) + key.id, entry.content);
    case stream::index::references:
      return batch.put(cat(references_of(key.team), key.id, '\0', entry.key), "");
    case stream::index::spending: return;  // The views add these up.
    case stream::index::ideas: break;
  }
  // Each stream has keys of its own, so the order in which streams are applied is of no matter.
  const std::string listed = cat(ideas_of(key.team), entry.key, '\0', key.id);
  if (entry.content.empty()) return batch.erase(listed);
  batch.put(listed, entry.content);
}

status read_row(stored_stream& stored, std::string_view key, std::string_view bytes) {
  if (key.front() == tip_kind) stored.tip = bytes;
  status read;
  std::visit(
      [&]<class State>(State& state) {
        State::each_part([&](char letter, auto part) {
          if (letter == key.front()) read = parse(row_in(state.*part, key.substr(1)), bytes);
        });
      },
      stored.state.held);
  return read;
}

status parse(google::protobuf::MessageLite& row, std::string_view bytes) {
  if (row.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return fail(errc::data_loss, "the projections are damaged; run `stet rebuild`");
}

status add_spending(v1::SpendRow& sum, std::string_view encoded) {
  v1::SpendRow more;
  STET_TRY(parse(more, encoded));
  sum.set_nano_usd(sum.nano_usd() + more.nano_usd());
  sum.set_tokens(sum.tokens() + more.tokens());
  sum.set_attempts(sum.attempts() + more.attempts());
  return {};
}

}  // namespace stet::projections::rows
