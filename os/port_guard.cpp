#include "os/port_guard.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <set>

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::os {
namespace {

#ifdef __aarch64__
constexpr std::uint32_t native_calls = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t native_calls = AUDIT_ARCH_X86_64;
#endif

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

/// The link in /proc to the socket that a call names.
fs::path socket_in(const seccomp_notif& call) {
  return cat("/proc/", call.pid, "/fd/", static_cast<int>(call.data.args[0]));
}

/// Tells one socket from any other; empty once the link is gone.
fs::path identity_of(const fs::path& socket) {
  std::error_code gone;
  return fs::read_symlink(socket, gone);
}

/// The address that a call names, if its socket is for TCP. Both families have the port in the same
/// place.
std::optional<sockaddr_in6> tcp_address_in(const seccomp_notif& call) {
  sockaddr_in6 address{};
  const std::size_t size = std::min<std::size_t>(call.data.args[2], sizeof address);
  const iovec here{&address, size};
  const iovec there{std::bit_cast<void*>(call.data.args[1]), size};
  if (::process_vm_readv(static_cast<pid_t>(call.pid), &here, 1, &there, 1, 0) < 0 ||
      (address.sin6_family != AF_INET && address.sin6_family != AF_INET6) || address.sin6_port == 0)
    return std::nullopt;
  std::array<char, 16> protocol{};
  ::getxattr(socket_in(call).c_str(), "system.sockprotoname", protocol.data(), protocol.size() - 1);
  return std::string_view(protocol.data()).starts_with("TCP") ? std::optional(address)
                                                              : std::nullopt;
}

bool is_of_this_machine(sockaddr_in6 address) {
  address.sin6_port = 0;
  const descriptor probe(::socket(address.sin6_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return ::bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

result<descriptor> port_guard::intercept(const rules& terms) {
  const std::uint32_t second_call = terms.keeps_to_group ? SYS_connect : SYS_bind;
  std::array<sock_filter, 7> program = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_calls, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bind, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second_call, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
  }};
  const sock_fprog filter{program.size(), program.data()};
  // The last flag is there to be refused by kernels that could hold a call but not let it go on.
  constexpr auto flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                         SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
  const auto install = [&] {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
  };
  descriptor calls(install());
  // Without the right to administer its namespace, a process must first give up `sudo`.
  if (!calls && errno == EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    calls = descriptor(install());
  if (!calls) return system_error("guard", "its ports");
  return calls;
}

bool port_guard::is_claimed(int port) { return static_cast<bool>(claim_socket(::connect, port)); }

void port_guard::answer() {
  pollfd waiting{.fd = calls_.get(), .events = POLLIN};
  if (::poll(&waiting, 1, 0) <= 0) return;
  if ((waiting.revents & POLLIN) == 0) {
    calls_.close();
    return;
  }
  seccomp_notif call{};
  if (::ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  seccomp_notif_resp response{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  if (const std::optional<sockaddr_in6> address = tcp_address_in(call)) {
    const int port = ntohs(address->sin6_port);
    const bool binds = call.data.nr == SYS_bind;
    if (binds ? !may_bind(port, socket_in(call))
              : !may_connect(port) && is_of_this_machine(*address)) {
      response = {.id = call.id, .error = binds ? -EADDRINUSE : -ECONNREFUSED};
      refused_port_ = port;
      has_strayed_ = has_strayed_ || !binds;
    }
  }
  ::ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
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
  own.identity = identity_of(socket);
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
    const bool is_open = !own.identity.empty() && identity_of(own.socket) == own.identity;
    return !in_use.contains(each.first) && !is_open && uptime() > later(own.since, time_to_listen);
  });
}

}  // namespace stet::os
