#include "os/port_guard.hpp"

#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <set>

#include "base/text.hpp"
#include "os/held_calls.hpp"
#include "os/system.hpp"

namespace stet::os {
namespace {

using socket_call = int(int, const sockaddr*, socklen_t);

/// A socket that is bound or connected to the name of a port's claim, or none if that fails.
descriptor claim_socket(socket_call call, int port, const std::string& group = "") {
  sockaddr_un address{.sun_family = AF_UNIX};
  cat("stet/port/", port, "/", group).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  descriptor made(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const bool went =
      call(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  return went ? std::move(made) : descriptor();
}

std::set<int> listening_ports() {
  std::set<int> ports;
  const std::string table = read_or_empty("/proc/net/tcp") + read_or_empty("/proc/net/tcp6");
  for (const std::string_view line : split(table, '\n')) {
    // The fields are "slot: local:port remote:port state", in hex.
    const auto fields = split(trim(line), ' ');
    if (fields.size() < 4 || fields[3] != "0A") continue;
    const std::string_view digits = fields[1].substr(fields[1].find(':') + 1);
    int port = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), port, 16);
    ports.insert(port);
  }
  return ports;
}

}  // namespace

std::optional<sockaddr_in6> tcp_address_in(const seccomp_notif& call) {
  sockaddr_in6 address{};
  read_from_caller(call, call.data.args[1],
                   std::min<std::size_t>(call.data.args[2], sizeof address))
      .copy(reinterpret_cast<char*>(&address), sizeof address);
  if ((address.sin6_family != AF_INET && address.sin6_family != AF_INET6) || address.sin6_port == 0)
    return std::nullopt;
  std::array<char, 16> protocol{};
  ::getxattr(descriptor_of_caller(call, call.data.args[0]).c_str(), "system.sockprotoname",
             protocol.data(), protocol.size() - 1);
  return std::string_view(protocol.data()).starts_with("TCP") ? std::optional(address)
                                                              : std::nullopt;
}

bool is_of_this_machine(sockaddr_in6 address) {
  address.sin6_port = 0;
  const descriptor probe(::socket(address.sin6_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return ::bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

std::vector<int> port_guard::calls_for(const rules& terms) {
  if (terms.group.empty()) return {};
  return terms.keeps_to_group ? std::vector{SYS_bind, SYS_connect} : std::vector{SYS_bind};
}

bool port_guard::is_claimed(int port) { return static_cast<bool>(claim_socket(::connect, port)); }

int port_guard::decide(const seccomp_notif& call) {
  const bool binds = call.data.nr == SYS_bind;
  if (!binds && (call.data.nr != SYS_connect || !rules_.keeps_to_group)) return 0;
  const std::optional<sockaddr_in6> address = tcp_address_in(call);
  if (!address) return 0;
  const int port = ntohs(address->sin6_port);
  if (binds ? may_bind(port, descriptor_of_caller(call, call.data.args[0]))
            : may_connect(port) || !is_of_this_machine(*address))
    return 0;
  refused_port_ = port;
  has_strayed_ = has_strayed_ || !binds;
  return binds ? EADDRINUSE : ECONNREFUSED;
}

bool port_guard::may_bind(int port, const fs::path& socket) {
  if (!claims_.contains(port)) {
    // A server that no command has claimed is the user's, and the kernel will say that it is there.
    if (!is_claimed(port) && listening_ports().contains(port)) return true;
    descriptor for_all = claim_socket(::bind, port);
    if (!for_all) return false;
    claims_[port] = {std::move(for_all), claim_socket(::bind, port, rules_.group)};
  }
  claim& own = claims_[port];
  own.socket = socket;
  own.identity = link_target(socket);
  own.since = uptime();
  return true;
}

bool port_guard::may_connect(int port) const {
  return !is_claimed(port) || claim_socket(::connect, port, rules_.group);
}

void port_guard::release_unused() {
  constexpr duration time_to_listen = 1s;
  if (claims_.empty() || uptime() < next_release_) return;
  next_release_ = later(uptime(), time_to_listen);
  const std::set<int> in_use = listening_ports();
  std::erase_if(claims_, [&](const auto& each) {
    const claim& own = each.second;
    // A server may bind long before it listens.
    const bool is_open = !own.identity.empty() && link_target(own.socket) == own.identity;
    return !in_use.contains(each.first) && !is_open && uptime() > later(own.since, time_to_listen);
  });
}

}  // namespace stet::os
