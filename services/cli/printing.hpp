#pragma once

#include "services/cli/options.hpp"
#include "services/cli/terminal.hpp"
#include "services/client/client.hpp"

/// A command's result, as text or as JSON.
namespace stet::cli {

/// A descendant that cannot go on by itself, if one is quick to find: any that asks a person, or
/// else the first child, or its first, if that is paused or has no worker.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// The run, or such a descendant if the run has no next move of its own.
v1::Run run_to_attend(client::client& api, const v1::Run& run);

/// The table, or if it has only its heading, a remark. With `--json` the caller has printed the
/// lines.
void print_table(const options& given, const std::vector<row>& rows, std::string_view if_empty);

void print_result(const options& given, const value::map& record, const std::string& text);

/// As a summary with what to do next, or as JSON.
status print_run(client::client& api, const options& given, const v1::Run& run);
/// The summary, with `more` before what to do next.
result<std::string> describe_run(client::client& api, const v1::Run& run,
                                 const std::string& more = "");

}  // namespace stet::cli
