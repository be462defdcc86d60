#include "services/api/task_tokens.hpp"

#include <openssl/crypto.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::api {
namespace {

constexpr std::size_t key_length = 64;

std::string padded(std::string key, char with) {
  for (char& byte : key) byte = static_cast<char>(byte ^ with);
  return key;
}

std::string unhex(std::string_view digits) {
  std::string bytes;
  for (std::size_t at = 0; at + 1 < digits.size(); at += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[at], &digits[at] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

task_tokens::task_tokens(const std::string& key)
    : inner_pad_(padded(key, 0x36)), outer_pad_(padded(key, 0x5C)) {}

result<task_tokens> task_tokens::open(const fs::path& key_file) {
  if (const auto stored = os::read_file(key_file); stored && stored->size() == key_length) {
    return task_tokens(*stored);
  }
  const std::string key = os::random_hex(key_length / 2);
  STET_TRY(os::write_durably(key_file, key));
  return task_tokens(key);
}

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
