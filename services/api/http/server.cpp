#include "services/api/http/server.hpp"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <list>
#include <mutex>
#include <span>
#include <thread>

#include "base/text.hpp"
#include "os/socket.hpp"
#include "os/system.hpp"
#include "services/api/http/request_parser.hpp"

namespace stet::api {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr auto sweep_interval = 250ms;
/// Up to this much needs no room under `intake`, so that large requests never shut small ones out.
constexpr std::uint64_t small_bytes = 16 * kib;
/// Beyond `request`, a second is allowed for each so many bytes.
constexpr std::uint64_t least_speed = 128 * kib;

struct connection;
using connection_ptr = std::shared_ptr<connection>;

struct connection {
  os::descriptor socket;
  os::channel bytes;
  listener_kind through = listener_kind::tcp;
  enum class phase : std::uint8_t { reading, handling, writing, draining } is = phase::reading;
  /// It should speak TLS, and has yet to say anything.
  bool is_unheard = false;
  bool is_readable = false;
  bool has_hung_up = false;
  /// After this answer.
  bool closes = false;

  std::optional<http_reader> reader;
  std::string unread;
  std::string unsent;
  std::size_t sent = 0;
  std::shared_ptr<std::atomic<bool>> gone;
  std::uint64_t held = 0;
  /// Since when it has been receiving or sending one message; none between two.
  std::optional<clock::time_point> since;
  std::optional<std::list<connection*>::iterator> place;
};

struct listener {
  os::descriptor socket;
  listener_kind through;
  http_server::tls_source tls;
};

}  // namespace

class http_server::loop : public std::enable_shared_from_this<loop> {
 public:
  loop(const limits& bounds, handler handle, task_test is_task)
      : bounds_(bounds), handle_(std::move(handle)), is_task_(std::move(is_task)) {
    watch(wake_.get());
  }

  std::atomic<std::size_t> open_requests = 0;
  std::atomic<clock::time_point> last_answer = clock::now();

