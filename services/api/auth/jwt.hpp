#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "core/value/value.hpp"

struct _cjose_jwk_int;

/// Signed JSON Web Tokens (RFC 7519), with RSA or elliptic-curve keys and never a shared secret.
/// cjose reads the keys and checks the signatures.
namespace stet::api::jwt {

struct key {
  std::string id;
  std::shared_ptr<_cjose_jwk_int> jwk;
};

/// The signing keys of a JWK Set: EC, and RSA of 2048 bits or more. It passes over the others.
std::vector<key> keys_in(const value& set);

struct token {
  value header;
  value claims;
  /// The token as it was sent.
  std::string text;
};

/// Reads a token's header and claims. It checks their form, and not the signature.
result<token> parse(std::string_view text);

/// Whether the signature is this key's, by RS256, RS384, RS512, ES256, ES384 or ES512.
bool is_signed_by(const token& presented, const key& candidate);

}  // namespace stet::api::jwt
