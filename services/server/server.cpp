#include "services/server/server.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "base/text.hpp"
#include "os/latch.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "services/protocol/connect.hpp"
#include "services/server/engine_host.hpp"

namespace stet::server {
namespace {

/// Every waiting worker holds a connection.
void allow_many_connections() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

/// The log names artifacts by digest alone, so a home keeps to one store, and links to it if it is
/// elsewhere.
status tie_to_store(const home& at, const fs::path& store) {
  STET_TRY(os::make_folders(store));
  ::rmdir((at.artifacts() / ".incoming").c_str());
  ::rmdir(at.artifacts().c_str());
  if (!os::exists(at.artifacts()) && ::symlink(store.c_str(), at.artifacts().c_str()) != 0) {
    return os::system_error("write", at.artifacts());
  }
  const fs::path used = STET_TRY(os::full_path(at.artifacts()));
  if (used == store) return {};
  return fail(errc::failed_precondition, "this home's artifacts are in ", used.native(),
              "; to use ", store.native(), ", move them there and remove ",
              at.artifacts().native());
}

status listen(api::http_server& http, const home& at, os::descriptor tcp) {
  STET_TRY(os::write_file(at.server_pid(), cat(::getpid(), "\n")));
  http.serve(STET_TRY(os::listen_unix(at.server_socket())), false);
  if (tcp) http.serve(std::move(tcp), true);
  return {};
}

/// The caller holds the home's lock.
status serve(const home& at, const settings& given, const limits& bounds, bool exits_when_idle) {
  const os::latch& stopping = os::interruption();
  allow_many_connections();
  os::descriptor tcp;
  std::string address = "unix:" + at.server_socket().native();
  if (given.listen) {
    tcp = STET_TRY(os::listen_on_loopback(*given.listen));
    address = "http://" + os::spell({given.listen->host, cat(os::port_of(tcp.get()))});
  }
  if (given.artifacts && *given.artifacts != at.artifacts())
    STET_TRY(tie_to_store(at, *given.artifacts));
  const auto artifacts = STET_TRY(events::open_folder_store(at.artifacts()));
  engine_host host(at, *artifacts, STET_TRY(api::task_tokens::open(at.token_key())), bounds);
  STET_TRY(host.start_engine());

  api::http_server http(bounds.message, std::bind_front(&engine_host::handle, &host));
  status listening = listen(http, at, std::move(tcp));
  if (listening) given.on_ready(address);
  while (listening && !stopping.wait(std::chrono::milliseconds(100))) {
    host.tend();
    if (!exits_when_idle || http.idle_for() < bounds.idle) continue;
    // With its socket gone, as when its home was deleted, nobody could ever reach it again.
    if (!host.has_open_run() || !os::exists(at.server_socket())) break;
  }
  // A home that was deleted and made again has another server's files in it.
  if (const auto pid = os::read_file(at.server_pid()); pid && trim(*pid) == cat(::getpid())) {
    best_effort(os::remove_tree(at.server_socket()));
    best_effort(os::remove_tree(at.server_pid()));
  }
  host.close();
  return listening;
}

}  // namespace

status run_in_foreground(const home& at, const settings& given, const limits& bounds) {
  STET_TRY(os::make_private_folder(at.root()));
  const auto lock = STET_TRY(os::try_lock(at.server_lock()));
  if (!lock) {
    return fail(errc::failed_precondition, "a server already runs for ", at.root().native(),
                "; end it with `stet stop`, or set another STET_HOME");
  }
  return serve(at, given, bounds, false);
}

int run_in_background() {
  os::detach();
  os::set_process_name("stet");
  os::descriptor report(background_server::report_descriptor);
  const status served = [&]() -> status {
    const home at = STET_TRY(home::find());
    const limits bounds = STET_TRY(parse_limits(os::env("STET_LIMITS").value_or("")));
    return serve(at, {.on_ready = [&](const std::string& /*address*/) { report.close(); }}, bounds,
                 true);
  }();
  if (served) return 0;
  os::log(served.failure().message);
  best_effort(os::write_all(report.get(), connect::encode_error(served.failure())));
  return 1;
}

}  // namespace stet::server
