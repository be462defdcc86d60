#include <random>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/json.hpp"
#include "core/value/payload.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;

/// How often each thing has happened, over all seeds.
using census = std::map<std::string, int>;

/// A workflow that starts itself as a child, and a decider and a planner for it, all at random.
class dice {
 public:
  explicit dice(unsigned seed) : chance_(seed) {}

  unsigned below(std::size_t count) { return chance_() % count; }
  bool one_in(unsigned count) { return below(count) == 0; }

  template <class Item = const char*>
  Item any_of(const std::vector<Item>& all) {
    return all[below(all.size())];
  }

  /// It has no time limit, and no state waits for anyone but the decider.
  std::string workflow(unsigned tasks, unsigned depth) {
    std::string text = cat("stet: 1\nname: random\nlimits: {transitions: 8, tasks: ", tasks,
                           ", depth: ", depth, "}\n",
                           "roles: {coder: {kind: agent, may: [edit], run: x}, ci: {kind: runner, "
                           "run: x}, editor: {kind: agent, run: x}}\n"
                           "contract: {evidence: {e: {from: [check0, check1], format: exit}}, "
                           "claims: {ok: evidence.e.code == 0}}\n"
                           "initial: s0\nstates:\n");
    for (int state = 0; state < 2; ++state) {
      text += cat("  s", state, ":\n    decide: editor\n    judge: ", one_in(3) ? "false" : "true",
                  "\n    on: {first: s0, second: s1, ship: accepted, shut: {if: 'false', to: s0}",
                  one_in(2) ? ", passed: accepted" : "", "}\n    tasks:\n      check", state,
                  ": {role: ci}\n");
      for (const char* kind :
           {"role: coder", "role: editor, plans: {roles: [coder], max_tasks: 3}",
            "workflow: self.yaml", "workflow: self.yaml, for_each: [1, 2, 3], parallel: 2",
            "workflow: self.yaml, for_each: [1, 2], quorum: 1",
            "role: ci, for_each: [1, 2, 3], quorum: 2"}) {
        if (one_in(4))
          text += cat("      t", names_++, ": {", kind, one_in(2) ? ", optional: true" : "", "}\n");
      }
    }
    return text;
  }

  value decision(const value& question) {
    value::list take;
    for (const value& idea : question["ideas"].items_or_none()) {
      if (one_in(2)) take.push_back(idea["id"]);
    }
    if (one_in(12)) take.emplace_back("no-such-idea");
    if (one_in(12))
      return any_of<value>({value(), "ship", value::list{}, value::map{{"event", 1}}});
    return value::map{
        {"event", any_of({"first", "second", "ship", "ship", "shut", "passed", "accepted"})},
        {"take", take}};
  }

  value plan() {
    value::map tasks;
    std::string last;
    for (unsigned count = below(5); count > 0; --count) {
      const std::string name = one_in(10) ? "check0" : cat("p", below(9));
      value::map task = {{"role", one_in(10) ? "ci" : "coder"}};
      if (!last.empty() && one_in(2)) task["needs"] = value::list{one_in(6) ? name : last};
      if (one_in(5)) task["for_each"] = value::list(below(20), value(0));
      if (one_in(10))
        task.insert(any_of<value::map::value_type>(
            {{"effect", "deploy"}, {"workflow", "self.yaml"}, {"rule", 1}}));
      tasks[last = name] = task;
    }
    return one_in(10) ? value(tasks) : value::map{{"tasks", tasks}};
  }

 private:
  std::mt19937 chance_;
  int names_ = 0;
};

/// A tree of runs and the team's queue of ideas. Their letters come late, and some come twice. It
/// keeps its own account of tasks, proof and ideas, from the events alone.
class random_fleet {
 public:
  random_fleet(unsigned seed, census& seen) : dice_(seed), seen_(seen) {}

