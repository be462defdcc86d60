#include "services/api/http/server.hpp"

#include <fcntl.h>

#include <array>
#include <list>
#include <thread>
#include <unordered_map>
#include <utility>  // Asio needs it, and does not include it.

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/status.hpp>

#include "base/text.hpp"
#include "os/socket.hpp"
#include "os/system.hpp"
#include "services/api/http/request_parser.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using clock = std::chrono::steady_clock;
using socket_protocol = asio::generic::stream_protocol;
using plain_stream = socket_protocol::socket;
using tls_stream = asio::ssl::stream<plain_stream&>;

constexpr auto sweep_interval = 250ms;
/// Beyond `request`, a second is allowed for each so many bytes.
constexpr std::uint64_t least_speed = 128 * kib;
/// A connection's input buffer: between requests, and while a large body comes in.
constexpr std::size_t idle_buffer = 2 * kib;
constexpr std::size_t largest_buffer = 64 * kib;

/// `continuing` is the writing of `100 Continue`, and `draining` follows the last answer.
enum class phase : std::uint8_t { reading, continuing, handling, writing, draining };

struct connection {
  explicit connection(plain_stream accepted) : socket(std::move(accepted)) {}

  plain_stream socket;
  std::unique_ptr<tls_stream> tls;
  listener_kind kind = listener_kind::tcp;
  phase state = phase::reading;
  /// It came when the server was full, and is only told so.
  bool is_excess = false;
  bool has_hung_up = false;
  /// It ends after this answer, and whatever else the caller sends is dropped.
  bool closes = false;
  /// The handler's answer is being written.
  bool is_answering = false;

  boost::beast::flat_buffer input{largest_buffer};
  std::optional<request_parser> parser;
  /// A read is under way. Otherwise `fault` is what the last one found wrong with the request.
  bool is_reading = false;
  error_code fault;
  bool is_body_admitted = false;
  std::string output;
  std::size_t sent = 0;
  std::shared_ptr<std::atomic<bool>> gone;
  /// Its bytes under the limit `intake`.
  std::uint64_t held = 0;
  /// Since when it has been receiving or sending one message; none between two.
  std::optional<clock::time_point> since;
  /// Its place among the expendable connections, if it is one.
  std::optional<std::list<connection*>::iterator> place;
};
using connection_ptr = std::shared_ptr<connection>;

struct listening_socket {
  asio::basic_socket_acceptor<socket_protocol> acceptor;
  listener_kind kind;
  http_server::tls_source tls;
  /// It could not accept, and the next sweep tries again.
  bool is_paused = false;
};

std::string serialize(const http_response& response, bool closes) {
  const auto reason = http::obsolete_reason(http::int_to_status(response.status));
  return cat("HTTP/1.1 ", response.status, " ", std::string_view(reason.data(), reason.size()),
             "\r\ncontent-type: ", response.content_type,
             "\r\ncontent-length: ", response.body.size(), closes ? "\r\nconnection: close" : "",
             "\r\n", response.headers, "\r\n", response.body);
}

}  // namespace

/// Only `start`, `stop`, `listen` and the two atomics are for other threads.
class http_server::loop : public std::enable_shared_from_this<loop> {
 public:
  loop(const limits& bounds, handler handle, task_test is_task)
      : bounds_(bounds), handle_(std::move(handle)), is_task_(std::move(is_task)) {}

  std::atomic<std::size_t> open_requests = 0;
  std::atomic<clock::time_point> last_answer = clock::now();

  void start() {
    sweep();
    thread_ = std::jthread([this] {
      while (!io_.stopped()) {
        try {
          io_.run();
        } catch (const std::exception& failure) {
          os::warn(cat("a request failed: ", failure.what()));
        }
      }
    });
  }

  void stop() {
    io_.stop();
    thread_.join();
    while (!connections_.empty()) close(*connections_.begin()->second);
    listeners_.clear();
  }

  void listen(os::descriptor socket, listener_kind kind, tls_source tls) {
    asio::post(io_, [this, kind, socket = std::move(socket), tls = std::move(tls)]() mutable {
      asio::basic_socket_acceptor<socket_protocol> acceptor(io_);
      acceptor.assign(socket_protocol(AF_UNSPEC, 0), socket.release());
      accept(listeners_.emplace_back(listening_socket{std::move(acceptor), kind, std::move(tls)}));
    });
  }

