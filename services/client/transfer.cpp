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

result<std::string> read_part(const parcel& of, std::uint64_t offset, std::size_t most) {
  if (of.file.empty()) return of.bytes.substr(offset, most);
  return os::read_at(STET_TRY(os::open(of.file, O_RDONLY)).get(), offset, most);
}

error changed_meanwhile(const parcel& of) {
  return fail(errc::failed_precondition, plain_line(of.file.native()),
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

result<std::vector<std::string>> find_missing(client& api, const parcels& wanted) {
  std::vector<std::string> missing;
  for (auto next = wanted.begin(); next != wanted.end();) {
    v1::MissingRequest request;
    for (std::size_t count = 0; next != wanted.end() && count < most_in_batch; ++next, ++count) {
      request.add_digests(next->first);
    }
    const auto answer = STET_TRY(api.call<v1::MissingResponse>(request));
    missing.insert(missing.end(), answer.digests().begin(), answer.digests().end());
  }
  return missing;
}

/// Gives `take` the first piece of an artifact and then the rest, and checks the whole.
template <class Take>
status receive(client& api, const std::string& digest, v1::ReadResponse::Piece piece, Take take) {
  hasher hash;
  v1::ReadRequest request;
  v1::ReadRequest::Range& range = *request.add_ranges();
  range.set_digest(digest);
  while (!piece.data().empty()) {
    hash.add(piece.data());
    STET_TRY(take(piece.data()));
    range.set_offset(range.offset() + piece.data().size());
    if (range.offset() >= piece.size()) break;
    piece = std::move(*STET_TRY(api.call<v1::ReadResponse>(request)).mutable_pieces(0));
  }
  if (hash.digest() == digest) return {};
  return damaged_artifact(digest);
}

}  // namespace

status upload(client& api, const parcels& wanted) {
  v1::PutRequest batch;
  std::uint64_t batch_bytes = 0;
  const auto send_batch = [&]() -> status {
    if (!batch.contents().empty()) STET_TRY(api.call<v1::PutResponse>(batch));
    batch.Clear();
    batch_bytes = 0;
    return {};
  };
  for (const std::string& digest : STET_TRY(find_missing(api, wanted))) {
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

result<std::string> download(client& api, const std::string& digest) {
  v1::ReadRequest request;
  request.add_ranges()->set_digest(digest);
  v1::ReadResponse first = STET_TRY(api.call<v1::ReadResponse>(request));
  std::string content;
  STET_TRY(receive(api, digest, std::move(*first.mutable_pieces(0)), [&](std::string_view piece) {
    content += piece;
    return status();
  }));
  return content;
}

status download(client& api, const fs::path& root, const std::vector<subject::change>& files) {
  std::vector<std::pair<fs::path, const subject::entry*>> plain_files;
  fs::path made_folder;
  for (const subject::change& each : files) {
    if (!each.after) continue;
    fs::path path = root / each.path;
    if (path.parent_path() != made_folder)
      STET_TRY(os::make_folders(made_folder = path.parent_path()));
    if (each.after->type != subject::entry::kind::link) {
      plain_files.emplace_back(std::move(path), &*each.after);
    } else if (::symlink(each.after->content.c_str(), path.c_str()) != 0) {
      return os::system_error("write", path);
    }
  }
  for (std::span left(plain_files); !left.empty();) {
    v1::ReadRequest request;
    for (const auto& file : left.first(std::min(left.size(), most_in_batch))) {
      request.add_ranges()->set_digest(file.second->content);
    }
    v1::ReadResponse answer = STET_TRY(api.call<v1::ReadResponse>(request));
    for (v1::ReadResponse::Piece& piece : *answer.mutable_pieces()) {
      const fs::path& path = left.front().first;
      const subject::entry& entry = *left.front().second;
      const unsigned mode = entry.type == subject::entry::kind::executable ? 0777 : 0666;
      const os::descriptor file = STET_TRY(os::open(path, O_WRONLY | O_CREAT | O_EXCL, mode));
      STET_TRY(receive(api, entry.content, std::move(piece), [&](std::string_view data) {
        return os::write_all(file.get(), data, path);
      }));
      left = left.subspan(1);
    }
  }
  return {};
}

result<value> download(client& api, const v1::Payload& payload) {
  const v1::Artifact* artifact = artifact_of(payload);
  return artifact == nullptr ? unpack(payload)
                             : unpack(payload, STET_TRY(download(api, artifact->digest())));
}

void add_new_folders(subject::forest& trees, parcels& to) {
  for (std::string& folder : trees.take_new_folders()) {
    parcel& made = to[digest_of(folder)];
    made = {.size = folder.size(), .bytes = std::move(folder)};
  }
}

subject::forest remote_trees(client& api) {
  return subject::forest([&api](const std::string& digest) { return download(api, digest); });
}

}  // namespace stet::client
