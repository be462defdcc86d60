#include "services/audit/archive.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::audit {
namespace {

error undecodable() { return fail(errc::data_loss, "its events cannot be decoded"); }

/// Only the stored bytes are in the chain, so each event is decoded from those.
status add_commit(history& events, const std::string& bytes, std::uint64_t after = 0) {
  v1::Commit commit;
  if (!commit.ParseFromString(bytes)) return undecodable();
  if (events.empty()) events.reserve(commit.events_size());
  for (v1::SealedEvent& sealed : *commit.mutable_events()) {
    v1::LogResponse::Entry& entry = events.emplace_back();
    if (!entry.mutable_event()->ParseFromString(sealed.event())) return undecodable();
    entry.set_stored(std::move(*sealed.mutable_event()));
    entry.set_hash(hex(sealed.hash()));
    if (after > 0 && entry.event().sequence() <= after) events.pop_back();
  }
  return {};
}

class server_archive final : public archive {
 public:
  explicit server_archive(client::client& api) : api_(api) {}

  result<history> history_of(const std::string& run) override {
    v1::LogRequest request;
    request.set_run(run);
    request.set_as_commits(true);
    history all;
    while (true) {
      const v1::LogResponse page = STET_TRY(api_.call<v1::LogResponse>(request));
      STET_TRY(add_commit(all, page.commits(), request.after()));
      if (page.is_last() || all.size() == request.after()) return all;
      request.set_after(all.size());
    }
  }

  result<v1::Event> event_at(const std::string& run, std::uint64_t sequence) override {
    v1::LogRequest request;
    request.set_run(run);
    request.set_after(sequence - 1);
    const auto page = STET_TRY(api_.call<v1::LogResponse>(request));
    if (page.entries().empty())
      return fail(errc::not_found, "the run `", run, "` has no event ", sequence);
    return page.entries(0).event();
  }

  status read(const std::vector<std::string>& digests, const client::piece_taker& take) override {
    return client::download(api_, digests, take);
  }

 private:
  client::client& api_;
};

}  // namespace

result<std::string> archive::fetch(const std::string& digest) {
  return digest == empty_digest ? "" : client::read_whole(reader(), digest);
}

std::unique_ptr<archive> archive_of(client::client& api) {
  return std::make_unique<server_archive>(api);
}

std::string encode(const history& entries) {
  // The events of one command share their time, and must stay in one commit.
  std::vector<v1::Commit> commits;
  time_us time = -1;
  for (const auto& each : entries) {
    if (each.event().time_us() != time) commits.emplace_back();
    time = each.event().time_us();
    v1::SealedEvent& sealed = *commits.back().add_events();
    sealed.set_event(each.stored());
    sealed.set_hash(unhex(each.hash()));
  }
  v1::Record record;
  for (const v1::Commit& each : commits) record.add_commits(each.SerializeAsString());
  return record.SerializeAsString();
}

result<history> decode(const std::string& record) {
  v1::Record parsed;
  if (!parsed.ParseFromString(record)) return undecodable();
  history all;
  for (const std::string& bytes : parsed.commits()) STET_TRY(add_commit(all, bytes));
  return all;
}

result<v1::MigrateResponse> send_history(client::client& api, const std::string& run,
                                         const history& entries) {
  std::string record = encode(entries);
  v1::MigrateRequest request;
  request.set_run(run);
  if (record.size() <= mib) {
    request.mutable_history()->set_data(std::move(record));
  } else {
    v1::Artifact& whole = *request.mutable_history()->mutable_artifact();
    whole.set_digest(digest_of(record));
    whole.set_size(record.size());
    STET_TRY(client::upload(
        api, {{whole.digest(), {.size = whole.size(), .bytes = std::move(record)}}}));
  }
  return api.call<v1::MigrateResponse>(request);
}

}  // namespace stet::audit
