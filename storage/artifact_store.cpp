#include "storage/artifact_store.hpp"

#include <fcntl.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::storage {
namespace {

status check_upload(const fs::path& file, const v1::Artifact& whole) {
  const v1::Artifact got = STET_TRY(os::digest_file(file));
  if (got.digest() == whole.digest() && got.size() == whole.size()) return {};
  return invalid("the upload does not match its digest; if the file changed, send it again");
}

}  // namespace

result<std::uint64_t> artifact_store::upload(const std::string& team, const std::string& upload_id,
                                             const v1::Artifact& whole, std::uint64_t offset,
                                             std::string_view piece) {
  const fs::path partial = incoming_ / hex(sha256(team + "/", upload_id));
  // A slow piece may be sent again, even to another node, while it is still being dealt with.
  const std::optional<os::descriptor> lock = STET_TRY(as_unavailable(os::try_lock(partial)));
  if (!lock)
    return fail(errc::unavailable, "the upload's last piece is still being stored; try again");
  if (const auto stored = size(team, whole.digest()); stored && *stored == whole.size()) {
    best_effort(os::remove_tree(partial));
    return *stored;
  }
  return as_unavailable(add_piece(team, partial, whole, offset, piece));
}

result<std::uint64_t> artifact_store::add_piece(const std::string& team, const fs::path& partial,
                                                const v1::Artifact& whole, std::uint64_t offset,
                                                std::string_view piece) {
  const os::descriptor file = STET_TRY(os::open(partial, O_WRONLY | O_APPEND));
  const std::uint64_t held = os::size_of(file.get());
  // A server that died after the last piece has left a whole file to be finished.
  if (held != offset && held < whole.size()) return held;
  status done = held == offset ? os::write_all(file.get(), piece, incoming_) : status();
  const std::uint64_t now_held = os::size_of(file.get());
  if (done && now_held < whole.size()) return now_held;

  if (done) done = check_upload(partial, whole);
  if (done) uploads_.add(team, {whole.digest()});
  if (done) done = take_file(team, whole.digest(), partial);
  best_effort(os::remove_tree(partial));
  return done ? result<std::uint64_t>(now_held) : done.failure();
}

result<std::string> artifact_store::fetch(const std::string& team, const std::string& digest) {
  std::string content = STET_TRY(read(team, digest, 0, UINT64_MAX));
  if (digest_of(content) == digest) return content;
  best_effort(verify(team, digest));
  return damaged_artifact(digest);
}

result<std::vector<std::string>> artifact_store::put(const std::string& team,
                                                     const std::vector<std::string>& contents) {
  std::vector<std::string> digests = STET_TRY(write(team, contents));
  uploads_.add(team, digests);
  return digests;
}

status artifact_store::verify(const std::string& team, const std::string& digest) {
  constexpr std::uint64_t piece_bytes = 16 * mib;
  hasher hash;
  for (std::uint64_t offset = 0;; offset += piece_bytes) {
    const std::string piece = STET_TRY(read(team, digest, offset, piece_bytes));
    hash.add(piece);
    if (piece.size() < piece_bytes) break;
  }
  if (hash.digest() == digest) return {};
  const fs::path aside = incoming_ / cat("damaged-", digits_of(digest), "-", os::random_hex(4));
  STET_TRY(withdraw(team, digest, aside));
  // Another may have stored it anew just now.
  if (STET_TRY(os::digest_file(aside)).digest() == digest) return take_file(team, digest, aside);
  std::error_code ignored;
  fs::last_write_time(aside, fs::file_time_type::clock::now(), ignored);
  os::warn(cat("the artifact ", digest, " was damaged, and has been moved to ", aside.native()));
  return damaged_artifact(digest);
}

void artifact_store::drop_copies() const {
  for (const fs::path& folder : copies_) {
    // The new name keeps others from using it meanwhile.
    const fs::path doomed = folder.native() + ".gone";
    best_effort(os::remove_tree(doomed));
    if (os::rename(folder, doomed)) best_effort(os::remove_tree(doomed));
  }
}

status artifact_store::for_each(std::size_t count, const std::function<status(std::size_t)>& use) {
  for (std::size_t at = 0; at < count; ++at) STET_TRY(use(at));
  return {};
}

status artifact_store::prepare_incoming() const {
  // Another server may share the folder, so only old leftovers of uploads are surely dead.
  os::remove_older(incoming_, std::chrono::days(1), withdrawn);
  return os::make_folders(incoming_);
}

result<std::string> artifact_store::object_name(const std::string& team,
                                                const std::string& digest) {
  if (!is_digest(digest)) {
    return invalid("`", clip(digest, 80), "` is not a digest: sha256: and 64 hex digits");
  }
  const std::string_view digits = digits_of(digest);
  return cat(team, "/", digits.substr(0, 2), "/", digits.substr(2));
}

error artifact_store::not_stored(const std::string& digest) {
  return fail(errc::not_found, "the artifact ", digest, " is not in the store");
}

}  // namespace stet::storage