 private:
  void accept(listening_socket& port) {
    port.is_paused = false;
    port.acceptor.async_accept([this, &port](const error_code& fault, plain_stream socket) {
      port.is_paused = true;
      const bool is_full =
          fault ? fault == asio::error::no_descriptors : connections_.size() >= bounds_.connections;
      const bool makes_room = is_full && !expendable_.empty();
      if (makes_room) close(*expendable_.front());
      if (!fault) open(std::move(socket), port);
      if (!fault || makes_room) accept(port);
    });
  }

  void open(plain_stream socket, const listening_socket& port) {
    const int file = socket.native_handle();
    ::fcntl(file, F_SETFD, FD_CLOEXEC);
    const auto client = std::make_shared<connection>(std::move(socket));
    const bool is_task = port.kind == listener_kind::owner && is_task_(os::peer_of(file));
    client->kind = is_task ? listener_kind::tasks : port.kind;
    client->is_excess =
        port.kind == listener_kind::tcp && connections_.size() >= bounds_.connections;
    client->since = clock::now();
    expect_request(*client);
    connections_[file] = client;
    client->place = expendable_.insert(expendable_.end(), client.get());
    if (port.tls) {
      shake_hands(client, port);
    } else {
      begin(client);
    }
  }

  /// Whoever does not begin with TLS is told so in a way that it can read.
  void shake_hands(const connection_ptr& client, const listening_socket& port) {
    const auto first = std::make_shared<char>();
    auto on_first = [this, client, first, &port](const error_code& fault, std::size_t /*count*/) {
      constexpr char tls_handshake = 0x16;
      if (!goes_on(*client, fault)) return;
      if (*first != tls_handshake) {
        refuse(client, refusal(invalid("this port takes only TLS; call it by https://")));
        return;
      }
      asio::ssl::context context(port.tls().new_reference());
      client->tls = std::make_unique<tls_stream>(client->socket, context);
      client->tls->async_handshake(asio::ssl::stream_base::server,
                                   [this, client](const error_code& failure) {
                                     if (goes_on(*client, failure)) begin(client);
                                   });
    };
    client->socket.async_receive(asio::mutable_buffer(first.get(), 1),
                                 asio::socket_base::message_peek, std::move(on_first));
  }

  void begin(const connection_ptr& client) {
    if (client->is_excess) {
      refuse(client, refusal(fail(
                         errc::resource_exhausted, "the server has ", bounds_.connections,
                         " calls open (the limit `connections`); try again, or try another node")));
    } else {
      read(client);
    }
  }

  void expect_request(connection& client) const {
    client.parser.emplace(bounds_.message);
    client.is_body_admitted = false;
    if (client.input.capacity() > idle_buffer) client.input.shrink_to_fit();
    client.input.reserve(idle_buffer);
  }

  void read(const connection_ptr& client) {
    client->is_reading = true;
    auto done = [this, client](const error_code& fault, std::size_t /*count*/) {
      on_read(client, fault);
    };
    if (client->closes) {
      client->input.clear();
      client->input.shrink_to_fit();
      client->socket.async_read_some(asio::mutable_buffer(dropped_.data(), dropped_.size()),
                                     std::move(done));
    } else if (client->tls) {
      http::async_read_some(*client->tls, client->input, *client->parser, std::move(done));
    } else {
      http::async_read_some(client->socket, client->input, *client->parser, std::move(done));
    }
  }

  void on_read(const connection_ptr& client, const error_code& fault) {
    client->is_reading = false;
    if (!client->socket.is_open()) return;
    if (fault && !request_parser::is_malformed(fault)) {
      on_hang_up(*client);
    } else if (client->closes) {
      read(client);
    } else {
      client->fault = fault;
      // Otherwise it is a request that has come before the last one's answer, and waits for that.
      if (client->state == phase::reading) advance(client);
    }
  }

  /// A caller that has only shut its own side still gets the answer.
  void on_hang_up(connection& client) {
    client.has_hung_up = true;
    if (client.state == phase::handling) {
      *client.gone = true;
      if (!client.place) client.place = expendable_.insert(expendable_.begin(), &client);
    } else if (client.state != phase::writing) {
      close(client);
    }
  }

  /// Acts on what has been read of a request.
  void advance(const connection_ptr& client) {
    if (!client->since) client->since = clock::now();
    if (client->fault) {
      refuse(client, refusal(client->parser->explain(client->fault)));
    } else if (client->parser->is_done()) {
      dispatch(client);
    } else if (client->parser->is_header_done() && !client->is_body_admitted) {
      admit_body(client);
    } else {
      read(client);
    }
  }

