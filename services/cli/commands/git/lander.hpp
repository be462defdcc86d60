#pragma once

#include "services/cli/commands/git/queue_driver.hpp"

namespace stet::cli {

struct landing {
  std::string run;
  /// The latest run in which its agent took the work up again, if any did.
  std::string rework;
  v1::Landing last;

  bool has_landed() const { return !last.tip().empty(); }
};

/// Takes accepted runs through a merge queue, and gives each change that it returns back to its
/// agent. A rework's id follows from its run's, so the same call carries on after a crash.
class lander {
 public:
  lander(client::client& api, const start_options& options, const workspace::repository& home,
         const workspace::branch& target)
      : api_(api),
        options_(options),
        home_(home),
        target_(target),
        driver_(api, options, home, target) {}

  const std::string& queue() const { return driver_.queue(); }

  /// `may_spend` is given what the reworks have spent so far, before each that would begin.
  using budget_check = std::function<bool(const v1::Spend&)>;
  result<std::vector<landing>> land(const std::vector<std::string>& runs,
                                    const budget_check& may_spend = {});
  result<std::vector<landing>> withdraw(const std::vector<std::string>& runs);

 private:
  std::string rework_id(const std::string& run) const;
  result<std::optional<v1::Run>> find_rework(const std::string& run);
  result<landing> latest_of(const std::string& run);
  status await(std::vector<landing>& all, const std::vector<std::string>& queued);
  result<bool> redo(landing& change, const budget_check& may_spend);
  result<std::optional<v1::Run>> start_rework(const v1::Landing& returned);
  result<std::string> feedback_for(const v1::Landing& returned,
                                   const std::vector<std::string>& conflicts);

  client::client& api_;
  const start_options& options_;
  const workspace::repository& home_;
  const workspace::branch& target_;
  queue_driver driver_;
  v1::Spend spent_;
};

}  // namespace stet::cli
