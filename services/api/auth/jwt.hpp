#pragma once

#include <memory>
#include <vector>

#include "base/result.hpp"
#include "core/value/value.hpp"

struct evp_pkey_st;

/// Signed JSON Web Tokens (RFC 7519), with RSA or elliptic-curve keys and never a shared secret.
namespace stet::api::jwt {

struct key {
  std::string id;
  std::shared_ptr<evp_pkey_st> held;
};

/// From a JWK Set. Keys of other kinds, or for other uses, are passed over.
std::vector<key> keys_in(const value& set);

struct token {
  value header;
  value claims;
  std::string signed_part;
  std::string signature;
};

/// It checks nothing but the form.
result<token> parse(std::string_view text);
bool is_signed_by(const token& shown, const key& by);

}  // namespace stet::api::jwt
