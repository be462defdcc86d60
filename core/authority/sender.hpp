#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "core/workflow/model.hpp"

/// Who may make which move.
namespace stet::authority {

/// Whether a person may act in a role: the team's policy must let it, and it must be among the
/// role's `members`, if that has any.
bool may_act_as(const v1::Actor& user, const workflow::role& role);

/// Whoever makes a move, as the roles in which it can act.
class sender {
 public:
  /// An operator if it may operate, and each human role that it may act as.
  static sender person(const workflow::model& flow, const v1::Actor& user);
  /// A task, or the person who answers a question that was put to this role.
  static sender only(const workflow::role& role) { return sender({&role}); }

  /// The role in which it may take a route out of a state: empty for an operator, none if it may
  /// not. Of several it takes one whose approval is `awaited`.
  std::optional<std::string> role_for(const workflow::route& route, const workflow::state& state,
                                      const std::vector<std::string>& awaited) const;

  /// The role in which it has a right, such as `&role::amends`, whose name is `verb`.
  result<std::string> role_that_may(bool workflow::role::* right, std::string_view verb) const;

 private:
  explicit sender(std::vector<const workflow::role*> roles) : roles_(std::move(roles)) {}

  std::vector<const workflow::role*> roles_;
  bool is_person_ = false;
  bool is_operator_ = false;
  bool approves_ = false;
};

/// The roles that may take a route; none means the operators.
std::vector<std::string> senders_of(const workflow::route& route, const workflow::state& state);

}  // namespace stet::authority
