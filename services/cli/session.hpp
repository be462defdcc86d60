#pragma once

#include <functional>

#include "formats/definition.hpp"
#include "os/system.hpp"
#include "services/cli/options.hpp"
#include "services/cli/terminal.hpp"
#include "services/client/client.hpp"
#include "services/worker/workshop.hpp"

/// What several commands need of their surroundings.
namespace stet::cli {

/// By `--server`, STET_SERVER or else STET_HOME.
result<client::endpoint> server_of(const options& given);
result<client::client> connect_to(const options& given);
/// An agent in a terminal has the token of its task in hand for those two, and its own for this.
result<client::endpoint> server_for_agent(const options& given);

/// What a task or an agent says goes into the log, where its secrets must not.
std::string without_secrets(const std::string& text,
                            const os::environment& env = os::own_environment());
/// The command's text, or for `-` its standard input.
result<std::string> text_of(const options& given);

result<v1::Run> get_run(client::client& api, const std::string& id);

/// It refuses one that has been erased.
result<v1::Run> get_kept_run(client::client& api, const std::string& id);

/// A flag's time, or zero if it was not given.
result<time_us> time_of(std::string_view flag, const std::string& written);
/// By `--workflow`, `--search`, `--since` and `--until`.
result<v1::ListRequest> runs_asked_for(const options& given);

/// Gives `take` each run that the request matches, at most `limit` of them if that is not zero.
status each_run(client::client& api, v1::ListRequest request, std::uint32_t limit,
                const std::function<status(const v1::Run&)>& take);

/// A descendant that cannot go on by itself, if one is quick to find: any that asks a person, or
/// else the first child, or its first, if that is paused or has no worker.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// The run, or such a descendant if the run has no next move of its own.
v1::Run run_to_attend(client::client& api, const v1::Run& run);

/// The whole inbox, once it has changed since `cursor`, which moves on.
result<std::vector<v1::Question>> read_inbox(client::client& api, std::string& cursor);

/// All that match, the open ones first and the best of them first.
result<std::vector<v1::Idea>> list_ideas(client::client& api, v1::ListIdeasRequest request);

/// Sends a change of the run that the command names, and gives the event that records it.
template <class Response, class Request>
result<std::uint64_t> change(client::client& api, const options& given, Request request) {
  request.set_request_id(os::random_hex());
  if constexpr (requires { request.set_run(given.run); }) request.set_run(given.run);
  return STET_TRY(api.call<Response>(request)).sequence();
}

/// The command's `--data`, which must be JSON if it is given.
result<std::string> data_of(const options& given);

/// The table, or if it has only its heading, a remark. With `--json` the caller has printed the
/// lines.
void print_table(const options& given, const std::vector<row>& rows, std::string_view if_empty);

void print_result(const options& given, const value::map& record, const std::string& text);

/// As a summary with what to do next, or as JSON.
status print_run(client::client& api, const options& given, const v1::Run& run);
/// The summary, with `more` before what to do next.
result<std::string> describe_run(client::client& api, const v1::Run& run,
                                 const std::string& more = "");

/// Gives `take` each event after `after`, as far as the log goes now.
status read_log(client::client& api, const std::string& run, std::uint64_t after,
                const std::function<void(const v1::LogResponse::Entry&)>& take);
status read_log(client::client& api, v1::LogRequest request,
                const std::function<void(const v1::LogResponse::Entry&)>& take);

/// The same for as many of the last events as are quick to read.
status read_latest_events(client::client& api, const v1::Run& run,
                          const std::function<void(const v1::LogResponse::Entry&)>& take);

/// The start of a file that the user named: enough to tell whether it is over `limit`.
result<std::string> read_named_file(const std::string& path, std::uint64_t limit);

/// A workflow or a contract, with the way to the files beside it.
result<formats::given_file> open_named_file(const std::string& path, const limits& bounds);

/// Nothing if the file has mistakes, which have then been printed.
result<std::optional<formats::loaded_workflow>> load_workflow_file(const options& given);

void report_problems(const options& given, const error& described,
                     const std::vector<workflow::problem>& problems);

/// As given on the command line, without the machine's own.
result<std::vector<v1::Label>> labels_of(const options& given);

/// All but what it serves and how it warns.
result<worker::settings> worker_settings(const client::endpoint& server, const options& given);

}  // namespace stet::cli
