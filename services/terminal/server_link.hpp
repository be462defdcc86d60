#pragma once

#include <mutex>
#include <thread>

#include "os/latch.hpp"
#include "services/client/client.hpp"
#include "stet/v1/operations_api.pb.h"

namespace stet::terminal {

/// A supervisor's connection to the server, for one start of the program. Its own thread keeps a
/// long poll open, which is the agent's heartbeat and brings updates. The methods are for one
/// thread, and never wait long for an absent server: the monitor sees again what it failed to
/// report.
class server_link {
 public:
  /// `server` has the agent's token.
  explicit server_link(const client::endpoint& server);
  ~server_link();

  v1::AttendResponse latest() const;
  /// Fails once the server has revoked this start of the program.
  status health() const;

  void send_screen(std::string screen);

  /// Reports to the server, and refreshes `latest`. With `persists` it retries through a failover.
  status witness(v1::WitnessRequest request, bool persists = false);

  /// Tells the server that the supervisor need not type a briefing.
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
