// The commands that begin and end an agent's life in a terminal, or join it there.

#include "services/cli/commands/agents/agent_lifecycle.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "os/system.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/session.hpp"
#include "services/protocol/workers.hpp"
#include "services/terminal/minder.hpp"
#include "services/terminal/programs.hpp"
#include "services/terminal/tmux.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

v1::Worker worker_for(const terminal::launch& how) {
  v1::Worker made;
  *made.mutable_queues() = how.terminal.queues();
  for (const auto& [name, content] :
       {std::pair("agent", how.address), std::pair("model", how.terminal.model())}) {
    if (content.empty()) continue;
    v1::Label& label = *made.add_labels();
    label.set_name(name);
    label.set_value(content);
  }
  return made;
}

result<std::shared_ptr<void>> serve_queues(const terminal::berth& place,
                                           const terminal::launch& how,
                                           const client::endpoint& server) {
  worker::settings terms = STET_TRY(worker_settings(server, {.slots = 1}));
  terms.serves.MergeFrom(worker_for(how));
  terms.agent = how.address;
  terms.warn = os::log;
  std::shared_ptr<void> working =
      STET_TRY(worker::worker::start(place.folder() / "worker", std::move(terms)));
  if (!working) return fail(errc::unavailable, "its last worker has yet to end; try again shortly");
  return working;
}

result<terminal::launch> launch_of(const options& given, const client::endpoint& server) {
  STET_TRY(operations::check_agent_name(given.agent));
  terminal::launch how{given.agent,
                       server.local() != nullptr ? "" : server.url(),
                       {},
                       given.like,
                       os::own_environment()};
  server.caller().write_to(how.env);
  const fs::path folder = STET_TRY(os::full_path(given.folder.empty() ? "." : given.folder));
  if (!is_utf8(cat(folder.native(), join(given.program))))
    return invalid("an agent's command and folder must be UTF-8");
  if (std::error_code unreadable; !fs::is_directory(folder, unreadable))
    return invalid("there is no folder ", folder.native(), "; make it, or change --folder");
  const std::string& program = given.program.front();
  const bool is_path = program.find('/') != std::string::npos;
  if (!os::find_program(program, is_path ? folder.native() : os::env("PATH").value_or("")) &&
      !(program.starts_with('/') && ::access(program.c_str(), X_OK) == 0))
    return invalid("there is no program `", program, "` ",
                   is_path ? "from " + folder.native() : "on the PATH",
                   "; give the command after `--`, word by word");
  how.terminal.set_folder(folder);
  how.terminal.mutable_command()->Add(given.program.begin(), given.program.end());
  for (const std::string& each : given.talk) how.terminal.add_talk(valid_utf8(each));
  for (const std::string& each : given.queues) how.terminal.add_queues(valid_utf8(each));
  how.terminal.set_instructions(valid_utf8(given.instructions));
  how.terminal.set_model(valid_utf8(given.model));
  STET_TRY(check_offer(worker_for(how)));
  return how;
}

/// A minder calls as whoever starts it, which a task or an agent cannot be.
status check_is_person(client::client& api) {
  STET_TRY(api.call<v1::WorkersResponse>(v1::WorkersRequest()));
  return {};
}

}  // namespace

int run_minder(const std::string& address, bool resumes) {
  const auto mask_for = [](const os::environment& env) {
    return [env](std::string_view screen) { return without_secrets(std::string(screen), env); };
  };
  return terminal::minder::run(address, resumes, {mask_for, serve_queues});
}

void resume_agents_after_boot() {
  const result<home> own = home::find();
  if (!own || os::env("STET_RUN") || os::env("STET_AGENT")) return;
  for (const error& each : terminal::minder::resume_after_boot(*own))
    print_progress(cat("stet: ", plain_line(each.message), "\n"));
}

