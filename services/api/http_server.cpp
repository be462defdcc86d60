#include "services/api/http_server.hpp"

#include <thread>
#include <utility>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.hpp"
#include "os/socket.hpp"
#include "os/system.hpp"

namespace stet::api {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using protocol = asio::generic::stream_protocol;
using executor = asio::io_context::executor_type;
using socket_type = asio::basic_stream_socket<protocol, executor>;
using clock = std::chrono::steady_clock;

std::string text_of(boost::beast::string_view part) { return {part.data(), part.size()}; }

}  // namespace

struct http_server::core {
  std::uint64_t most_body_bytes;
  handler handle;
  task_test is_task;
  std::atomic<std::size_t> open_requests = 0;
  std::atomic<clock::time_point> last_answer = clock::now();
  asio::io_context io{1};
  asio::executor_work_guard<executor> busy{io.get_executor()};
  std::jthread thread;
};

/// One connection. It reads on while a request is being handled, which is how it notices a hang-up.
class http_server::session : public std::enable_shared_from_this<session> {
 public:
  session(core& server, socket_type socket, door kind)
      : server_(server),
        socket_(std::move(socket)),
        door_(kind == door::owner && server.is_task(os::peer_of(socket_.native_handle()))
                  ? door::tasks
                  : kind) {}

  void read() {
    parser_.emplace().body_limit(server_.most_body_bytes);
    http::async_read(
        socket_, buffer_, *parser_,
        [self = shared_from_this()](error_code fault, std::size_t) { self->on_read(fault); });
  }

 private:
  void on_read(error_code fault) {
    if (fault && fault != http::error::body_limit) {
      if (answering_) *gone_ = true;
      return;
    }
    too_large_ = static_cast<bool>(fault);
    has_request_ = true;
    if (!answering_) dispatch();
  }

  void dispatch() {
    has_request_ = false;
    answering_ = true;
    // One connection from another node carries the calls of many workers in turn.
    gone_ = std::make_shared<std::atomic<bool>>(false);
    auto& message = parser_->get();
    closing_ = too_large_ || !message.keep_alive();
    http_request request{.is_post = message.method() == http::verb::post,
                         .through = door_,
                         .too_large = too_large_,
                         .forwarded = !message[forwarded_header].empty(),
                         .path = text_of(message.target()),
                         .host = text_of(message[http::field::host]),
                         .content_type = text_of(message[http::field::content_type]),
                         .content_encoding = text_of(message[http::field::content_encoding]),
                         .authorization = text_of(message[http::field::authorization]),
                         .origin = text_of(message[http::field::origin]),
                         .session = text_of(message["stet-session"]),
                         .body = std::move(message.body()),
                         .gone = gone_};
    ++server_.open_requests;
    server_.handle(request, [self = shared_from_this()](http_response response) mutable {
      asio::io_context& io = self->server_.io;
      asio::post(io, [self = std::move(self), response = std::move(response)]() mutable {
        self->write(std::move(response));
      });
    });
    closing_ ? discard() : read();
  }

  /// Closing with bytes unread would reset the connection, and lose the caller its answer.
  void discard() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(16 * kib),
                            [self = shared_from_this()](error_code fault, std::size_t) {
                              if (!fault) self->discard();
                              if (fault && self->answering_) *self->gone_ = true;
                            });
  }

  void write(http_response response) {
    const auto reason = http::obsolete_reason(http::int_to_status(response.status));
    head_ = cat("HTTP/1.1 ", response.status, " ", text_of(reason),
                "\r\ncontent-type: ", response.content_type,
                "\r\ncontent-length: ", response.body.size(),
                closing_ ? "\r\nconnection: close" : "", "\r\n", response.headers, "\r\n");
    body_ = std::move(response.body);
    const std::array parts = {asio::buffer(head_), asio::buffer(body_)};
    asio::async_write(socket_, parts, [self = shared_from_this()](error_code fault, std::size_t) {
      self->on_written(fault);
    });
  }

  void on_written(error_code fault) {
    answering_ = false;
    body_ = std::string();
    server_.last_answer = clock::now();
    --server_.open_requests;
    if (fault || closing_) {
      ::shutdown(socket_.native_handle(), SHUT_WR);
    } else if (has_request_) {
      dispatch();
    }
  }

  core& server_;
  socket_type socket_;
  const door door_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string head_;
  std::string body_;
  std::shared_ptr<std::atomic<bool>> gone_;
  bool has_request_ = false;
  bool too_large_ = false;
  bool answering_ = false;
  bool closing_ = false;
};

class http_server::listener : public std::enable_shared_from_this<listener> {
 public:
  listener(core& server, os::descriptor socket, door kind)
      : server_(server),
        acceptor_(server.io.get_executor(), protocol(AF_UNSPEC, 0), socket.release()),
        pause_(server.io),
        door_(kind) {}

  void accept() {
    acceptor_.async_accept([self = shared_from_this()](error_code fault, socket_type socket) {
      if (!fault) {
        std::make_shared<session>(self->server_, std::move(socket), self->door_)->read();
        self->accept();
        return;
      }
      // Most likely there are no descriptors left, and trying again at once would spin.
      self->pause_.expires_after(std::chrono::milliseconds(100));
      self->pause_.async_wait([self](error_code) { self->accept(); });
    });
  }

 private:
  core& server_;
  asio::basic_socket_acceptor<protocol, executor> acceptor_;
  asio::steady_timer pause_;
  const door door_;
};

http_server::http_server(std::uint64_t most_body_bytes, handler handle, task_test is_task)
    : core_(new core{.most_body_bytes = most_body_bytes,
                     .handle = std::move(handle),
                     .is_task = std::move(is_task)}) {
  core_->thread = std::jthread([&io = core_->io] {
    while (!io.stopped()) {
      try {
        io.run();
      } catch (const std::exception& fault) {
        os::log(cat("a request failed: ", fault.what()));
      }
    }
  });
}

http_server::~http_server() {
  // Answers that have been given should still reach their callers.
  for (int waited = 0; waited < 500 && core_->open_requests > 0; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  core_->io.stop();
}

void http_server::serve(os::descriptor socket, door kind) {
  std::make_shared<listener>(*core_, std::move(socket), kind)->accept();
}

duration http_server::idle_for() const {
  if (core_->open_requests > 0) return {};
  return std::chrono::duration_cast<duration>(clock::now() - core_->last_answer.load());
}

}  // namespace stet::api
