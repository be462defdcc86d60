#include "actors/editor.hpp"

#include "actors/accounts.hpp"
#include "actors/migration.hpp"
#include "actors/partition.hpp"
#include "actors/run_workflow.hpp"
#include "actors/stored_trees.hpp"
#include "base/text.hpp"
#include "core/ideas/ideas.hpp"
#include "core/run/assignment.hpp"
#include "events/hash_chain.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t most_waiting = 20'000;
constexpr std::uint64_t most_memo_bytes = 2 * mib;
constexpr std::size_t most_team_ideas = 20;
constexpr duration letter_retry = std::chrono::seconds(1);

/// Nobody acts on hearing that one of these found nothing to do.
bool is_only_a_try(const run::action& what) {
  return std::holds_alternative<run::claim>(what) || std::holds_alternative<run::tick>(what);
}

}  // namespace

editor::editor(const node& on, examiners helpers, posting post)
    : node_(on),
      examiners_(std::move(helpers)),
      partition_(post.partition),
      number_(post.number),
      run_(std::move(post.run)),
      views_may_lag_(post.after_crash) {}

void editor::receive(errand job) {
  ++received_;
  if (waiting_.size() >= most_waiting) {
    job->done(fail(errc::unavailable, "the run has too many requests waiting; try again shortly"));
    return;
  }
  waiting_.push_back(std::move(job));
  work();
}

void editor::work() {
  while (!blocked_ && !waiting_.empty()) {
    if (!stored_) {
      load();
      return;
    }
    errand job = std::move(waiting_.front());
    waiting_.pop_front();
    if (!job->history.empty()) {
      append_history(std::move(job));
    } else if (job->unexamined && run::awaits_result(stored_->state, job->unexamined->attempt())) {
      examine(std::move(job));
    } else if (job->unexamined && !job->unexamined->subject().empty() && stored_->state.is_run()) {
      check_late_edit(std::move(job));
    } else {
      if (job->unexamined && job->unexamined->has_usage())
        std::get<run::finish>(job->command.what).usage = job->unexamined->usage();
      decide(std::move(job));
    }
  }
  if (stored_) send_letters();
  if (stored_ && (stored_->state.ended() || !stored_->state.exists())) doze();
}

void editor::doze() {
  if (blocked_ || being_examined_ > 0 || !waiting_.empty() ||
      (stored_ && stored_->state.outbox.size() > 0))
    return;
  // Its successor loads from the views, so they must show all of its work first.
  node_.journal.when_durable(
      node_.partitions[partition_].reply_to<void>(&partition::put_away, run_, number_, received_));
}

template <class T, class Read>
void editor::consult(reply<T> done, Read read) {
  blocked_ = true;
  if (std::exchange(views_may_lag_, false)) {
    node_.offload_when_durable(std::move(done), std::move(read));
  } else {
    node_.offload(std::move(done), std::move(read));
  }
}

void editor::load() {
  auto done = address_of(this).reply_to<loaded>(&editor::on_loaded);
  auto read = [&on = node_, run = run_]() -> result<loaded> {
    loaded found{STET_TRY(on.views.load(run))};
    found.flow = STET_TRY(workflow_of(on, run, found.stored.state));
    return found;
  };
  consult(std::move(done), std::move(read));
}

void editor::on_loaded(result<loaded> found) {
  blocked_ = false;
  if (!found) {
    for (errand& job : std::exchange(waiting_, {})) job->done(found.failure());
    return;
  }
  known_.has_all_memos = !found->stored.state.exists();
  stored_ = std::move(found->stored);
  flow_ = std::move(found->flow);
  work();
}

void editor::examine(errand job) {
  const run::state& state = stored_->state;
  const std::string& task = job->unexamined->attempt().task();
  delivery given{.team = run_.team,
                 .flow = flow_,
                 .task = &flow_->task_for(task),
                 .run = state,
                 .result = std::move(job->unexamined)};
  ++being_examined_;
  examiners_.hand_over(std::move(given), address_of(this).reply_to<run::finish>(
                                             &editor::on_examined, std::move(job)));
}

