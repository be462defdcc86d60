#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/client.hpp"

/// A command's result, as text or as JSON.
namespace stet::cli {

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
