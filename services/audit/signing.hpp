#pragma once

#include "os/files.hpp"

/// Ed25519. Keys and signatures are raw bytes.
namespace stet::audit {

inline constexpr std::size_t signature_bytes = 64;

class signer {
 public:
  /// Reads a private key in PEM. With `may_create`, it makes one if there is no such file.
  static result<signer> load(const fs::path& file, bool may_create);

  const std::string& public_key() const { return public_key_; }
  result<std::string> sign(std::string_view message) const;

 private:
  std::string secret_;
  std::string public_key_;
};

bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key);

/// The 32 bytes of a key or a hash, if the text is 64 hex digits.
std::optional<std::string> from_hex(std::string_view text);

/// Reads a public key from 64 hex digits, or from the file of that name, which has those or PEM.
result<std::string> read_public_key(const std::string& written);

}  // namespace stet::audit
