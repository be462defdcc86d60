#pragma once

#include <functional>

#include "formats/definition.hpp"
#include "services/client/transfer.hpp"

/// Reads of the server, through all their pages.
namespace stet::cli {

/// Returns the `items` of every page of the answer to `request`.
template <class Request, class Response, class Item>
result<std::vector<Item>> read_pages(
    client::client& api, Request request,
    const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const) {
  std::vector<Item> all;
  do {
    const Response page = STET_TRY(api.call<Response>(request));
    for (const Item& each : (page.*items)()) all.push_back(each);
    request.set_page(page.next_page());
  } while (!request.page().empty());
  return all;
}

result<v1::Run> get_run(client::client& api, const std::string& id);

/// Returns the run, or an error if it has been erased.
result<v1::Run> get_kept_run(client::client& api, const std::string& id);

struct stored_workflow {
  v1::Definition definition;
  formats::workflow_ptr model;
};
result<stored_workflow> stored_workflow_at(const client::artifact_reader& read,
                                           const std::string& digest);
result<stored_workflow> workflow_of(client::client& api, const v1::Run& run);

/// Gives `take` each run that the request matches, at most `limit` of them if that is not zero.
status each_run(client::client& api, v1::ListRequest request, std::uint32_t limit,
                const std::function<status(const v1::Run&)>& take);

/// Returns the whole inbox. Given a `cursor` from an earlier call, it first waits up to 30 s for a
/// change since then, and moves the cursor on.
result<std::vector<v1::Question>> read_inbox(client::client& api, std::string* cursor = nullptr);

/// Returns the ideas that match: the open ones first, and the best of those first.
result<std::vector<v1::Idea>> list_ideas(client::client& api, v1::ListIdeasRequest request);

using entry_taker = std::function<void(const v1::LogResponse::Entry&)>;

/// Gives `take` each event after `after_sequence`, as far as the log goes now.
status read_log(client::client& api, const std::string& run, std::uint64_t after_sequence,
                const entry_taker& take);
status read_log(client::client& api, v1::LogRequest request, const entry_taker& take);

/// Gives `take` each of a run's last events: as many as are quick to read.
status read_latest_events(client::client& api, const v1::Run& run, const entry_taker& take);

/// Returns an open child run, at any depth below `run`, that is stalled: it waits for an answer, an
/// event or a worker, or is paused. It starts at one that has a request in the inbox, or else at
/// the first child, and goes down by first children only, so it can miss one.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// Returns the run that a person should be told about: `run`, unless there is nothing to do for it
/// (see `next_move`) and one of its children is stalled.
v1::Run most_pressing_run(client::client& api, const v1::Run& run);

}  // namespace stet::cli
