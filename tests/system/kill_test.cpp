// Kills the real server and the real worker at random moments while they carry runs to their ends.
// STET_KILLS and STET_SEED change how often, and when.
#define BOOST_TEST_MODULE kill

#include <sys/wait.h>

#include <csignal>
#include <random>

#include "base/text.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "services/client/client.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;

// Each task notes that it ran, and leaves a process behind that only a keeper can find.
constexpr const char* workflow = R"yaml(
stet: 1
name: survivor
x-task: &task
  retry: {attempts: 1000, backoff: 0s}
  run: |
    echo "$STET_RUN $STET_TASK $STET_VISIT $STET_ATTEMPT" >>"$TRACE"
    (setsid sleep 600 &)
    seq 1000
    [ "$STET_TASK" != edit ] || echo "$STET_VISIT" >>edits
    sleep 0.02
    [ "$STET_TASK" != check ] || [ "$(cat edits)" = "$(seq 3)" ]
roles:
  coder: {kind: agent, may: [edit], <<: *task}
  ci: {kind: runner, <<: *task}
contract:
  evidence: {e: {from: check, format: exit}}
  claims: {each-edit-landed-once: evidence.e.code == 0}
initial: work
states:
  work:
    max_visits: 3
    tasks: {edit: {role: coder}, left: {role: ci, needs: edit}, right: {role: ci, needs: edit}}
    on: {done: verify}
  verify:
    tasks: {check: {role: ci}}
    judge: true
    on: {passed: accepted, failed: work}
)yaml";

unsigned setting(const char* name, unsigned otherwise) {
  return number_in<unsigned>(os::env(name).value_or("")).value_or(otherwise);
}

/// A client that keeps all that it is shown or told of one run.
class witness {
 public:
  witness(const client::endpoint& server, std::string run)
      : api_(server, {.retries_for = {}}), run_(std::move(run)) {}

  void look() {
    v1::LogRequest request;
    request.set_run(run_);
    request.set_after(seen_.size());
    if (const auto page = api_.call<v1::LogResponse>(request)) {
      for (const auto& entry : page->entries()) seen_.push_back(entry.hash());
    }
    // A change that does nothing, and is sent again until it is acknowledged.
    v1::ResumeRequest change;
    change.set_run(run_);
    change.set_request_id(cat("change-", acknowledged_.size()));
    if (const auto answer = api_.call<v1::ResumeResponse>(change))
      acknowledged_[change.request_id()] = answer->sequence();
  }

  /// Checks the run's final log against all that, and gives it.
  std::vector<v1::Event> verify(client::client& api) const {
    v1::LogRequest request;
    request.set_run(run_);
    std::vector<v1::Event> events;
    const auto log = must(api.call<v1::LogResponse>(request));
    for (const auto& entry : log.entries()) {
      if (events.size() < seen_.size())
        BOOST_TEST(entry.hash() == seen_[events.size()], "an event that was seen has changed");
      events.push_back(entry.event());
    }
    BOOST_TEST(events.size() >= seen_.size(), "events that were seen are lost");
    for (const auto& [id, sequence] : acknowledged_) {
      BOOST_TEST(events.at(sequence - 1).request_id() == id, "an acknowledged change is lost");
      BOOST_TEST(std::ranges::count(events, id, &v1::Event::request_id) == 1,
                 "a change was applied twice");
    }
    return events;
  }

 private:
  client::client api_;
  std::string run_;
  std::vector<std::string> seen_;
  std::map<std::string, std::uint64_t> acknowledged_;
};

struct trial {
  trial() {
    must(os::write_file(folder / "flow.yaml", workflow));
    env.erase("STET_SERVER");
    env["STET_HOME"] = folder / "home";
    env["TRACE"] = folder / "trace";
  }
  ~trial() { best_effort(os::capture(stet({"stop"}))); }

