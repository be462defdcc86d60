#pragma once

#include <optional>
#include <string>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

/// The forms of tokens, which clients and servers both know. Any other is a JWT.
namespace stet::tokens {

inline std::string make(const std::string& team) {
  return cat("stet.", team, ".", os::random_hex(24));
}
inline std::string hash_of(std::string_view token) { return hex(sha256(token)); }

/// The team of a principal's token, or nothing for a token of another form.
inline std::optional<std::string> team_of(std::string_view token) {
  if (!token.starts_with("stet.")) return std::nullopt;
  return std::string(split(token, '.').at(1));
}

/// Whether it is the token of a task, or of an agent in a terminal.
inline bool is_of_a_task(std::string_view token) {
  return token.starts_with("task.") || token.starts_with("agent.");
}

}  // namespace stet::tokens
