#include <google/protobuf/stubs/logging.h>

#include <csignal>

#include "base/text.hpp"
#include "os/process_reaper.hpp"
#include "os/reaper_spawner.hpp"
#include "os/system.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/commands/agents/agent_lifecycle.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/server/server.hpp"
#include "services/terminal/supervisor.hpp"

namespace stet::cli {
namespace {

int report(const error& failure, const common_options& options) {
  const std::string message = plain(failure.message);
  for (const std::string_view line : split(message, '\n')) {
    options.log_format == "json" ? os::log_fatal(line) : print_progress(cat("stet: ", line, "\n"));
  }
  if (options.json) {
    print_json(value::map{{"error", value::map{{"code", std::string(name_of(failure.code))},
                                               {"message", valid_utf8(failure.message)}}}});
  }
  return failure.code == errc::invalid_argument ? 2 : 1;
}

int run(int count, char** arguments) {
  const std::string_view first = count > 1 ? arguments[1] : "";
  if (first == os::process_reaper::argument) return os::process_reaper::run(true);
  if (first == os::reaper_spawner::argument) return os::reaper_spawner::run();

  // Both become errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Children must be waited for, whatever the caller did with its own.
  std::signal(SIGCHLD, SIG_DFL);
  google::protobuf::SetLogHandler(nullptr);
  if (first == background_server::argument) return server::run_in_background();

  if (first == terminal::supervisor::argument && count == 4)
    return supervise_agent(arguments[2], arguments[3] == std::string_view("resume"));

  if (first == complete_argument) return complete({arguments + 2, arguments + count});
  const auto parsed = parse_arguments(count, arguments);
  if (const int* code = std::get_if<int>(&parsed)) return *code;
  const invocation& command = std::get<invocation>(parsed);
  const common_options& options = *command.options;
  if (options.log_format == "json") os::log_as_json();
  if (options.resumes_agents) resume_agents_after_boot();
  const result<int> code = command.run();
  return code ? *code : report(code.failure(), options);
}

}  // namespace
}  // namespace stet::cli

int main(int count, char** arguments) { return stet::cli::run(count, arguments); }