  void admit_body(const connection_ptr& client) {
    const std::uint64_t most = client->parser->most_body();
    if (!hold(*client, most)) {
      refuse(client,
             refusal(fail(errc::resource_exhausted, "the server has ", format_size(bounds_.intake),
                          " of large requests in hand (the limit `intake`); try again shortly")));
      return;
    }
    client->is_body_admitted = true;
    client->parser->eager(true);
    client->input.reserve(std::min<std::uint64_t>(most, largest_buffer));
    if (client->parser->expects_continue()) {
      send(client, phase::continuing, "HTTP/1.1 100 Continue\r\n\r\n");
    } else {
      read(client);
    }
  }

  /// Sets a connection's share of `intake`. If there is no room, it is taken from those that have
  /// been slow with theirs.
  bool hold(connection& client, std::uint64_t bytes) {
    held_ -= std::exchange(client.held, 0);
    if (bytes <= small_body) return true;
    const auto fits = [&] { return held_ == 0 || held_ + bytes <= bounds_.intake; };
    const clock::time_point slow_since = clock::now() - 1s;
    for (auto next = expendable_.begin(); !fits() && next != expendable_.end();) {
      connection& other = **next++;
      if (other.held > 0 && other.since < slow_since) close(other);
    }
    if (!fits()) return false;
    held_ += client.held = bytes;
    return true;
  }

  void dispatch(const connection_ptr& client) {
    http_request request = client->parser->release();
    request.listener = client->kind;
    // One connection from another node carries the calls of many workers in turn.
    request.gone = client->gone = std::make_shared<std::atomic<bool>>(false);
    client->closes = !client->parser->keep_alive();
    client->state = phase::handling;
    expendable_.erase(*std::exchange(client->place, std::nullopt));
    // One that came in chunks has held room for the largest.
    hold(*client, request.body.size());
    // The read of the next request is what notices a hang-up. The handler is queued behind it, so
    // it knows of a caller that has left already.
    expect_request(*client);
    read(client);
    asio::post(io_,
               [this, client, request = std::move(request)] { call_handler(client, request); });
  }

  void call_handler(const connection_ptr& client, const http_request& request) {
    ++open_requests;
    // As a `reply`, it is answered even if a job that has it runs out of memory. It hands the
    // connection over, since a socket must not outlive `io_`.
    reply<http_response> done = [self = shared_from_this(),
                                 caller = client](result<http_response> made) mutable {
      http_response response = made ? *std::move(made) : refusal(made.failure());
      asio::post(self->io_, [own = self.get(), caller = std::move(caller),
                             response = std::move(response)] { own->on_answer(caller, response); });
    };
    handle_(request,
            [done = std::move(done)](http_response made) mutable { done(std::move(made)); });
  }

  void on_answer(const connection_ptr& client, const http_response& response) {
    client->is_answering = true;
    if (client->socket.is_open()) {
      respond(client, response);
    } else {
      end_request(*client);
    }
  }

  void end_request(connection& client) {
    if (!std::exchange(client.is_answering, false)) return;
    last_answer = clock::now();
    --open_requests;
  }

  void refuse(const connection_ptr& client, const http_response& response) {
    client->closes = true;
    client->parser->discard_body();
    respond(client, response);
    if (!client->is_reading) read(client);
  }

  void respond(const connection_ptr& client, const http_response& response) {
    hold(*client, 0);
    client->since = clock::now();
    if (!client->place) client->place = expendable_.insert(expendable_.end(), client.get());
    send(client, phase::writing, serialize(response, client->closes));
  }

  void send(const connection_ptr& client, phase state, std::string bytes) {
    client->state = state;
    client->output = std::move(bytes);
    client->sent = 0;
    write(client);
  }

  void write(const connection_ptr& client) {
    const std::size_t sent = client->sent;
    const asio::const_buffer rest(client->output.data() + sent, client->output.size() - sent);
    auto done = [this, client](const error_code& fault, std::size_t count) {
      client->sent += count;
      if (goes_on(*client, fault)) on_written(client);
    };
    if (client->tls) {
      client->tls->async_write_some(rest, std::move(done));
    } else {
      client->socket.async_write_some(rest, std::move(done));
    }
    if (client->held > 0 || client->output.size() <= small_body) return;
    // A write that the socket takes at once completes before this runs, and needs no room.
    asio::post(io_, [this, client, sent] {
      if (client->socket.is_open() && client->sent == sent && client->held == 0)
        hold_output(*client);
    });
  }

