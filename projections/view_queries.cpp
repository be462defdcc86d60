// What the views answer from their indexes. views.cpp has how they are opened and written.
#include "base/text.hpp"
#include "base/words.hpp"
#include "projections/rows.hpp"
#include "projections/task_index.hpp"
#include "projections/views.hpp"

namespace stet::projections {
namespace {

template <class Row>
result<Row> row_in(std::string_view /*key*/, std::string_view bytes) {
  Row row;
  STET_TRY(rows::parse(row, bytes));
  return row;
}

std::string name_in(std::string_view key, std::string_view /*bytes*/) {
  return std::string(key.substr(0, key.find('\0')));
}

past_run past_run_in(std::string_view key, std::string_view outcome) {
  return {std::string(key.substr(storage::number_size)), outcome_named(outcome)};
}

}  // namespace

v1::ListedRow listing_of(const run::state& run) {
  constexpr std::size_t searched_bytes = 200;
  v1::ListedRow row;
  row.set_workflow(run.origin->workflow());
  row.set_request(clip(run.origin->request().text(), searched_bytes));
  row.set_outcome(run.place->end().outcome());
  row.set_ended_us(run.place->ended_us());
  row.set_erased(run.place->erased());
  row.set_pinned(run.place->pinned_us() != 0);
  row.set_parent(run.origin->lineage().parent());
  return row;
}

template <class Entry, class Read>
result<page<Entry>> views::read_index(std::string_view prefix, std::string_view start,
                                      std::size_t most, Read read) {
  STET_TRY(flush());
  page<Entry> found;
  STET_TRY(
      db_->scan(prefix, start, [&](std::string_view key, std::string_view bytes) -> result<bool> {
        if (found.entries.size() == most) {
          found.next = key;
          return false;
        }
        found.entries.push_back(STET_TRY(result<Entry>(read(key, bytes))));
        return true;
      }));
  return found;
}

result<std::optional<std::string>> views::scan_runs(
    const std::string& team, std::string_view start,
    const std::function<bool(const listed_run&)>& take) {
  STET_TRY(flush());
  std::optional<std::string> next;
  listed_run each;
  STET_TRY(db_->scan(rows::runs_of(team), start,
                     [&](std::string_view key, std::string_view bytes) -> result<bool> {
                       each.id = key.substr(storage::number_size);
                       each.started = INT64_MAX - time_us(storage::number_at(key));
                       STET_TRY(rows::parse(each.row, bytes));
                       if (!take(each)) next = key;
                       return !next;
                     }));
  return next;
}

result<std::vector<std::string>> views::founded_teams() {
  return STET_TRY(read_index<std::string>(rows::teams, "", SIZE_MAX, name_in)).entries;
}

result<page<std::string>> views::merge_queues(const std::string& team, std::string_view start,
                                              std::size_t most) {
  return read_index<std::string>(rows::merge_queues_of(team), start, most, name_in);
}

result<v1::SpendingResponse> views::spending(const std::string& team, time_us since,
                                             time_us until) {
  STET_TRY(flush());
  const std::string last_day = run::day_of(until);
  std::map<std::pair<std::string, std::string>, v1::SpendRow> sums;
  STET_TRY(db_->scan(rows::spending_of(team), run::day_of(since),
                     [&](std::string_view key, std::string_view bytes) -> result<bool> {
                       const auto names = split(key, '\0');
                       if (names.front() > last_day) return false;
                       STET_TRY(rows::add_spending(
                           sums[{std::string(names.at(1)), std::string(names.at(2))}], bytes));
                       return true;
                     }));
  v1::SpendingResponse all;
  for (const auto& [names, sum] : sums) {
    v1::SpendingResponse::Line& line = *all.add_lines();
    line.set_workflow(names.first);
    line.set_model(names.second);
    line.mutable_spent()->set_usd(double(sum.nano_usd()) / 1e9);
    line.mutable_spent()->set_tokens(sum.tokens());
    line.set_attempts(sum.attempts());
  }
  return all;
}

result<std::vector<std::string>> views::teams() {
  std::vector<std::string> found;
  for (std::string from;; from = found.back() + '\1') {
    const auto first = STET_TRY(read_index<std::string>(rows::listings, from, 1, name_in)).entries;
    if (first.empty()) return found;
    found.push_back(first.front());
  }
}

result<page<v1::ReadyRow>> views::queue(const std::string& team, const std::string& name,
                                        std::string_view start, std::size_t most) {
  return read_index<v1::ReadyRow>(rows::queue_of(team, name), start, most, row_in<v1::ReadyRow>);
}

result<std::vector<lane_key>> views::lanes(const std::string& team) {
  std::vector<lane_key> found;
  // Each round takes one lane's first entry, and skips the rest of that lane.
  for (std::string from = team;;) {
    const auto first =
        STET_TRY(read_index<v1::ReadyRow>(rows::queues, from, 1, row_in<v1::ReadyRow>)).entries;
    if (first.empty() || (!team.empty() && first.front().team() != team)) return found;
    const v1::ReadyRow& entry = first.front();
    const std::string families = family_queue("");
    const bool is_of_a_family = entry.queue().starts_with(families);
    if (!is_of_a_family) found.emplace_back(entry.team(), lane_of(entry));
    from = cat(entry.team(), '\0', is_of_a_family ? families + '\xFF' : lane_of(entry) + '\1');
  }
}

result<page<v1::Question>> views::inbox(const std::string& team, std::string_view start,
                                        std::size_t most) {
  return read_index<v1::Question>(rows::inbox_of(team), start, most, row_in<v1::Question>);
}

result<page<v1::Idea>> views::ideas(const std::string& team, const std::string& id,
                                    std::string_view start, std::size_t most) {
  return read_index<v1::Idea>(rows::ideas_of(team) + (id.empty() ? "" : id + '\0'), start, most,
                              row_in<v1::Idea>);
}

result<page<past_run>> views::history(const std::string& team, const std::string& contract,
                                      std::string_view start, std::size_t most) {
  return read_index<past_run>(rows::history_of(team, contract), start, most, past_run_in);
}

result<page<past_run>> views::pins(const std::string& team, const std::string& contract,
                                   std::size_t most) {
  return read_index<past_run>(rows::pins_of(team, contract), "", most, past_run_in);
}

result<page<std::string>> views::open_runs(const std::string& team, std::string_view start,
                                           std::size_t most) {
  return read_index<std::string>(rows::open_runs_of(team), start, most, name_in);
}

result<page<std::string>> views::agents(const std::string& team, std::string_view start,
                                        std::size_t most) {
  return read_index<std::string>(rows::agents_of(team), start, most, name_in);
}

result<std::vector<stream::key>> views::all_agents() {
  const auto stream_in = [](std::string_view key, auto /*bytes*/) {
    return rows::stream_key_in(key);
  };
  return STET_TRY(read_index<stream::key>(rows::agents, "", SIZE_MAX, stream_in)).entries;
}

result<page<std::string>> views::edges_to(const std::string& team, const std::string& address,
                                          std::size_t most) {
  return read_index<std::string>(rows::edges_to(team, address), "", most, name_in);
}

result<page<v1::DeadLetter>> views::dead_letters(const std::string& team, std::string_view start,
                                                 std::size_t most) {
  return read_index<v1::DeadLetter>(rows::dead_letters_of(team), start, most,
                                    row_in<v1::DeadLetter>);
}

result<page<v1::Mail>> views::thread(const std::string& team, const std::string& id,
                                     std::string_view start, std::size_t most) {
  return read_index<v1::Mail>(cat(rows::threads_of(team), id, '\0'), start, most, row_in<v1::Mail>);
}

status views::scan_references(
    const std::string& team,
    const std::function<status(const std::string& stream, const stream::reference&)>& take) {
  STET_TRY(flush());
  return db_->scan(rows::references_of(team), "",
                   [&](std::string_view key, auto /*bytes*/) -> result<bool> {
                     const std::string stream = name_in(key, "");
                     key.remove_prefix(stream.size() + 1);
                     STET_TRY(take(stream, {static_cast<stream::reference::kind>(key.front()),
                                            std::string(key.substr(1))}));
                     return true;
                   });
}

result<std::map<std::string, erasure>> views::erasures(const std::string& team) {
  STET_TRY(flush());
  std::map<std::string, erasure> all;
  STET_TRY(db_->scan(rows::erasures_of(team), "", [&](auto run, auto bytes) -> result<bool> {
    const v1::Event erased = STET_TRY(row_in<v1::Event>("", bytes));
    all[std::string(run)] = {erased.time_us(), erased.run_erased().with_descendants()};
    return true;
  }));
  STET_TRY(db_->scan(cat(rows::swept, team, '\0'), "", [&](auto run, auto /*bytes*/) {
    all[std::string(run)].is_swept = true;
    return true;
  }));
  return all;
}

status views::note_swept(const std::string& team, const std::vector<std::string>& runs) {
  storage::batch notes;
  for (const std::string& run : runs) notes.put(cat(rows::swept, team, '\0', run), "");
  return db_->write(notes);
}

result<page<timer>> views::timers(std::string_view start, std::size_t most) {
  return read_index<timer>(rows::timers, start, most, [](std::string_view key, auto /*bytes*/) {
    return timer{time_us(storage::number_at(key)),
                 rows::stream_key_in(key.substr(storage::number_size))};
  });
}

result<std::vector<v1::LeaseRow>> views::leases() {
  return STET_TRY(read_index<v1::LeaseRow>(rows::leases, "", SIZE_MAX, row_in<v1::LeaseRow>))
      .entries;
}

result<bool> views::has_open_run() {
  STET_TRY(flush());
  return STET_TRY(db_->last_key(rows::open_runs)).has_value();
}

}  // namespace stet::projections
