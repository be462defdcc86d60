#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "stet/v1/common.pb.h"

namespace stet::events {

/// Bytes by digest, apart for each team. The empty artifact is always there.
/// Safe to use from many threads; every call may block.
class artifact_store {
 public:
  virtual ~artifact_store() = default;

  /// `not_found` if it is not stored.
  virtual result<std::uint64_t> size(const std::string& team, const std::string& digest) = 0;

  /// Up to `most` bytes from `offset`.
  virtual result<std::string> read(const std::string& team, const std::string& digest,
                                   std::uint64_t offset, std::uint64_t most) = 0;

  /// Returns once all are durable, and gives their digests.
  virtual result<std::vector<std::string>> put(const std::string& team,
                                               const std::vector<std::string>& contents) = 0;

  /// Adds a piece to an upload if `offset` is where that stands, and gives where it stands now.
  /// Once that is the artifact's size, the artifact has been verified and is durable.
  virtual result<std::uint64_t> upload(const std::string& team, const std::string& upload_id,
                                       const v1::Artifact& whole, std::uint64_t offset,
                                       std::string_view piece) = 0;

  /// All of an artifact, checked against its digest.
  result<std::string> fetch(const std::string& team, const std::string& digest);
};

result<std::unique_ptr<artifact_store>> open_folder_store(const fs::path& folder);

}  // namespace stet::events
