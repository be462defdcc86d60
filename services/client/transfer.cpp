#include "services/client/transfer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <span>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/payload.hpp"
#include "os/system.hpp"

namespace stet::client {
namespace {

constexpr std::size_t most_in_batch = 4000;

/// Within the least `message` limit that a server can have.
constexpr std::uint64_t piece_bytes = 1536 * kib;

result<std::string> read_part(const parcel& content, std::uint64_t offset, std::size_t most) {
  if (content.file.empty()) return content.bytes.substr(offset, most);
  return os::read_at(STET_TRY(os::open(content.file, O_RDONLY)).get(), content.offset + offset,
                     most);
}

error changed_meanwhile(const parcel& content) {
  return fail(errc::failed_precondition, plain_line(content.file.native()),
              " changed while it was being copied; try again, or list it in .gitignore");
}

status upload_in_pieces(client& api, const std::string& digest, const parcel& whole) {
  v1::UploadRequest request;
  request.set_upload_id(os::random_hex());
  request.mutable_artifact()->set_digest(digest);
  request.mutable_artifact()->set_size(whole.size);
  while (request.offset() < whole.size) {
    request.set_data(STET_TRY(
        read_part(whole, request.offset(), std::min(piece_bytes, whole.size - request.offset()))));
    if (request.data().empty()) return changed_meanwhile(whole);
    request.set_offset(STET_TRY(api.call<v1::UploadResponse>(request)).size());
  }
  return {};
}

/// Gives `take` the first piece of an artifact and then the rest, and checks the whole.
status receive(client& api, const std::string& digest, std::size_t index,
               v1::ReadResponse::Piece piece, const piece_taker& take) {
  hasher hash;
  v1::ReadRequest request;
  v1::ReadRequest::Range& range = *request.add_ranges();
  range.set_digest(digest);
  while (true) {
    hash.add(piece.data());
    STET_TRY(take(index, piece.data(), range.offset() == 0));
    range.set_offset(range.offset() + piece.data().size());
    if (piece.data().empty() || range.offset() >= piece.size()) break;
    piece = std::move(*STET_TRY(api.call<v1::ReadResponse>(request)).mutable_pieces(0));
  }
  if (hash.digest() == digest) return {};
  return damaged_artifact(digest);
}

/// Once a damaged artifact is out of the store, whoever has the content will send it again.
status download_or_report(client& api, const std::vector<std::string>& digests,
                          const piece_taker& take) {
  status done = download(api, digests, take);
  if (done || done.failure().code != errc::data_loss) return done;
  parcels suspects;
  for (const std::string& each : digests) suspects[each];
  best_effort(find_missing(api, suspects, true));
  return done;
}

}  // namespace

result<std::vector<std::string>> find_missing(client& api, const parcels& wanted, bool verify) {
  std::vector<std::string> missing;
  for (auto next = wanted.begin(); next != wanted.end();) {
    v1::MissingRequest request;
    request.set_verify(verify);
    for (std::size_t count = 0; next != wanted.end() && count < most_in_batch; ++next, ++count) {
      request.add_digests(next->first);
    }
    const auto answer = STET_TRY(api.call<v1::MissingResponse>(request));
    missing.insert(missing.end(), answer.digests().begin(), answer.digests().end());
  }
  return missing;
}

status upload(client& api, const parcels& wanted, bool verify) {
  v1::PutRequest batch;
  std::uint64_t batch_bytes = 0;
  const auto send_batch = [&]() -> status {
    if (!batch.contents().empty()) STET_TRY(api.call<v1::PutResponse>(batch));
    batch.Clear();
    batch_bytes = 0;
    return {};
  };
  for (const std::string& digest : STET_TRY(find_missing(api, wanted, verify))) {
    const parcel& each = wanted.at(digest);
    if (each.size > piece_bytes) {
      STET_TRY(upload_in_pieces(api, digest, each));
      continue;
    }
    if (batch_bytes + each.size > piece_bytes) STET_TRY(send_batch());
    std::string content = STET_TRY(read_part(each, 0, each.size));
    if (digest_of(content) != digest) return changed_meanwhile(each);
    batch.add_contents(std::move(content));
    batch_bytes += each.size + 8;
  }
  return send_batch();
}

status store_again(client& api, const fs::path& root, const std::vector<subject::change>& files) {
  parcels all;
  for (const auto& [path, before, after] : files) {
    if (after && after->type != subject::entry::kind::link)
      all[after->content] = {after->size, root / path};
  }
  for (const std::string& digest : STET_TRY(find_missing(api, all)))
    best_effort(upload(api, {{digest, all[digest]}}));
  return {};
}

status download(client& api, const std::vector<std::string>& digests, const piece_taker& take) {
  for (std::size_t next = 0; next < digests.size();) {
    v1::ReadRequest request;
    for (const std::string& each :
         std::span(digests).subspan(next) | std::views::take(most_in_batch))
      request.add_ranges()->set_digest(each);
    v1::ReadResponse answer = STET_TRY(api.call<v1::ReadResponse>(request));
    for (v1::ReadResponse::Piece& piece : *answer.mutable_pieces()) {
      STET_TRY(receive(api, digests.at(next), next, std::move(piece), take));
      ++next;
    }
  }
  return {};
}

result<std::string> read_whole(const artifact_reader& read, const std::string& digest) {
  std::string content;
  STET_TRY(read({digest}, [&](std::size_t, std::string_view piece, bool) {
    content += piece;
    return status();
  }));
  return content;
}

result<std::string> download(client& api, const std::string& digest) {
  return read_whole(reader_of(api), digest);
}

status download(client& api, const fs::path& root, const std::vector<subject::change>& files) {
  return write_files(reader_of(api), root, files);
}

artifact_reader reader_of(client& api) {
  return std::bind_front(download_or_report, std::ref(api));
}

status write_files(const artifact_reader& read, const fs::path& root,
                   const std::vector<subject::change>& files) {
  std::vector<std::string> digests;
  std::vector<std::pair<fs::path, unsigned>> places;
  fs::path made_folder;
  for (const subject::change& each : files) {
    if (!each.after) continue;
    fs::path path = root / each.path;
    if (path.parent_path() != made_folder)
      STET_TRY(os::make_folders(made_folder = path.parent_path()));
    if (each.after->type != subject::entry::kind::link) {
      digests.push_back(each.after->content);
      places.emplace_back(std::move(path),
                          each.after->type == subject::entry::kind::executable ? 0777 : 0666);
    } else if (::symlink(each.after->content.c_str(), path.c_str()) != 0) {
      return os::system_error("write", path);
    }
  }
  os::descriptor file;
  return read(digests, [&](std::size_t index, std::string_view piece, bool is_first) -> status {
    const auto& [path, mode] = places[index];
    if (is_first) file = STET_TRY(os::open(path, O_WRONLY | O_CREAT | O_EXCL, mode));
    return os::write_all(file.get(), piece, path);
  });
}

result<value> download(client& api, const v1::Payload& payload) {
  return read_value(reader_of(api), payload);
}

result<value> read_value(const artifact_reader& read, const v1::Payload& payload) {
  const v1::Artifact* artifact = artifact_of(payload);
  return artifact == nullptr ? unpack(payload)
                             : unpack(payload, STET_TRY(read_whole(read, artifact->digest())));
}

void add_new_folders(subject::forest& trees, parcels& pending) {
  for (std::string& folder : trees.take_new_folders()) {
    parcel& made = pending[digest_of(folder)];
    made = {.size = folder.size(), .bytes = std::move(folder)};
  }
}

subject::forest trees_from(artifact_reader read) {
  return subject::forest(
      [read = std::move(read)](const std::string& digest) { return read_whole(read, digest); });
}

subject::forest remote_trees(client& api) { return trees_from(reader_of(api)); }

}  // namespace stet::client
