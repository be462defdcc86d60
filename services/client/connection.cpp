#include "services/client/connection.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <utility>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.hpp"

namespace stet::client {
namespace {

namespace http = boost::beast::http;

status await(int socket, short events, duration patience, const os::latch* abort) {
  std::array<pollfd, 2> watched = {
      {{.fd = socket, .events = events},
       {.fd = abort != nullptr ? abort->file() : -1, .events = POLLIN}}};
  const auto wait_ms = std::min<std::int64_t>(patience / std::chrono::milliseconds(1), INT32_MAX);
  const int ready = ::poll(watched.data(), watched.size(), static_cast<int>(wait_ms));
  if (watched[1].revents != 0) return fail(errc::unavailable, "interrupted");
  if (ready == 0)
    return fail(errc::unavailable, "the server did not answer in ", format_duration(patience));
  return {};
}

bool must_wait(ssize_t count) { return count < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

result<http_answer> exchange(int socket, std::string_view request, duration patience,
                             const os::latch* abort) {
  const auto broken = [] { return fail(errc::unavailable, "the connection to the server broke"); };
  while (!request.empty()) {
    const ssize_t count =
        ::send(socket, request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (must_wait(count)) {
      STET_TRY(await(socket, POLLOUT, patience, abort));
      continue;
    }
    if (count < 0) return broken();
    request.remove_prefix(count);
  }

  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(gib);
  std::string unparsed;
  std::array<char, 64 * kib> buffer;
  while (!parser.is_done()) {
    STET_TRY(await(socket, POLLIN, patience, abort));
    const ssize_t count = ::recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (must_wait(count)) continue;
    if (count <= 0) return broken();
    unparsed.append(buffer.data(), count);
    boost::system::error_code fault;
    unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), fault));
    if (fault && fault != http::error::need_more) {
      return fail(errc::internal, "the answer is not HTTP; check the server's address");
    }
  }
  return http_answer{static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
}

}  // namespace stet::client
