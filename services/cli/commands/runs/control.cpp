#include "services/cli/running.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/follow/follow.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/arguments/project.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/cli/output/summary.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

int exit_code_of(v1::Outcome outcome) {
  switch (outcome) {
    case v1::OUTCOME_ACCEPTED: return 0;
    case v1::OUTCOME_REJECTED: return 10;
    case v1::OUTCOME_BLOCKED: return 11;
    case v1::OUTCOME_EXHAUSTED: return 12;
    case v1::OUTCOME_ESCALATED: return 13;
    case v1::OUTCOME_CANCELLED: return 14;
    default: return 1;
  }
}

involvement part_of(const client::client& api, const options& given) {
  return api.server().local() != nullptr || given.work ? involvement::work : involvement::watch;
}

status leave_worker_behind(const options& given, const std::string& run) {
  const home own = STET_TRY(home::find());
  STET_TRY(os::make_private_folder(own.root()));
  const os::descriptor log =
      STET_TRY(os::open(own.worker_log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  os::launch worker =
      os::own_program({"resume", run, "--background", "--work", "--slots", cat(given.slots)});
  if (!given.team.empty()) worker.arguments.push_back("--team=" + given.team);
  if (!given.server.empty()) worker.arguments.push_back("--server=" + given.server);
  for (const std::string& name : given.passed_env) worker.arguments.push_back("--pass-env=" + name);
  for (const std::string& name : given.secrets) worker.arguments.push_back("--secret=" + name);
  for (const std::string& name : given.offers) worker.arguments.push_back("--offers=" + name);
  for (const std::string& label : given.labels) worker.arguments.push_back("--label=" + label);
  worker.env["STET_HOME"] = own.root();
  worker.descriptors = {-1, -1, log.get()};
  STET_TRY(os::spawn(worker));
  return {};
}

result<int> detach(client::client& api, const options& given, v1::Run run) {
  if (part_of(api, given) == involvement::work && run.outcome() == v1::OUTCOME_UNSPECIFIED) {
    STET_TRY(leave_worker_behind(given, run.id()));
    // So that what is printed, and the caller's next look, do not say that there is no worker.
    const auto lacks_worker = [](const v1::Run::Task& task) {
      return task.unattended() && !task.external();
    };
    for (int looks = 0; looks < 200 && std::ranges::any_of(run.tasks(), lacks_worker); ++looks) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      run = STET_TRY(get_run(api, run.id()));
    }
  }
  if (given.json) {
    STET_TRY(print_run(api, given, run));
  } else {
    print_progress(cat("Watch it with `stet wait ", run.id(), "`.\n"));
    print(run.id() + "\n");
  }
  return 0;
}

result<int> see_through(client::client& api, const options& given, const v1::Run& run,
                        std::uint64_t after, involvement part) {
  if (given.detach) return detach(api, given, run);
  if (run.outcome() == v1::OUTCOME_UNSPECIFIED && !given.background) {
    print_progress(cat(palette(STDERR_FILENO)(tone::bold, "Run " + run.id()), " of ",
                       plain_line(run.workflow()), "\n"));
  }
  const v1::Run ended = STET_TRY(follow(api.server(), given, run, after, part));
  if (!given.json && !given.background && ended.sequence() > after) print_progress("\n");
  STET_TRY(print_run(api, given, ended));
  return exit_code_of(ended.outcome());
}

/// `prepare` uploads what the store lacks, and makes the request.
result<int> start_with(client::client& api, const options& given,
                       const std::function<result<v1::StartRequest>()>& prepare) {
  for (int tries_left = 10;; --tries_left) {
    const auto started = api.call<v1::StartResponse>(STET_TRY(prepare()));
    if (started) return see_through(api, given, started->run(), 0, part_of(api, given));
    if (tries_left == 0 || !client::lacks_artifact(started.failure())) return started.failure();
  }
}

result<int> print_standing(client::client& api, const options& given, const v1::Run& run) {
  if (given.json) {
    STET_TRY(print_run(api, given, run));
  } else {
    print(cat("Run ", run.id(), ": ", standing_of(run).text, " ", place_of(run),
              run.reason().empty() ? "" : ": ", plain_line(run.reason()), "\n"));
  }
  return 0;
}

}  // namespace

