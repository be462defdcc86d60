#include "services/cli/commands/command.hpp"
#include "services/terminal/state_folder.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::cli {
namespace {

/// The runs that have a live worker of their own, which starts a stopped local server again.
result<std::vector<std::string>> runs_being_worked(const client::endpoint& server) {
  std::vector<std::string> runs;
  os::descriptor socket = STET_TRY(client::connect_locally(*server.local(), false, nullptr));
  if (!socket) return runs;
  client::client api(server, {.retries_for = {}, .waits_for = 2s, .starts_server = false});
  const auto heard = STET_TRY(api.call<v1::WorkersResponse>(v1::WorkersRequest()));
  for (const v1::Worker& each : heard.workers()) {
    // The server also lists those that have died lately.
    if (!each.run().empty() && worker::work_folder::is_held_by(server.local()->work(), each.id()))
      runs.push_back(each.run());
  }
  return runs;
}

std::string describe_stop(const std::vector<std::string>& worked_runs) {
  if (worked_runs.empty()) return "Stopped the local server";
  return cat("Stopped the local server, but it starts again for the ",
             worked_runs.size() == 1 ? "worker of " : "workers of ", first_few(worked_runs),
             "; to keep it stopped, first end the work with `stet cancel RUN`");
}

result<int> stop_command(const common_options& options) {
  const client::endpoint server =
      STET_TRY(client::endpoint::make("", {}, STET_TRY(configured_limits())));
  // A server that cannot tell must still be stopped.
  const result<std::vector<std::string>> worked = runs_being_worked(server);
  os::descriptor socket = STET_TRY(client::connect_locally(*server.local(), false, nullptr));
  const bool was_running = static_cast<bool>(socket);
  if (was_running) {
    const pid_t process = os::peer_of(socket.get());
    // With no retry, which would start another. One that does not answer was exiting anyway.
    best_effort(client::client(server, {.retries_for = {}, .starts_server = false})
                    .call<v1::StopResponse>(v1::StopRequest()));
    if (!os::await_exit(process, 1min)) {
      return fail(errc::unavailable, "the server, process ", process, ", has not exited; see ",
                  server.local()->server_log().native());
    }
  }
  print_result(options, {{"stopped", was_running}},
               was_running ? describe_stop(worked ? *worked : std::vector<std::string>())
                           : "No local server is running");
  const auto minded = std::ranges::count_if(terminal::state_folder::all_in(*server.local()),
                                            &terminal::state_folder::is_supervised);
  if (minded > 0)
    print_hint(options, "It starts again for this home's ", counted(minded, "agent"),
               "; see `stet agent list`, and `stet agent stop`.");
  return 0;
}

}  // namespace

void add_stop(const syntax& stet) {
  const auto stop =
      stet.add_offline("stop", "Stop the local server, until something needs it", stop_command);
  stop->resumes_agents = false;
}

}  // namespace stet::cli
