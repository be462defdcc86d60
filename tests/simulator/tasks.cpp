#include "tests/simulator/tasks.hpp"

#include "core/run/attempts/assignment.hpp"
#include "core/subject/tree.hpp"
#include "core/value/json.hpp"
#include "tests/simulator/correspondent.hpp"

namespace stet::simulator {
namespace {

std::string some_edit(cluster& on) {
  const std::string text = cat("draft ", on.on().chance.below(4));
  return on.store().add(
      subject::encode({{"work.txt", {.content = on.store().add(text), .size = text.size()}}}));
}

std::string some_decision(dice& chance, const v1::Brief& brief) {
  value::list take;
  if (const result<value> question = parse_json(brief.prompt(), 64)) {
    for (const value& idea : (*question)["ideas"].items_or_none()) {
      if (chance.one_in(2)) take.push_back(idea["id"]);
    }
  }
  return to_json(value::map{
      {"event", chance.any_of({"ship", "ship", "ship", "redo", "polish", "drop", "accepted"})},
      {"take", take}});
}

void socialise(cluster& on, const v1::Assignment& task) {
  dice& chance = on.on().chance;
  const correspondent agent(on, task);
  if (chance.one_in(3)) agent.write({"coder", "helper", "lead", "ann", "ann", "bob", "nobody"});
  if (chance.one_in(3)) agent.read();
  if (chance.one_in(5)) agent.offer_idea();
}

}  // namespace

v1::Result carry_out(cluster& on, const v1::Assignment& task) {
  dice& chance = on.on().chance;
  const std::string& name = task.attempt().task();
  v1::Result made;
  *made.mutable_attempt() = task.attempt();
  if (name == "deploy") {
    on.watching().see_effect(task.attempt().run());
    return made;
  }
  if (name == "check") {
    made.set_exit_code(chance.one_in(4) ? 1 : 0);
    on.watching().of(task.attempt().run()).checks[run::result_request_id(task.attempt())] = {
        .subject = task.subject(), .passed = made.exit_code() == 0};
    return made;
  }
  if (chance.one_in(15)) made.set_exit_code(chance.one_in(2) ? 1 : run::try_again_code);
  if (task.role() == "ci") return made;

  made.mutable_usage()->set_usd(0.01);
  if (task.role() == "coder") made.set_subject(some_edit(on));
  if (name == "plan") {
    made.mutable_output()->set_text(
        R"({"tasks": {"first": {"role": "helper"}, "second": {"role": "helper", "needs": "first"}}})");
  } else if (task.role() == "editor") {
    made.mutable_output()->set_text(some_decision(chance, task.brief()));
  } else {
    socialise(on, task);
  }
  return made;
}

}  // namespace stet::simulator
