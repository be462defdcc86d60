#pragma once

#include <memory>

#include "services/client/transfer.hpp"

/// Checks past runs from their events and artifacts alone. Nothing here trusts a server's word.
namespace stet::audit {

/// A run's events, each with the stored bytes that it was decoded from.
using history = std::vector<v1::LogResponse::Entry>;

/// Where past runs are kept: on a server, or in a bundle.
class archive {
 public:
  virtual ~archive() = default;

  /// Each fails as `not_found` for what is not there.
  virtual result<history> history_of(const std::string& run) = 0;
  virtual result<v1::Event> event_at(const std::string& run, std::uint64_t sequence) = 0;
  /// Content that does not match its digest is `data_loss`.
  virtual status read(const std::vector<std::string>& digests, const client::piece_taker& take) = 0;

  /// For as long as this lives.
  client::artifact_reader reader() { return std::bind_front(&archive::read, this); }
  result<std::string> fetch(const std::string& digest);
};

/// For as long as `api` lives.
std::unique_ptr<archive> archive_of(client::client& api);

/// A history as an encoded Record, and back.
std::string encode(const history& entries);
result<history> decode(const std::string& record);

/// Gives a server a run's history, after its artifacts, and tells how many events were new to it.
result<v1::MigrateResponse> send_history(client::client& api, const std::string& run,
                                         const history& entries);

}  // namespace stet::audit
