// `stet agent start`, `stop` and `resume`: the life of an agent in a terminal.

#include "services/cli/commands/agents/agent_lifecycle.hpp"

#include <unistd.h>

#include "core/mail/address.hpp"
#include "services/cli/arguments/masking.hpp"
#include "services/cli/arguments/worker_flags.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/remote/agents.hpp"
#include "services/protocol/workers.hpp"
#include "services/terminal/programs.hpp"
#include "services/terminal/supervisor.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

struct agent_start_options : common_options {
  std::string agent;
  std::vector<std::string> program;
  std::vector<std::string> talk;
  std::vector<std::string> queues;
  std::string instructions;
  std::string model;
  std::string like;
  std::string folder;
};

struct agent_stop_options : common_options {
  std::string agent;
  std::string reason;
};

v1::Worker worker_for(const terminal::launch& launch) {
  v1::Worker made;
  *made.mutable_queues() = launch.terminal.queues();
  for (const auto& [name, content] :
       {std::pair("agent", launch.address), std::pair("model", launch.terminal.model())}) {
    if (content.empty()) continue;
    v1::Label& label = *made.add_labels();
    label.set_name(name);
    label.set_value(content);
  }
  return made;
}

result<std::shared_ptr<void>> serve_queues(const terminal::state_folder& place,
                                           const terminal::launch& launch,
                                           const client::endpoint& server) {
  worker::settings terms = STET_TRY(worker_settings(server, {.slots = 1}));
  terms.serves.MergeFrom(worker_for(launch));
  terms.agent = launch.address;
  terms.warn = os::log;
  std::shared_ptr<void> working =
      STET_TRY(worker::worker::start(place.folder() / "worker", std::move(terms)));
  if (!working) return fail(errc::unavailable, "its last worker has yet to end; try again shortly");
  return working;
}

result<terminal::launch> launch_of(const agent_start_options& options,
                                   const client::endpoint& server) {
  STET_TRY(mail::check_agent_name(options.agent));
  terminal::launch how{options.agent,
                       server.local() != nullptr ? "" : server.url(),
                       {},
                       options.like,
                       os::own_environment()};
  server.caller().write_to(how.env);
  const fs::path folder = STET_TRY(os::full_path(options.folder.empty() ? "." : options.folder));
  if (!is_utf8(cat(folder.native(), join(options.program))))
    return invalid("an agent's command and folder must be UTF-8");
  if (std::error_code unreadable; !fs::is_directory(folder, unreadable))
    return invalid("there is no folder ", folder.native(), "; make it, or change --folder");
  const std::string& program = options.program.front();
  const bool is_path = program.find('/') != std::string::npos;
  if (!os::find_program(program, is_path ? folder.native() : os::env("PATH").value_or("")) &&
      !(program.starts_with('/') && ::access(program.c_str(), X_OK) == 0))
    return invalid("there is no program `", program, "` ",
                   is_path ? "from " + folder.native() : "on the PATH",
                   "; give the command after `--`, word by word");
  how.terminal.set_folder(folder);
  how.terminal.mutable_command()->Add(options.program.begin(), options.program.end());
  for (const std::string& each : options.talk) how.terminal.add_talk(valid_utf8(each));
  for (const std::string& each : options.queues) how.terminal.add_queues(valid_utf8(each));
  how.terminal.set_instructions(valid_utf8(options.instructions));
  how.terminal.set_model(valid_utf8(options.model));
  STET_TRY(check_offer(worker_for(how)));
  return how;
}

/// A minder calls as whoever starts it, which a task or an agent cannot be.
status check_is_person(client::client& api) {
  STET_TRY(api.call<v1::WorkersResponse>(v1::WorkersRequest()));
  return {};
}

result<int> agent_start_command(const agent_start_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const terminal::launch how = STET_TRY(launch_of(options, api.server()));
  const terminal::state_folder place(STET_TRY(home::find()), how.address);
  STET_TRY(terminal::program_for(how, place));
  STET_TRY(check_is_person(api));
  STET_TRY(terminal::supervisor::start(place, how, false));
  print_result(options, record_of(STET_TRY(get_agent(api, how.address))),
               cat("Started ", how.address));
  print_hint(options, "Join it with `stet attach ", how.address,
             "`, or type at it with `stet agent prompt ", how.address, " TEXT`.");
  return 0;
}

