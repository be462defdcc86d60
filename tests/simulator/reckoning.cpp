#include "tests/simulator/reckoning.hpp"

#include "core/mail/address.hpp"
#include "core/mail/obligations.hpp"
#include "services/audit/auditor.hpp"

namespace stet::simulator {
namespace {

/// The timers that are further off are those that let a person off after a day.
constexpr duration soon = 1min;

bool is_awaited(const states& all, const run::state& child) {
  const run::state& parent = all.at(child.origin->lineage().parent()).run();
  const v1::TaskRow& task = parent.tasks[child.origin->lineage().task()];
  return run::awaits_child(task) && task.child().run() == child.head->id();
}

bool names_a_wait(const states& all, const run::state& run) {
  const auto waits_for_child = [&](const auto& task) {
    const auto child = all.find(task->child().run());
    return run::awaits_child(*task) && child != all.end() && !child->second.run().ended();
  };
  return !run.place->questions().empty() || std::ranges::any_of(run.tasks, waits_for_child) ||
         (!run.place->wait().named_events().empty() && !run.place->wait().asks());
}

std::optional<std::string> unrest_of(const states& all, const aggregates::any_state& any,
                                     time_us now) {
  if (any->outbox.size() > 0) return "has a letter to deliver";
  if (const time_us due = wake_time(any); due != 0 && due < later(now, soon))
    return "has a timer to fire";
  const run::state& own = any.run();
  if (!own.exists() || own.ended()) return std::nullopt;
  if (!own.moving()) return "is paused, or being cancelled";
  for (const auto& task : own.tasks) {
    if (task->status() == v1::TASK_STATUS_QUEUED || task->status() == v1::TASK_STATUS_RUNNING)
      return cat("has the task ", task->name(), " unfinished");
  }
  if (own.is_child() && !is_awaited(all, own)) return "goes on for no parent";
  if (!names_a_wait(all, own)) return "waits for nothing";
  return std::nullopt;
}

template <class Visit>
void each_event(cluster& on, Visit visit) {
  for (const witness::history& stream : std::views::values(on.watching().streams())) {
    for (const auto& entry : stream.events) visit(entry.event());
  }
}

class witnessed_archive final : public audit::archive {
 public:
  explicit witnessed_archive(cluster& on) : cluster_(on) {}

  result<audit::history> history_of(const std::string& run) override {
    const auto& streams = cluster_.watching().streams();
    if (!streams.contains(run)) return stream::no_such_stream(run);
    return streams.at(run).events;
  }

  result<v1::Event> event_at(const std::string& run, std::uint64_t sequence) override {
    return STET_TRY(history_of(run)).at(sequence - 1).event();
  }

  status read(const std::vector<std::string>& digests, const client::piece_taker& take) override {
    for (std::size_t at = 0; at < digests.size(); ++at)
      STET_TRY(take(at, STET_TRY(cluster_.store().fetch(team, digests[at])), true));
    return {};
  }

