#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

struct evp_md_ctx_st;

namespace stet {

/// SHA-256 of bytes that come in pieces.
class hasher {
 public:
  hasher();
  hasher& add(std::string_view bytes);

  /// The 32 raw bytes of the hash. The hasher starts afresh.
  std::string finish();

  /// The hash as "sha256:" and 64 hex digits. The hasher starts afresh.
  std::string digest();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

/// The 32 raw bytes of the SHA-256 of `first` followed by `second`.
std::string sha256(std::string_view first, std::string_view second = {});

/// The 20 raw bytes, for the formats of git.
std::string sha1(std::string_view bytes);

/// The 32 raw bytes of the HMAC-SHA-256 of `message`.
std::string hmac_sha256(std::string_view key, std::string_view message);

/// Compares two secrets, in a time that does not tell where they differ.
bool is_same_secret(std::string_view left, std::string_view right);

/// The digest of some bytes: "sha256:" and 64 hex digits.
std::string digest_of(std::string_view bytes);
bool is_digest(std::string_view text);

/// The error for content that does not match its digest.
error damaged_artifact(std::string_view digest);

/// The hex digits of a digest.
std::string_view digits_of(std::string_view digest);
/// The first 12 hex digits of a digest, for people.
std::string_view short_digest(std::string_view digest);

std::string hex(std::string_view bytes);
std::string unhex(std::string_view digits);

std::string base64(std::string_view bytes);
/// Reads base64 in either alphabet, with or without padding.
std::optional<std::string> unbase64(std::string_view text);

/// The digest of no bytes. It names the empty file and the empty tree, which every store holds.
inline constexpr std::string_view empty_digest =
    "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

}  // namespace stet
