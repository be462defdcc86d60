#pragma once

#include <map>

#include "core/subject/tree.hpp"
#include "core/value/value.hpp"
#include "services/client/client.hpp"

/// Moves artifacts through the API, in batches where they are small and in pieces where they are
/// not.
namespace stet::client {

/// Content to be stored: a file, or else bytes.
struct parcel {
  std::uint64_t size = 0;
  fs::path file;
  /// Where it starts in the file.
  std::uint64_t offset = 0;
  std::string bytes;
};

/// Parcels by their digests.
using parcels = std::map<std::string, parcel>;

/// Adds to `pending` the folders that a forest has made since it was last asked.
void add_new_folders(subject::forest& trees, parcels& pending);

/// The digests that the server lacks. With `verify`, it takes a damaged artifact out, and lacks
/// that too.
result<std::vector<std::string>> find_missing(client& api, const parcels& wanted,
                                              bool verify = false);

/// Sends what the server lacks, or with `verify` has only in a damaged state.
status upload(client& api, const parcels& wanted, bool verify = false);

/// Sends what the server lacks of these files, from those under `root` that are still the same.
status store_again(client& api, const fs::path& root, const std::vector<subject::change>& files);

/// Whether a call was refused for an artifact that has been swept, or found damaged, since it was
/// uploaded. Uploading again mends that.
inline bool lacks_artifact(const error& failure) {
  return (failure.code == errc::not_found || failure.code == errc::data_loss) &&
         failure.message.find("the artifact sha256:") != std::string::npos;
}

/// An artifact, checked against its digest.
result<std::string> download(client& api, const std::string& digest);

/// Gives `take` these artifacts in turn, each in one or more pieces, and checks them.
using piece_taker = std::function<status(std::size_t index, std::string_view piece, bool is_first)>;
status download(client& api, const std::vector<std::string>& digests, const piece_taker& take);

/// Gives the pieces of artifacts, from a server or a bundle.
using artifact_reader =
    std::function<status(const std::vector<std::string>& digests, const piece_taker& take)>;
artifact_reader reader_of(client& api);
result<std::string> read_whole(const artifact_reader& read, const std::string& digest);
result<value> read_value(const artifact_reader& read, const v1::Payload& payload);
subject::forest trees_from(artifact_reader read);

/// Each creates files and links under `root`, where nothing may be in their way.
status write_files(const artifact_reader& read, const fs::path& root,
                   const std::vector<subject::change>& files);
status download(client& api, const fs::path& root, const std::vector<subject::change>& files);

result<value> download(client& api, const v1::Payload& payload);

/// A forest over the server's trees, for as long as `api` lives.
subject::forest remote_trees(client& api);

}  // namespace stet::client
