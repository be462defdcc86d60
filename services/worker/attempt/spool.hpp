#pragma once

#include "services/client/transfer.hpp"
#include "services/worker/courier.hpp"

/// A result is on disk, with all that it names, before the server hears of it. So one that a dead
/// worker could not deliver is delivered by the next, and its task does not run again.
namespace stet::worker::spool {

/// Writes a result and its parcels into `folder`, which is the attempt's own. A result that
/// `is_dear` to make again is synced, and so outlasts a power cut too.
status save(const fs::path& folder, const v1::Result& result, const client::parcels& parcels,
            bool is_dear);

bool has_result(const fs::path& folder);

/// Delivers a saved result. A failure that `is_passing` leaves it worth another try; any other is
/// the server's refusal.
status deliver(client::client& api, courier& results, const fs::path& folder);

/// An agent's attempt whose worker died has no result, and has cost something all the same.
/// `note_start` leaves what the next worker's `deliver_usage` needs to report that.
status note_start(const fs::path& folder, const v1::Assignment& assignment);
status deliver_usage(client::client& api, courier& results, const fs::path& folder);

}  // namespace stet::worker::spool
