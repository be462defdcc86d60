#include "projections/rows.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "projections/agenda.hpp"

namespace stet::projections::rows {
namespace {

constexpr char tip_kind = 'c';
constexpr char head_kind = 'h';

std::string name_of(const run::key& run) { return cat(run.team, '\0', run.id, '\0'); }

/// Calls `visit(kind, member)` for each part of a state. The letters are stored.
template <class Visit>
void each_part(Visit visit) {
  visit('a', &run::state::sessions);
  visit('d', &run::state::dead);
  visit('e', &run::state::evidence);
  visit('g', &run::state::agents);
  visit(head_kind, &run::state::head);
  visit('i', &run::state::ideas);
  visit('j', &run::state::review);
  visit('k', &run::state::claims);
  visit('l', &run::state::outbox);
  visit('m', &run::state::unread);
  visit('n', &run::state::visits);
  visit('o', &run::state::origin);
  visit('p', &run::state::place);
  visit('q', &run::state::notices);
  visit('r', &run::state::references);
  visit('s', &run::state::settings);
  visit('t', &run::state::tasks);
  visit('v', &run::state::vars);
  visit('w', &run::state::ledger);
  visit('x', &run::state::tracks);
}

template <class Row>
void write_part(storage::batch& to, const std::string& key, const run::shared_row<Row>& before,
                const run::shared_row<Row>& after) {
  if (!after.is(before)) to.put(key, after->SerializeAsString());
}

template <class Row>
void write_part(storage::batch& to, const std::string& key, const run::table<Row>& before,
                const run::table<Row>& after) {
  after.each_changed(before, false, [&](const Row& old, const Row& row) {
    row.name().empty() ? to.erase(key + old.name())
                       : to.put(key + row.name(), row.SerializeAsString());
  });
}

template <class Row>
Row& row_in(run::shared_row<Row>& part, std::string_view /*name*/) {
  return part.edit();
}

template <class Row>
Row& row_in(run::table<Row>& part, std::string_view name) {
  return part.edit(std::string(name));
}

void write_agenda(storage::batch& to, const std::string& name, const agenda_change& change) {
  const auto queue_key = [](const v1::ReadyRow& row) {
    return queue_of(row.team(), lane_of(row)) + place_in_queue(row);
  };
  const auto lease_key = [&](const v1::LeaseRow& row) {
    return cat(leases, name, row.attempt().task());
  };
  for (const auto& row : change.ready_removed) to.erase(queue_key(row));
  for (const auto& row : change.ready_added) to.put(queue_key(row), row.SerializeAsString());
  for (const auto& row : change.leases_removed) to.erase(lease_key(row));
  for (const auto& row : change.leases_added) to.put(lease_key(row), row.SerializeAsString());
}

std::string newest_first(time_us time, const std::string& id) {
  return storage::sortable(INT64_MAX - time) + id;
}

std::string inbox_key(const std::string& team, const v1::Question& of) {
  return cat(inbox_of(team), storage::sortable(of.asked_us()), of.id());
}

void write_inbox(storage::batch& to, const std::string& team, const v1::PlaceRow& before,
                 const v1::PlaceRow& after) {
  for (const v1::Question& each : before.questions()) to.erase(inbox_key(team, each));
  for (v1::Question each : after.questions()) {
    each.clear_judgment();
    to.put(inbox_key(team, each), each.SerializeAsString());
  }
}

void write_agents(storage::batch& to, const run::key& run, const run::state& before,
                  const run::state& after) {
  bool has_changed = false;
  after.agents.each_changed(before.agents, false, [&](const auto& old, const auto& row) {
    has_changed = true;
    if (old.incarnation() == row.incarnation()) return;
    for (const std::string& other : old.terminal().talk())
      to.erase(edges_to(run.team, other) + old.name());
    for (const std::string& other : row.terminal().talk())
      to.put(edges_to(run.team, other) + row.name(), "");
  });
  if (!has_changed) return;
  const auto is_alive = [](const auto& row) { return row->alive(); };
  const std::string key = agents_of(run.team) + run.id;
  !after.is_run() || std::ranges::any_of(after.agents, is_alive) ? to.put(key, "") : to.erase(key);
}

void write_operations(storage::batch& to, const run::key& run, const run::state& before,
                      const run::state& after) {
  write_agents(to, run, before, after);
  after.notices.each_changed(before.notices, false, [&](const auto& old, const auto& row) {
    if (old.has_question()) to.erase(inbox_key(run.team, old.question()));
    if (row.has_question())
      to.put(inbox_key(run.team, row.question()), row.question().SerializeAsString());
  });
  const auto dead_key = [&](const v1::DeadLetterRow& row) {
    return cat(dead_letters_of(run.team), storage::sortable(row.letter().died_us()), row.name());
  };
  after.dead.each_changed(before.dead, false, [&](const auto& old, const auto& row) {
    if (old.has_letter()) to.erase(dead_key(old));
    if (row.has_letter()) to.put(dead_key(row), row.letter().SerializeAsString());
  });
}

void write_history(storage::batch& to, const run::key& run, const run::state& before,
                   const run::state& after) {
  if (!after.ended() || after.contract().empty()) return;
  const std::string outcome = word(after.place->end().outcome());
  to.put(history_of(run.team, after.contract()) + newest_first(after.head->started_us(), run.id),
         outcome);
  const auto pin_key = [&](const run::state& of) {
    return pins_of(run.team, of.contract()) + newest_first(of.place->pinned_us(), run.id);
  };
  if (before.place->pinned_us() != 0) to.erase(pin_key(before));
  if (after.place->pinned_us() != 0) to.put(pin_key(after), outcome);
}

/// A stream with letters to deliver is always due, so that a server which starts wakes its editor.
time_us timer_of(const run::state& of) { return of.outbox.size() > 0 ? 1 : run::wake_time(of); }

void write_indexes(storage::batch& to, const run::key& run, const run::state& before,
                   const run::state& after) {
  const std::string name = name_of(run);
  write_agenda(to, name, compare_agendas(before, after));
  write_operations(to, run, before, after);
  if (!after.place.is(before.place)) {
    write_inbox(to, run.team, *before.place, *after.place);
    write_history(to, run, before, after);
  }

  const time_us old_wake = timer_of(before);
  const time_us new_wake = timer_of(after);
  if (old_wake != new_wake) {
    if (old_wake != 0) to.erase(cat(timers, storage::sortable(old_wake), name));
    if (new_wake != 0) to.put(cat(timers, storage::sortable(new_wake), name), "");
  }
  if (run.id == run::team_stream && !before.exists()) to.put(cat(teams, run.team), "");
  if (!after.is_run()) return;
  if (!before.exists() || (after.ended() && !after.place.is(before.place)))
    to.put(runs_of(run.team) + newest_first(after.head->started_us(), run.id),
           listing_of(after).SerializeAsString());
  if (!before.exists() && !after.ended()) {
    to.put(cat(open_runs, name), "");
  } else if (before.exists() && after.ended()) {
    to.erase(cat(open_runs, name));
  }
}

}  // namespace

std::string state_of(const run::key& run) { return cat(runs, name_of(run), 's'); }
std::string commits_of(const run::key& run) { return cat(runs, name_of(run), 'e'); }
std::string memos_of(const run::key& run) { return cat(runs, name_of(run), 'm'); }
std::string runs_of(const std::string& team) { return cat(listings, team, '\0'); }
std::string head_of(const run::key& run) { return state_of(run) + head_kind; }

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
  return key.starts_with(runs) && key.starts_with(commits_of(run_in(key.substr(runs.size()))));
}

