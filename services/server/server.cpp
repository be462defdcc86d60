#include "services/server/server.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "os/latch.hpp"
#include "os/process.hpp"
#include "os/process_reaper.hpp"
#include "os/system.hpp"
#include "services/protocol/connect.hpp"
#include "services/server/engine_host.hpp"
#include "services/server/jobs/schedules.hpp"
#include "services/server/jobs/webhooks.hpp"
#include "services/server/storage/artifact_stores.hpp"

namespace stet::server {
namespace {

status listen(api::http_server& http, const home& home, network_setup& network) {
  STET_TRY(os::write_file(home.server_pid(), cat(::getpid(), "\n")));
  STET_TRY(os::make_folders(home.task_socket().parent_path()));
  http.serve(STET_TRY(os::listen_unix(home.task_socket())), api::listener_kind::tasks);
  http.serve(STET_TRY(os::listen_unix(home.server_socket())), api::listener_kind::owner);
  if (network.api) http.serve(std::move(network.api), api::listener_kind::tcp, network.tls);
  return {};
}

constexpr duration tick = std::chrono::milliseconds(100);

/// Tells of each fault once, however often it comes again.
class fault_log {
 public:
  void note(const status& health, bool is_serving) {
    if (is_serving) last_.clear();
    if (health || os::interruption().tripped()) return;
    if (std::exchange(last_, health.failure().message) != health.failure().message)
      os::warn("not serving: " + last_);
  }

