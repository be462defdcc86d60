#include "os/http_client.hpp"

#include <curl/curl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <thread>
#include <unordered_map>

#include "base/text.hpp"

namespace stet::os {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr auto review_interval = 25ms;
constexpr long connect_timeout_ms = 5000;

/// One call, with all that libcurl points into while it lasts.
class transfer {
 public:
  transfer(http_call call, reply<http_reply> done)
      : call_(std::move(call)), done_(std::move(done)) {
    address();
    attach_body();
    // A node gives no go-ahead for a large body. libcurl 7 would sign this header, and not send it.
    if (call_.signed_for.empty()) call_.headers.emplace_back("Expect:");
    for (const std::string& header : call_.headers) {
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
    set(CURLOPT_LOW_SPEED_LIMIT, call_.patience > 0s ? 1L : 0L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(call_.patience.count()));
    set(CURLOPT_ERRORBUFFER, fault_.data());
    set(CURLOPT_WRITEDATA, this);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* data, std::size_t, std::size_t size, void* self) {
          auto& own = *static_cast<transfer*>(self);
          return own.answer_.body.append(data, size).size() <= own.call_.most_bytes ? size : 0;
        });
  }

  CURL* handle() const { return easy_.get(); }
  bool is_wanted() const { return !call_.is_wanted || call_.is_wanted(); }

