#include "base/digest.hpp"
#include "base/text.hpp"
#include "services/api/call.hpp"

namespace stet::api {

result<v1::MissingResponse> serve(const call& from, const v1::MissingRequest& request) {
  v1::MissingResponse response;
  for (const std::string& digest : request.digests()) {
    const result<std::uint64_t> size = from.node().artifacts.size(from.team, digest);
    if (!size && size.failure().code != errc::not_found) return size.failure();
    if (!size) response.add_digests(digest);
  }
  return response;
}

result<v1::PutResponse> serve(const call& from, const v1::PutRequest& request) {
  const std::vector<std::string> contents(request.contents().begin(), request.contents().end());
  v1::PutResponse response;
  for (const std::string& digest : STET_TRY(from.node().artifacts.put(from.team, contents))) {
    response.add_digests(digest);
  }
  return response;
}

result<v1::UploadResponse> serve(const call& from, const v1::UploadRequest& request) {
  const v1::Artifact& whole = request.artifact();
  const std::uint64_t most = from.node().bounds.artifact;
  if (whole.size() > most) return over_limit("the artifact", "artifact", most);
  if (!is_digest(whole.digest()) || request.upload_id().empty()) {
    return invalid("an upload needs an `upload_id`, and the `artifact`'s digest and size");
  }
  v1::UploadResponse response;
  response.set_size(STET_TRY(from.node().artifacts.upload(from.team, request.upload_id(), whole,
                                                          request.offset(), request.data())));
  return response;
}

result<v1::ReadResponse> serve(const call& from, const v1::ReadRequest& request) {
  events::artifact_store& store = from.node().artifacts;
  std::uint64_t room = from.node().bounds.message / 2;
  v1::ReadResponse response;
  for (const v1::ReadRequest::Range& range : request.ranges()) {
    v1::ReadResponse::Piece& piece = *response.add_pieces();
    piece.set_size(STET_TRY(store.size(from.team, range.digest())));
    piece.set_data(STET_TRY(store.read(from.team, range.digest(), range.offset(), room)));
    room -= piece.data().size();
    if (room == 0) break;
  }
  return response;
}

}  // namespace stet::api
