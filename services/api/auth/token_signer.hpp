#pragma once

#include <string>

#include "base/digest.hpp"
#include "core/run/commands.hpp"

namespace stet::api {

/// Signs the tokens of tasks, agents and nodes, and derives the keys of webhooks, so that none of
/// them need be stored. Any thread may use it.
class token_signer {
 public:
  /// All nodes know the secret, and the API tells it to nobody.
  explicit token_signer(std::string_view secret);

  /// A token names a task's attempt, or an agent's incarnation. Whether that is still alive is for
  /// its stream's state to say.
  std::string issue(const std::string& team, const v1::AttemptId& attempt) const;
  std::string issue(const std::string& team, const v1::AgentId& agent) const;

  struct bearer {
    std::string team;
    stream::caller who;
  };
  /// Whom a token names. It fails as `unauthenticated` unless `issue` made it with this secret.
  result<bearer> verify(std::string_view token) const;

  /// The token by which a node proves to another that it is one.
  const std::string& node_token() const { return node_token_; }
  /// The raw key that signs a webhook's calls.
  std::string webhook_key(const std::string& team, const v1::Policy::Webhook& hook) const;

 private:
  std::string sign(std::string_view kind, std::string_view team, const std::string& holder) const;

  std::string key_;
  std::string node_token_;
};

}  // namespace stet::api
