#include "os/socket.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

#include "base/text.hpp"

namespace stet::os {
namespace {

/// Names the socket by way of a descriptor of its folder, which is short whatever the path.
result<descriptor> unix_socket(const fs::path& path, std::string_view doing,
                               int (*attach)(int, const sockaddr*, socklen_t)) {
  const descriptor folder = STET_TRY(open(path.parent_path(), O_PATH | O_DIRECTORY));
  sockaddr_un address{.sun_family = AF_UNIX};
  cat("/proc/self/fd/", folder.get(), "/", path.filename().native())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket || attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return system_error(doing, path);
  }
  return socket;
}

using addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

result<addresses> resolve(const host_and_port& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int problem = ::getaddrinfo(address.host.c_str(), address.port.c_str(), &hints, &found);
  if (problem != 0) {
    return fail(errc::unavailable, "cannot find ", address.host, ": ", ::gai_strerror(problem));
  }
  return addresses(found, ::freeaddrinfo);
}

bool is_of_loopback(const addrinfo& address) {
  if (address.ai_family == AF_INET) {
    return ntohl(reinterpret_cast<sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >> 24U == 127;
  }
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(address.ai_addr)->sin6_addr);
}

void switch_on(const descriptor& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.get(), level, option, &on, sizeof on);
}

}  // namespace

result<descriptor> connect_unix(const fs::path& path) {
  return unix_socket(path, "connect to", ::connect);
}

result<descriptor> listen_unix(const fs::path& path) {
  ::unlink(path.c_str());
  descriptor socket = STET_TRY(unix_socket(path, "listen on", ::bind));
  if (::chmod(path.c_str(), 0600) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return system_error("listen on", path);
  }
  return socket;
}

result<host_and_port> parse_host_and_port(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == 0 || colon == std::string_view::npos ||
      !number_in<std::uint16_t>(text.substr(colon + 1))) {
    return invalid("`", text, "` is not HOST:PORT, such as 127.0.0.1:7838");
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return host_and_port{std::string(host), std::string(text.substr(colon + 1))};
}

std::string spell(const host_and_port& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return cat(is_ipv6 ? cat("[", address.host, "]") : address.host, ":", address.port);
}

result<descriptor> connect_tcp(const host_and_port& address, std::chrono::seconds patience) {
  const addresses found = STET_TRY(resolve(address));
  int problem = 0;
  for (const addrinfo* at = found.get(); at != nullptr; at = at->ai_next) {
    descriptor socket(::socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    // On Linux the send timeout bounds `connect` too.
    const timeval timeout{.tv_sec = patience.count()};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (::connect(socket.get(), at->ai_addr, at->ai_addrlen) == 0) {
      switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
      return socket;
    }
    problem = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  return system_error("connect to", spell(address), problem);
}

result<bool> is_loopback(const host_and_port& address) {
  return is_of_loopback(*STET_TRY(resolve(address)));
}

result<descriptor> listen_tcp(const host_and_port& address) {
  const addresses found = STET_TRY(resolve(address));
  descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  switch_on(socket, SOL_SOCKET, SO_REUSEADDR);
  switch_on(socket, SOL_SOCKET, SO_KEEPALIVE);
  switch_on(socket, IPPROTO_TCP, TCP_NODELAY);  // Accepted connections inherit both.
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return system_error("listen on", spell(address));
  }
  return socket;
}

int peer_of(int socket) {
  ucred peer{};
  socklen_t length = sizeof peer;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length);
  return peer.pid;
}

result<pipe_ends> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return system_error("create", "a socket");
  return pipe_ends{descriptor(ends[0]), descriptor(ends[1])};
}

status send_with_descriptors(int socket, std::string text, const std::vector<int>& files) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_passed * sizeof(int))> control{};
  const std::size_t length = std::min(files.size(), most_passed) * sizeof(int);
  iovec content{text.data(), text.size()};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1};
  if (length > 0) {
    message.msg_control = control.data();
    message.msg_controllen = CMSG_SPACE(length);
    auto* header = reinterpret_cast<cmsghdr*>(control.data());
    *header = {CMSG_LEN(length), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), files.data(), length);
  }
  return ::sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? system_error("write", "a socket")
                                                       : status();
}

std::pair<std::string, std::vector<descriptor>> receive_with_descriptors(int socket) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_passed * sizeof(int))> control{};
  std::string text(4 * kib, '\0');
  iovec content{text.data(), text.size()};
  msghdr message{.msg_iov = &content,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t count = ::recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
  text.resize(std::max<ssize_t>(count, 0));
  std::vector<int> files;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); count >= 0 && header != nullptr) {
    files.resize((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(files.data(), CMSG_DATA(header), files.size() * sizeof(int));
  }
  return {std::move(text), std::vector<descriptor>(files.begin(), files.end())};
}

int port_of(int socket) {
  sockaddr_in6 address{};  // The port lies in the same place for both families.
  socklen_t length = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

}  // namespace stet::os