result<int> start_run(client::client& api, const options& given, const v1::StartRequest& request) {
  const v1::Run run = STET_TRY(api.call<v1::StartResponse>(request)).run();
  return see_through(api, given, run, 0, part_of(api, given));
}

result<int> run_command(const options& given) {
  if (!given.workflow.empty()) {
    client::client api = STET_TRY(connect_to(given));
    return start_with(api, given, [&] { return prepare_named_start(api, given); });
  }
  if (given.file.empty())
    return invalid(
        "name the workflow: its file, or one of the team's with --workflow; see `stet run --help`");
  const auto loaded = STET_TRY(load_workflow_file(given));
  if (!loaded) return 2;
  client::client api = STET_TRY(connect_to(given));
  return start_with(api, given, [&] { return prepare_start(api, given, *loaded); });
}

result<int> do_command(const options& given) {
  if (trim(given.text).empty())
    return invalid("say what to do, as in `stet do \"Add a --verbose flag\"`");
  options whole = given;
  whole.file = STET_TRY(find_project_workflow());
  whole.inputs.push_back("request=" + given.text);
  return run_command(whole);
}

result<int> fork_command(const options& given) {
  std::optional<formats::loaded_workflow> newer;
  if (!given.file.empty()) newer = STET_TRY(load_workflow_file(given));
  if (!given.file.empty() && !newer) return 2;
  client::client api = STET_TRY(connect_to(given));
  const v1::ForkRequest request = STET_TRY(prepare_fork(api, given, newer ? &*newer : nullptr));
  const v1::Run run = STET_TRY(api.call<v1::ForkResponse>(request)).run();
  return see_through(api, given, run, run.fork().sequence(), part_of(api, given));
}

result<int> resume_command(const options& given) {
  if (given.background) os::set_process_name("stet");
  client::client api = STET_TRY(connect_to(given));
  v1::Run run = STET_TRY(get_run(api, given.run));
  const std::uint64_t seen = run.sequence();
  if (run.paused() && !given.background) {
    STET_TRY(change<v1::ResumeResponse>(api, given, v1::ResumeRequest()));
    run = STET_TRY(get_run(api, given.run));
  }
  return see_through(api, given, run, seen, part_of(api, given));
}

result<int> wait_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  const v1::Run run = STET_TRY(get_run(api, given.run));
  return see_through(api, given, run, run.sequence(), involvement::watch);
}

result<int> pause_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  STET_TRY(change<v1::PauseResponse>(api, given, v1::PauseRequest()));
  return print_standing(api, given, STET_TRY(get_run(api, given.run)));
}

result<int> cancel_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::CancelRequest request;
  request.set_reason(valid_utf8(given.reason));
  STET_TRY(change<v1::CancelResponse>(api, given, request));
  // If the run's worker is dead, taking its place is what confirms that its processes are gone.
  const v1::Run run = STET_TRY(get_run(api, given.run));
  // A child's worker would also take up the rest of its tree.
  const involvement part = run.parent().empty() ? part_of(api, given) : involvement::watch;
  return print_standing(api, given, STET_TRY(follow(api.server(), given, run, UINT64_MAX, part)));
}

result<int> signal_command(const options& given) {
  v1::SignalRequest request;
  request.set_event(valid_utf8(given.event));
  request.set_subject(valid_utf8(given.subject));
  request.set_data_json(STET_TRY(data_of(given)));
  client::client api = STET_TRY(connect_to(given));
  const std::uint64_t sequence = STET_TRY(change<v1::SignalResponse>(api, given, request));
  // A task's token may have died with the state that the event left, so nothing more is asked.
  print_result(given, {{"id", given.run}, {"event", given.event}, {"sequence", sequence}},
               cat("Run ", given.run, " took `", given.event, "`"));
  return 0;
}

}  // namespace stet::cli