  void play() {
    for (const std::string& id : {queue_, std::string(stream::track_record_id)})
      runs_.try_emplace(id, nullptr, id);
    must(add_run("r").send(run::start{.base = simulated_run::digest_for("0")},
                           v1::Actor::KIND_USER));
    for (int moves = 0; move(); ++moves)
      BOOST_REQUIRE_MESSAGE(moves < 5000, "the fleet does not come to rest");
    for (auto& [id, each] : runs_) {
      if (!stream::is_run(id)) continue;
      BOOST_TEST(each.state().ended(), id << " has not ended");
      BOOST_TEST(each.state().ideas.size() == 0U, id << " has kept ideas");
    }
    BOOST_TEST(tasks_ <= most_tasks_);
    for (const auto& row : runs_.at(queue_).any().as<ideas::state>().ideas)
      BOOST_TEST(open_ideas_.erase(row->idea().title()) == 1U);
    BOOST_TEST(open_ideas_.empty(), "an idea was lost");
    const v1::RunEnded& end = runs_.at("r").state().place->end();
    ++seen_[word(end.outcome())];
    for (const char* limit : {"limits.tasks", "limits.depth"})
      seen_[limit] += int(end.reason().find(limit) != std::string::npos);
  }

 private:
  struct account {
    std::string subject;
    std::map<std::string, std::string> given;
    std::set<std::string> passed;
    std::set<std::string> failed;
  };

  simulated_run& add_run(const std::string& id) {
    BOOST_TEST(std::ranges::count(id, '+') <= most_depth_);
    simulated_run& made = runs_.try_emplace(id, flow_, id).first->second;
    made.team_queue = &runs_.at(queue_);
    return made;
  }

  /// Makes one of the moves that are open, if there is any.
  bool move() {
    std::vector<std::function<void()>> open;
    for (auto& entry : runs_) {
      simulated_run* each = &entry.second;
      for (const v1::Event& event : each->take_events()) observe(accounts_[entry.first], event);
      std::set<std::string> recipients;
      for (const auto& letter : each->any()->outbox) {
        if (recipients.insert(letter->to()).second)
          open.emplace_back([this, each, letter] { deliver(*each, *letter); });
      }
      for (const auto& task : each->state().tasks) {
        if (task->status() == v1::TASK_STATUS_RUNNING)
          open.emplace_back([this, each, task] { finish(*each, *task); });
        if (task->status() == v1::TASK_STATUS_RETRYING && each->state().moving())
          open.emplace_back([each] { each->pass(1s); });
        if (task->status() == v1::TASK_STATUS_QUEUED && each->state().moving())
          open.emplace_back(
              [each, task] { must(each->send(run::claim{task->name()}, v1::Actor::KIND_WORKER)); });
      }
    }
    if (!open.empty()) dice_.any_of(open)();
    return !open.empty();
  }

  void deliver(simulated_run& from, const v1::Letter& letter) {
    const std::string sender = from.any()->head->id();
    aggregates::command asked{
        aggregates::action_for(stream::kind_of(letter.to().empty() ? queue_ : letter.to()),
                               stream::receive{letter}),
        stream::actor(v1::Actor::KIND_RUN, sender), cat(sender, "/", letter.name())};
    if (letter.has_start()) {
      asked.what = run::start{.base = letter.start().subject(), .child = letter.start().child()};
      add_run(letter.to());
    }
    must(runs_.at(letter.to().empty() ? queue_ : letter.to()).send(asked));
    if (!dice_.one_in(5))
      must(from.send(stream::delivered{{{letter.name(), ""}}}, v1::Actor::KIND_ENGINE));
  }

