// An agent as a state's decider. Its question is a task, and its answer goes the way of any named
// event, so it can take no route that the matrix does not open.

#include "base/text.hpp"
#include "core/ideas/ideas.hpp"
#include "core/run/rules.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

using progress = v1::PlaceRow::Deciding;

constexpr std::uint32_t most_refusals = 3;

void block(draft& to, const workflow::task& decision, const std::string& why) {
  end_run(to, v1::OUTCOME_BLOCKED,
          cat("`", decision.role->name, "` could not decide in `", to.run().at(), "`: ", why));
}

void ask(draft& to, const workflow::task& decision) {
  if (!make_room(to, 1)) return;
  result<v1::Brief> brief = render_question(to, decision);
  if (!brief) {
    block(to, decision, brief.failure().message);
    return;
  }
  v1::TaskQueued queued = describe_queuing(to, decision, decision.name, *std::move(brief));
  for (const v1::Idea& each : to.team_ideas()) queued.add_team_ideas(each.id());
  to.record(std::move(queued));
}

v1::Actor actor_for(const workflow::task& decision) {
  v1::Actor by = actor(v1::Actor::KIND_TASK, decision.name);
  by.set_role(decision.role->name);
  return by;
}

void refuse(draft& to, const workflow::task& decision, const std::string& reason,
            bool excused = false) {
  v1::AnswerRefused refused;
  refused.set_reason(clip(reason, 1000));
  refused.set_excused(excused);
  to.record(std::move(refused), actor_for(decision));
  if (to.run().place->deciding().strikes() >= most_refusals)
    block(to, decision, cat(most_refusals, " answers were refused, the last as ", reason));
}

struct answer {
  trigger event;
  std::vector<std::string> take;
  std::vector<v1::Idea> offers;
};

result<answer> read_answer(draft& to, const workflow::task& decision,
                           const v1::TaskFinished& given) {
  if (given.status() != v1::TASK_STATUS_SUCCEEDED) return invalid(given.reason());
  const value said = STET_TRY(to.open(given.output()));
  const std::string* event = said["event"].string();
  if (event == nullptr)
    return invalid(R"(it must be an object like {"event": "…", "reason": "…"}, and is )",
                   show(said));
  const std::vector<std::string> named = workflow::named_events(to.here());
  if (std::ranges::count(named, *event) == 0)
    return invalid("there is no event `", plain_line(clip(*event, 80)),
                   "`; choose one of `events`");
  const auto& ids = said["take"].items_or_none();
  if (!said["take"].is_null() && said["take"].items() == nullptr)
    return invalid("`take` must be a list of ideas' ids");
  const std::string reason = to_text(said["reason"]);
  const std::string brief = to_text(said["brief"]);
  answer made{{.event = *event,
               .row = &to.here(),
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

void take_answer(draft& to, const workflow::task& decision, const v1::TaskRow& row) {
  result<answer> said = read_answer(to, decision, row.result());
  if (!said) {
    refuse(to, decision, said.failure().message);
    return;
  }
  v1::IdeasRequested requested;
  for (const std::string& id : row.queued().team_ideas()) {
    if (std::ranges::count(said->take, id) > 0 && to.run().ideas.find(id) == nullptr)
      requested.add_ids(id);
  }
  if (!requested.ids().empty()) {
    to.run().place->deciding().step() == progress::STEP_ASKED
        ? to.record(std::move(requested))
        : refuse(to, decision,
                 cat("the idea `", requested.ids(0), "` has gone to somebody else meanwhile"),
                 true);
    return;
  }
  result<std::vector<v1::Idea>> taken = ideas_to_take(to, said->take);
  if (!taken) {
    refuse(to, decision, taken.failure().message);
    return;
  }
  said->event.taken = *std::move(taken);
  said->event.principal = team::principal_of_worker(row.attempt().worker());
  const opening way = open_way(to, said->event, authority::sender::only(*decision.role));
  if (!way.bar.empty()) {
    refuse(to, decision, cat("`", said->event.event, "` is not open: ", way.bar));
    return;
  }
  record_ideas(to, said->offers, actor_for(decision));
  go_through(to, said->event, way);
  spill_ideas(to);
}

}  // namespace

bool pursue_decision(draft& to) {
  const workflow::task& decision = to.flow().task_for(to.run().place->wait().decision());
  const std::uint64_t before = to.run().head->sequence();
  const progress::Step step = to.run().place->deciding().step();
  const v1::TaskRow row = to.run().tasks[decision.name];
  const v1::AttemptEnd& end = row.result().end();
  if (step == progress::STEP_TO_ASK) {
    ask(to, decision);
  } else if (is_unfinished(row)) {
    tend(to, decision, decision.name);
  } else if (end.ending() != v1::ENDING_EXITED || end.exit_code() != 0) {
    block(to, decision, row.result().reason());
  } else if (step != progress::STEP_IDEAS_REQUESTED) {
    take_answer(to, decision, row);
  }
  return to.run().head->sequence() != before;
}

}  // namespace stet::run
