#pragma once

#include <mutex>
#include <thread>

#include "os/latch.hpp"
#include "services/client/client.hpp"
#include "stet/v1/operations_api.pb.h"

namespace stet::terminal {

/// A minder's line to the server, for one incarnation. A thread of its own keeps a long poll open,
/// which is the agent's heartbeat and brings its news. The rest is for one thread, and never waits
/// long for a server that is away: the minder sees again what it failed to tell.
class server_link {
 public:
  /// `server` has the agent's token.
  explicit server_link(const client::endpoint& server);
  ~server_link();

  v1::AttendResponse latest() const;
  /// An error once the server has no more use for this incarnation.
  status health() const;

  void send_screen(std::string screen);

  /// Afterwards `latest` shows what came of it. With `insists` it outlasts a failover.
  status witness(v1::WitnessRequest request, bool persists = false);

  /// It needs no briefing from its minder.
  void note_briefed();
  result<v1::BriefAgentResponse> briefing() {
    return api_.call<v1::BriefAgentResponse>(v1::BriefAgentRequest());
  }

 private:
  status attend(client::client& api, std::uint32_t wait_ms);

  os::latch closing_;
  client::client api_;
  mutable std::mutex mutex_;
  v1::AttendRequest request_;
  v1::AttendResponse latest_;
  status health_;
  std::jthread polling_;
};

}  // namespace stet::terminal