  void conclude(CURLcode code) {
    if (code != CURLE_OK) {
      done_(fail(errc::unavailable, fault_[0] != '\0' ? fault_.data() : curl_easy_strerror(code)));
      return;
    }
    answer_.status = static_cast<int>(get<long>(CURLINFO_RESPONSE_CODE));
    answer_.content_length = std::max(get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), 0L);
    if (const char* type = get<char*>(CURLINFO_CONTENT_TYPE)) answer_.content_type = type;
    answer_.retry_after = std::chrono::seconds(std::max(get<curl_off_t>(CURLINFO_RETRY_AFTER), 0L));
    for (curl_header* each = nullptr;
         (each = curl_easy_nextheader(handle(), CURLH_HEADER, -1, each)) != nullptr;) {
      std::string name = each->name;
      std::ranges::transform(name, name.begin(),
                             [](unsigned char letter) { return std::tolower(letter); });
      answer_.headers[name] = each->value;
    }
    done_(std::move(answer_));
  }

  void abandon() { done_(fail(errc::unavailable, "it did not answer in time")); }

 private:
  template <class Setting>
  void set(CURLoption option, Setting setting) {
    curl_easy_setopt(handle(), option, setting);
  }

  template <class Fact>
  Fact get(CURLINFO name) const {
    Fact fact{};
    curl_easy_getinfo(handle(), name, &fact);
    return fact;
  }

  void address() {
    set(CURLOPT_URL, call_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    if (!call_.authorities.empty()) {
      set(CURLOPT_CAINFO, call_.authorities.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (call_.direct) set(CURLOPT_PROXY, "");
    if (!call_.unix_socket.empty()) set(CURLOPT_UNIX_SOCKET_PATH, call_.unix_socket.c_str());
    if (call_.signed_for.empty()) return;
    set(CURLOPT_AWS_SIGV4, call_.signed_for.c_str());
    set(CURLOPT_USERNAME, call_.key_id.c_str());
    set(CURLOPT_PASSWORD, call_.key_secret.c_str());
  }

  void attach_body() {
    if (call_.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (call_.method != "GET") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call_.body.size()));
      set(CURLOPT_POSTFIELDS, call_.body.data());
    }
    set(CURLOPT_CUSTOMREQUEST, call_.method.c_str());
  }

  http_call call_;
  reply<http_reply> done_;
  http_reply answer_;
  std::array<char, CURL_ERROR_SIZE> fault_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

/// libcurl says which sockets to watch, and hears only of those that are ready. So a call that
/// waits, as a long poll does, costs the others nothing.
class http_client::loop {
 public:
  loop() {
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, 256L);
    watch(wake_.get(), EPOLLIN);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) turn();
    });
  }

  ~loop() {
    thread_.request_stop();
    ::eventfd_write(wake_.get(), 1);
    thread_.join();
    while (!under_way_.empty()) take_out(under_way_.begin()->first)->abandon();
  }

  void add(std::unique_ptr<transfer> made) {
    const std::lock_guard lock(mutex_);
    arriving_.push_back(std::move(made));
    if (arriving_.size() == 1) ::eventfd_write(wake_.get(), 1);
  }

 private:
  static int on_socket(CURL* /*of*/, curl_socket_t socket, int interest, void* self,
                       void* /*own*/) {
    static_cast<loop*>(self)->watch(
        socket, (interest == CURL_POLL_IN || interest == CURL_POLL_INOUT ? EPOLLIN : 0U) |
                    (interest == CURL_POLL_OUT || interest == CURL_POLL_INOUT ? EPOLLOUT : 0U));
    return 0;
  }

  void watch(int socket, std::uint32_t events) const {
    epoll_event wanted{.events = events, .data = {.fd = socket}};
    if (::epoll_ctl(poll_.get(), events == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD, socket, &wanted) !=
            0 &&
        events != 0) {
      ::epoll_ctl(poll_.get(), EPOLL_CTL_ADD, socket, &wanted);
    }
  }

  int wait_ms() const {
    if (under_way_.empty()) return -1;
    long due_ms = -1;
    curl_multi_timeout(multi_.get(), &due_ms);
    return static_cast<int>(due_ms < 0 ? review_interval.count()
                                       : std::min(due_ms, review_interval.count()));
  }

  void turn() {
    std::array<epoll_event, 64> events{};
    const int ready = ::epoll_wait(poll_.get(), events.data(), events.size(), wait_ms());
    int running = 0;
    for (const epoll_event& each : std::span(events).first(std::max(ready, 0))) {
      if (each.data.fd == wake_.get()) {
        begin_arrivals();
      } else {
        curl_multi_socket_action(multi_.get(), each.data.fd, 0, &running);
      }
    }
    curl_multi_socket_action(multi_.get(), CURL_SOCKET_TIMEOUT, 0, &running);
    while (const CURLMsg* news = curl_multi_info_read(multi_.get(), &running)) {
      const CURLcode code = news->data.result;
      take_out(news->easy_handle)->conclude(code);
    }
    if (clock::now() >= next_review_) drop_unwanted();
  }

  void begin_arrivals() {
    eventfd_t count = 0;
    ::eventfd_read(wake_.get(), &count);
    std::unique_lock lock(mutex_);
    auto arrived = std::exchange(arriving_, {});
    lock.unlock();
    for (std::unique_ptr<transfer>& each : arrived) {
      CURL* handle = each->handle();
      if (curl_multi_add_handle(multi_.get(), handle) == CURLM_OK)
        under_way_.emplace(handle, std::move(each));
    }
  }

  void drop_unwanted() {
    next_review_ = clock::now() + review_interval;
    std::vector<CURL*> unwanted;
    for (const auto& [handle, each] : under_way_) {
      if (!each->is_wanted()) unwanted.push_back(handle);
    }
    for (CURL* handle : unwanted) take_out(handle)->abandon();
  }

  std::unique_ptr<transfer> take_out(CURL* handle) {
    curl_multi_remove_handle(multi_.get(), handle);
    return std::move(under_way_.extract(handle).mapped());
  }

  const descriptor poll_{::epoll_create1(EPOLL_CLOEXEC)};
  const descriptor wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unordered_map<CURL*, std::unique_ptr<transfer>> under_way_;
  clock::time_point next_review_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<transfer>> arriving_;
  std::jthread thread_;
};

std::string url_escaped(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

http_client::http_client() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  loop_ = std::make_unique<loop>();
}

http_client::~http_client() = default;

void http_client::send(http_call call, reply<http_reply> done) {
  loop_->add(std::make_unique<transfer>(std::move(call), std::move(done)));
}

}  // namespace stet::os
