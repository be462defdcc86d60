#include <random>

#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/payload.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;

/// Drives a random workflow with random, often senseless, commands, and keeps its own account of
/// what has been proved.
class random_run {
 public:
  explicit random_run(unsigned seed) : chance_(seed), run_(workflow_of(random_workflow())) {}

  v1::Outcome play() {
    must(run_.send(run::start{.base = simulated_run::digest_for("0")}, v1::Actor::KIND_USER));
    for (int turn = 0; turn < 60 && !run_.state().ended(); ++turn) {
      act();
      for (const v1::Event& event : run_.take_events()) observe(event);
      const auto editing = std::ranges::count_if(run_.state().tasks, [](const auto& task) {
        return task->name().starts_with("edit") && run::is_unfinished(*task);
      });
      BOOST_TEST(editing <= 1);
    }
    run_.pass(2h);
    BOOST_TEST(run_.state().ended(), "`limits.time` did not end the run");
    BOOST_TEST(run_.state().head->transitions() <= 12U);
    BOOST_TEST(run_.state().head->tasks() <= 20U);
    return run_.state().place->end().outcome();
  }

 private:
  unsigned below(unsigned count) { return chance_() % count; }

  std::string random_workflow() {
    const std::vector<std::string> targets = {"s0", "s1",       "s2",       "s0",  "s1",
                                              "s2", "accepted", "accepted", "back"};
    std::string text =
        "stet: 1\nname: random\nlimits: {transitions: 12, tasks: 20, time: 1h}\n"
        "roles: {coder: {kind: agent, may: [edit], run: x}, ci: {kind: runner, run: x}}\n"
        "contract: {evidence: {e: {from: [check0, check1, check2], format: exit}}, claims: {ok: "
        "evidence.e.code == 0}}\n"
        "initial: s0\nstates:\n";
    for (int state = 0; state < 3; ++state) {
      text += cat("  s", state, ":\n    judge: ", below(2) == 0 ? "true" : "false",
                  "\n    timeout: ", 1 + below(9), "m\n    tasks:\n");
      const unsigned edits = below(3);
      for (unsigned edit = 0; edit < edits; ++edit)
        text += cat("      edit", state, edit, ": {role: coder}\n");
      text +=
          cat("      check", state, ": {role: ci, if: ", below(5) == 0 ? "false" : "true",
              edits > 0 && below(2) == 0 ? cat(", needs: [edit", state, "0]") : "", "}\n    on:\n");
      for (const char* event :
           {"done", "passed", "failed", "incomplete", "error", "timeout", "go"}) {
        text += cat("      ", event, ": {to: ", targets[below(targets.size())],
                    below(6) == 0 ? ", restore: base" : "",
                    below(6) == 0 ? ", if: visits.s0 % 2 == 0" : "", "}\n");
      }
    }
    return text;
  }

  void act() {
    const unsigned move = below(20);
    if (move == 0) best_effort(run_.send(run::signal{"go"}, v1::Actor::KIND_USER));
    if (move == 1) run_.pass(std::chrono::seconds(below(200)));
    if (move == 2) best_effort(run_.send(run::pause(), v1::Actor::KIND_USER));
    if (move == 3 || move == 4) best_effort(run_.send(run::resume(), v1::Actor::KIND_USER));
    if (move == 5) must(run_.send(run::release{below(2) == 0}, v1::Actor::KIND_WORKER));
    if (move >= 6 && move < 11) must(run_.send(run::claim{.slots = 2}, v1::Actor::KIND_WORKER));
    if (move >= 11 && !attempts_.empty())
      finish(attempts_[attempts_.size() - 1 - below(std::min<std::size_t>(attempts_.size(), 3))]);
  }

  void finish(const v1::AttemptId& attempt) {
    run::finish result{.attempt = attempt};
    result.end.set_attempt(attempt.attempt());
    result.end.set_ending(below(8) == 0 ? v1::ENDING_LOST : v1::ENDING_EXITED);
    result.end.set_exit_code(below(3) == 0 ? 1 : 0);
    if (attempt.task().starts_with("edit")) {
      result.edit.emplace().set_digest(simulated_run::digest_for(cat(below(3))));
    } else {
      result.evidence.emplace_back().set_name("e");
      *result.evidence[0].mutable_facts() =
          packer({}).pack(value::map{{"code", result.end.exit_code()}});
    }
    best_effort(run_.send(std::move(result), v1::Actor::KIND_WORKER));
  }

