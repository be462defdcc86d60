#include "services/client/connection.hpp"

#include <poll.h>

#include <array>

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

}  // namespace

result<http_answer> connection::post(const std::string& path,
                                     const std::vector<std::string>& headers, std::string_view body,
                                     duration patience, const os::latch* abort) {
  const std::string whole =
      cat("POST ", path, " HTTP/1.1\r\nhost: ", host_, "\r\ncontent-length: ", body.size(), "\r\n",
          join(headers, "\r\n"), "\r\n\r\n", body);
  std::string_view request = whole;
  using need = os::channel::need;
  const auto wait_for = [&](need what) {
    return what == need::nothing
               ? status()
               : await(socket_.get(), what == need::readable ? POLLIN : POLLOUT, patience, abort);
  };
  while (!request.empty()) {
    const os::channel::progress put = STET_TRY(bytes_.write(request));
    STET_TRY(wait_for(put.awaits));
    request.remove_prefix(put.bytes);
  }

  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(gib);
  std::string unparsed;
  std::array<char, 64 * kib> buffer;
  for (os::channel::progress got{.awaits = need::readable}; !parser.is_done();) {
    STET_TRY(wait_for(got.awaits));
    got = STET_TRY(bytes_.read(buffer.data(), buffer.size()));
    if (got.bytes == 0) continue;
    unparsed.append(buffer.data(), got.bytes);
    boost::system::error_code fault;
    unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), fault));
    if (fault && fault != http::error::need_more) {
      return fail(errc::internal, "the answer is not HTTP; check the server's address");
    }
  }
  return http_answer{static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
}

}  // namespace stet::client
