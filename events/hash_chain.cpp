#include "events/hash_chain.hpp"

#include <array>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "events/event_log.hpp"

namespace stet::events {
namespace {

std::string name_of(const v1::Event& event) {
  return cat("event ", event.sequence(), " of `", event.stream(), "`");
}

error damaged_commit() {
  return fail(errc::data_loss, "a commit of the log is damaged; restore a backup");
}

}  // namespace

result<sealed_commit> seal(const std::vector<v1::Event>& events, std::string tip) {
  alignas(8) std::array<char, 8 * kib> room;
  google::protobuf::Arena arena(room.data(), room.size());
  auto& commit = *google::protobuf::Arena::CreateMessage<v1::Commit>(&arena);
  for (const v1::Event& event : events) {
    v1::SealedEvent& sealed = *commit.add_events();
    event.SerializeToString(sealed.mutable_event());
    // Protobuf writes a string that is not UTF-8 but will not read it, and the log is for ever.
    if (!google::protobuf::Arena::CreateMessage<v1::Event>(&arena)->ParseFromString(
            sealed.event())) {
      return fail(errc::internal, name_of(event), " could not be read back, so it was not logged");
    }
    tip = sha256(tip, sealed.event());
    sealed.set_hash(tip);
  }
  return sealed_commit{commit.SerializeAsString(), std::move(tip)};
}

result<std::vector<stored_event>> unseal(std::string_view commit) {
  v1::Commit parsed;
  if (!parsed.ParseFromArray(commit.data(), static_cast<int>(commit.size())) ||
      parsed.events().empty()) {
    return damaged_commit();
  }
  std::vector<stored_event> events;
  events.reserve(parsed.events_size());
  for (v1::SealedEvent& sealed : *parsed.mutable_events()) {
    stored_event& stored = events.emplace_back();
    v1::Event& event = stored.event;
    if (!event.ParseFromString(sealed.event())) return damaged_commit();
    if (event.format() != newest_format) STET_TRY(check_format(event.format(), name_of(event)));
    if (event.type_case() == v1::Event::TYPE_NOT_SET) {
      return fail(errc::unimplemented, name_of(event),
                  " is of a type that this Stet does not know; upgrade Stet");
    }
    stored.bytes = std::move(*sealed.mutable_event());
    stored.hash = std::move(*sealed.mutable_hash());
    stored.taken_by = parsed.team();
  }
  return events;
}

status check_link(const stored_event& next, std::uint64_t sequence, std::string_view tip) {
  if (next.event.sequence() == sequence + 1 && sha256(tip, next.bytes) == next.hash) return {};
  return fail(errc::data_loss, "the hash chain breaks at ", name_of(next.event),
              ": the log was changed or damaged; restore a backup");
}

}  // namespace stet::events
