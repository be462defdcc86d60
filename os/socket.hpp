#pragma once

#include <string>

#include "os/process.hpp"

namespace stet::os {

/// Connects to a Unix socket. Its path may be longer than the kernel's limit of 107 bytes.
result<descriptor> connect_unix(const fs::path& path);

/// Listens on a socket that only its owner can use, replacing a stale one.
result<descriptor> listen_unix(const fs::path& path);

struct host_and_port {
  std::string host;
  std::string port;
};

/// Reads `HOST:PORT` or `[IPV6]:PORT`.
result<host_and_port> parse_host_and_port(std::string_view text);
/// Writes `HOST:PORT` or `[IPV6]:PORT`.
std::string spell(const host_and_port& address);

result<descriptor> connect_tcp(const host_and_port& address, std::chrono::seconds patience);

result<descriptor> listen_tcp(const host_and_port& address);

/// Whether only this machine can reach an address.
result<bool> is_loopback(const host_and_port& address);
/// Whether an address stands for all of this machine's.
inline bool is_wildcard(const host_and_port& address) {
  return address.host == "0.0.0.0" || address.host == "::";
}

/// The process at the other end of a Unix socket.
int peer_of(int socket);

/// Two connected sockets, for short messages that may each have up to `most_passed` descriptors.
result<pipe_ends> make_socket_pair();
inline constexpr std::size_t most_passed = 8;
status send_with_descriptors(int socket, std::string text, const std::vector<int>& files = {});
std::pair<std::string, std::vector<descriptor>> receive_with_descriptors(int socket);

/// The port that a TCP socket is bound to.
int port_of(int socket);

}  // namespace stet::os
