#include "core/workflow_test/test_runner.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/authority/sender.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/json.hpp"
#include "core/workflow_test/scripted_results.hpp"

namespace stet::workflow_test {
namespace {

/// The limits of a run end it long before.
constexpr std::size_t most_steps = 1'000'000;

result<std::string> nothing_stored(const std::string& /*digest*/) {
  return invalid("the workflow reads a file of the subject, and a test has none");
}

/// Plays the workers, the people and the clock.
class test_runner {
 public:
  test_runner(const workflow::model_ptr& flow, const script& test, const limits& bounds)
      : test_(test), run_({"test", "test"}, bounds, nothing_stored) {
    run_.go_by(flow);
  }

  test_result execute() && {
    if (const status played = play(); !played) made_.faults.push_back(played.failure().message);
    const v1::RunEnded& end = state().place->end();
    made_.outcome = state().ended() ? word(end.outcome()) : "waiting";
    made_.reason = end.reason();
    if (made_.faults.empty()) compare();
    return std::move(made_);
  }

 private:
  const run::state& state() const { return run_.state(); }

  status play() {
    STET_TRY(send(run::start{.input = test_.input, .base = std::string(empty_digest)},
                  v1::Actor::KIND_USER));
    for (std::size_t steps = 0; !state().ended(); ++steps) {
      if (steps == most_steps) return invalid("the run has not ended after ", most_steps, " steps");
      if (STET_TRY(work())) continue;
      if (next_event_ == test_.events.size()) break;
      STET_TRY(send_event(test_.events[next_event_++]));
    }
    if (next_event_ == test_.events.size()) return {};
    return invalid("the run ended ", word(state().place->end().outcome()), " before `",
                   test_.events[next_event_].name, "` could be sent");
  }

  status send(run::action action, v1::Actor::Kind kind, const std::string& name = "") {
    aggregates::decision made =
        STET_TRY(run_.decide({std::move(action), stream::actor(kind, name)}, now_));
    run_.apply(made);
    made_.followed.insert(made.followed.begin(), made.followed.end());
    for (const v1::Event& event : made.events) {
      if (!event.transitioned().entered().empty()) made_.path.push_back(event.transitioned().to());
      if (event.has_answer_refused()) made.verdict = invalid(event.answer_refused().reason());
    }
    return made.verdict;
  }

  /// An element has its own results, or else takes its task's next. The base is always clean.
  scripted_result next_result(const v1::TaskRow& row) {
    auto found = test_.results.find(row.name());
    if (found == test_.results.end())
      found = test_.results.find(workflow::task_name_in(row.name()));
    if (found == test_.results.end() || found->second.empty() || row.visit() == 0) return {};
    const std::vector<scripted_result>& all = found->second;
    return all[std::min(used_[found->first]++, all.size() - 1)];
  }

  const v1::Question* question_about(const std::string& task) const {
    const auto& open = state().place->questions();
    const auto found = std::ranges::find(open, task, &v1::Question::task);
    return found != open.end() ? &*found : nullptr;
  }

  bool can_be_done(const v1::TaskRow& row) const {
    if (run_.flow().task_for(row.name()).decides || hanging_.contains({row.name(), row.visit()}))
      return false;
    const v1::Question* asked = question_about(row.name());
    return row.status() == v1::TASK_STATUS_QUEUED || run::awaits_child(row) ||
           (asked != nullptr && asked->kind() == v1::Question::KIND_TASK);
  }

  /// Does one thing that needs no event, and tells whether there was any.
  result<bool> work() {
    const v1::TaskRow* next = nullptr;
    bool is_due = state().head->yielded();
    for (const auto& row : state().tasks) {
      is_due = is_due || row->status() == v1::TASK_STATUS_RETRYING;
      const bool is_earlier =
          next == nullptr || workflow::index_in(row->name()) < workflow::index_in(next->name());
      if (is_earlier && can_be_done(*row)) next = &*row;
    }
    if (next != nullptr) STET_TRY(do_task(v1::TaskRow(*next)));
    if (next == nullptr && is_due) STET_TRY(let_time_pass());
    return next != nullptr || is_due;
  }

  status do_task(const v1::TaskRow& row) {
    const scripted_result scripted = next_result(row);
    if (scripted.hangs) {
      hanging_.emplace(row.name(), row.visit());
      return row.status() == v1::TASK_STATUS_QUEUED ? claim(row.name()) : status();
    }
    if (const v1::Question* asked = question_about(row.name())) {
      return send(inbox::respond{.question = asked->id(),
                                 .event = scripted.exit_code == 0 ? "succeeded" : "failed",
                                 .data = scripted.output.value_or(value())},
                  v1::Actor::KIND_USER);
    }
    if (!run::awaits_child(row)) return attempt(row.name(), scripted);
    for (v1::Letter& each : child_letters(run_, row, scripted))
      STET_TRY(send(stream::receive{std::move(each)}, v1::Actor::KIND_RUN, row.child().run()));
    return {};
  }

