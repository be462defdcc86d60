#include "services/terminal/server_link.hpp"

#include "os/system.hpp"

namespace stet::terminal {

server_link::server_link(const client::endpoint& server)
    : api_(server, {.retries_for = 100ms, .waits_for = 10s}) {
  polling_ = std::jthread([this, server] {
    // Each try has the screen as it then is.
    client::client api(server, {.retries_for = {}, .waits_for = 20s, .abort = &closing_});
    for (duration pause = 0s; !closing_.wait(pause);) {
      const status polled = attend(api, 10'000);
      pause = polled ? 20ms : 250ms;
      // Only the server's own word ends an agent, and no trouble on the way to it.
      if (polled || polled.failure().code != errc::unauthenticated) continue;
      const std::lock_guard lock(mutex_);
      health_ = polled;
      return;
    }
  });
}

server_link::~server_link() { closing_.trip(); }

status server_link::attend(client::client& api, std::uint32_t wait_ms) {
  std::unique_lock lock(mutex_);
  v1::AttendRequest request = request_;
  request.set_after(latest_.sequence());
  request.set_wait_ms(wait_ms);
  lock.unlock();
  v1::AttendResponse update = STET_TRY(api.call<v1::AttendResponse>(request));
  lock.lock();
  if (update.sequence() > latest_.sequence()) latest_ = std::move(update);
  return {};
}

v1::AttendResponse server_link::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

status server_link::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void server_link::send_screen(std::string screen) {
  {
    const std::lock_guard lock(mutex_);
    request_.set_screen(std::move(screen));
    request_.set_screen_number(request_.screen_number() + 1);
  }
  best_effort(attend(api_, 0));
}

void server_link::note_briefed() {
  v1::ReportAgentRequest report;
  report.set_request_id(os::random_hex());
  report.set_briefed(true);
  if (api_.call<v1::ReportAgentResponse>(report)) best_effort(attend(api_, 0));
}

status server_link::witness(v1::WitnessRequest request, bool persists) {
  request.set_request_id(os::random_hex());
  client::client persistent(api_.server(),
                            {.retries_for = 5min, .waits_for = 20s, .abort = &os::interruption()});
  client::client& api = persists ? persistent : api_;
  const result<v1::WitnessResponse> taken = api.call<v1::WitnessResponse>(request);
  best_effort(attend(api, 0));
  return taken ? status() : taken.failure();
}

}  // namespace stet::terminal
