#pragma once

#include <unordered_set>

#include "services/audit/released_logs.hpp"

namespace stet::audit {

struct fault {
  std::string run;
  std::uint64_t sequence = 0;
  /// `chain`, `artifact` or `rule`.
  std::string kind;
  std::string message;
};

struct findings {
  struct counts {
    std::uint64_t events = 0;
    std::uint64_t artifacts = 0;
    std::uint64_t transitions = 0;
    std::uint64_t verdicts = 0;
    std::uint64_t evidence = 0;
  };

  /// The run that was asked for, and then those below it.
  std::vector<std::string> runs;
  /// The hash of the first one's last event, and what its events add up to.
  std::string head;
  run::state state;
  counts checked;
  /// The first. The audit stops there.
  std::optional<fault> first_fault;
  /// Events of a stream that is no run's, from before causes were recorded.
  std::uint64_t unchecked_events = 0;
  /// Of these runs only the chain and the workflow are left to check.
  std::vector<std::string> erased;
  /// Runs that gave a baseline or a base's measurement and are not in the archive, so that stands
  /// as recorded.
  std::set<std::string> absent_baselines;
  /// The limits that the log says were in force, where those are not the defaults.
  std::set<std::string> limits;

  /// What another audit would need.
  std::vector<std::string> artifacts;
  std::vector<v1::Event> baselines;
  std::vector<history> histories;
};

class auditor {
 public:
  auditor(archive& from, const limits& bounds) : cache_(from), bounds_(bounds) {}

  /// A run with all below it, or any other stream. It fails only if the archive cannot be asked, or
  /// lacks the run.
  result<findings> audit(const std::string& run);

 private:
  class review;

  archive_cache cache_;
  const limits& bounds_;
  /// Many runs share a base, which need be read only once.
  std::unordered_set<std::string> whole_;
};

}  // namespace stet::audit
