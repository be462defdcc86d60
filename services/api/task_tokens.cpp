#include "services/api/task_tokens.hpp"

#include <openssl/crypto.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::api {
namespace {

/// One block of SHA-256.
std::string pad(std::string_view secret, char with) {
  std::string key = hex(sha256("task tokens/", secret));
  for (char& byte : key) byte = static_cast<char>(byte ^ with);
  return key;
}

}  // namespace

task_tokens::task_tokens(std::string_view secret)
    : inner_pad_(pad(secret, 0x36)), outer_pad_(pad(secret, 0x5C)) {}

std::string task_tokens::sign(std::string_view kind, const std::string& team,
                              const std::string& named) const {
  // HMAC-SHA-256. OpenSSL's own looks its algorithm up each time, which costs more than a step.
  const std::string signature =
      sha256(outer_pad_, sha256(inner_pad_, cat(team, kind == "task" ? "/" : "@", named)));
  return cat(kind, ".", hex(named), ".", hex(signature.substr(0, 16)));
}

std::string task_tokens::issue(const std::string& team, const v1::AttemptId& attempt) const {
  return sign("task", team, attempt.SerializeAsString());
}

std::string task_tokens::issue(const std::string& team, const v1::AgentId& agent) const {
  return sign("agent", team, agent.SerializeAsString());
}

result<run::caller> task_tokens::verify(const std::string& team, std::string_view header) const {
  const auto parts = split(header, '.');
  const bool is_agent = parts.front() == "Bearer agent";
  const std::string named = parts.size() == 3 ? unhex(parts[1]) : "";
  const std::string expected = "Bearer " + sign(is_agent ? "agent" : "task", team, named);
  run::caller found;
  if (expected.size() == header.size() &&
      CRYPTO_memcmp(expected.data(), header.data(), header.size()) == 0 &&
      (is_agent ? found.agent.emplace().ParseFromString(named)
                : found.task.emplace().ParseFromString(named)))
    return found;
  return fail(errc::unauthenticated, "this server did not issue that token; unset STET_TOKEN");
}

}  // namespace stet::api
