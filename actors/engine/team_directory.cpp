#include "actors/engine/team_directory.hpp"

namespace stet::actors {

void directory::note(const std::string& team, team::settings latest) {
  const std::lock_guard lock(mutex_);
  teams_[team] = std::move(latest);
  ++version_;
}

std::optional<team::settings> directory::find(const std::string& team) const {
  const std::lock_guard lock(mutex_);
  const auto found = teams_.find(team);
  return found != teams_.end() ? std::optional(found->second) : std::nullopt;
}

std::map<std::string, team::settings> directory::all() const {
  const std::lock_guard lock(mutex_);
  return teams_;
}

void directory::confirm(clock::time_point asked) {
  const std::lock_guard lock(mutex_);
  confirmed_ = std::max(confirmed_.load(), asked);
}

}  // namespace stet::actors
