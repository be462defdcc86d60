#include "services/api/auth/token_signer.hpp"

#include "base/text.hpp"

namespace stet::api {

seals::seals(std::string_view secret)
    : key_(sha256("seals/", secret)), node_token_(hex(key_.sign("node"))) {}

std::string seals::sign(std::string_view kind, std::string_view team,
                        const std::string& named) const {
  const std::string said = cat(kind, ".", team, ".", hex(named), ".");
  return said + hex(key_.sign(said).substr(0, 16));
}

std::string seals::issue(const std::string& team, const v1::AttemptId& attempt) const {
  return sign("task", team, attempt.SerializeAsString());
}

std::string seals::issue(const std::string& team, const v1::AgentId& agent) const {
  return sign("agent", team, agent.SerializeAsString());
}

result<seals::bearer> seals::verify(std::string_view token) const {
  if (const auto parts = split(token, '.'); parts.size() == 4) {
    const std::string named = unhex(parts[2]);
    bearer found{std::string(parts[1])};
    if (is_same_secret(token, sign(parts[0], parts[1], named)) &&
        (parts[0] == "agent" ? found.who.agent.emplace().ParseFromString(named)
                             : found.who.task.emplace().ParseFromString(named)))
      return found;
  }
  return fail(errc::unauthenticated, "this server did not issue that token; unset STET_TOKEN");
}

std::string seals::webhook_key(const std::string& team, const v1::Policy::Webhook& hook) const {
  return key_.sign(cat("webhook ", team, " ", hook.name(), " ", hook.url()));
}

}  // namespace stet::api
