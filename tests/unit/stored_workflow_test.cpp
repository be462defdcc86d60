// Today's checks stand in for tomorrow's: each workflow here is one that the reader refuses, taken
// as if an earlier reader had accepted it.

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "formats/definition.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

v1::Definition definition_with(const std::string& body) {
  v1::Definition definition;
  definition.add_files()->set_path("self.yaml");
  definition.mutable_files(0)->set_text(
      "stet: 1\nname: old\nroles: {ci: {kind: runner, run: make}}\ninitial: work\n" + body);
  return definition;
}

/// The model of a workflow that is refused as a new one, with `complaint`.
formats::workflow_ptr refused_but_stored(const v1::Definition& definition, const char* complaint) {
  BOOST_TEST(mentions(refusal(formats::load_definition(definition, {})), complaint));
  formats::workflow_ptr flow = must(formats::load_stored_definition(definition));
  BOOST_REQUIRE(flow->refusal.has_value());
  BOOST_TEST(mentions(flow->refusal->message, complaint));
  return flow;
}

BOOST_AUTO_TEST_SUITE(stored_workflows_suite)

BOOST_AUTO_TEST_CASE(a_sound_workflow_has_no_refusal) {
  const v1::Definition sound = definition_with("states: {work: {on: {stop: rejected}}}");
  BOOST_TEST(!must(formats::load_stored_definition(sound))->refusal.has_value());
}

BOOST_AUTO_TEST_CASE(a_run_of_a_refused_workflow_can_be_cancelled) {
  simulated_run old_run(refused_but_stored(
      definition_with("states: {work: {tasks: {build: {role: ci, idempotent: true}}}}"),
      "`idempotent` says"));
  must(old_run.send(run::start(), v1::Actor::KIND_USER));
  BOOST_TEST(!old_run.state().ended());
  must(old_run.send(run::cancel(), v1::Actor::KIND_USER));
  old_run.pass(std::chrono::minutes(1));
  BOOST_TEST((old_run.state().place->end().outcome() == v1::OUTCOME_CANCELLED));
}

BOOST_AUTO_TEST_CASE(problems_leave_out_no_part_of_the_model) {
  v1::Definition definition = definition_with(R"(
colour: blue
contract: {evidence: {unit: {from: test, format: junit, keep_cases: true}}}
states:
  work:
    tasks:
      test: {role: ci, output: {type: object, format: date}}
      below: {workflow: child.yaml}
)");
  definition.add_files()->set_path("child.yaml");
  definition.mutable_files(1)->set_text(
      "stet: 1\nname: child\nroles: {ci: {kind: runner, run: make, queue: far}}\n"
      "initial: work\nstates: {work: {}}");
  const formats::workflow_ptr flow = refused_but_stored(definition, "has no key `colour`");
  BOOST_TEST(flow->base_plan.size() == 1U);
  BOOST_TEST(flow->queues.contains("far"));
  const value output = flow->tasks.at("test").output_schema.value_or(value());
  BOOST_TEST(mentions(refusal(schema::validate(output, 1, "output")), "must be of type object"));
  const v1::Definition child = formats::definition_of_child(definition, "child.yaml");
  BOOST_TEST(must(formats::load_stored_definition(child))->name == "child");
}

BOOST_AUTO_TEST_CASE(a_guard_that_no_longer_parses_does_not_hold) {
  simulated_run old_run(must(formats::load_stored_definition(
      definition_with("states: {work: {on: {go: {to: next, if: '1 +'}}}, next: {}}"))));
  must(old_run.send(run::start(), v1::Actor::KIND_USER));
  best_effort(old_run.send(run::signal{"go"}, v1::Actor::KIND_USER));
  BOOST_TEST(old_run.state().visits["work"].count() == 1U);
  BOOST_TEST(old_run.state().visits["next"].count() == 0U);
}

BOOST_AUTO_TEST_CASE(only_a_new_plan_is_held_to_the_checks) {
  const formats::workflow_ptr flow = refused_but_stored(definition_with(R"(
colour: blue
states:
  work:
    tasks:
      first: {role: ci, plans: {roles: [ci], max_tasks: 2}}
      second: {role: ci, plans: {roles: [ci], max_tasks: 2}}
)"),
                                                        "has no key `colour`");
  const value sound = must(parse_json(R"({"tasks": {"a": {"role": "ci"}}})"));
  const value faulty = must(parse_json(R"({"tasks": {"b": {"role": "ci", "idempotent": true}}})"));
  value::map plans;
  plans["first"] = faulty;
  const std::string message = refusal(flow->with_plans(plans));
  BOOST_TEST(mentions(message, "`idempotent` says"));
  BOOST_TEST(message.find("colour") == std::string::npos);

  const formats::workflow_ptr planned = must(flow->with_stored_plans(plans));
  plans["second"] = sound;
  BOOST_TEST(must(planned->with_plans(plans))->tasks.size() == 4U);
}

BOOST_AUTO_TEST_CASE(what_the_engine_could_not_follow_does_not_load) {
  for (const char* body :
       {"states: {other: {}}", "states: {work: {on: {go: nowhere}}}",
        "states: {work: {tasks: {a: {role: nobody}}}}",
        "states: {work: {tasks: {a: {role: ci, needs: b}, b: {role: ci, needs: a}}}}",
        "states: {work: {}}\noutput: tasks.absent.status",
        "states: {work: {}}\ncontract: absent.yaml",
        "states: {work: {}}\ncontract: {evidence: {unit: {from: absent, format: junit}}}",
        "states: {"}) {
    const bool loads = static_cast<bool>(formats::load_stored_definition(definition_with(body)));
    BOOST_TEST(!loads, body);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
