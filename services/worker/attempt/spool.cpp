#include "services/worker/attempt/spool.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/team/rights.hpp"
#include "services/worker/adapters/adapter.hpp"
#include "services/workspace/scan.hpp"

namespace stet::worker::outbox {
namespace {

fs::path result_file(const fs::path& folder) { return folder / "result"; }
fs::path start_file(const fs::path& folder) { return folder / "started"; }
fs::path parcel_folder(const fs::path& folder) { return folder / "parcels"; }

status keep(const client::parcel& content, const fs::path& as) {
  if (content.file.empty()) return os::write_file(as, content.bytes, 0600);
  // A checkout replaces files and never writes into them, so a second name is as good as a copy.
  if (::link(content.file.c_str(), as.c_str()) == 0) return {};
  std::error_code problem;
  fs::copy_file(content.file, as, problem);
  return problem ? os::system_error("write", as, problem.value()) : status();
}

}  // namespace

status save(const fs::path& folder, const v1::Result& result, const client::parcels& parcels) {
  STET_TRY(os::make_folders(parcel_folder(folder)));
  // These are not synced. After a power cut one may not match its name, and the task runs again.
  for (const auto& [digest, content] : parcels)
    STET_TRY(keep(content, parcel_folder(folder) / digest));
  // A result that has lost a field still parses, and could pass for another.
  const std::string bytes = result.SerializeAsString();
  return os::write_durably(result_file(folder), digest_of(bytes) + bytes);
}

bool has_result(const fs::path& folder) { return os::exists(result_file(folder)); }

status deliver(client::client& api, const v1::Worker& from, const fs::path& folder) {
  v1::Result result;
  const std::string saved = STET_TRY(os::read_file(result_file(folder)));
  const std::string bytes = saved.substr(std::min(saved.size(), empty_digest.size()));
  if (!saved.starts_with(digest_of(bytes)) || !result.ParseFromString(bytes)) {
    return fail(errc::data_loss, "a saved result is damaged");
  }
  client::parcels parcels;
  for (const workspace::item& each : STET_TRY(workspace::list_items(parcel_folder(folder), ""))) {
    parcels[each.path] = {each.seen.size, parcel_folder(folder) / each.path};
  }
  client::client in_team = api.with(api.server().for_team(result.attempt().team()));
  for (int tries_left = 2;; --tries_left) {
    // These are the only other copies, and are about to be deleted.
    STET_TRY(client::upload(result.attempt().team().empty() ? api : in_team, parcels, true));
    status sent = send(api, from, result);
    if (sent || tries_left == 0 || !client::lacks_artifact(sent.failure())) return sent;
  }
}

status note_start(const fs::path& folder, const v1::Assignment& of) {
  v1::Assignment note;
  *note.mutable_attempt() = of.attempt();
  note.mutable_adapter()->set_use(of.adapter().use());
  return os::write_file(start_file(folder), note.SerializeAsString(), 0600);
}

status deliver_usage(client::client& api, const v1::Worker& from, const fs::path& folder) {
  v1::Assignment note;
  if (!note.ParseFromString(STET_TRY(os::read_file(start_file(folder))))) return {};
  const adapter* doer = adapter_for(note.adapter().use());
  const std::optional<v1::Usage> used =
      doer != nullptr ? doer->usage_left_in(folder) : std::nullopt;
  if (!used) return {};
  v1::Result result;
  *result.mutable_attempt() = note.attempt();
  *result.mutable_usage() = *used;
  result.set_ending(v1::ENDING_LOST);
  result.set_detail("its worker died");
  return send(api, from, std::move(result));
}

status send(client::client& api, const v1::Worker& from, v1::Result result) {
  v1::CompleteRequest request;
  *request.mutable_worker() = from;
  request.add_results()->Swap(&result);
  // The common pool's calls are its own, whichever team's artifacts the attempt has used.
  std::optional<client::client> in_pool;
  if (!request.results(0).attempt().team().empty())
    in_pool.emplace(api.with(api.server().for_team(team::of_the_server)));
  const v1::CompleteResponse::Item item =
      STET_TRY((in_pool ? *in_pool : api).call<v1::CompleteResponse>(request)).items(0);
  if (item.code().empty()) return {};
  return error{errc_named(item.code()).value_or(errc::internal), item.message()};
}

}  // namespace stet::worker::outbox
