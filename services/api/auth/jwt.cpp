#include "services/api/auth/jwt.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::api::jwt {
namespace {

template <class Held, class Free>
auto owned(Held* held, Free free) {
  return std::unique_ptr<Held, Free>(held, free);
}

const unsigned char* data_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
BIGNUM* number_of(std::string_view bytes) {
  return BN_bin2bn(data_of(bytes), static_cast<int>(bytes.size()), nullptr);
}

EVP_PKEY* read_key(const value& jwk) {
  const auto field = [&](const char* name) { return unbase64(to_text(jwk[name])).value_or(""); };
  const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  const auto modulus = owned(number_of(field("n")), BN_free);
  const auto exponent = owned(number_of(field("e")), BN_free);
  const std::string point = cat("\x04", field("x"), field("y"));
  const std::string curve = to_text(jwk["crv"]);
  const std::string kind = to_text(jwk["kty"]);
  if (kind == "RSA" && BN_num_bits(modulus.get()) >= 2048) {
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
  } else if (kind == "EC") {
    OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, curve.c_str(), 0);
    OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                     point.size());
  } else {
    return nullptr;
  }
  const auto settings = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context =
      owned(EVP_PKEY_CTX_new_from_name(nullptr, kind.c_str(), nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* made = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) == 1)
    EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, settings.get());
  return made;
}

/// A JWT has the two numbers side by side, and OpenSSL wants them in DER.
std::string as_der(std::string_view signature) {
  const auto both = owned(ECDSA_SIG_new(), ECDSA_SIG_free);
  const std::size_t half = signature.size() / 2;
  ECDSA_SIG_set0(both.get(), number_of(signature.substr(0, half)),
                 number_of(signature.substr(half)));
  std::string der(std::max(i2d_ECDSA_SIG(both.get(), nullptr), 0), '\0');
  auto* into = reinterpret_cast<unsigned char*>(der.data());
  i2d_ECDSA_SIG(both.get(), &into);
  return der;
}

}  // namespace

std::vector<key> keys_in(const value& set) {
  std::vector<key> all;
  for (const value& each : set["keys"].items_or_none()) {
    if (!each["use"].is_null() && each["use"] != value("sig")) continue;
    if (EVP_PKEY* read = read_key(each))
      all.push_back({to_text(each["kid"]), {read, EVP_PKEY_free}});
  }
  return all;
}

result<token> parse(std::string_view text) {
  constexpr std::uint64_t deepest = 16;
  if (const auto parts = split(text, '.'); parts.size() == 3) {
    const result<value> header = parse_json(unbase64(parts[0]).value_or(""), deepest);
    const result<value> claims = parse_json(unbase64(parts[1]).value_or(""), deepest);
    if (const auto signature = unbase64(parts[2]); header && claims && signature)
      return token{*header, *claims, std::string(text.substr(0, text.rfind('.'))), *signature};
  }
  return fail(
      errc::unauthenticated,
      "that is neither a token of Stet's nor a JWT; get one from your team's administrator");
}

bool is_signed_by(const token& shown, const key& by) {
  const std::string method = to_text(shown.header["alg"]);
  const bool is_rsa = EVP_PKEY_is_a(by.held.get(), "RSA") == 1;
  const std::string bits = method.substr(std::min<std::size_t>(2, method.size()));
  // The key says what kind of signature it makes, and never the token.
  if (!method.starts_with(is_rsa ? "RS" : "ES") ||
      (bits != "256" && bits != "384" && bits != "512") || !shown.header["crit"].is_null())
    return false;
  const std::string signature = is_rsa ? shown.signature : as_der(shown.signature);
  const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return EVP_DigestVerifyInit_ex(context.get(), nullptr, ("SHA" + bits).c_str(), nullptr, nullptr,
                                 by.held.get(), nullptr) == 1 &&
         EVP_DigestVerify(context.get(), data_of(signature), signature.size(),
                          data_of(shown.signed_part), shown.signed_part.size()) == 1;
}

}  // namespace stet::api::jwt