void editor::check_late_edit(errand job) {
  const v1::Result late = *std::exchange(job->unexamined, nullptr);
  auto check = [&on = node_, team = run_.team, known = stored_->state.place->subject().digest(),
                late]() -> result<run::finish> {
    run::finish made{late.attempt()};
    made.end.set_ending(v1::ENDING_INTERRUPTED);
    if (late.has_usage()) made.usage = late.usage();
    if (late.subject() != known && check_edit(on.artifacts, team, known, late.subject()))
      made.left = late.subject();
    return made;
  };
  ++being_examined_;
  node_.offload(address_of(this).reply_to<run::finish>(&editor::on_examined, std::move(job)),
                std::move(check));
}

void editor::on_examined(errand job, result<run::finish> examined) {
  --being_examined_;
  if (examined) {
    job->command.what = *std::move(examined);
    waiting_.push_back(std::move(job));
  } else {
    job->done(examined.failure());
  }
  work();
}

void editor::decide(errand job) {
  if (!stored_->state.exists() && run::is_run_id(run_.id)) flow_ = job->flow;
  if (!flow_) {
    node_.once_confirmed(std::move(job->done))(run::no_such_run(run_.id));
    return;
  }
  const team::settings settings = node_.teams.of(run_.team);
  const run::context with{run_,
                          *flow_,
                          known_,
                          node_.bounds,
                          node_.outside.now(),
                          node_.outside.entropy(),
                          &team::policy_in(settings)};
  run::decision made = run::decide(stored_->state, job->command, with);
  if (made.wanted.any()) {
    look_up(std::move(job), std::move(made.wanted));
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
  auto store = [&on = node_, team = run_.team, contents = std::move(made.artifacts)]() -> status {
    STET_TRY(on.artifacts.put(team, contents));
    return {};
  };
  node_.offload(
      address_of(this).reply_to<void>(&editor::on_stored, std::move(job), std::move(made)),
      std::move(store));
}

void editor::look_up(errand job, run::wants wanted) {
  // What any run has just spent must count.
  views_may_lag_ = views_may_lag_ || wanted.spent_this_month;
  auto done = address_of(this).reply_to<run::knowledge>(&editor::on_looked_up, std::move(job));
  auto read = [&on = node_, run = run_, wanted = std::move(wanted)]() -> result<run::knowledge> {
    run::knowledge found;
    for (const std::string& key : wanted.memos)
      found.memos[key] = STET_TRY(on.views.memo(run, key));
    for (const std::string& digest : wanted.artifacts) {
      found.artifacts[digest] = STET_TRY(on.artifacts.fetch(run.team, digest));
    }
    for (const std::string& digest : wanted.texts)
      found.texts[digest] = STET_TRY(on.withheld(run.team, digest));
    if (wanted.team_ideas)
      found.team_ideas = ideas::best_of(
          STET_TRY(on.views.load({run.team, std::string(run::idea_queue)})).state.ideas,
          most_team_ideas);
    if (wanted.spent_this_month) found.spent_this_month = STET_TRY(spent_this_month(on, run.team));
    return found;
  };
  consult(std::move(done), std::move(read));
}

void editor::on_looked_up(errand job, result<run::knowledge> found) {
  blocked_ = false;
  if (found) {
    known_.memos.merge(found->memos);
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

void editor::on_stored(errand job, run::decision made, const status& stored) {
  blocked_ = false;
  if (stored) {
    commit(std::move(job), std::move(made));
  } else {
    drop(std::move(job), stored.failure());
  }
  work();
}

void editor::drop(errand job, const error& why) {
  // Some are known by the number of an event that is not to be.
  known_.values.clear();
  job->done(why);
}

void editor::commit(errand job, run::decision made) {
  if (!made.events.empty()) {
    result<events::sealed_commit> sealed = events::seal(made.events, stored_->tip);
    if (!sealed) {
      drop(std::move(job), sealed.failure());
      return;
    }
    record({run_,
            std::move(stored_->state),
            {std::move(made.after), std::move(sealed->tip)},
            std::move(sealed->bytes),
            std::move(made.memos)});
  } else if (!made.verdict || !is_only_a_try(job->command.what)) {
    job->done = node_.once_confirmed(std::move(job->done));
  }
  if (made.flow) flow_ = std::move(made.flow);
  if (!made.verdict) {
    job->done(made.verdict.failure());
    return;
  }
  answer given{.sequence = made.sequence};
  for (const std::string& task : made.granted) {
    given.granted.push_back(run::assignment_for(stored_->state, *flow_, task));
  }
  job->done(std::move(given));
}

void editor::append_history(errand job) {
  auto updates = replay_commits(run_, *stored_, job->history);
  if (!updates) {
    job->done(fail(errc::unavailable, "the run has moved on meanwhile; try again"));
    return;
  }
  flow_ = job->flow;
  const std::uint64_t before = stored_->state.head->sequence();
  for (projections::update& each : *updates) record(std::move(each));
  job->done(answer{.events_added = stored_->state.head->sequence() - before});
}

void editor::record(projections::update made) {
  remember(made.memos);
  projections::agenda_change agenda = projections::compare_agendas(made.before, made.after.state);
  stored_ = made.after;
  node_.journal.submit(partition_, std::move(made));
  node_.announce(run_, std::move(agenda));
}

void editor::remember(const std::vector<run::memo>& memos) {
  if (weight_of_memos_ > most_memo_bytes) {
    known_ = {.values = std::move(known_.values)};
    weight_of_memos_ = 0;
    views_may_lag_ = true;
  }
  constexpr std::size_t bookkeeping_bytes = 128;
  for (const run::memo& each : memos) {
    if (each.key.starts_with(run::reference_memos)) continue;
    weight_of_memos_ += each.key.size() + each.content.size() + bookkeeping_bytes;
    known_.memos[each.key] = each.content;
  }
}

void editor::remember(std::unordered_map<std::string, value> values) {
  if (weight_of_values_ > 2 * node_.bounds.value) {
    known_.values.clear();
    weight_of_values_ = 0;
  }
  for (const auto& entry : values) weight_of_values_ += entry.first.size() + entry.second.weight();
  known_.values.merge(values);
}

void editor::send_letters() {
  for (v1::Letter& each : letters_.take_due(stored_->state.outbox)) {
    auto done =
        address_of(this).reply_to<void>(&editor::on_letter_answered, each.name(), each.to());
    post(node_, run_, std::move(each), std::move(done));
  }
}

void editor::on_letter_answered(const std::string& name, const std::string& recipient,
                                const status& answer) {
  if (!letters_.note_answer(name, answer)) {
    address_of(this).send_after(letter_retry, &editor::free_recipient, recipient);
    return;
  }
  letters_.free(recipient);
  // By way of the mailbox, so that the answers which came with this one share its event.
  if (!std::exchange(arrivals_due_, true)) address_of(this).send(&editor::record_arrivals);
}

void editor::free_recipient(const std::string& recipient) {
  letters_.free(recipient);
  work();
}

void editor::record_arrivals() {
  arrivals_due_ = false;
  run::delivered arrived = letters_.arrivals(stored_->state.outbox);
  if (arrived.letters.empty()) return;
  // One batch may not have room for them all.
  auto again = [self = address_of(this)](const result<answer>& given) {
    self.send_after(given ? duration() : letter_retry, &editor::record_arrivals);
  };
  // Whoever sent mail, or saw the run end, waits to find this in the log. The rest can go with the
  // next sync.
  const bool is_awaited = std::ranges::any_of(arrived.letters, [&](const auto& each) {
    const v1::Letter& letter = stored_->state.outbox[each.first];
    return letter.has_mail() || letter.has_closed() || stored_->state.ended();
  });
  reply<answer> done = std::move(again);
  waiting_.push_back(
      make_errand({std::move(arrived), run::actor(v1::Actor::KIND_ENGINE)},
                  is_awaited ? node_.once_durable<answer>(std::move(done)) : std::move(done)));
  work();
}

}  // namespace stet::actors
