#include "actors/engine/team_directory.hpp"

namespace stet::actors {

void team_directory::note(const std::string& team, team::settings latest) {
  const std::lock_guard lock(mutex_);
  teams_[team] = std::move(latest);
  ++version_;
}

std::optional<team::settings> team_directory::find(const std::string& team) const {
  const std::lock_guard lock(mutex_);
  const auto found = teams_.find(team);
  return found != teams_.end() ? std::optional(found->second) : std::nullopt;
}

std::map<std::string, team::settings> team_directory::all() const {
  const std::lock_guard lock(mutex_);
  return teams_;
}

void team_directory::confirm(clock::time_point asked_at) {
  const std::lock_guard lock(mutex_);
  confirmed_ = std::max(confirmed_.load(), asked_at);
}

}  // namespace stet::actors
