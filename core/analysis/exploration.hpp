#pragma once

#include "core/analysis/machine.hpp"

namespace stet::analysis {

/// One line of a path: a state, and the event that leaves it. The last has no event.
struct step {
  std::string state;
  std::string event;

  bool operator==(const step&) const = default;
};

using path = std::vector<step>;

/// Every position that a run can come to, with a shortest way there.
class exploration {
 public:
  struct node {
    position at;
    std::vector<move> moves;
    /// For each move that leads on, the node that it leads to.
    std::vector<std::size_t> targets;
    /// Sure moves lead here, within all `max_visits`.
    bool sure = false;
    /// The node before it on its way, and which of that node's moves it is.
    std::size_t parent = 0;
    std::size_t by = 0;
    std::uint64_t transitions = 0;
  };

  explicit exploration(const workflow::model& flow);

  /// All nodes, from the start: the sure ones before the rest, and the nearer before the farther.
  const std::vector<node>& nodes() const { return nodes_; }

  /// Whether the search ended within `most_moves`. If not, the last nodes lack their moves.
  bool is_whole() const { return moves_ <= most_moves; }
  static constexpr std::size_t most_moves = 1'000'000;

  /// Whether a run that has come to a node by its way can surely make one of its moves.
  bool is_sure(std::size_t start, const move& made) const;

  /// The first node that lies in a state, if a run can come there.
  std::optional<std::size_t> first_in(const workflow::state& state) const;

  path path_to(std::size_t end) const;
  path path_through(std::size_t start, const move& made) const;

 private:
  void spread(bool only_sure);
  void add(node made);
  std::uint64_t visits_to(const workflow::state& state, std::size_t end) const;
  bool has_timed_out(const workflow::state& state, std::size_t end) const;

  const workflow::model& flow_;
  std::vector<node> nodes_;
  std::size_t moves_ = 0;
  std::map<position, std::size_t> numbers_;
  std::map<const workflow::state*, std::size_t> firsts_;
};

}  // namespace stet::analysis