result<int> agent_start_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  const terminal::launch how = STET_TRY(launch_of(given, api.server()));
  const terminal::berth place(STET_TRY(home::find()), how.address);
  STET_TRY(terminal::program_for(how, place));
  STET_TRY(check_is_person(api));
  STET_TRY(terminal::minder::start(place, how, false));
  print_result(given, record_of(STET_TRY(get_agent(api, how.address))),
               cat("Started ", how.address));
  if (!given.json)
    print_progress(cat("Join it with `stet attach ", how.address,
                       "`, or type at it with `stet agent prompt ", how.address, " TEXT`.\n"));
  return 0;
}

result<int> agent_resume_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  STET_TRY(check_is_person(api));
  const home own = STET_TRY(home::find());
  std::vector<terminal::berth> places = terminal::berth::all_in(own);
  if (!given.agent.empty()) {
    STET_TRY(operations::check_address(given.agent));
    places = {terminal::berth(own, given.agent)};
    if (!places.front().has_launch())
      return fail(errc::not_found, "this home has no agent `", given.agent,
                  "` to bring back; start one with `stet agent start`");
  }
  std::erase_if(places, std::mem_fn(&terminal::berth::is_minded));
  if (places.empty() && !given.json) print_progress("No agent of this home needs bringing back.\n");
  std::vector<std::string> failures;
  for (const terminal::berth& place : places) {
    const result<terminal::launch> how = place.load();
    if (const status back = terminal::minder::resume(place); !back || !how) {
      failures.push_back(back.failure().message);
    } else {
      print_result(given, {{"name", how->address}}, "Resumed " + how->address);
    }
  }
  if (!failures.empty()) return fail(errc::failed_precondition, join(failures, "\n"));
  return 0;
}

result<int> agent_stop_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::StopAgentRequest request;
  request.set_request_id(os::random_hex());
  request.set_agent(valid_utf8(given.agent));
  request.set_reason(valid_utf8(given.reason));
  request.set_wait_ms(60'000);
  if (!STET_TRY(api.call<v1::StopAgentResponse>(request)).confirmed())
    return fail(errc::unavailable, "`", given.agent,
                "` is to stop, and its host has yet to confirm that; see `stet agent list`");
  const v1::Agent agent = STET_TRY(get_agent(api, given.agent));
  // One that had died has left its environment behind, to come back with.
  if (const terminal::berth place(STET_TRY(home::find()), given.agent);
      agent.terminal().home() == place.at().root().native() && !place.is_minded()) {
    place.forget_launch();
    place.tidy();
  }
  print_result(given, record_of(agent),
               cat(agent.address(), " is not running: ", plain_line(agent.seen().detail())));
  return 0;
}

result<int> attach_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::ScreenRequest look;
  look.set_request_id(os::random_hex());
  look.set_agent(valid_utf8(given.agent));
  const v1::Agent agent = STET_TRY(get_agent(api, given.agent));
  const v1::Terminal& there = agent.terminal();
  const terminal::berth place(STET_TRY(home::find()), agent.address());
  if (agent.alive() && agent.has_terminal() &&
      (there.host() != os::host_name() || there.home() != place.at().root().native()))
    return fail(
        errc::failed_precondition, "`", agent.address(), "` is on ", there.host(),
        "; join it with `",
        there.host() == os::host_name() ? "" : cat("ssh -t ", shell_word(there.host()), " "),
        "STET_HOME=", shell_word(there.home()), " stet attach ", agent.address(),
        given.read_only ? " --read-only" : "",
        api.server().local() != nullptr ? "" : " --server " + shell_word(api.server().url()),
        "`, or from here use `stet agent read` and `stet agent prompt`");
  if (agent.alive() && agent.has_terminal() && ::isatty(STDIN_FILENO) == 0)
    return fail(
        errc::failed_precondition,
        "attaching needs a terminal; without one use `stet agent read` and `stet agent prompt`");
  look.set_marks_seen(!given.read_only);
  STET_TRY(api.call<v1::ScreenResponse>(look));
  return terminal::tmux(place).attach(given.read_only);
}

}  // namespace stet::cli
