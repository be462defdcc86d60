#include "services/audit/signing.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::audit {
namespace {

constexpr std::size_t key_bytes = 32;

using key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

key private_key(std::string_view secret) {
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, bytes(secret), secret.size()),
          EVP_PKEY_free};
}

/// Null unless it is an Ed25519 key with no passphrase.
key from_pem(const std::string& text, decltype(&PEM_read_bio_PUBKEY) read) {
  const buffer from(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  key found(read(from.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  if (found && EVP_PKEY_id(found.get()) != EVP_PKEY_ED25519) found.reset();
  return found;
}

std::string raw(const key& pair, decltype(&EVP_PKEY_get_raw_public_key) part) {
  std::string made(key_bytes, '\0');
  std::size_t size = made.size();
  part(pair.get(), room(made), &size);
  return made;
}

/// Of two that race, both go on with the first one's key.
status create_key(const fs::path& file) {
  const buffer to(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PrivateKey(to.get(), private_key(unhex(os::random_hex(key_bytes))).get(), nullptr,
                           nullptr, 0, nullptr, nullptr);
  std::string text(BIO_ctrl_pending(to.get()), '\0');
  BIO_read(to.get(), text.data(), static_cast<int>(text.size()));
  STET_TRY(os::make_private_folder(file.parent_path()));
  const os::scratch_folder aside = STET_TRY(os::scratch_folder::make(file.parent_path()));
  const fs::path draft = aside.path() / "key";
  STET_TRY(os::write_file(draft, text, 0600));
  STET_TRY(os::sync(draft));
  return ::link(draft.c_str(), file.c_str()) == 0 || errno == EEXIST
             ? status()
             : os::system_error("write", file);
}

}  // namespace

std::optional<std::string> from_hex(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char digit) { return std::tolower(digit); });
  return is_digest("sha256:" + lower) ? std::optional(unhex(lower)) : std::nullopt;
}

result<signer> signer::load(const fs::path& file, bool may_create) {
  if (may_create && !os::exists(file)) STET_TRY(create_key(file));
  const key found = from_pem(STET_TRY(os::read_file(file, 16 * kib)), PEM_read_bio_PrivateKey);
  if (!found)
    return invalid(file.native(),
                   " is no Ed25519 private key in PEM, or has a passphrase; make one with `openssl "
                   "genpkey -algorithm ed25519`");
  signer made;
  made.secret_ = raw(found, EVP_PKEY_get_raw_private_key);
  made.public_key_ = raw(found, EVP_PKEY_get_raw_public_key);
  return made;
}

result<std::string> signer::sign(std::string_view message) const {
  const context signing(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(signature_bytes, '\0');
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, private_key(secret_).get()) !=
          1 ||
      EVP_DigestSign(signing.get(), room(signature), &size, bytes(message), message.size()) != 1)
    return fail(errc::internal, "OpenSSL cannot sign with Ed25519 here");
  return signature;
}

bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key) {
  const key known(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, bytes(public_key), public_key.size()),
      EVP_PKEY_free);
  const context checking(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return known &&
         EVP_DigestVerifyInit(checking.get(), nullptr, nullptr, nullptr, known.get()) == 1 &&
         EVP_DigestVerify(checking.get(), bytes(signature), signature.size(), bytes(message),
                          message.size()) == 1;
}

result<std::string> read_public_key(const std::string& written) {
  if (const auto given = from_hex(written)) return *given;
  if (const result<std::string> text = os::read_file(written, 16 * kib)) {
    if (const auto given = from_hex(trim(without_bom(*text)))) return *given;
    if (const key found = from_pem(*text, PEM_read_bio_PUBKEY))
      return raw(found, EVP_PKEY_get_raw_public_key);
  }
  return invalid(
      "--key takes the 64 hex digits that `stet export` prints, or a file with an Ed25519 public "
      "key in PEM");
}

}  // namespace stet::audit
