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

std::string task_tokens::issue(const std::string& team, const v1::AttemptId& attempt) const {
  // HMAC-SHA-256. OpenSSL's own looks its algorithm up each time, which costs more than a step.
  const std::string named = attempt.SerializeAsString();
  const std::string signature = sha256(outer_pad_, sha256(inner_pad_, cat(team, "/", named)));
  return cat("task.", hex(named), ".", hex(signature.substr(0, 16)));
}

result<v1::AttemptId> task_tokens::verify(const std::string& team, std::string_view header) const {
  const auto parts = split(header, '.');
  v1::AttemptId attempt;
  if (parts.size() == 3 && attempt.ParseFromString(unhex(parts[1]))) {
    const std::string expected = "Bearer " + issue(team, attempt);
    if (expected.size() == header.size() &&
        CRYPTO_memcmp(expected.data(), header.data(), header.size()) == 0) {
      return attempt;
    }
  }
  return fail(errc::unauthenticated, "this server did not issue that token; unset STET_TOKEN");
}

}  // namespace stet::api
