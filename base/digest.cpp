#include "base/digest.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <new>

namespace stet {
namespace {

constexpr std::string_view prefix = "sha256:";
constexpr std::string_view hex_digits = "0123456789abcdef";

// Looking the algorithm up costs more than hashing an event.
const EVP_MD* algorithm() {
  static const EVP_MD* const found = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return found;
}

}  // namespace

hasher::hasher() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit_ex(context_.get(), algorithm(), nullptr);
}

hasher& hasher::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string hasher::finish() {
  std::string hash(32, '\0');
  EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(hash.data()), nullptr);
  EVP_DigestInit_ex(context_.get(), nullptr, nullptr);
  return hash;
}

std::string hasher::digest() { return std::string(prefix) + hex(finish()); }

std::string sha256(std::string_view first, std::string_view second) {
  thread_local hasher reused;
  return reused.add(first).add(second).finish();
}

std::string digest_of(std::string_view bytes) { return std::string(prefix) + hex(sha256(bytes)); }

bool is_digest(std::string_view text) {
  return text.size() == empty_digest.size() && text.starts_with(prefix) &&
         text.find_first_not_of(hex_digits, prefix.size()) == std::string_view::npos;
}

error damaged_artifact(std::string_view digest) {
  return {errc::data_loss, "the artifact " + std::string(digest) +
                               " is damaged; restore it from a backup, or start a run on a folder "
                               "that has the same file"};
}

std::string_view digits_of(std::string_view digest) {
  return digest.substr(std::min(prefix.size(), digest.size()));
}

std::string_view short_digest(std::string_view digest) { return digits_of(digest).substr(0, 12); }

std::string hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '0');
  auto digit = text.begin();
  for (const char byte : bytes) {
    *digit++ = hex_digits[static_cast<unsigned char>(byte) >> 4U];
    *digit++ = hex_digits[static_cast<unsigned char>(byte) & 15U];
  }
  return text;
}

std::string unhex(std::string_view digits) {
  // A letter of either case has bit 6 set, and counts from 1 in its low bits.
  const auto worth = [](unsigned char digit) { return (digit & 15U) + 9U * (digit >> 6U); };
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at)
    bytes[at] = static_cast<char>(worth(digits[2 * at]) << 4U | worth(digits[2 * at + 1]));
  return bytes;
}

std::string sha1(std::string_view bytes) {
  std::string hash(20, '\0');
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(hash.data()), nullptr,
             EVP_sha1(), nullptr);
  return hash;
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  // Each attempt's token is signed, and a new context costs more than the signature.
  static EVP_MAC* const hmac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  thread_local const auto reused = [] {
    std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> made(EVP_MAC_CTX_new(hmac),
                                                              EVP_MAC_CTX_free);
    std::string digest = "SHA256";
    const std::array settings = {OSSL_PARAM_construct_utf8_string("digest", digest.data(), 0),
                                 OSSL_PARAM_construct_end()};
    EVP_MAC_CTX_set_params(made.get(), settings.data());
    return made;
  }();
  const auto bytes = [](std::string_view text) {
    // A null key would stand for the last one.
    return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
  };
  std::string mac(32, '\0');
  // Zeros would be a signature that anybody can make. Only a lack of memory leads here.
  if (EVP_MAC_init(reused.get(), bytes(key), key.size(), nullptr) == 0 ||
      EVP_MAC_update(reused.get(), bytes(message), message.size()) == 0 ||
      EVP_MAC_final(reused.get(), reinterpret_cast<unsigned char*>(mac.data()), nullptr,
                    mac.size()) == 0)
    throw std::bad_alloc();
  return mac;
}

bool is_same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> unbase64(std::string_view text) {
  std::string padded(text.substr(0, text.find_last_not_of('=') + 1));
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  const std::size_t size = padded.size() * 3 / 4;
  padded.resize((padded.size() + 3) / 4 * 4, '=');
  std::string bytes(padded.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(padded.data()),
                      static_cast<int>(padded.size())) < static_cast<int>(size))
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace stet