  status claim(const std::string& task) {
    const auto& required = state().tasks[task].queued().capabilities();
    return send(run::claim{.task = task, .offers = {required.begin(), required.end()}},
                v1::Actor::KIND_WORKER);
  }

  status attempt(const std::string& task, const scripted_result& scripted) {
    STET_TRY(claim(task));
    const v1::AttemptId id = run::attempt_of(state(), state().tasks[task]);
    if (!scripted.sends.empty())
      STET_TRY(
          send(run::signal{.event = scripted.sends, .sender = id}, v1::Actor::KIND_TASK, task));
    if (!run::is_running(state(), id)) return {};
    run::finish ended = STET_TRY(attempt_result(run_, state().tasks[task], scripted));
    return send(std::move(ended), v1::Actor::KIND_WORKER);
  }

  status let_time_pass() {
    time_us due = run::wake_time(state());
    run::action next = stream::tick();
    for (const auto& row : state().tasks) {
      if (row->status() != v1::TASK_STATUS_RUNNING ||
          (due != 0 && due <= row->attempt().deadline_us()))
        continue;
      due = row->attempt().deadline_us();
      next = run::expire{run::attempt_of(state(), *row)};
    }
    if (due == 0) return invalid("nothing has a timeout");
    now_ = std::max(now_, due);
    return send(std::move(next), v1::Actor::KIND_ENGINE);
  }

  status send_event(const scripted_event& event) {
    const std::string from = state().at();
    const status taken = deliver(event);
    if (event.refused && taken)
      return invalid("`", event.name, "` was taken in `", from, "`, and should have been refused");
    return taken || event.refused ? status()
                                  : invalid("in `", from, "`: ", taken.failure().message);
  }

  bool is_deciders(const std::string& event, const std::string& role) const {
    const workflow::state& here = run_.flow().states.at(state().at());
    for (const workflow::state* row = &here; row != nullptr; row = row->parent) {
      for (const workflow::cell_route& each : workflow::routes_of(*row)) {
        if (each.event == event &&
            std::ranges::count(authority::senders_of(*each.way, here), role) > 0)
          return true;
      }
    }
    return false;
  }

  /// As the answer of whoever is asked, if that can give it, and otherwise as a signal.
  status deliver(const scripted_event& event) {
    if (event.name == "timeout") return let_time_pass();
    if (const std::string decision = state().place->wait().decision();
        !decision.empty() && event.data.is_null())
      return attempt(decision,
                     {.output = value::map{{"event", event.name}, {"reason", event.reason}}});
    for (const v1::Question& asked : state().place->questions()) {
      if (std::ranges::count(asked.options(), event.name, &v1::Question::Option::name) > 0 ||
          (std::ranges::count(asked.closed(), event.name, &v1::Question::Option::name) > 0 &&
           is_deciders(event.name, asked.role())))
        return send(inbox::respond{asked.id(), event.name, event.reason, "", event.data},
                    v1::Actor::KIND_USER);
    }
    return send(run::signal{event.name, event.data}, v1::Actor::KIND_USER);
  }

  void compare() {
    const expectation& expected = test_.expected;
    const auto differs = [&](std::string_view noun, const std::string& is,
                             const std::string& should) {
      if (is != should)
        made_.faults.push_back(cat("the ", noun, " is ", is, ", and should be ", should));
    };
    if (expected.path)
      differs("path", cat("[", join(made_.path), "]"), cat("[", join(*expected.path), "]"));
    if (expected.outcome) differs("outcome", made_.outcome, *expected.outcome);
    if (made_.reason.find(expected.reason) == std::string::npos)
      made_.faults.push_back(cat("the reason lacks ", show(expected.reason)));
    const result<value> output = run_.open(state().place->end().output());
    if (expected.output && !(output && *output == *expected.output))
      differs("output", output ? to_json(*output) : "unreadable", to_json(*expected.output));
  }

  const script& test_;
  aggregates::offline_stream run_;
  time_us now_ = 1;
  std::size_t next_event_ = 0;
  std::map<std::string, std::size_t> used_;
  std::set<std::pair<std::string, std::uint32_t>> hanging_;
  test_result made_;
};

}  // namespace

test_result run_test(const workflow::model_ptr& flow, const script& test, const limits& bounds) {
  return test_runner(flow, test, bounds).execute();
}

}  // namespace stet::workflow_test