  void observe(const v1::Event& event) {
    if (event.has_subject_changed()) subject_ = event.subject_changed().subject().digest();
    if (event.has_attempt_started()) {
      const v1::AttemptStarted& started = event.attempt_started();
      BOOST_TEST(!finished_.contains({started.task(), started.visit()}),
                 "a finished task ran again");
      v1::AttemptId& id = attempts_.emplace_back();
      id.set_task(started.task());
      id.set_visit(started.visit());
      id.set_attempt(started.attempt());
      given_[started.task()] = started.subject();
    }
    if (event.has_task_finished()) {
      const v1::TaskFinished& done = event.task_finished();
      BOOST_TEST(finished_.emplace(done.task(), done.visit()).second, "a task finished twice");
      if (done.task().starts_with("check") && done.end().ending() == v1::ENDING_EXITED) {
        const std::string& tested = given_[done.task()];
        if (done.end().exit_code() == 0) passed_.insert(tested);
        if (done.end().exit_code() != 0) failed_.insert(tested);
      }
    }
    if (event.run_ended().outcome() == v1::OUTCOME_ACCEPTED) {
      BOOST_TEST(passed_.contains(subject_), "accepted with no pass on this subject");
      BOOST_TEST(!failed_.contains(subject_), "accepted after a failure on this subject");
    }
  }

  std::mt19937 chance_;
  simulated_run run_;
  std::vector<v1::AttemptId> attempts_;
  std::set<std::pair<std::string, std::uint32_t>> finished_;
  std::map<std::string, std::string> given_;
  std::set<std::string> passed_;
  std::set<std::string> failed_;
  std::string subject_ = simulated_run::digest_for("0");
};

BOOST_AUTO_TEST_SUITE(run_properties_suite)

BOOST_AUTO_TEST_CASE(no_run_is_accepted_without_proof_or_passes_its_limits) {
  std::map<v1::Outcome, int> outcomes;
  for (unsigned seed = 1; seed <= 1500; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { ++outcomes[random_run(seed).play()]; }
  }
  // Otherwise the runs would prove little.
  for (const auto end : {v1::OUTCOME_ACCEPTED, v1::OUTCOME_BLOCKED, v1::OUTCOME_EXHAUSTED})
    BOOST_TEST(outcomes[end] > 50);
}

BOOST_AUTO_TEST_CASE(a_wide_state_and_a_long_loop_are_split_into_batches) {
  std::string text =
      "stet: 1\nname: wide\nroles: {ci: {kind: runner, run: x}}\nlimits: {transitions: "
      "5000}\ninitial: spin\nstates:\n"
      "  spin: {on: {done: [{if: visits.spin < 3000, to: spin}, wide]}}\n  wide:\n    tasks:\n";
  for (int task = 0; task < 200; ++task)
    text += cat("      t", task, ": {role: ci, prompt: ", std::string(10'000, 'x'), "}\n");
  simulated_run run(workflow_of(text));
  must(run.send(run::start(), v1::Actor::KIND_USER));
  BOOST_TEST(run.state().visits["spin"].count() == 3000U);
  BOOST_TEST(run.state().head->tasks() == 200U);
  BOOST_TEST(std::ranges::count_if(run.take_events(), &v1::Event::has_run_yielded) > 15);
}

BOOST_AUTO_TEST_CASE(large_values_are_artifacts_and_read_back_whole) {
  simulated_run run(
      workflow_of("stet: 1\nname: large\ninputs: {text: {type: string}}\nvars: {copy: ''}\noutput: "
                  "size(vars.copy)\ninitial: a\nstates:\n"
                  "  a: {on: {go: {to: b, set: {copy: input.text + input.text}}}}\n  b: {on: "
                  "{stop: rejected}}\n"));
  must(run.send(run::start{.input = value::map{{"text", std::string(100'000, 'x')}}},
                v1::Actor::KIND_USER));
  must(run.send(run::signal{"go"}, v1::Actor::KIND_USER));
  must(run.send(run::signal{"stop"}, v1::Actor::KIND_USER));
  BOOST_TEST(run.state().place->end().output().json() == "200000");
  for (const v1::Event& event : run.take_events()) BOOST_TEST(event.ByteSizeLong() < 1000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
