#pragma once

#include <string>

#include "base/digest.hpp"
#include "core/run/commands.hpp"

namespace stet::api {

/// What the server signs, so that none of it need be stored.
class seals {
 public:
  /// All nodes know the secret, and the API tells it to nobody.
  explicit seals(std::string_view secret);

  /// A token names a task's attempt, or an agent's incarnation. Whether that is still alive is for
  /// its stream's state to say.
  std::string issue(const std::string& team, const v1::AttemptId& attempt) const;
  std::string issue(const std::string& team, const v1::AgentId& agent) const;
  struct bearer {
    std::string team;
    run::caller who;
  };
  result<bearer> verify(std::string_view token) const;

  /// By this a node shows another that it is one.
  const std::string& node_token() const { return node_token_; }
  std::string webhook_key(const std::string& team, const v1::Policy::Webhook& hook) const;

 private:
  std::string sign(std::string_view kind, std::string_view team, const std::string& named) const;

  signer key_;
  std::string node_token_;
};

}  // namespace stet::api
