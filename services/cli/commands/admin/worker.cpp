#include <sys/prctl.h>

#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/protocol/workers.hpp"
#include "services/server/salvage.hpp"
#include "services/server/server.hpp"
#include "services/terminal/berth.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

using namespace std::chrono_literals;

/// With JSON logs, all that it says is a line of the log.
void announce(const options& given, const value::map& record, const std::string& text) {
  given.log_format == "json" && !given.json ? os::log(text) : print_result(given, record, text);
}

/// A task that runs as the same user could otherwise read the worker's token, from its memory or
/// from what its keeper inherits.
void hide_token() {
  ::unsetenv("STET_TOKEN");
  ::prctl(PR_SET_DUMPABLE, 0);
}

/// Takes the first free folder, so that a worker which is started again finds its saved results.
result<std::unique_ptr<worker::worker>> start_queue_worker(const worker::settings& terms) {
  constexpr int most_workers = 10'000;
  const home own = STET_TRY(home::find());
  STET_TRY(os::make_private_folder(own.root()));
  const std::string server =
      hex(sha256((terms.server.local() != nullptr ? "" : terms.server.url()) +
                 terms.server.caller().team)
              .substr(0, 4));
  for (int number = 1; number <= most_workers; ++number) {
    auto started =
        STET_TRY(worker::worker::start(own.work() / cat("queues-", server, "-", number), terms));
    if (started) return started;
  }
  return fail(errc::resource_exhausted, most_workers, " workers already use this STET_HOME");
}

/// After one SIGTERM the running tasks may finish. Any other signal stops them.
void drain(worker::worker& working, duration patience) {
  const time_us give_up = later(os::uptime(), patience);
  const auto goes_on = [&] { return os::was_only_asked_to_end() && os::uptime() < give_up; };
  if (!goes_on()) return;
  if (const std::size_t running = working.begin_draining(); running > 0) {
    os::log(cat("draining: waiting up to ", format_duration(patience), " for ",
                counted(running, "task")));
  }
  while (goes_on() && !working.is_drained()) std::this_thread::sleep_for(10ms);
}