  void finish(simulated_run& of, const v1::TaskRow& row) {
    const workflow::task& task = of.flow().task_for(row.name());
    run::finish result{.attempt = run::attempt_of(of.state(), row)};
    result.end.set_attempt(result.attempt.attempt());
    result.end.set_ending(dice_.one_in(15) ? v1::ENDING_LOST : v1::ENDING_EXITED);
    result.end.set_exit_code(int(dice_.one_in(task.evidence.empty() ? 15 : 3)));
    packer packing({});
    if (task.decides)
      result.output = packing.pack(dice_.decision(must(parse_json(row.queued().brief().prompt()))));
    if (task.plans) result.output = packing.pack(dice_.plan());
    if (task.edits)
      result.edit.emplace().set_digest(simulated_run::digest_for(cat(dice_.below(3))));
    if (dice_.one_in(2)) result.ideas.emplace_back().set_title(cat("idea ", titles_++));
    if (!task.evidence.empty()) {
      result.evidence.emplace_back().set_name("e");
      *result.evidence[0].mutable_facts() =
          packing.pack(value::map{{"code", result.end.exit_code()}});
    }
    must(of.send(std::move(result), v1::Actor::KIND_WORKER));
  }

  void observe(account& of, const v1::Event& event) {
    if (event.has_run_started()) of.subject = event.run_started().base();
    if (event.has_subject_changed()) of.subject = event.subject_changed().subject().digest();
    if (event.has_attempt_started())
      of.given[event.attempt_started().task()] = event.attempt_started().subject();
    if (const v1::TaskFinished& done = event.task_finished();
        done.task().starts_with("check") && done.end().ending() == v1::ENDING_EXITED)
      (done.end().exit_code() == 0 ? of.passed : of.failed).insert(of.given[done.task()]);
    if (event.run_ended().outcome() == v1::OUTCOME_ACCEPTED) {
      BOOST_TEST(of.passed.contains(of.subject), "accepted with no pass on this subject");
      BOOST_TEST(!of.failed.contains(of.subject), "accepted after a failure on this subject");
    }

    if (event.has_task_queued() || event.has_child_started()) ++tasks_;
    if (event.task_queued().task().starts_with('p'))
      BOOST_TEST(event.task_queued().role() == "coder");
    BOOST_TEST(event.plan_adopted().tasks_size() <= 3);
    BOOST_TEST(event.transitioned().event() != "shut");
    if (event.has_idea_offered()) open_ideas_.insert(event.idea_offered().idea().title());
    for (const v1::Idea& idea : event.transitioned().taken()) {
      BOOST_TEST(open_ideas_.erase(idea.title()) == 1U, idea.title() << " was taken twice");
      seen_["another run's idea taken"] += int(event.stream() != stream::name_in_log(idea.run()));
    }
    seen_["answer refused"] += int(event.has_answer_refused());
    seen_["plan adopted"] += int(event.has_plan_adopted());
    seen_["plan refused"] += int(event.task_finished().reason().starts_with("its plan is refused"));
  }

  const std::string queue_{stream::ideas_id};
  dice dice_;
  census& seen_;
  const unsigned most_tasks_ = 3 + dice_.below(60);
  const unsigned most_depth_ = 1 + dice_.below(3);
  const formats::workflow_ptr flow_ = workflow_of(dice_.workflow(most_tasks_, most_depth_));
  std::map<std::string, simulated_run> runs_;
  std::map<std::string, account> accounts_;
  std::set<std::string> open_ideas_;
  unsigned tasks_ = 0;
  int titles_ = 0;
};

BOOST_AUTO_TEST_SUITE(fleet_properties_suite)

BOOST_AUTO_TEST_CASE(
    whatever_deciders_and_planners_answer_a_fleet_ends_within_its_limits_and_on_proof) {
  census seen;
  for (unsigned seed = 1; seed <= 1000; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { random_fleet(seed, seen).play(); }
  }
  // Otherwise the runs would prove little.
  for (const char* each : {"accepted", "blocked", "limits.tasks", "limits.depth", "answer refused",
                           "plan adopted", "plan refused", "another run's idea taken"}) {
    BOOST_TEST_MESSAGE(each << ": " << seen[each]);
    BOOST_TEST(seen[each] > 20, each << " is too rare");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
