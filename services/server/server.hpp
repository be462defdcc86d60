#pragma once

#include <functional>

#include "base/limits.hpp"
#include "services/protocol/home.hpp"
#include "services/server/flags.hpp"
#include "services/server/storage/log_choice.hpp"

namespace stet::server {

struct settings {
  network_flags network;
  /// A folder's full path or an `s3://` URL, in place of the home's own store.
  std::string artifacts;
  kafka_flags kafka;
  /// Told the server's URL, and that of its metrics if it has any, once it first serves.
  std::function<void(const std::string& address, const std::string& metrics)> on_ready;
};

/// Serves the home until it is stopped. It refuses to if another server has the home.
status run_in_foreground(const home& home, const settings& options, const limits& bounds);

/// Takes the lock by which one server at a time has a home.
result<os::descriptor> occupy(const home& home);

/// The server that a command starts; see `background_server`. It also exits once it has been idle
/// with no open run. Gives the exit code.
int run_in_background();

}  // namespace stet::server