  void start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        try {
          turn();
        } catch (const std::exception& fault) {
          os::warn(cat("a request failed: ", fault.what()));
        }
      }
    });
  }

  void stop() {
    thread_.request_stop();
    ::eventfd_write(wake_.get(), 1);
    thread_.join();
    while (!connections_.empty()) close(*connections_.begin()->second);
    listeners_.clear();
  }

  void post(callback<> job) {
    std::unique_lock lock(mutex_);
    posted_.push_back(std::move(job));
    const bool must_wake = std::exchange(is_asleep_, false);
    lock.unlock();
    if (must_wake) ::eventfd_write(wake_.get(), 1);
  }

  void listen(listener made) {
    const int socket = made.socket.get();
    ::fcntl(socket, F_SETFL, O_NONBLOCK);
    watch(socket);
    accept(listeners_.emplace(socket, std::move(made)).first->second);
  }

 private:
  using phase = connection::phase;

  void watch(int file, std::uint32_t more = 0) const {
    epoll_event wanted{.events = EPOLLIN | EPOLLET | more, .data = {.fd = file}};
    ::epoll_ctl(poll_.get(), EPOLL_CTL_ADD, file, &wanted);
  }

  void turn() {
    std::unique_lock lock(mutex_);
    const bool sleeps = is_asleep_ = posted_.empty();
    lock.unlock();
    std::array<epoll_event, 256> events;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const int ready = ::epoll_wait(poll_.get(), events.data(), events.size(),
                                   sleeps ? sweep_interval.count() : 0);
    lock.lock();
    is_asleep_ = false;
    const std::vector<callback<>> jobs = std::exchange(posted_, {});
    lock.unlock();
    now_ = clock::now();
    for (const callback<>& job : jobs) job();
    for (const epoll_event& each : std::span(events).first(std::max(ready, 0))) {
      if (const auto found = connections_.find(each.data.fd); found != connections_.end()) {
        on_event(connection_ptr(found->second), each.events);
      } else if (const auto own = listeners_.find(each.data.fd); own != listeners_.end()) {
        accept(own->second);
      }
    }
    if (now_ >= next_sweep_) sweep();
  }

  void accept(const listener& from) {
    while (true) {
      os::descriptor socket(
          ::accept4(from.socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
      // With no descriptor left, and none to take back, the sweep tries again.
      if (!socket && (errno != EMFILE || expendable_.empty())) return;
      if ((!socket || connections_.size() >= bounds_.connections) && !expendable_.empty())
        close(*expendable_.front());
      if (socket) welcome(std::move(socket), from);
    }
  }

  void welcome(os::descriptor socket, const listener& from) {
    const int file = socket.get();
    const connection_ptr made = connections_[file] = std::make_shared<connection>();
    made->socket = std::move(socket);
    made->bytes = from.tls ? os::channel::accepting(file, from.tls()) : os::channel(file);
    made->is_unheard = made->bytes.is_encrypted();
    made->through = from.through == listener_kind::owner && is_task_(os::peer_of(file))
                        ? listener_kind::tasks
                        : from.through;
    made->since = now_;
    made->place = expendable_.insert(expendable_.end(), made.get());
    watch(file, EPOLLOUT | EPOLLRDHUP);
    if (connections_.size() > bounds_.connections && from.through == listener_kind::tcp)
      refuse(made, refusal(fail(
                       errc::resource_exhausted, "the server has ", bounds_.connections,
                       " calls open (the limit `connections`); try again, or try another node")));
  }

  void on_event(const connection_ptr& of, std::uint32_t events) {
    of->has_hung_up = of->has_hung_up || (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
    of->is_readable =
        of->is_readable || (events & EPOLLIN) != 0 || of->has_hung_up || of->bytes.is_encrypted();
    if (of->has_hung_up && of->is == phase::handling) {
      *of->gone = true;
      if (!of->place) of->place = expendable_.insert(expendable_.begin(), of.get());
    }
    advance(of);
  }

  /// Goes on until the connection must wait for its socket or for an answer.
  void advance(const connection_ptr& of) {
    constexpr int most_steps = 32;
    for (int steps = 0; of->socket && of->is != phase::handling; ++steps) {
      // One fast sender must not keep the thread.
      if (steps == most_steps) {
        post([this, of] { advance(of); });
        return;
      }
      const result<bool> moved = of->is == phase::writing ? write(*of) : read(of);
      if (!moved) close(*of);
      if (!moved || !*moved) return;
    }
  }

  result<bool> read(const connection_ptr& of) {
    if (!of->unread.empty() && !of->reader && of->is == phase::reading) {
      parse(of, std::exchange(of->unread, {}));
      return true;
    }
    if (!of->is_readable) return false;
    if (of->is_unheard) return hear_first_byte(of);
    const os::channel::progress got = STET_TRY(of->bytes.read(buffer_.data(), buffer_.size()));
    of->is_readable = got.bytes > 0 &&
                      (got.bytes == buffer_.size() || of->bytes.is_encrypted() || of->has_hung_up);
    if (got.bytes == 0 || of->is == phase::draining) return got.bytes > 0;
    const std::string_view fresh(buffer_.data(), got.bytes);
    of->unread.empty() ? parse(of, fresh) : parse(of, std::exchange(of->unread, {}).append(fresh));
    return true;
  }

  /// Whoever does not begin with TLS is told so in a way that it can read.
  bool hear_first_byte(const connection_ptr& of) {
    constexpr char tls_handshake = 0x16;
    char first = tls_handshake;
    if (::recv(of->socket.get(), &first, 1, MSG_PEEK) < 0 && errno == EAGAIN)
      return of->is_readable = false;
    of->is_unheard = false;
    if (first == tls_handshake) return true;
    of->bytes = os::channel(of->socket.get());
    refuse(of, refusal(invalid("this port takes only TLS; call it by https://")));
    return true;
  }

  void parse(const connection_ptr& of, std::string_view bytes) {
    if (!of->reader) of->reader.emplace(bounds_);
    if (!of->since) of->since = now_;
    http_reader& reader = *of->reader;
    const bool had_head = reader.has_head();
    status read = had_head ? status() : reader.take(bytes);
    if (read && reader.has_head() && !reader.is_done()) {
      if (!had_head) read = admit_body(*of, reader);
      if (read && !bytes.empty()) read = reader.take(bytes);
    }
    of->unread = bytes;
    if (!read) {
      refuse(of, refusal(read.failure()));
    } else if (reader.is_done()) {
      dispatch(of);
    }
  }

  status admit_body(connection& of, const http_reader& reader) {
    if (!hold(of, reader.most_body()))
      return fail(errc::resource_exhausted, "the server has ", format_size(bounds_.intake),
                  " of large requests in hand (the limit `intake`); try again shortly");
    if (reader.awaits_leave()) best_effort(of.bytes.write("HTTP/1.1 100 Continue\r\n\r\n"));
    return {};
  }

  /// If there is no room, it is taken from those that have been slow with theirs.
  bool hold(connection& of, std::uint64_t bytes) {
    held_ -= std::exchange(of.held, 0);
    const auto fits = [&] {
      return bytes <= small_bytes || held_ == 0 || held_ + bytes <= bounds_.intake;
    };
    for (auto next = expendable_.begin(); !fits() && next != expendable_.end();) {
      connection& other = **next++;
      if (other.held > 0 && other.since < now_ - 1s) close(other);
    }
    if (!fits()) return false;
    held_ += of.held = bytes > small_bytes ? bytes : 0;
    return true;
  }

  void dispatch(const connection_ptr& of) {
    http_request request = of->reader->release();
    request.listener = of->through;
    // One connection from another node carries the calls of many workers in turn.
    request.gone = of->gone = std::make_shared<std::atomic<bool>>(of->has_hung_up);
    of->closes = !of->reader->keeps_alive();
    of->reader.reset();
    of->is = phase::handling;
    expendable_.erase(*std::exchange(of->place, std::nullopt));
    // One that came in chunks has held room for the largest.
    hold(*of, request.body.size());
    ++open_requests;
    // As a `reply`, it is answered even if a job that has it runs out of memory.
    reply<http_response> done = [self = shared_from_this(), of](result<http_response> made) {
      self->post(
          [own = self.get(), of, response = made ? *std::move(made) : refusal(made.failure())] {
            own->answer(*of, response);
            own->advance(of);
            own->last_answer = own->now_;
            --own->open_requests;
          });
    };
    handle_(request,
            [done = std::move(done)](http_response made) mutable { done(std::move(made)); });
  }

  void refuse(const connection_ptr& of, const http_response& why) {
    of->closes = true;
    of->reader.reset();
    answer(*of, why);
  }

  void answer(connection& to, const http_response& response) {
    if (!to.socket) return;
    held_ -= std::exchange(to.held, 0);
    to.unsent = head_of(response, to.closes) + response.body;
    to.sent = 0;
    to.is = phase::writing;
    to.since = now_;
    if (!to.place) to.place = expendable_.insert(expendable_.end(), &to);
  }

  result<bool> write(connection& to) {
    const os::channel::progress put =
        STET_TRY(to.bytes.write(std::string_view(to.unsent).substr(to.sent)));
    to.sent += put.bytes;
    if (put.bytes == 0 && to.held == 0 && !hold(to, to.unsent.size()) && !overdraw(to))
      return fail(errc::resource_exhausted, "no room");
    if (to.sent < to.unsent.size()) return put.bytes > 0;
    to.unsent = std::string();
    held_ -= std::exchange(to.held, 0);
    // Closing with bytes unread would reset the connection, and lose the caller its answer.
    if (to.closes) ::shutdown(to.socket.get(), SHUT_WR);
    to.is = to.closes ? phase::draining : phase::reading;
    if (!to.closes) to.since.reset();
    return true;
  }

  /// An answer has been made already, so it has as much room again before it is dropped.
  bool overdraw(connection& to) {
    held_ += to.held = to.unsent.size();
    return held_ <= 2 * bounds_.intake;
  }

  void close(connection& of) {
    const auto kept = connections_.extract(of.socket.get());
    held_ -= std::exchange(of.held, 0);
    if (of.place) expendable_.erase(*std::exchange(of.place, std::nullopt));
    if (of.gone && of.is == phase::handling) *of.gone = true;
    of.socket.close();
  }

  void sweep() {
    next_sweep_ = now_ + sweep_interval;
    std::vector<connection_ptr> late;
    for (const connection* each : expendable_) {
      if (each->since &&
          now_ > *each->since + bounds_.request + std::chrono::seconds(each->held / least_speed))
        late.push_back(connections_.at(each->socket.get()));
    }
    for (const connection_ptr& each : late) {
      if (each->reader) {
        refuse(each, refusal(invalid("the request did not arrive within ",
                                     format_duration(bounds_.request),
                                     " (the limit `request`); send it at once, and whole"),
                             408));
        advance(each);
      } else {
        close(*each);
      }
    }
    for (const auto& each : listeners_) accept(each.second);
  }

  const limits bounds_;
  const handler handle_;
  const task_test is_task_;
  const os::descriptor poll_{::epoll_create1(EPOLL_CLOEXEC)};
  const os::descriptor wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};

  std::map<int, listener> listeners_;
  std::unordered_map<int, connection_ptr> connections_;
  /// Those with no request in the handler's hands, by how long that has been so. A caller whose
  /// connection is taken away loses nothing but that.
  std::list<connection*> expendable_;
  std::uint64_t held_ = 0;
  std::array<char, 64 * kib> buffer_{};
  clock::time_point now_ = clock::now();
  clock::time_point next_sweep_;

  std::mutex mutex_;
  std::vector<callback<>> posted_;
  bool is_asleep_ = false;
  std::jthread thread_;
};

http_server::http_server(const limits& bounds, handler handle, task_test is_task)
    : loop_(std::make_shared<loop>(bounds, std::move(handle), std::move(is_task))) {
  loop_->start();
}

http_server::~http_server() {
  // Answers that have been given should still reach their callers.
  for (int waited = 0; waited < 500 && loop_->open_requests > 0; ++waited)
    std::this_thread::sleep_for(1ms);
  loop_->stop();
}

void http_server::serve(os::descriptor socket, listener_kind kind, tls_source tls) {
  loop_->post(
      [own = loop_.get(), made = listener{std::move(socket), kind, std::move(tls)}]() mutable {
        own->listen(std::move(made));
      });
}

duration http_server::idle_for() const {
  if (loop_->open_requests > 0) return {};
  return std::chrono::duration_cast<duration>(clock::now() - loop_->last_answer.load());
}

}  // namespace stet::api
