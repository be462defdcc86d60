#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct replay_options : single_run_options {
  std::uint32_t sequence = 0;
};

result<int> replay_command(const replay_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::ReplayRequest request;
  request.set_run(options.run);
  request.set_to(options.sequence);
  const v1::Run run = STET_TRY(api.call<v1::ReplayResponse>(request)).run();
  if (options.json) return print_run(api, options, run);
  v1::LogRequest last;
  last.set_run(options.run);
  last.set_revealed(true);
  last.set_after(run.sequence() - 1);
  print_event(STET_TRY(api.call<v1::LogResponse>(last)).entries(0), options);
  print(summary_of(run, palette(STDOUT_FILENO), run.updated_us()));
  return 0;
}

}  // namespace

void add_replay(const syntax& stet) {
  const auto replay = add_on_run(
      stet, "replay", "Show a run as it stood after any event, running nothing", replay_command);
  replay.number("--to", replay->sequence, INT32_MAX, "The event's number (the last)");
}

}  // namespace stet::cli
