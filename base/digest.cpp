#include "base/digest.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include <charconv>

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
  return {errc::data_loss,
          "the artifact " + std::string(digest) + " is damaged; restore it from a backup"};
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
  std::string bytes;
  for (std::size_t at = 0; at + 1 < digits.size(); at += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[at], &digits[at] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace stet
