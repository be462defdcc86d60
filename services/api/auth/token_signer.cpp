#include "services/api/auth/token_signer.hpp"

#include "base/text.hpp"

namespace stet::api {

token_signer::token_signer(std::string_view secret)
    : key_(sha256("seals/", secret)), node_token_(hex(hmac_sha256(key_, "node"))) {}

std::string token_signer::sign(std::string_view kind, std::string_view team,
                               const std::string& holder) const {
  const std::string claims = cat(kind, ".", team, ".", hex(holder), ".");
  return claims + hex(hmac_sha256(key_, claims).substr(0, 16));
}

std::string token_signer::issue(const std::string& team, const v1::AttemptId& attempt) const {
  return sign("task", team, attempt.SerializeAsString());
}

std::string token_signer::issue(const std::string& team, const v1::AgentId& agent) const {
  return sign("agent", team, agent.SerializeAsString());
}

result<token_signer::bearer> token_signer::verify(std::string_view token) const {
  if (const auto parts = split(token, '.'); parts.size() == 4) {
    const std::string holder = unhex(parts[2]);
    bearer found{std::string(parts[1])};
    if (is_same_secret(token, sign(parts[0], parts[1], holder)) &&
        (parts[0] == "agent" ? found.who.agent.emplace().ParseFromString(holder)
                             : found.who.task.emplace().ParseFromString(holder)))
      return found;
  }
  return fail(errc::unauthenticated, "this server did not issue that token; unset STET_TOKEN");
}

std::string token_signer::webhook_key(const std::string& team,
                                      const v1::Policy::Webhook& hook) const {
  return hmac_sha256(key_, cat("webhook ", team, " ", hook.name(), " ", hook.url()));
}

}  // namespace stet::api