result<int> agent_resume_command(const agent_stop_options& options) {
  client::client api = STET_TRY(connect_to(options));
  STET_TRY(check_is_person(api));
  const home own = STET_TRY(home::find());
  std::vector<terminal::state_folder> places = terminal::state_folder::all_in(own);
  if (!options.agent.empty()) {
    STET_TRY(mail::check_address(options.agent));
    places = {terminal::state_folder(own, options.agent)};
    if (!places.front().has_launch())
      return fail(errc::not_found, "this home has no agent `", options.agent,
                  "` to bring back; start one with `stet agent start`");
  }
  std::erase_if(places, std::mem_fn(&terminal::state_folder::is_supervised));
  if (places.empty()) print_hint(options, "No agent of this home needs bringing back.");
  std::vector<std::string> failures;
  for (const terminal::state_folder& place : places) {
    const result<terminal::launch> how = place.load();
    if (const status back = terminal::supervisor::resume(place); !back || !how) {
      failures.push_back((back ? how.failure() : back.failure()).message);
    } else {
      print_result(options, {{"name", how->address}}, "Resumed " + how->address);
    }
  }
  if (!failures.empty()) return fail(errc::failed_precondition, join(failures, "\n"));
  return 0;
}

result<int> agent_stop_command(const agent_stop_options& options) {
  client::client api = STET_TRY(connect_to(options));
  auto request = new_request<v1::StopAgentRequest>();
  request.set_agent(valid_utf8(options.agent));
  request.set_reason(valid_utf8(options.reason));
  request.set_wait_ms(60'000);
  if (!STET_TRY(api.call<v1::StopAgentResponse>(request)).confirmed())
    return fail(errc::unavailable, "`", options.agent,
                "` is to stop, and its host has yet to confirm that; see `stet agent list`");
  const v1::Agent agent = STET_TRY(get_agent(api, options.agent));
  // One that had died has left its environment behind, to come back with.
  if (const terminal::state_folder place(STET_TRY(home::find()), options.agent);
      agent.terminal().home() == place.stet_home().root().native() && !place.is_supervised()) {
    place.forget_launch();
    place.remove_if_unused();
  }
  return print_result(options, record_of(agent),
                      cat(agent.address(), " is not running: ", plain_line(agent.seen().detail())));
}

}  // namespace

int supervise_agent(const std::string& address, bool resumes) {
  const auto mask_for = [](const os::environment& env) {
    return [env](std::string_view screen) { return without_secrets(std::string(screen), env); };
  };
  return terminal::supervisor::run(address, resumes, {mask_for, serve_queues});
}

void resume_agents_after_boot() {
  const result<home> own = home::find();
  if (!own || os::env("STET_RUN") || os::env("STET_AGENT")) return;
  for (const error& each : terminal::supervisor::resume_after_boot(*own))
    print_progress(cat("stet: ", plain_line(each.message), "\n"));
}

void add_agent_start(const syntax& agent) {
  const auto start =
      agent.add("start", "Start a standing agent in a terminal", agent_start_command);
  start.text("NAME", "", start->agent, "Its name, which is its address").required();
  start.texts("COMMAND", "", start->program, "After `--`, its program and the arguments")
      .required();
  start.words("--talk", "OTHER", start->talk,
              "An agent, or RUN/ROLE, that it may exchange mail with");
  start.words("--queue", "NAME", start->queues, "A queue whose `external` tasks it does");
  start.text("--instructions", "TEXT", start->instructions,
             "Its role, which every briefing repeats");
  start.text("--model", "NAME", start->model, "Its model, for the track record");
  start.text("--like", "PROGRAM", start->like, "claude or codex, if the command only wraps one");
  start.text("--folder", "DIR", start->folder, "Where it runs (.)");
}

void add_agent_stop_and_resume(const syntax& agent) {
  add_reason(add_on_agent(agent, "stop", "End its program; its mail and obligations stay",
                          agent_stop_command),
             false);
  add_on_agent(agent, "resume", "Bring back this home's agents that have died",
               agent_resume_command, false);
}

}  // namespace stet::cli
