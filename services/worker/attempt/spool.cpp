#include "services/worker/attempt/spool.hpp"

#include <unistd.h>

#include "services/worker/adapters/adapter.hpp"

namespace stet::worker::spool {
namespace {

fs::path result_file(const fs::path& folder) { return folder / "result"; }
fs::path start_file(const fs::path& folder) { return folder / "started"; }
fs::path parcel_folder(const fs::path& folder) { return folder / "parcels"; }

status keep(const client::parcel& content, const fs::path& target) {
  if (content.file.empty()) return os::write_file(target, content.bytes, 0600);
  // A checkout replaces files and never writes into them, so a second name is as good as a copy.
  if (::link(content.file.c_str(), target.c_str()) == 0) return {};
  std::error_code problem;
  fs::copy_file(content.file, target, problem);
  return problem ? os::system_error("write", target, problem.value()) : status();
}

}  // namespace

status save(const fs::path& folder, const v1::Result& result, const client::parcels& parcels,
            bool is_dear) {
  STET_TRY(os::make_folders(parcel_folder(folder)));
  // These are not synced. After a power cut one may not match its name, and the task runs again.
  for (const auto& [digest, content] : parcels)
    STET_TRY(keep(content, parcel_folder(folder) / digest));
  // A result that has lost a field still parses, and could pass for another.
  const std::string bytes = result.SerializeAsString();
  return is_dear ? os::write_durably(result_file(folder), digest_of(bytes) + bytes)
                 : os::write_file(result_file(folder), digest_of(bytes) + bytes, 0600);
}

bool has_result(const fs::path& folder) { return os::exists(result_file(folder)); }

status deliver(client::client& api, courier& results, const fs::path& folder) {
  v1::Result result;
  const std::string saved = STET_TRY(os::read_file(result_file(folder)));
  const std::string bytes = saved.substr(std::min(saved.size(), empty_digest.size()));
  if (!saved.starts_with(digest_of(bytes)) || !result.ParseFromString(bytes)) {
    return fail(errc::data_loss, "a saved result is damaged");
  }
  client::parcels parcels;
  for (const workspace::folder_item& each :
       STET_TRY(workspace::list_items(parcel_folder(folder), ""))) {
    parcels[each.path] = {each.seen.size, parcel_folder(folder) / each.path};
  }
  client::client in_team = api.with(api.server().for_team(result.attempt().team()));
  for (int tries_left = 2;; --tries_left) {
    // These are the only other copies, and are about to be deleted.
    STET_TRY(client::upload(result.attempt().team().empty() ? api : in_team, parcels, true));
    status sent = results.send(api, result);
    if (sent || tries_left == 0 || !client::lacks_artifact(sent.failure())) return sent;
  }
}

status note_start(const fs::path& folder, const v1::Assignment& assignment) {
  v1::Assignment note;
  *note.mutable_attempt() = assignment.attempt();
  note.mutable_adapter()->set_use(assignment.adapter().use());
  return os::write_file(start_file(folder), note.SerializeAsString(), 0600);
}

status deliver_usage(client::client& api, courier& results, const fs::path& folder) {
  v1::Assignment note;
  if (!note.ParseFromString(STET_TRY(os::read_file(start_file(folder))))) return {};
  const adapter* chosen = adapter_for(note.adapter().use());
  const std::optional<v1::Usage> used =
      chosen != nullptr ? chosen->usage_left_in(folder) : std::nullopt;
  if (!used) return {};
  v1::Result result;
  *result.mutable_attempt() = note.attempt();
  *result.mutable_usage() = *used;
  result.set_ending(v1::ENDING_LOST);
  result.set_detail("its worker died");
  return results.send(api, std::move(result));
}

}  // namespace stet::worker::spool
