#pragma once

#include <memory>

#include "services/client/endpoint.hpp"

namespace stet::console {

/// Serves the console on a port of this machine, and passes its calls on to a server. Any user of
/// the machine can reach a port, so each call needs a session, and only a link gives one, once.
class proxy {
 public:
  /// Starts serving, on threads of its own. Port zero means any that is free.
  static result<std::unique_ptr<proxy>> open(client::endpoint server, std::uint32_t port);
  virtual ~proxy() = default;

  /// Returns a link that opens one session. The link before it stops working.
  virtual std::string new_link() = 0;

  /// Ends the calls of pages that have gone. To be called several times a second.
  virtual void tend() = 0;
};

}  // namespace stet::console
