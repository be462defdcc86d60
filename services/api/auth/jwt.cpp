#include "services/api/auth/jwt.hpp"

#include <cjose/jwk.h>
#include <cjose/jws.h>

#include <algorithm>
#include <array>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::api::jwt {
namespace {

/// cjose knows more than these. It refuses one that does not fit the kind of the key.
constexpr std::array<std::string_view, 6> algorithms = {"RS256", "RS384", "RS512",
                                                        "ES256", "ES384", "ES512"};

/// cjose rounds a key's size up to whole bytes, which would let 2041 bits pass.
bool has_2048_bits(std::string modulus) {
  modulus.erase(0, modulus.find_first_not_of('\0'));
  return modulus.size() > 256 ||
         (modulus.size() == 256 && static_cast<unsigned char>(modulus.front()) >= 0x80);
}

bool is_signing_key(const value& jwk) {
  const std::string kind = to_text(jwk["kty"]);
  return (jwk["use"].is_null() || jwk["use"] == value("sig")) &&
         (kind == "EC" ||
          (kind == "RSA" && has_2048_bits(unbase64(to_text(jwk["n"])).value_or(""))));
}

}  // namespace

std::vector<key> keys_in(const value& set) {
  std::vector<key> keys;
  for (const value& each : set["keys"].items_or_none()) {
    if (!is_signing_key(each)) continue;
    value::map public_part;
    for (const char* name : {"kty", "n", "e", "crv", "x", "y"}) public_part[name] = each[name];
    const std::string json = to_json(value(std::move(public_part)));
    if (cjose_jwk_t* jwk = cjose_jwk_import(json.data(), json.size(), nullptr))
      keys.push_back({to_text(each["kid"]), std::shared_ptr<cjose_jwk_t>(jwk, cjose_jwk_release)});
  }
  return keys;
}

result<token> parse(std::string_view text) {
  constexpr std::uint64_t deepest = 16;
  if (const auto parts = split(text, '.'); parts.size() == 3) {
    const result<value> header = parse_json(unbase64(parts[0]).value_or(""), deepest);
    const result<value> claims = parse_json(unbase64(parts[1]).value_or(""), deepest);
    if (header && claims && unbase64(parts[2])) return token{*header, *claims, std::string(text)};
  }
  return fail(
      errc::unauthenticated,
      "that is neither a token of Stet's nor a JWT; get one from your team's administrator");
}

bool is_signed_by(const token& presented, const key& candidate) {
  const std::string algorithm = to_text(presented.header["alg"]);
  // cjose ignores `crit`, which names extensions that a verifier must understand.
  if (std::ranges::count(algorithms, std::string_view(algorithm)) == 0 ||
      !presented.header["crit"].is_null())
    return false;
  const std::unique_ptr<cjose_jws_t, void (*)(cjose_jws_t*)> jws(
      cjose_jws_import(presented.text.data(), presented.text.size(), nullptr), cjose_jws_release);
  return jws && cjose_jws_verify(jws.get(), candidate.jwk.get(), nullptr);
}

}  // namespace stet::api::jwt
