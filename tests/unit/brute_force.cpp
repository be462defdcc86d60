#include "tests/unit/brute_force.hpp"

#include <deque>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/workflow_test/scripted_results.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

const limits bounds;

/// A run, and what its events so far have shown.
struct world {
  aggregates::offline_stream run{{"team", "r"}, bounds, [](const std::string& digest) {
                                   return result<std::string>(invalid(digest));
                                 }};
  time_us now = 1;
  bool judged = false;

  const run::state& state() const { return run.state(); }

  /// Two worlds with the same key have the same future.
  std::string key() const {
    const v1::PlaceRow& place = *state().place;
    const std::string& subject = place.subject().digest();
    std::string text = cat(place.previous(), " ", judged, place.has_wait(), place.approvals_size(),
                           place.deciding().strikes(), place.questions_size());
    for (const auto& entry : place.path())
      text += cat(" ", entry.state(), entry.deadline_us() == 0 ? 0 : entry.deadline_us() - now);
    for (const auto& [name, each] : run.flow().states) {
      if (each.max_visits) text += cat(" ", state().visits[name].count());
    }
    for (const auto& row : state().tasks) {
      if (run::is_unfinished(*row)) text += " " + row->name();
    }
    for (const auto& row : state().evidence) {
      const v1::Evidence& made = row->evidence();
      if (made.subject() == subject) text += cat(made.findings_size(), made.facts().json());
    }
    return text +
           cat(std::ranges::count(state().review->failures(), subject, &v1::Failure::subject));
  }
};

class search {
 public:
  explicit search(const workflow::model_ptr& flow) {
    for (const workflow::state* each : flow->all_states()) {
      for (const workflow::cell_route& route : workflow::routes_of(*each))
        routes_[route.way->number] = route;
    }
    for (const bool flag : {false, true}) {
      numbers_.clear();
      world first;
      first.run.go_by(flow);
      must(send(first,
                run::start{.input = value::map{{"flag", flag}}, .base = std::string(empty_digest)},
                v1::Actor::KIND_USER));
      for (note(std::move(first), std::nullopt); !due_.empty(); due_.pop_front())
        expand(due_.front().first, due_.front().second);
      if (!flow->input_schemas.contains("guarded")) break;
    }
  }

  behaviour conclude() && {
    while (!ending_.empty()) {
      const std::size_t next = ending_.back();
      ending_.pop_back();
      if (!std::exchange(nodes_[next].can_end, true))
        std::ranges::copy(nodes_[next].sources, std::back_inserter(ending_));
    }
    for (const node& each : nodes_) {
      if (!each.can_end) found_.traps.insert(each.state);
    }
    return std::move(found_);
  }

 private:
  struct node {
    std::string state;
    std::vector<std::size_t> sources;
    bool can_end = false;
  };

  status send(world& to, run::action what, v1::Actor::Kind kind, const std::string& name = "") {
    aggregates::decision made =
        must(to.run.decide({std::move(what), stream::actor(kind, name)}, to.now));
    auto route = made.followed.begin();
    for (std::size_t at = 0; at < made.events.size(); ++at) {
      const v1::Event& event = made.events[at];
      const v1::Transitioned& move = event.transitioned();
      if (event.has_subject_changed()) to.judged = false;
      if (!event.has_transitioned()) continue;
      for (const auto& entry : move.entered()) found_.states.insert(entry.state());
      // The guard on `accepted` records a judgment too, so only these events tell of a state's.
      to.judged = to.judged || move.event() == "passed" || move.event() == "failed" ||
                  move.event() == "incomplete" || move.approves();
      if (route == made.followed.end() || routes_.at(*route).event != move.event()) continue;
      if (routes_.at(*route).way->to == "accepted" && workflow::is_engine_event(move.event()) &&
          !to.judged)
        found_.unjudged_acceptances.insert(*route);
      ++route;
    }
    found_.routes.insert(made.followed.begin(), made.followed.end());
    to.run.apply(made);
    const v1::WaitBegan& wait = to.state().place->wait();
    to.judged =
        to.judged || (!wait.event().empty() && wait.event() != "done" && wait.event() != "error");
    return made.verdict;
  }

  void note(world reached, std::optional<std::size_t> from) {
    if (reached.state().ended()) {
      if (from) ending_.push_back(*from);
      return;
    }
    const auto [known, is_new] = numbers_.emplace(reached.key(), nodes_.size());
    if (is_new) {
      nodes_.push_back({reached.state().at()});
      due_.emplace_back(std::move(reached), known->second);
    }
    if (from) nodes_[known->second].sources.push_back(*from);
  }

  /// A move that is refused leads nowhere.
  void try_move(world next, std::size_t from, run::action what, v1::Actor::Kind kind,
                const std::string& name = "") {
    if (send(next, std::move(what), kind, name)) note(std::move(next), from);
  }

  void expand(const world& here, std::size_t number) {
    // It is going round by itself, and has filled a batch.
    if (here.state().head->yielded()) return spin(here, number);
    const std::vector<std::string> named =
        workflow::named_events(here.run.flow().states.at(here.state().at()));
    for (const std::string& event : named)
      try_move(here, number, run::signal{event}, v1::Actor::KIND_USER);
    for (const auto& row : here.state().tasks) {
      if (row->status() == v1::TASK_STATUS_QUEUED) try_task(here, number, row->name(), named);
    }
    if (const time_us due = run::wake_time(here.state()); due != 0) {
      world later = here;
      later.now = due;
      try_move(std::move(later), number, stream::tick(), v1::Actor::KIND_ENGINE);
    }
  }

  /// Only a timeout can still come between, since no move of a person's is open to such a run.
  void spin(const world& here, std::size_t number) {
    const auto& path = here.state().place->path();
    if (path.size() < 2 || path[0].deadline_us() == 0) return;
    world later = here;
    later.now = path[0].deadline_us();
    try_move(std::move(later), number, stream::tick(), v1::Actor::KIND_ENGINE);
  }

  void try_task(world here, std::size_t number, const std::string& name,
                const std::vector<std::string>& named) {
    must(send(here, run::claim{.task = name}, v1::Actor::KIND_WORKER));
    const workflow::task& task = here.run.flow().task_for(name);
    const v1::TaskRow& row = here.state().tasks[name];
    std::vector<workflow_test::scripted_result> results = {{.exit_code = 1}};
    if (!task.decides) results.emplace_back();
    if (!task.evidence.empty()) results.push_back({.unhealthy = "missing"});
    for (const std::string& event : named) {
      if (task.decides) {
        results.push_back({.output = value::map{{"event", event}}});
      } else {
        try_move(here, number,
                 run::signal{.event = event, .sender = run::attempt_of(here.state(), row)},
                 v1::Actor::KIND_TASK, name);
      }
    }
    for (const workflow_test::scripted_result& each : results)
      try_move(here, number, must(workflow_test::attempt_result(here.run, row, each)),
               v1::Actor::KIND_WORKER);
  }

  std::map<std::size_t, workflow::cell_route> routes_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<node> nodes_;
  std::deque<std::pair<world, std::size_t>> due_;
  /// Nodes that are known to lead to an end.
  std::vector<std::size_t> ending_;
  behaviour found_;
};

}  // namespace

behaviour search_by_brute_force(const workflow::model_ptr& flow) { return search(flow).conclude(); }

}  // namespace stet::testing
