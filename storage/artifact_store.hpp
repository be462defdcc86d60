#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "stet/v1/common.pb.h"
#include "storage/upload_notes.hpp"

namespace stet::storage {

/// Bytes by digest, apart for each team. The empty artifact is always there.
/// Safe to use from many threads; every call may block.
class artifact_store {
 public:
  virtual ~artifact_store() = default;

  /// An artifact's size in bytes; `not_found` if it is not stored.
  virtual result<std::uint64_t> size(const std::string& team, const std::string& digest) = 0;

  /// Up to `most` bytes from `offset`.
  virtual result<std::string> read(const std::string& team, const std::string& digest,
                                   std::uint64_t offset, std::uint64_t most) = 0;

  /// Stores `contents`, and returns their digests once all are durable.
  result<std::vector<std::string>> put(const std::string& team,
                                       const std::vector<std::string>& contents);

  /// Adds a piece to an upload if `offset` is where that stands, and gives where it stands now.
  /// Once that is the artifact's size, the artifact has been verified and is durable.
  result<std::uint64_t> upload(const std::string& team, const std::string& upload_id,
                               const v1::Artifact& whole, std::uint64_t offset,
                               std::string_view piece);

  /// All of an artifact, checked against its digest.
  result<std::string> fetch(const std::string& team, const std::string& digest);

  /// Takes an artifact out of the store, and fails, if it does not match its digest. So whoever has
  /// the content next will store it again. What was there stays in `incoming` for a day.
  status verify(const std::string& team, const std::string& digest);

  const upload_notes& uploads() const { return uploads_; }
  /// Keeps `uploads` in a folder. Call it before any other thread has the store.
  void note_uploads_in(const fs::path& folder) { uploads_ = upload_notes(folder); }

  /// Names folders of caches that hold what artifacts do. Call it before any other thread has the
  /// store.
  void note_copies_in(std::vector<fs::path> folders) { copies_ = std::move(folders); }
  /// Removes those folders, so that nothing outlasts a sweep there.
  void drop_copies() const;

  /// The folder of what a sweep has taken out and may have to put back, by digest.
  fs::path withdrawn_folder(const std::string& team) const {
    return incoming_ / (withdrawn + team);
  }

  /// Takes an artifact out of the store and into a file in `incoming`, from which it can be put
  /// back.
  virtual status withdraw(const std::string& team, const std::string& digest,
                          const fs::path& file) = 0;

  /// Makes a file durable as the artifact, whose digest it has. It may take the file away.
  virtual status take_file(const std::string& team, const std::string& digest,
                           const fs::path& file) = 0;

  /// A local folder for what is on its way in or out.
  const fs::path& incoming() const { return incoming_; }

  /// Calls `use` with each number below `count`, until one fails. Several of the calls may run at
  /// once, on threads of their own.
  virtual status for_each(std::size_t count, const std::function<status(std::size_t)>& use);

 protected:
  explicit artifact_store(fs::path incoming) : incoming_(std::move(incoming)) {}

  virtual result<std::vector<std::string>> write(const std::string& team,
                                                 const std::vector<std::string>& contents) = 0;

  status prepare_incoming() const;

  /// `TEAM/ab/cdef…` in every store, so that plain tools can copy one into another.
  static result<std::string> object_name(const std::string& team, const std::string& digest);
  static error not_stored(const std::string& digest);

  /// Turns a fault of the store's files into `unavailable`, so that whatever needs them waits.
  template <class T>
  static result<T> as_unavailable(result<T> outcome) {
    if (outcome) return outcome;
    const errc code = outcome.failure().code;
    if (code != errc::failed_precondition && code != errc::not_found) return outcome;
    return error{errc::unavailable, "the artifact store is away: " + outcome.failure().message};
  }

 private:
  result<std::uint64_t> add_piece(const std::string& team, const fs::path& partial,
                                  const v1::Artifact& whole, std::uint64_t offset,
                                  std::string_view piece);

  static constexpr const char* withdrawn = "withdrawn-";

  const fs::path incoming_;
  upload_notes uploads_;
  std::vector<fs::path> copies_;
};

result<std::unique_ptr<artifact_store>> open_folder_store(const fs::path& folder);

/// Opens a store at `s3://BUCKET/PREFIX`. The usual AWS variables give the server, region and key.
result<std::unique_ptr<artifact_store>> open_s3_store(const std::string& url,
                                                      const fs::path& incoming);

}  // namespace stet::storage
