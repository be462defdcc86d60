#include <sys/prctl.h>

#include <cstdlib>
#include <thread>

#include "base/digest.hpp"
#include "services/cli/arguments/worker_flags.hpp"
#include "services/cli/commands/command.hpp"
#include "services/protocol/workers.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

struct queue_worker_options : common_options, worker_options {
  std::vector<std::string> queues;
  std::string drain = "10m";
};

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

result<int> worker_command(const queue_worker_options& options) {
  const os::latch& stopping = os::interruption();
  const std::optional<duration> drain_for = parse_duration(options.drain);
  if (!drain_for) return invalid("--drain takes a duration, such as 10m, or 0s for none");
  worker::settings terms = STET_TRY(worker_settings(STET_TRY(server_of(options)), options));
  terms.serves.mutable_queues()->Add(options.queues.begin(), options.queues.end());
  STET_TRY(check_offer(terms.serves));
  terms.warn = os::warn;
  if (!terms.server.caller().token.empty()) hide_token();
  const std::unique_ptr<worker::worker> working = STET_TRY(start_queue_worker(terms));
  announce(options, {{"queues", list_of(options.queues)}, {"slots", working->slots()}},
           cat("serving ", plain_line(join(options.queues)), " with ",
               counted(working->slots(), "slot")));
  while (!stopping.wait(500ms)) STET_TRY(working->health());
  drain(*working, *drain_for);
  return 0;
}

result<int> workers_command(const common_options& options) {
  const auto found = STET_TRY(call_server<v1::WorkersResponse>(options, v1::WorkersRequest()));
  std::vector<row> rows = {heading({"WORKER", "SERVES", "OFFERS", "LABELS"})};
  for (const v1::Worker& each : found.workers()) {
    std::vector<std::string> labels;
    for (const v1::Label& label : each.labels())
      labels.push_back(cat(label.name(), "=", label.value()));
    rows.push_back({{each.id()},
                    {each.run().empty() ? join(each.queues()) : "the run " + each.run()},
                    {join(each.offers())},
                    {join(labels), tone::dim}});
    if (options.json) print_json(record_of(each));
  }
  return print_table(options, rows, "No worker is about.");
}

}  // namespace

void add_worker(const syntax& stet) {
  const auto worker = stet.add("worker", "Serve queues until stopped", worker_command);
  worker.texts("--queue", "NAME", worker->queues, "The queues; a role's own is named after it")
      .required();
  add_worker_flags(worker, *worker);

  worker.text("--drain", "TIME", worker->drain,
              "How long running tasks may go on after SIGTERM (10m)");
  add_log_format(worker, *worker);
}

void add_workers(const syntax& stet) {
  stet.add("workers", "List the workers that are about, with what they offer", workers_command);
}

}  // namespace stet::cli