/// The runs that have a live worker of their own, which starts a stopped local server again.
result<std::vector<std::string>> runs_being_worked(const client::endpoint& server) {
  std::vector<std::string> runs;
  os::descriptor socket = STET_TRY(client::connect_locally(*server.local(), false, nullptr));
  if (!socket) return runs;
  client::client api(server, {.retries_for = {}, .waits_for = 2s},
                     client::connection(std::move(socket)));
  const auto heard = STET_TRY(api.call<v1::WorkersResponse>(v1::WorkersRequest()));
  for (const v1::Worker& each : heard.workers()) {
    // The server also lists those that have died lately.
    if (!each.run().empty() && worker::workshop::is_occupied_by(server.local()->work(), each.id()))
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

}  // namespace

result<int> serve_command(const options& given) {
  server::settings terms{.network = given.network, .kafka = server::with_environment(given.kafka)};
  if (!given.kafka.brokers.empty() && given.network.listen.empty())
    terms.network.listen = "127.0.0.1:7838";
  terms.artifacts = given.artifacts.empty() || is_url(given.artifacts)
                        ? given.artifacts
                        : STET_TRY(os::full_path(given.artifacts)).native();
  terms.on_ready = [&](const std::string& address, const std::string& metrics) {
    announce(given, {{"address", valid_utf8(address)}, {"metrics", or_null(metrics)}},
             "listening on " + address);
  };
  STET_TRY(server::run_in_foreground(STET_TRY(home::find()), terms, STET_TRY(configured_limits())));
  return 0;
}

result<int> worker_command(const options& given) {
  const os::latch& stopping = os::interruption();
  const std::optional<duration> drain_for = parse_duration(given.drain);
  if (!drain_for) return invalid("--drain takes a duration, such as 10m, or 0s for none");
  worker::settings terms = STET_TRY(worker_settings(STET_TRY(server_of(given)), given));
  terms.serves.mutable_queues()->Add(given.queues.begin(), given.queues.end());
  STET_TRY(check_offer(terms.serves));
  terms.warn = os::warn;
  if (!terms.server.caller().token.empty()) hide_token();
  const std::unique_ptr<worker::worker> working = STET_TRY(start_queue_worker(terms));
  announce(
      given,
      {{"queues", value::list(given.queues.begin(), given.queues.end())},
       {"slots", working->slots()}},
      cat("serving ", plain_line(join(given.queues)), " with ", counted(working->slots(), "slot")));
  while (!stopping.wait(500ms)) STET_TRY(working->health());
  drain(*working, *drain_for);
  return 0;
}

result<int> workers_command(const options& given) {
  const auto found =
      STET_TRY(STET_TRY(connect_to(given)).call<v1::WorkersResponse>(v1::WorkersRequest()));
  std::vector<row> rows = {heading({"WORKER", "SERVES", "OFFERS", "LABELS"})};
  for (const v1::Worker& each : found.workers()) {
    std::vector<std::string> labels;
    for (const v1::Label& label : each.labels())
      labels.push_back(cat(label.name(), "=", label.value()));
    rows.push_back({{each.id()},
                    {each.run().empty() ? join(each.queues()) : "the run " + each.run()},
                    {join(each.offers())},
                    {join(labels), tone::dim}});
    if (given.json) print_json(record_of(each));
  }
  print_table(given, rows, "No worker is about.");
  return 0;
}

result<int> cluster_command(const options& given) {
  v1::StatusRequest request;
  request.set_with_digest(given.digest);
  const auto seen = STET_TRY(STET_TRY(connect_to(given)).call<v1::StatusResponse>(request));
  value::list partitions;
  std::map<std::string, std::vector<std::string>> by_owner;
  for (const v1::Position& at : seen.partitions()) {
    by_owner[at.owner()].push_back(cat(partitions.size()));
    partitions.emplace_back(value::map{{"partition", partitions.size()},
                                       {"owner", at.owner().empty() ? value() : at.owner()},
                                       {"epoch", at.epoch()},
                                       {"records", at.next()},
                                       {"dropped", at.dropped()}});
  }
  const std::string& dispatcher = seen.dispatcher();
  std::vector<std::string> lines;
  lines.reserve(by_owner.size() + 1);
  for (const auto& [owner, numbers] : by_owner) {
    lines.push_back(cat(owner.empty() ? "nobody" : plain_line(owner), " owns ", join(numbers, " "),
                        owner == dispatcher && !owner.empty() ? ", and dispatches" : ""));
  }
  if (given.digest)
    lines.push_back(cat("The projections of ", plain_line(seen.node()), " are ", seen.digest()));
  print_result(given,
               {{"node", seen.node()},
                {"dispatcher", dispatcher.empty() ? value() : dispatcher},
                {"partitions", partitions},
                {"digest", given.digest ? value(seen.digest()) : value()}},
               join(lines, "\n"));
  return 0;
}

result<int> rebuild_command(const options& given) {
  const client::endpoint server = STET_TRY(server_of(given));
  if (server.has_several())
    return invalid("each node has projections of its own; name one with --server");
  client::client api(server, {.waits_for = 24h});
  const auto rebuilt = STET_TRY(api.call<v1::RebuildResponse>(v1::RebuildRequest()));
  const bool identical = rebuilt.before() == rebuilt.after();
  print_result(
      given, {{"events", rebuilt.events()}, {"digest", rebuilt.after()}, {"identical", identical}},
      cat("Replayed ", counted(rebuilt.events(), "event"), "; the projections ",
          identical ? "are as they were" : "had differed from the log, and are mended"));
  return 0;
}

result<int> salvage_command(const options& given) {
  const server::salvaged done = STET_TRY(server::salvage(STET_TRY(home::find())));
  const auto count = [](const std::optional<std::uint64_t>& known) {
    return known ? value(*known) : value();
  };
  std::string text = !done.records ? "This node will go on with what its topic has."
                                   : cat("Kept ", counted(*done.records, "record"), "; ",
                                         done.lost ? cat(*done.lost, " lost.")
                                                   : "how many are lost is not known.");
  text += cat(" What was there is in ", plain_line(done.aside.native()));
  if (done.lost != 0U)
    text +=
        "\nAll that the lost records held is undone: revoke again, erase again, and cancel any run "
        "that has since had an effect. Then see `stet audit --all`.";
  print_result(given,
               {{"records", count(done.records)},
                {"lost", count(done.lost)},
                {"aside", valid_utf8(done.aside.native())}},
               text);
  return 0;
}

result<int> stop_command(const options& given) {
  const client::endpoint server =
      STET_TRY(client::endpoint::make("", {}, STET_TRY(configured_limits())));
  // A server that cannot tell must still be stopped.
  const result<std::vector<std::string>> worked = runs_being_worked(server);
  os::descriptor socket = STET_TRY(client::connect_locally(*server.local(), false, nullptr));
  const bool was_running = static_cast<bool>(socket);
  if (was_running) {
    const pid_t process = os::peer_of(socket.get());
    // With no retry, which would start another. One that does not answer was exiting anyway.
    best_effort(client::client(server, {.retries_for = {}}, client::connection(std::move(socket)))
                    .call<v1::StopResponse>(v1::StopRequest()));
    if (!os::await_exit(process, 1min)) {
      return fail(errc::unavailable, "the server, process ", process, ", has not exited; see ",
                  server.local()->server_log().native());
    }
  }
  print_result(given, {{"stopped", was_running}},
               was_running ? describe_stop(worked ? *worked : std::vector<std::string>())
                           : "No local server is running");
  const auto minded =
      std::ranges::count_if(terminal::berth::all_in(*server.local()), &terminal::berth::is_minded);
  if (minded > 0 && !given.json)
    print_progress(cat("It starts again for this home's ", counted(minded, "agent"),
                       "; see `stet agent list`, and `stet agent stop`.\n"));
  return 0;
}

}  // namespace stet::cli
