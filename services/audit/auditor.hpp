#pragma once

#include <unordered_set>

#include "services/audit/causes.hpp"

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
  /// Of these runs only the chain and the workflow are left to check.
  std::vector<std::string> erased;
  /// Runs that were baselines and are not in the archive, so those comparisons stand as recorded.
  std::set<std::string> absent_baselines;

  /// What another audit would need.
  std::vector<std::string> artifacts;
  std::vector<v1::Event> baselines;
  std::vector<history> histories;
};

class auditor {
 public:
  auditor(archive& from, const limits& bounds) : books_(from), bounds_(bounds) {}

  /// A run with all below it. It fails only if the archive cannot be asked, or lacks the run.
  result<findings> audit(const std::string& run);

 private:
  class review;

  library books_;
  const limits& bounds_;
  /// Many runs share a base, which need be read only once.
  std::unordered_set<std::string> whole_;
};

}  // namespace stet::audit
