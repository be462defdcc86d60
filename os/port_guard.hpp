#pragma once

#include <netinet/in.h>

#include <map>

#include "os/held_calls.hpp"

namespace stet::os {

/// The address that a `bind` or a `connect` names, if its socket is for TCP. Both families have the
/// port in the same place.
std::optional<sockaddr_in6> tcp_address_in(const seccomp_notif& call);
bool is_of_this_machine(sockaddr_in6 address);

/// Keeps a command from the TCP servers of other guarded commands, and from nothing else. A network
/// namespace would also cut it off from the user's services, and is withheld in most containers.
///
/// The kernel holds each `bind` and `connect` until the guard has answered it. A port is claimed by
/// a name in the abstract socket namespace, which all users share, and which a crash sets free.
class port_guard {
 public:
  struct rules {
    /// Commands of one group may reach each other's servers. Empty for a command with no guard.
    std::string group;
    /// Without it the command's own servers are claimed, but it may reach any.
    bool keeps_to_group = false;
  };

  /// The system calls that must be held for it.
  static std::vector<int> calls_for(const rules& terms);

  /// Whether some command has a server on the port.
  static bool is_claimed(int port);

  explicit port_guard(rules terms) : rules_(std::move(terms)) {}

  /// The answer to a held call.
  int decide(const seccomp_notif& call);

  /// Gives up the ports that the command no longer holds. Call it often while it `has_claims`.
  void release_unused();
  bool has_claims() const { return !claims_.empty(); }

  /// The last port that the command was refused, or 0; and whether it tried to reach a server
  /// there.
  int refused_port() const { return refused_port_; }
  bool has_strayed() const { return has_strayed_; }

 private:
  struct claim {
    descriptor for_all;
    descriptor for_group;
    /// The link in /proc to the last socket that was bound, and where that led then.
    fs::path socket;
    fs::path identity;
    time_us since = 0;
  };

  bool may_bind(int port, const fs::path& socket);
  bool may_connect(int port) const;

  rules rules_;
  std::map<int, claim> claims_;
  time_us next_release_ = 0;
  int refused_port_ = 0;
  bool has_strayed_ = false;
};

}  // namespace stet::os
