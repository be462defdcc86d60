#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

constexpr int ranges_at_once = 32;

/// Adds the pieces of the next few ranges, as far as there is room. Their sizes come first, so that
/// nothing is read in vain.
status read_some(const call_context& call, const v1::ReadRequest& request, std::uint64_t& room,
                 v1::ReadResponse& response) {
  storage::artifact_store& store = call.node().artifacts;
  const int first = response.pieces_size();
  const auto range = [&](std::size_t index) -> auto& {
    return request.ranges(first + static_cast<int>(index));
  };
  std::vector<v1::ReadResponse::Piece> pieces(
      std::min(ranges_at_once, request.ranges_size() - first));
  STET_TRY(store.for_each(pieces.size(), [&](std::size_t index) -> status {
    pieces[index].set_size(STET_TRY(store.size(call.team, range(index).digest())));
    return {};
  }));
  std::vector<std::uint64_t> lengths;
  for (std::size_t at = 0; at < pieces.size() && room > 0; ++at) {
    const std::uint64_t left = pieces[at].size() - std::min(pieces[at].size(), range(at).offset());
    room -= lengths.emplace_back(std::min(left, room));
  }
  pieces.resize(lengths.size());
  STET_TRY(store.for_each(pieces.size(), [&](std::size_t index) -> status {
    pieces[index].set_data(STET_TRY(
        store.read(call.team, range(index).digest(), range(index).offset(), lengths[index])));
    return {};
  }));
  for (v1::ReadResponse::Piece& each : pieces) response.add_pieces()->Swap(&each);
  return {};
}

result<v1::MissingResponse> find_missing_artifacts(const call_context& call,
                                                   const v1::MissingRequest& request) {
  storage::artifact_store& store = call.node().artifacts;
  std::vector<std::optional<std::string>> missing(request.digests_size());
  STET_TRY(store.for_each(missing.size(), [&](std::size_t index) -> status {
    const std::string& digest = request.digests(static_cast<int>(index));
    if (request.verify() && store.verify(call.team, digest)) return {};
    const result<std::uint64_t> size = store.size(call.team, digest);
    if (!size && size.failure().code != errc::not_found) return size.failure();
    if (!size || request.verify()) missing[index] = digest;
    return {};
  }));
  v1::MissingResponse response;
  for (const auto& digest : missing) {
    if (digest) response.add_digests(*digest);
  }
  return response;
}

result<v1::PutResponse> put_artifacts(const call_context& call, const v1::PutRequest& request) {
  const std::vector<std::string> contents(request.contents().begin(), request.contents().end());
  v1::PutResponse response;
  for (const std::string& digest : STET_TRY(call.node().artifacts.put(call.team, contents))) {
    response.add_digests(digest);
  }
  return response;
}

result<v1::UploadResponse> upload_artifact(const call_context& call,
                                           const v1::UploadRequest& request) {
  const v1::Artifact& whole = request.artifact();
  const std::uint64_t most = call.node().bounds.artifact;
  if (whole.size() > most) return over_limit("the artifact", "artifact", most);
  if (!is_digest(whole.digest()) || request.upload_id().empty()) {
    return invalid("an upload needs an `upload_id`, and the `artifact`'s digest and size");
  }
  v1::UploadResponse response;
  response.set_size(STET_TRY(call.node().artifacts.upload(call.team, request.upload_id(), whole,
                                                          request.offset(), request.data())));
  return response;
}

result<v1::ReadResponse> read_artifacts(const call_context& call, const v1::ReadRequest& request) {
  std::uint64_t room = call.node().bounds.message / 2;
  v1::ReadResponse response;
  while (room > 0 && response.pieces_size() < request.ranges_size()) {
    const status read = read_some(call, request, room, response);
    if (read) continue;
    const fs::path withdrawn = call.node().artifacts.withdrawn_folder(call.team);
    const auto is_withdrawn = [&](const auto& each) {
      return is_digest(each.digest()) && os::exists(withdrawn / each.digest());
    };
    if (read.failure().code == errc::not_found &&
        std::ranges::any_of(request.ranges(), is_withdrawn))
      return fail(errc::unavailable, "a sweep has taken the artifact out for a moment; try again");
    return read.failure();
  }
  return response;
}

}  // namespace

STET_ROW(Artifacts::Missing, find_missing_artifacts,
         who::operators | who::workers | who::pool_workers, tasks_may::not_call,
         served_by::any_node, consistency::local, ordinary);
STET_ROW(Artifacts::Put, put_artifacts, who::operators | who::workers | who::pool_workers,
         tasks_may::not_call, served_by::any_node, consistency::local, ordinary);
STET_ROW(Artifacts::Upload, upload_artifact, who::operators | who::workers | who::pool_workers,
         tasks_may::not_call, served_by::any_node, consistency::local, ordinary);
STET_ROW(Artifacts::Read, read_artifacts, who::viewers | who::workers | who::pool_workers,
         tasks_may::not_call, served_by::any_node, consistency::local, {.keeps_stand_ins = true});

}  // namespace stet::api
