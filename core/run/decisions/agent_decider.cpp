#include "core/run/decisions/agent_decider.hpp"

#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/decisions/ideas.hpp"
#include "core/run/decisions/question_for_agent.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/signals.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/tasks/task_graph.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

using progress = v1::PlaceRow::Deciding;

constexpr std::uint32_t most_refusals = 3;

void block(transaction& txn, const workflow::task& decision, const std::string& reason) {
  end_run(txn, v1::OUTCOME_BLOCKED,
          cat("`", decision.role->name, "` could not decide in `", txn.run().at(), "`: ", reason));
}

void ask(transaction& txn, const workflow::task& decision) {
  if (!make_room(txn, 1)) return;
  result<v1::Brief> brief = render_question(txn, decision);
  if (!brief) {
    block(txn, decision, brief.failure().message);
    return;
  }
  v1::TaskQueued queued = describe_queuing(txn, decision, decision.name, *std::move(brief));
  for (const v1::Idea& each : txn.team_ideas()) queued.add_team_ideas(each.id());
  txn.record(std::move(queued));
}

v1::Actor actor_for(const workflow::task& decision) {
  v1::Actor by = stream::actor(v1::Actor::KIND_TASK, decision.name);
  by.set_role(decision.role->name);
  return by;
}

void refuse(transaction& txn, const workflow::task& decision, const std::string& reason,
            bool excused = false) {
  v1::AnswerRefused refused;
  refused.set_reason(clip(reason, 1000));
  refused.set_excused(excused);
  txn.record(std::move(refused), actor_for(decision));
  if (txn.run().place->deciding().strikes() >= most_refusals)
    block(txn, decision, cat(most_refusals, " answers were refused, the last as ", reason));
}

struct answer {
  trigger event;
  std::vector<std::string> take;
  std::vector<v1::Idea> offers;
};

result<answer> read_answer(transaction& txn, const workflow::task& decision,
                           const v1::TaskFinished& finished) {
  if (finished.status() != v1::TASK_STATUS_SUCCEEDED) return invalid(finished.reason());
  const value said = STET_TRY(txn.open(finished.output()));
  const std::string* event = said["event"].string();
  if (event == nullptr)
    return invalid(R"(it must be an object like {"event": "…", "reason": "…"}, and is )",
                   show(said));
  const std::vector<std::string> named = workflow::named_events(txn.here());
  if (std::ranges::count(named, *event) == 0)
    return invalid("there is no event `", plain_line(clip(*event, 80)),
                   "`; choose one of `events`");
  const auto& ids = said["take"].items_or_none();
  if (!said["take"].is_null() && said["take"].items() == nullptr)
    return invalid("`take` must be a list of ideas' ids");
  const std::string reason = to_text(said["reason"]);
  const std::string brief = to_text(said["brief"]);
  answer made{{.event = *event,
               .row = &txn.here(),
               .cause = cat(decision.role->name, " answered `", *event, "`",
                            reason.empty() ? "" : ": ", reason),
               .question = decision.name,
               .reason = reason,
               .brief = brief.empty() ? reason : brief,
               .decider = actor_for(decision)}};
  std::ranges::transform(ids, std::back_inserter(made.take), to_text);
  made.offers = ideas::offered_in(said);
  return made;
}

/// Acts on the decider's answer, or gives why that is refused.
status take_answer(transaction& txn, const workflow::task& decision, const v1::TaskRow& row) {
  answer said = STET_TRY(read_answer(txn, decision, row.result()));
  v1::IdeasRequested requested;
  for (const std::string& id : row.queued().team_ideas()) {
    if (std::ranges::count(said.take, id) > 0 && txn.run().ideas.find(id) == nullptr)
      requested.add_ids(id);
  }
  if (!requested.ids().empty()) {
    if (txn.run().place->deciding().step() == progress::STEP_ASKED) {
      txn.record(std::move(requested));
    } else {
      refuse(txn, decision,
             cat("the idea `", requested.ids(0), "` has gone to somebody else meanwhile"), true);
    }
    return {};
  }
  said.event.taken = STET_TRY(ideas_to_take(txn, said.take));
  said.event.principal = team::principal_of_worker(row.attempt().worker());
  const opening way = open_way(txn, said.event, authority::sender::only(*decision.role));
  if (!way.bar.empty()) return invalid("`", said.event.event, "` is not open: ", way.bar);
  record_ideas(txn, said.offers, actor_for(decision));
  go_through(txn, said.event, way);
  spill_ideas(txn);
  return {};
}

}  // namespace

bool pursue_decision(transaction& txn) {
  const workflow::task& decision = txn.flow().task_for(txn.run().place->wait().decision());
  const std::uint64_t before = txn.run().head->sequence();
  const progress::Step step = txn.run().place->deciding().step();
  const v1::TaskRow row = txn.run().tasks[decision.name];
  const v1::AttemptEnd& end = row.result().end();
  if (step == progress::STEP_TO_ASK) {
    ask(txn, decision);
  } else if (is_unfinished(row)) {
    advance_task(txn, decision, decision.name);
  } else if (end.ending() != v1::ENDING_EXITED || end.exit_code() != 0) {
    block(txn, decision, row.result().reason());
  } else if (step != progress::STEP_IDEAS_REQUESTED) {
    const status taken = take_answer(txn, decision, row);
    if (!taken) refuse(txn, decision, taken.failure().message);
  }
  return txn.run().head->sequence() != before;
}

}  // namespace stet::run
