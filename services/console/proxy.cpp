#include "services/console/proxy.hpp"

#include <list>
#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "os/thread_pool.hpp"
#include "services/api/console_pages.hpp"
#include "services/api/http/server.hpp"
#include "services/protocol/connect.hpp"

namespace stet::console {
namespace {

/// A browser keeps six connections to one origin.
constexpr unsigned threads = 24;
constexpr std::size_t most_calls = 256;
constexpr duration patience = std::chrono::seconds(90);

class relay final : public proxy {
 public:
  relay(client::endpoint server, os::descriptor socket)
      : server_(std::move(server)), port_(os::port_of(socket.get())) {
    const auto handle = [this](const api::http_request& request,
                               callback<api::http_response> done) {
      take(request, std::move(done));
    };
    http_.emplace(server_.bounds(), handle, [](int) { return false; });
    http_->serve(std::move(socket), api::listener_kind::tcp);
  }

  ~relay() override {
    end_calls([](const call&) { return true; });
    pool_.close();
  }

  std::string new_link() override {
    const std::string code = os::random_hex();
    const std::lock_guard lock(mutex_);
    code_ = sha256(code);
    return cat("http://127.0.0.1:", port_, "/#code=", code);
  }

  void tend() override {
    end_calls([](const call& each) { return each.request.gone->load(); });
  }

 private:
  struct call {
    explicit call(api::http_request received) : request(std::move(received)) {}
    api::http_request request;
    os::latch abort;
  };

  template <class Test>
  void end_calls(Test is_to_end) {
    const std::lock_guard lock(mutex_);
    for (call& each : calls_) {
      if (is_to_end(each)) each.abort.trip();
    }
  }

  void take(const api::http_request& request, callback<api::http_response> done) {
    const std::lock_guard lock(mutex_);
    if (std::optional<api::http_response> own = answer(request)) {
      done(*std::move(own));
      return;
    }
    pool_.post(
        [this, made = calls_.emplace(calls_.end(), request), done = std::move(done)]() mutable {
          result<api::http_response> answered = pass_on(*made);
          done(answered ? *std::move(answered) : api::refusal(answered.failure()));
          const std::lock_guard lock(mutex_);
          calls_.erase(made);
        });
  }

  /// None if it is for the server.
  std::optional<api::http_response> answer(const api::http_request& request) {
    if (const status own = api::check_browser(request); !own) return api::refusal(own.failure());
    if (!request.is_post)
      return api::console_page(request.path)
          .value_or(api::refusal(fail(errc::not_found, "there is no such page")));

    if (request.path == "/session") return open_session(request.body);
    if (!sessions_.contains(sha256(request.session)))
      return api::refusal(fail(errc::unauthenticated, "open the link that `stet ui` prints"));
    if (calls_.size() >= most_calls)
      return api::refusal(fail(errc::unavailable, "the console has too many calls under way"));
    return std::nullopt;
  }

  api::http_response open_session(const std::string& body) {
    const result<value> sent = parse_json(body);
    if (!sent || code_ != sha256(to_text((*sent)["code"])))
      return api::refusal(fail(errc::unauthenticated,
                               "that link is spent; press Enter in `stet ui` for a new one"));
    code_.clear();
    const std::string session = os::random_hex();
    sessions_.insert(sha256(session));
    return {200, std::string(connect::json_type), to_json(value::map{{"session", session}})};
  }

  result<api::http_response> pass_on(const call& one) const {
    const api::http_request& request = one.request;
    const client::endpoint::turn node = server_.current();
    result<client::connection> line = server_.connect(node, &one.abort);
    const auto headers = STET_TRY(server_.headers(request.content_type));
    result<client::http_answer> answered =
        line ? line->post(request.path, headers, request.body, patience, &one.abort)
             : line.failure();
    if (!answered && !one.abort.tripped()) server_.pass_over(node);
    auto [code, body] = STET_TRY(std::move(answered));
    return api::http_response{code,
                              code == 200 ? request.content_type : std::string(connect::json_type),
                              std::move(body)};
  }

  const client::endpoint server_;
  const int port_;
  std::mutex mutex_;
  /// Hashed, so that the time of a comparison tells nothing.
  std::string code_;
  std::set<std::string> sessions_;
  std::list<call> calls_;
  os::thread_pool pool_{threads};
  std::optional<api::http_server> http_;
};

}  // namespace

result<std::unique_ptr<proxy>> proxy::open(client::endpoint server, std::uint32_t port) {
  os::descriptor socket = STET_TRY(os::listen_tcp({"127.0.0.1", cat(port)}));
  return std::make_unique<relay>(std::move(server), std::move(socket));
}

}  // namespace stet::console