 private:
  std::string last_;
};

/// Only a cluster's node waits out a fault that could pass: its brokers may start after it.
status until_serving(engine_host& host, bool waits_for_kafka) {
  fault_log faults;
  do {
    status health = host.tend();
    const bool may_pass = waits_for_kafka && health.failure().code == errc::unavailable;
    if (!health && !may_pass) {
      return os::interruption().tripped() ? status() : std::move(health);
    }
    faults.note(health, false);
  } while (!host.is_serving() && !os::interruption().wait(tick / 10));
  return {};
}

void until_stopped(engine_host& host, const std::function<bool()>& is_done) {
  fault_log faults;
  // Beside a flood, a tick's worth of projections would keep a core from the quiet teams too long.
  const auto may_rest = [&] { return host.is_serving() && !host.admission().is_holding_back(); };
  while (!os::interruption().wait(may_rest() ? tick : tick / 20)) {
    const status health = host.tend();
    faults.note(health, host.is_serving());
    if (is_done()) return;
  }
}

/// A server that a command starts in the background has no flags.
network_flags with_variables(network_flags flags) {
  if (flags.otlp.empty()) flags.otlp = os::env("STET_OTLP").value_or("");
  const std::string roots = os::env("STET_WEBHOOK_ALLOW").value_or("");
  for (const std::string_view each : split(roots, ',')) {
    if (!trim(each).empty()) flags.webhook_roots.emplace_back(trim(each));
  }
  return flags;
}

/// For a run that another node, or `retention`, has erased.
bool is_erased(const loopback_client& loopback, const stream::key& run) {
  v1::GetRequest request;
  request.set_run(run.id);
  const auto found = loopback.call<v1::GetResponse>(run.team, request);
  return found && found->run().erased();
}

/// Each has a thread, so that a slow collector makes no schedule late.
std::list<periodic_job> start_jobs(engine_host& host, const loopback_client& loopback,
                                   traces* tracing) {
  const auto hooks = std::make_shared<webhooks>(loopback, host.access(),
                                                std::bind_front(&engine_host::webhook_key, &host));
  std::list<periodic_job> all;
  all.emplace_back(2 * tick, [&loopback] { fire_schedules(loopback); });
  all.emplace_back(3 * tick, [hooks] { hooks->tend(); });
  all.emplace_back(std::chrono::minutes(1),
                   [&] { host.live().tidy(std::bind_front(is_erased, std::cref(loopback))); });
  if (tracing != nullptr)
    all.emplace_back(5 * tick, [&loopback, tracing] { tracing->send_some(loopback); });
  return all;
}

/// The caller holds the home's lock.
status serve(const home& home, const settings& options, const limits& bounds, bool in_background) {
  os::interruption();                // From here on a signal ends it in good order.
  os::allow_open_files(UINT64_MAX);  // Every waiting worker holds a connection.
  os::return_memory_when_idle();
  const std::optional<events::kafka::settings> kafka = STET_TRY(choose_log(options.kafka));
  const network_flags flags = with_variables(options.network);
  network_setup network = STET_TRY(set_up_network(flags, kafka.has_value()));
  const std::string address =
      network.url.empty() ? "unix:" + home.server_socket().native() : network.url;
  const auto artifacts = STET_TRY(open_store(home, options.artifacts));
  artifacts->note_uploads_in(home.upload_notes());
  artifacts->note_copies_in({home.spares(), home.stamps(), home.measurements()});
  if (!kafka && !options.artifacts.empty()) STET_TRY(tie_to_store(home, options.artifacts));
  std::optional<traces> tracing;
  if (!flags.otlp.empty())
    tracing.emplace(flags.otlp, os::env("OTEL_EXPORTER_OTLP_HEADERS").value_or(""));
  engine_host host({home, kafka, *artifacts, bounds}, kafka ? address : "local", network,
                   tracing ? &*tracing : nullptr);
  api::http_server http(bounds, std::bind_front(&engine_host::handle, &host), [&](int process) {
    return os::descends_from(process, os::process_reaper::name, home.work());
  });

  // Probes are answered while the log is still being read.
  if (network.monitor) http.serve(std::move(network.monitor), api::listener_kind::monitor);
  const loopback_client loopback(std::bind_front(&engine_host::handle, &host),
                                 std::bind_front(&engine_host::own_teams, &host));
  const std::list<periodic_job> jobs = start_jobs(host, loopback, tracing ? &*tracing : nullptr);
  status served = [&]() -> status {
    // A node says how far it has come. A local server's callers wait for its socket instead.
    const bool is_node = kafka && !in_background;
    if (!is_node) STET_TRY(until_serving(host, false));
    STET_TRY(listen(http, home, network));
    if (is_node) STET_TRY(until_serving(host, true));
    if (host.is_serving()) options.on_ready(address, network.monitor_url);
    until_stopped(host, [&] {
      if (!in_background || http.idle_for() < bounds.idle) return false;
      // With its socket gone, as when its home was deleted, nobody could ever reach it again.
      return !host.has_work_ahead() || !os::exists(home.server_socket());
    });
    return {};
  }();
  // A home that was deleted and made again has another server's files in it.
  if (const auto pid = os::read_file(home.server_pid()); pid && trim(*pid) == cat(::getpid())) {
    best_effort(os::remove_tree(home.server_socket()));
    best_effort(os::remove_tree(home.task_socket()));
    best_effort(os::remove_tree(home.server_pid()));
  }
  if (tracing) tracing->send_the_rest(loopback);
  host.close();
  return served;
}

}  // namespace

status run_in_foreground(const home& home, const settings& options, const limits& bounds) {
  const os::descriptor lock = STET_TRY(occupy(home));
  return serve(home, options, bounds, false);
}

result<os::descriptor> occupy(const home& home) {
  STET_TRY(os::make_private_folder(home.root()));
  if (auto lock = STET_TRY(os::try_lock(home.server_lock()))) return *std::move(lock);
  return fail(errc::failed_precondition, "a server already runs for ", home.root().native(),
              "; end it with `stet stop`, or set another STET_HOME");
}

int run_in_background() {
  os::detach();
  os::set_process_name("stet");
  os::descriptor report(background_server::report_descriptor);
  const status served = [&]() -> status {
    const stet::home home = STET_TRY(stet::home::find());
    const limits bounds = STET_TRY(configured_limits());
    return serve(home,
                 {.kafka = with_environment({}),
                  .on_ready = [&](const auto&... /*addresses*/) { report.close(); }},
                 bounds, true);
  }();
  if (served) return 0;
  os::log(served.failure().message);
  best_effort(os::write_all(report.get(), connect::encode_error(served.failure())));
  return 1;
}

}  // namespace stet::server
