#include "core/analysis/exploration.hpp"

#include "base/words.hpp"

namespace stet::analysis {

exploration::exploration(const workflow::model& flow) : flow_(flow) {
  add({.at = first_position(flow), .sure = true});
  spread(true);
  spread(false);
  for (node& each : nodes_) {
    for (const move& made : each.moves)
      each.targets.push_back(made.next ? numbers_.at(*made.next) : 0);
  }
}

void exploration::add(node made) {
  if (!numbers_.emplace(made.at, nodes_.size()).second) return;
  for (const workflow::state* row = made.at.at; row != nullptr; row = row->parent)
    firsts_.emplace(row, nodes_.size());
  if (is_whole()) made.moves = moves_from(flow_, made.at);
  moves_ += made.moves.size();
  nodes_.push_back(std::move(made));
}

void exploration::spread(bool only_sure) {
  for (std::size_t from = 0; from < nodes_.size(); ++from) {
    for (std::size_t by = 0; by < nodes_[from].moves.size(); ++by) {
      const move& made = nodes_[from].moves[by];
      if (!made.next || numbers_.contains(*made.next) || (only_sure && !is_sure(from, made)))
        continue;
      add({.at = *made.next,
           .sure = only_sure,
           .parent = from,
           .by = by,
           .transitions = nodes_[from].transitions + (made.entered != nullptr ? 1 : 0)});
    }
  }
}

bool exploration::is_sure(std::size_t start, const move& made) const {
  if (!nodes_[start].sure || !made.sure) return false;
  if (made.timer != nullptr && has_timed_out(*made.timer, start)) return false;
  if (made.entered == nullptr) return true;
  for (const workflow::state* row = made.next->at; row != nullptr; row = row->parent) {
    if (row->max_visits && made.enters(*row) && visits_to(*row, start) >= *row->max_visits)
      return false;
  }
  return nodes_[start].transitions < flow_.limits.transitions;
}

std::uint64_t exploration::visits_to(const workflow::state& state, std::size_t end) const {
  std::uint64_t count = nodes_.front().at.at->lies_in(state) ? 1 : 0;
  for (; end != 0; end = nodes_[end].parent) {
    if (nodes_[nodes_[end].parent].moves[nodes_[end].by].enters(state)) ++count;
  }
  return count;
}

/// In the visit that the run is in.
bool exploration::has_timed_out(const workflow::state& state, std::size_t end) const {
  for (; end != 0; end = nodes_[end].parent) {
    const move& made = nodes_[nodes_[end].parent].moves[nodes_[end].by];
    if (made.enters(state)) return false;
    if (made.timer == &state) return true;
  }
  return false;
}

std::optional<std::size_t> exploration::first_in(const workflow::state& state) const {
  const auto found = firsts_.find(&state);
  return found == firsts_.end() ? std::nullopt : std::optional(found->second);
}

path exploration::path_to(std::size_t end) const {
  path steps = {{nodes_[end].at.at->name}};
  for (; end != 0; end = nodes_[end].parent) {
    const node& before = nodes_[nodes_[end].parent];
    const move& made = before.moves[nodes_[end].by];
    if (made.entered != nullptr) steps.push_back({before.at.at->name, std::string(made.event)});
  }
  std::ranges::reverse(steps);
  return steps;
}

path exploration::path_through(std::size_t start, const move& made) const {
  path steps = path_to(start);
  steps.back().event = made.event;
  steps.push_back({made.next ? made.next->at->name : word(made.end)});
  return steps;
}

}  // namespace stet::analysis