 private:
  cluster& cluster_;
};

result<std::string> digest_of_replay(cluster& on) {
  disk empty;
  log_link log(on.on(), on.log(), std::make_shared<lifeline>(on.on()));
  const auto views = STET_TRY(projections::views::over(empty.open(), log.layout()));
  STET_TRY(STET_TRY(projections::replay::open(*views, log)).catch_up(on.log().ends()));
  return STET_TRY(views->digest()).digest;
}

}  // namespace

std::optional<std::string> unrest_in(const states& all, time_us now) {
  for (const auto& [id, each] : all) {
    if (const auto why = unrest_of(all, each, now)) return cat(id, " ", *why);
  }
  return std::nullopt;
}

void check_replay(cluster& on) {
  const result<std::string> replayed = digest_of_replay(on);
  if (!replayed) {
    on.on().breach(promise::replayed, replayed.failure().message);
    return;
  }
  for (const machine& each : on.machines()) {
    if (each.views().digest()->digest != *replayed)
      on.on().breach(promise::replayed, "the projections of ", each.name(), " differ");
  }
}

void check_obligations(cluster& on, const states& all) {
  std::map<std::string, v1::Mail> sent;
  std::set<std::string> landed;
  std::set<std::string> settled;
  std::set<std::string> filled;
  each_event(on, [&](const v1::Event& event) {
    if (event.has_mail_sent()) sent[event.mail_sent().mail().id()] = event.mail_sent().mail();
    const v1::Mail& arrived = event.mail_arrived().mail();
    const std::string& died = event.mail_died().letter().mail().id();
    landed.insert({arrived.id(), died});
    settled.insert(died);
    if (const v1::Obligation& closed = event.obligation_closed().obligation();
        closed.side() == v1::Obligation::SIDE_REQUESTER)
      settled.insert(closed.id());
    if (arrived.kind() == v1::Mail::KIND_REPLY && !filled.insert(arrived.request()).second)
      on.on().breach(promise::once, arrived.request(), " was filled twice");
  });
  const auto stage_of = [&](const v1::Mail& request, v1::Obligation::Side side) {
    const v1::Obligation entry = mail::entry_for(request, side);
    const auto holder = all.find(mail::stream_for(mail::holder_of(entry)));
    return holder == all.end() ? v1::Obligation::STAGE_UNSPECIFIED
                               : holder->second.as<mail::state>()
                                     .ledger[mail::row_name(entry)]
                                     .obligation()
                                     .stage();
  };
  for (const auto& [id, mail] : sent) {
    if (!landed.contains(id)) on.on().breach(promise::owed, id, " has neither arrived nor died");
    if (mail.kind() != v1::Mail::KIND_REQUEST) continue;
    const auto awaited = settled.contains(id)  ? v1::Obligation::STAGE_UNSPECIFIED
                         : filled.contains(id) ? v1::Obligation::STAGE_FILLED
                                               : v1::Obligation::STAGE_OPEN;
    const auto owed =
        awaited == v1::Obligation::STAGE_OPEN ? awaited : v1::Obligation::STAGE_UNSPECIFIED;
    if (stage_of(mail, v1::Obligation::SIDE_REQUESTER) != awaited)
      on.on().breach(promise::owed, "the requester's ledger is wrong about ", id);
    if (stage_of(mail, v1::Obligation::SIDE_REPLIER) != owed)
      on.on().breach(promise::owed, "the replier's ledger is wrong about ", id);
  }
}

void check_ideas(cluster& on, const states& all) {
  std::map<std::string, int> places;
  each_event(on, [&](const v1::Event& event) {
    if (event.has_idea_offered()) places[event.idea_offered().idea().title()];
    for (const v1::Idea& taken : event.transitioned().taken()) ++places[taken.title()];
  });
  for (const aggregates::any_state& each : std::views::values(all)) {
    for (const auto& row : each.run().ideas) ++places[row->idea().title()];
    for (const auto& row : each.as<ideas::state>().ideas) ++places[row->idea().title()];
  }
  for (const auto& [title, count] : places) {
    if (count == 0) on.on().breach(promise::kept, "the idea ", title, " is nowhere");
    if (count > 1) on.on().breach(promise::once, "the idea ", title, " is in ", count, " places");
  }
}

void check_audits(cluster& on) {
  witnessed_archive past(on);
  audit::auditor checking(past, on.bounds());
  for (const auto& [id, stream] : on.watching().streams()) {
    if (stream.events.empty() || run::root_of(id) != id) continue;
    const result<audit::findings> found = checking.audit(id);
    if (!found) {
      on.on().breach(promise::replayed, id, " cannot be audited: ", found.failure().message);
    } else if (const auto& fault = found->first_fault) {
      on.on().breach(promise::replayed, "the audit fails at event ", fault->sequence, " of ",
                     fault->run, ": ", fault->message);
    }
  }
}

}  // namespace stet::simulator
