#pragma once

#include <set>

#include "core/aggregates.hpp"
#include "core/run/commands.hpp"
#include "services/audit/archive.hpp"
#include "tests/simulator/stage.hpp"

namespace stet::simulator {

/// Reads the log by its own rule as each record lands, and holds it against what workers and people
/// have really done and been told.
class witness {
 public:
  explicit witness(stage& on) : stage_(on) {}

  struct check {
    std::string subject;
    bool passed = false;
  };

  struct history {
    audit::history events;
    /// The commit that carried each out.
    std::map<std::string, std::uint64_t> requests;
    std::string workflow;
    std::string subject;

    /// What workers have found, by their result's request id; and by subject, the latest in the
    /// log.
    std::map<std::string, check> checks;
    std::map<std::string, bool> has_passed;
    /// The subjects that a person has approved.
    std::set<std::string> approved;
    /// How often its effect has been had, and how often a person has said that it may be.
    int effects = 0;
    int retries = 0;
    bool effect_is_allowed = false;
  };

  history& of(const std::string& id) { return streams_[id]; }
  const std::map<std::string, history>& streams() const { return streams_; }

  void read(std::uint32_t partition, std::uint64_t offset, const v1::Record& record);
  /// Told of each event that counts.
  std::function<void(const v1::Event&)> on_event;

  void hear_of_change(const std::string& id, const aggregates::command& asked,
                      std::uint64_t sequence);
  void hear_of_assignment(const v1::Assignment& given);
  void hear_of_result(const v1::AttemptId& attempt);
  void see_effect(const std::string& id);

  /// The ids of the mail that an event took out of a mailbox, and mail that has arrived.
  std::vector<std::string> read_at(const std::string& id, std::uint64_t sequence);
  const v1::Mail& mail(const std::string& id) { return arrived_[id]; }

 private:
  struct epoch {
    std::uint64_t claim = 0;
    std::uint64_t records = 0;
  };

  void follow(const std::string& id, const v1::Event& event);
  void check_acceptance(const std::string& id);

  stage& stage_;
  std::map<std::uint32_t, epoch> epochs_;
  std::map<std::string, history> streams_;
  std::uint64_t commits_ = 0;
  std::set<std::string> assigned_;
  std::map<std::string, v1::Mail> arrived_;
};

}  // namespace stet::simulator
