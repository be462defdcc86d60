#pragma once

#include <mutex>
#include <thread>

#include "base/lru_cache.hpp"
#include "os/http_client.hpp"
#include "os/latch.hpp"
#include "services/api/auth/jwt.hpp"

namespace stet::api {

/// The OpenID Connect issuers that a server trusts. A thread of its own keeps their keys. Safe to
/// use from many threads, and nothing blocks.
class issuers {
 public:
  /// Reads the file of `--oidc`. With an empty path, no issuer is trusted.
  static result<std::unique_ptr<issuers>> load(const fs::path& file);
  ~issuers();

  struct subject {
    /// `ISSUER:NAME`, and then `group:ISSUER:GROUP` for each of its groups.
    std::vector<std::string> names;
    time_us expires = 0;
  };
  /// Says whom a JWT is for. Fails as `unavailable` while a key that may be new is being fetched.
  result<subject> verify(std::string_view token);

  /// The issuers that the console can sign in with: `name`, `client`, `scope`, `authorize` and
  /// `token`.
  value::list for_the_console() const;

 private:
  struct issuer {
    std::string name;
    value terms;
    value discovery;
    std::vector<jwt::key> keys;
    /// When its keys were last asked for, and whether that is still going on or due.
    time_us asked = 0;
    bool is_wanted = true;
  };

  issuers() = default;
  result<subject> check(issuer& source, const jwt::token& shown);
  void keep_keys();
  result<value> fetch(os::http_client& http, const value& terms, const std::string& place);
  status renew(os::http_client& http, issuer& copy);

  fs::path folder_;
  mutable std::mutex mutex_;
  std::vector<issuer> all_;
  /// By the hash of the token, since checking a signature costs more than the rest of a call.
  lru_cache<subject> verified_{32 * mib};
  os::latch closing_;
  std::jthread thread_;
};

}  // namespace stet::api