  /// An answer has been made already, so it has as much room again before it is dropped.
  void hold_output(connection& client) {
    if (hold(client, client.output.size())) return;
    held_ += client.held = client.output.size();
    if (held_ > 2 * bounds_.intake) close(client);
  }

  void on_written(const connection_ptr& client) {
    if (client->sent < client->output.size()) {
      write(client);
    } else if (client->state == phase::continuing) {
      client->state = phase::reading;
      read(client);
    } else {
      end_response(client);
    }
  }

  void end_response(const connection_ptr& client) {
    std::string().swap(client->output);
    hold(*client, 0);
    end_request(*client);
    if (client->has_hung_up) {
      close(*client);
    } else if (client->closes) {
      // Closing with bytes unread would reset the connection, and lose the caller its answer.
      ::shutdown(client->socket.native_handle(), SHUT_WR);
      client->state = phase::draining;
    } else {
      client->state = phase::reading;
      client->since.reset();
      if (!client->is_reading) advance(client);
    }
  }

  /// Whether a connection is still open after an operation. A fault closes it.
  bool goes_on(connection& client, const error_code& fault) {
    if (fault) close(client);
    return client.socket.is_open();
  }

  void close(connection& client) {
    if (!client.socket.is_open()) return;
    const auto kept = connections_.extract(client.socket.native_handle());
    held_ -= std::exchange(client.held, 0);
    end_request(client);
    if (client.place) expendable_.erase(*std::exchange(client.place, std::nullopt));
    if (client.state == phase::handling) *client.gone = true;
    error_code ignored;
    client.socket.close(ignored);  // NOLINT(bugprone-unused-return-value)
  }

  /// Ends the connections that are too slow. One timer for all costs a request nothing.
  void sweep() {
    timer_.expires_after(sweep_interval);
    timer_.async_wait([this](const error_code& /*fault*/) { sweep(); });
    const clock::time_point now = clock::now();
    const auto is_mid_request = [](const connection& client) {
      return client.state == phase::reading && client.parser->got_some();
    };
    std::vector<connection_ptr> late;
    for (connection* each : expendable_) {
      if (!each->since && is_mid_request(*each)) each->since = now;
      if (each->since &&
          now > *each->since + bounds_.request + std::chrono::seconds(each->held / least_speed))
        late.push_back(connections_.at(each->socket.native_handle()));
    }
    for (const connection_ptr& each : late) {
      if (is_mid_request(*each)) {
        refuse(each, refusal(invalid("the request did not arrive within ",
                                     format_duration(bounds_.request),
                                     " (the limit `request`); send it at once, and whole"),
                             408));
      } else {
        close(*each);
      }
    }
    for (listening_socket& port : listeners_) {
      if (port.is_paused) accept(port);
    }
  }

  const limits bounds_;
  const handler handle_;
  const task_test is_task_;
  asio::io_context io_{1};
  asio::steady_timer timer_{io_};

  std::list<listening_socket> listeners_;
  std::unordered_map<int, connection_ptr> connections_;
  /// Those with no request in the handler's hands, by how long that has been so. A caller whose
  /// connection is taken away loses nothing but that.
  std::list<connection*> expendable_;
  std::uint64_t held_ = 0;
  /// What closing connections read goes here, and nobody looks at it.
  std::array<char, largest_buffer> dropped_{};
  std::jthread thread_;
};

http_server::http_server(const limits& bounds, handler handle, task_test is_task)
    : loop_(std::make_shared<loop>(bounds, std::move(handle), std::move(is_task))) {
  loop_->start();
}

http_server::~http_server() {
  for (int waited = 0; waited < 500 && loop_->open_requests > 0; ++waited)
    std::this_thread::sleep_for(1ms);
  loop_->stop();
}

void http_server::serve(os::descriptor socket, listener_kind kind, tls_source tls) {
  loop_->listen(std::move(socket), kind, std::move(tls));
}

duration http_server::idle_for() const {
  if (loop_->open_requests > 0) return {};
  return std::chrono::duration_cast<duration>(clock::now() - loop_->last_answer.load());
}

http_response refusal(const error& failure, int http_status) {
  const int code = http_status != 0 ? http_status : connect::http_status_of(failure.code);
  return {code, std::string(connect::json_type), connect::encode_error(failure),
          code == 401 ? "www-authenticate: Bearer\r\n" : ""};
}

}  // namespace stet::api
