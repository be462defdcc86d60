#pragma once

#include <memory>

#include "os/files.hpp"

struct ssl_ctx_st;
struct ssl_st;

/// OpenSSL's TLS, 1.2 or later, over sockets that never block.
namespace stet::os {

/// Any thread may use it, and copies share it.
class tls_context {
 public:
  /// Both files are PEM, and the first has the whole chain.
  static result<tls_context> for_server(const fs::path& certificate, const fs::path& key);
  /// With no file it trusts the system's authorities.
  static result<tls_context> for_client(const fs::path& authorities);

  /// OpenSSL's own context, with a reference that the caller must free.
  ssl_ctx_st* new_reference() const;

 private:
  friend class channel;
  explicit tls_context(ssl_ctx_st* made);

  std::shared_ptr<ssl_ctx_st> held_;
};

/// The bytes of a socket, with or without TLS. It does not own the socket. The first read or write
/// does the handshake.
class channel {
 public:
  explicit channel(int socket = -1) : socket_(socket) {}
  static channel accepting(int socket, const tls_context& as);
  /// It checks that the certificate is for `host`.
  static channel connecting(int socket, const tls_context& as, const std::string& host);

  enum class need : std::uint8_t { nothing, readable, writable };
  /// Either some bytes have moved, or the socket must first become what it needs.
  struct progress {
    std::size_t bytes = 0;
    need awaits = need::nothing;
  };
  /// The end of the stream is an error too.
  result<progress> read(char* into, std::size_t room);
  result<progress> write(std::string_view bytes);
  /// It may hold bytes that the socket no longer shows.
  bool is_encrypted() const { return session_ != nullptr; }
  /// When the other side's certificate runs out; zero if it has shown none.
  time_us peer_expires() const;

 private:
  result<progress> outcome(int count) const;

  int socket_;
  std::shared_ptr<ssl_st> session_;
};

}  // namespace stet::os