run::key run_in(std::string_view key) {
  const auto names = split(key, '\0');
  return {std::string(names.at(0)), std::string(names.at(1))};
}

void write_changes(storage::batch& to, const run::key& run, const run::state& before,
                   const stored_run& after) {
  const std::string prefix = state_of(run);
  to.put(prefix + tip_kind, after.tip);
  each_part([&](char kind, auto part) {
    write_part(to, prefix + kind, before.*part, after.state.*part);
  });
  // A fork is in no index before its own first event.
  if (!after.state.head->inheriting())
    write_indexes(to, run, before.head->inheriting() ? run::state() : before, after.state);
}

void write_memo(storage::batch& to, const run::key& run, const run::memo& each) {
  if (each.key.starts_with(run::reference_memos)) {
    const std::string named = each.key.substr(run::reference_memos.size());
    to.put(named.empty() ? erasures_of(run.team) + run.id
                         : cat(references_of(run.team), run.id, '\0', named),
           each.content);
    return;
  }
  if (each.key.starts_with(run::thread_memos)) {
    to.put(threads_of(run.team) + each.key.substr(run::thread_memos.size()), each.content);
    return;
  }
  if (!each.key.starts_with(run::idea_memos)) {
    to.put(memos_of(run) + each.key, each.content);
    return;
  }
  // Each stream has keys of its own, so the order in which streams are applied is of no matter.
  const std::string key =
      cat(ideas_of(run.team), each.key.substr(run::idea_memos.size()), '\0', run.id);
  each.content.empty() ? to.erase(key) : to.put(key, each.content);
}

status read_row(stored_run& into, std::string_view key, std::string_view bytes) {
  if (key.front() == tip_kind) into.tip = bytes;
  status read;
  each_part([&](char kind, auto part) {
    if (kind == key.front()) read = parse(row_in(into.state.*part, key.substr(1)), bytes);
  });
  return read;
}

status parse(google::protobuf::MessageLite& into, std::string_view bytes) {
  if (into.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return fail(errc::data_loss, "the projections are damaged; run `stet rebuild`");
}

}  // namespace stet::projections::rows
