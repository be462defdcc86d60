#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct log_options : single_run_options {
  bool follow = false;
};

result<int> log_command(const log_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::WatchRequest more;
  more.set_run(options.run);
  more.set_wait_ms(30'000);
  bool ended = false;
  while (true) {
    v1::LogRequest request;
    request.set_run(options.run);
    request.set_after(more.after());
    // The JSON is the events as they are stored.
    request.set_revealed(!options.json);
    STET_TRY(read_log(api, request, [&](const v1::LogResponse::Entry& entry) {
      print_event(entry, options);
      more.set_after(entry.event().sequence());
      ended = ended || entry.event().has_run_ended();
    }));
    if (ended || !options.follow) return 0;
    STET_TRY(api.call<v1::WatchResponse>(more));
  }
}

}  // namespace

void add_log(const syntax& stet) {
  const auto log = add_on_run(
      stet, "log", "Print the events of a run, or of @AGENT, +ideas, +track or +team", log_command);
  log.flag("-f,--follow", log->follow, "Go on until the run ends");
}

}  // namespace stet::cli
