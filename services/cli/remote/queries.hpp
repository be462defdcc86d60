#pragma once

#include <functional>

#include "services/client/client.hpp"

/// Reads of the server, through all their pages.
namespace stet::cli {

result<v1::Run> get_run(client::client& api, const std::string& id);

/// Returns the run, or an error if it has been erased.
result<v1::Run> get_kept_run(client::client& api, const std::string& id);

/// Gives `take` each run that the request matches, at most `limit` of them if that is not zero.
status each_run(client::client& api, v1::ListRequest request, std::uint32_t limit,
                const std::function<status(const v1::Run&)>& take);

/// Returns the whole inbox, and moves `cursor` on. It waits up to 30 s for a change since `cursor`.
result<std::vector<v1::Question>> read_inbox(client::client& api, std::string& cursor);

/// Returns the ideas that match: the open ones first, and the best of those first.
result<std::vector<v1::Idea>> list_ideas(client::client& api, v1::ListIdeasRequest request);

/// Gives `take` each event after `after_sequence`, as far as the log goes now.
status read_log(client::client& api, const std::string& run, std::uint64_t after_sequence,
                const std::function<void(const v1::LogResponse::Entry&)>& take);
status read_log(client::client& api, v1::LogRequest request,
                const std::function<void(const v1::LogResponse::Entry&)>& take);

/// Gives `take` each of a run's last events: as many as are quick to read.
status read_latest_events(client::client& api, const v1::Run& run,
                          const std::function<void(const v1::LogResponse::Entry&)>& take);

/// Returns a descendant of `run` that cannot go on by itself, if one is quick to find: any that
/// asks a person, or else one in the line of first children that is paused or has no worker.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// Returns `run` if it has a next move of its own, and otherwise a stalled descendant if any.
v1::Run most_pressing_run(client::client& api, const v1::Run& run);

}  // namespace stet::cli
