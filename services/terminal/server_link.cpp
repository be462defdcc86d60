#include "services/terminal/server_link.hpp"

#include "os/system.hpp"

namespace stet::terminal {

using namespace std::chrono_literals;

line::line(const client::endpoint& server)
    : api_(server, {.retries_for = 100ms, .waits_for = 10s}) {
  polling_ = std::jthread([this, server] {
    // Each try has the screen as it then is.
    client::client api(server, {.retries_for = {}, .waits_for = 20s, .abort = &closing_});
    for (duration pause = 0s; !closing_.wait(pause);) {
      const status heard = attend(api, 10'000);
      pause = heard ? 20ms : 250ms;
      // Only the server's own word ends an agent, and no trouble on the way to it.
      if (heard || heard.failure().code != errc::unauthenticated) continue;
      const std::lock_guard lock(mutex_);
      health_ = heard;
      return;
    }
  });
}

line::~line() { closing_.trip(); }

status line::attend(client::client& api, std::uint32_t wait_ms) {
  std::unique_lock lock(mutex_);
  v1::AttendRequest request = request_;
  request.set_after(latest_.sequence());
  request.set_wait_ms(wait_ms);
  lock.unlock();
  v1::AttendResponse news = STET_TRY(api.call<v1::AttendResponse>(request));
  lock.lock();
  if (news.sequence() > latest_.sequence()) latest_ = std::move(news);
  return {};
}

v1::AttendResponse line::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

status line::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void line::show(std::string screen) {
  {
    const std::lock_guard lock(mutex_);
    request_.set_screen(std::move(screen));
    request_.set_screen_number(request_.screen_number() + 1);
  }
  best_effort(attend(api_, 0));
}

void line::note_briefed() {
  v1::ReportAgentRequest report;
  report.set_request_id(os::random_hex());
  report.set_briefed(true);
  if (api_.call<v1::ReportAgentResponse>(report)) best_effort(attend(api_, 0));
}

status line::witness(v1::WitnessRequest told, bool insists) {
  told.set_request_id(os::random_hex());
  client::client insistent(api_.server(),
                           {.retries_for = 5min, .waits_for = 20s, .abort = &os::interruption()});
  client::client& api = insists ? insistent : api_;
  const result<v1::WitnessResponse> taken = api.call<v1::WitnessResponse>(told);
  best_effort(attend(api, 0));
  return taken ? status() : taken.failure();
}

}  // namespace stet::terminal
