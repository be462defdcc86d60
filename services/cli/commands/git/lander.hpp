#pragma once

#include "services/cli/commands/git/queue_driver.hpp"

namespace stet::cli {

struct landing {
  /// As the user named it.
  std::string run;
  /// Its `rework` is the latest, even if that was not accepted.
  v1::Landing last;

  bool has_landed() const { return !last.tip().empty(); }
};

struct rework_rules {
  /// Asked before each rework begins, with what the earlier ones have spent.
  std::function<bool(const v1::Spend&)> may_spend;
  bool waits_for_people = true;
};

/// Takes accepted runs through a merge queue, and gives each change that it returns back to its
/// agent. A rework's id follows from its run's, so the same call carries on after a crash.
class lander {
 public:
  lander(client::client& api, const start_options& options, const workspace::repository& home,
         const workspace::branch& target, rework_rules rules = {})
      : api_(api),
        options_(options),
        home_(home),
        target_(target),
        rules_(std::move(rules)),
        driver_(api, options, home, target) {}

  const std::string& queue() const { return driver_.queue(); }

  result<std::vector<landing>> land(const std::vector<std::string>& runs);
  result<std::vector<landing>> withdraw(const std::vector<std::string>& runs);

 private:
  /// A run and its reworks.
  struct line {
    /// The name under which the queue knows them all.
    std::string first;
    std::string last_accepted;
    /// The rework of that, if it has one, which is open or has failed.
    std::optional<v1::Run> next;

    bool is_open() const { return next && next->outcome() == v1::OUTCOME_UNSPECIFIED; }
  };

  std::string rework_id(const std::string& run) const;
  result<line> line_of(const std::string& run);
  result<v1::Landing> mend(const std::string& run, v1::Landing last);
  /// Gives why it starts none, or an empty text.
  result<std::string> start_rework(const std::string& run, const std::string& fault);
  result<v1::Run> await(v1::Run rework);

  client::client& api_;
  const start_options& options_;
  const workspace::repository& home_;
  const workspace::branch& target_;
  const rework_rules rules_;
  queue_driver driver_;
  v1::Spend spent_;
};

}  // namespace stet::cli
