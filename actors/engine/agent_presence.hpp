#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "actors/engine/team_directory.hpp"
#include "actors/runtime/awake_clock.hpp"
#include "core/mail/host.hpp"
#include "core/run/state.hpp"
#include "stet/v1/operations_api.pb.h"

namespace stet::actors {

/// When the supervisors of this node's agents were last heard from, and what was on their screens.
/// Neither is logged, so a node that takes over grants each a full term. Safe to use from many
/// threads.
class agent_presence {
 public:
  /// Follows the agents that a commit has changed.
  void note(const std::string& team, const mail::state& before, const mail::state& after,
            time_us now);

  void hear(const std::string& team, const v1::AgentId& agent, const v1::AttendRequest& report,
            time_us now);

  /// An agent's latest screen; nothing if its supervisor has yet to show one.
  std::optional<std::string> screen(const std::string& team, const std::string& address) const;

  /// Keeps the awake clock going. Call it about ten times a second.
  void tick(time_us now);

  /// Agents, each with its team.
  using agents = std::vector<std::pair<std::string, v1::AgentId>>;

  /// The agents not heard from for `term`. Each then has another term, in case its miss is lost.
  agents take_silent(time_us now, duration term);

  /// The agents whose starter has had its token revoked, or has lost its rights.
  agents disowned(const team_directory& teams) const;

 private:
  struct entry {
    std::uint32_t incarnation = 0;
    v1::Sponsor sponsor;
    /// The log has recorded its silence already.
    bool is_silent = false;
    time_us heard = 0;
    std::uint64_t screen_number = 0;
    std::string screen;
  };

  mutable std::mutex mutex_;
  awake_clock clock_;
  /// By team and address.
  std::map<std::pair<std::string, std::string>, entry> entries_;
};

}  // namespace stet::actors