  os::launch stet(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), os::own_path().parent_path() / "stet");
    return {.arguments = std::move(arguments), .env = env, .folder = folder};
  }

  bool kill_server() const {
    const auto socket = os::connect_unix(folder / "home/server.sock");
    return socket && ::kill(os::peer_of(socket->get()), SIGKILL) == 0;
  }

  /// Processes of tasks, and their keepers.
  std::ptrdiff_t leftovers(bool counts_spawner = true) const {
    return std::ranges::count_if(os::processes_with("TRACE", env.at("TRACE")), [&](pid_t id) {
      if (!counts_spawner && os::read_or_empty(cat("/proc/", id, "/comm")) == "stet-spawner\n")
        return false;
      const auto arguments = os::read_file(cat("/proc/", id, "/cmdline"));
      return arguments && !arguments->empty() &&
             arguments->find("internal-server") == std::string::npos;
    });
  }

  /// Gives how often it killed the worker.
  int harass(const std::string& run, bool spare_worker) {
    int worker_kills = 0;
    pid_t worker = must(os::spawn(stet({"run", "flow.yaml", "--id", run})));
    while (!os::await_exit(worker, std::chrono::microseconds(chance() % 150'000))) {
      const unsigned victims = spare_worker ? 1 : 1 + chance() % 3;
      if (kills >= wanted_kills) continue;
      if ((victims & 1U) != 0 && kill_server()) ++kills;
      if ((victims & 2U) == 0) continue;
      ::kill(worker, SIGKILL);
      os::wait_for(worker);
      ++kills;
      ++worker_kills;
      BOOST_REQUIRE_MESSAGE(eventually([&] { return leftovers() == 0; }),
                            "processes outlived their worker");
      // The same request attaches, whether or not the last one got as far as starting the run.
      worker = must(os::spawn(stet({"run", "flow.yaml", "--id", run})));
    }
    const int ending = os::wait_for(worker);
    // A command gives up on a server that is killed under it five times as it starts.
    if (WEXITSTATUS(ending) == 1) return worker_kills + 1 + harass(run, spare_worker);
    BOOST_TEST(ending == 0, "the run was not accepted");
    // The spawner ends when it finds its worker gone.
    BOOST_TEST(leftovers(false) == 0);
    BOOST_TEST(eventually([&] { return leftovers() == 0; }));
    return worker_kills;
  }

  void check_executions(const std::string& run, const std::vector<v1::Event>& events,
                        int worker_kills) const {
    std::map<std::string, std::uint32_t> finished_by;
    for (const v1::Event& event : events) {
      const v1::TaskFinished& done = event.task_finished();
      if (event.has_task_finished())
        BOOST_TEST(
            finished_by.emplace(cat(run, " ", done.task(), " ", done.visit()), done.end().attempt())
                .second);
    }
    BOOST_TEST(finished_by.size() == 12U);
    std::set<std::string_view> executions;
    const std::string trace = must(os::read_file(folder / "trace"));
    for (const std::string_view line : split(trace, '\n')) {
      if (!line.starts_with(run + " ")) continue;
      const std::string task(line.substr(0, line.rfind(' ')));
      BOOST_TEST(executions.insert(line).second, "one attempt ran twice: " << line);
      BOOST_TEST(std::stoul(std::string(line.substr(task.size()))) <= finished_by.at(task),
                 "a finished task ran again: " << line);
    }
    // Only a dead worker loses attempts, and it has two in hand at most.
    BOOST_TEST(executions.size() <= 12U + 2 * worker_kills);
  }

  const unsigned wanted_kills = setting("STET_KILLS", os::env("CI") ? 80 : 200);
  const unsigned seed = setting("STET_SEED", 1);
  std::mt19937 chance{seed};
  unsigned kills = 0;
  os::scratch_folder scratch = must(os::scratch_folder::make());
  const fs::path folder = scratch.path();
  os::environment env = os::own_environment();
};

BOOST_FIXTURE_TEST_CASE(nothing_is_lost_repeated_or_left_behind, trial) {
  const client::endpoint server =
      must(client::endpoint::make(cat("unix:", folder.native(), "/home/server.sock"), {}, {}));
  int runs = 0;
  for (; kills < wanted_kills; ++runs) {
    const std::string run = cat("r", runs);
    BOOST_TEST_INFO_SCOPE("seed " << seed << ", run " << run);
    witness watching(server, run);
    std::jthread looking([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(10ms)) watching.look();
    });
    const int worker_kills = harass(run, runs % 3 == 0);
    looking = {};

    const os::captured rebuilt = must(os::capture(stet({"rebuild", "--json"})));
    BOOST_TEST(mentions(rebuilt.output, R"("identical":true)"));
    client::client api(server);
    check_executions(run, watching.verify(api), worker_kills);
  }
  BOOST_TEST_MESSAGE(kills << " kills over " << runs << " runs");
}

}  // namespace
}  // namespace stet::testing
