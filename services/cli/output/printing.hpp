#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/client.hpp"

/// A command's result, as text or as JSON.
namespace stet::cli {

/// Prints `rows`, or the remark `if_empty` if they are only a heading. With `--json` it prints
/// nothing, since the caller prints a record for each row. Returns the exit code of success.
int print_table(const common_options& options, const std::vector<row>& rows,
                std::string_view if_empty);

/// Prints `text` as a line, or with `--json` the record. Returns the exit code of success.
int print_result(const common_options& options, const value::map& record, const std::string& text);
/// As `print_result`, for a `text` that is printed as it is, with no newline added.
int print_document(const common_options& options, const value::map& record, std::string_view text);
/// Prints a long-running command's result, which with JSON logs is a line of the log.
void announce(const common_options& options, const value::map& record, const std::string& text);

/// Prints the parts as a line of standard error, for a person; with `--json` it prints nothing.
template <class... Parts>
void print_hint(const common_options& options, const Parts&... parts) {
  if (!options.json) print_progress(cat(parts..., "\n"));
}

/// Prints an event as `stet log` shows it.
void print_event(const v1::LogResponse::Entry& entry, const common_options& options);

/// Prints a run's summary and what to do next, or with `--json` its record. Returns the exit code
/// of success.
result<int> print_run(client::client& api, const common_options& options, const v1::Run& run);
/// Returns a run's summary, then `more`, and then its output and what to do next.
result<std::string> describe_run(client::client& api, const v1::Run& run,
                                 const std::string& more = "");

/// Returns a time such as 2030-01-31T09:00:00Z, or nothing for zero.
std::string format_to_second(time_us time);

}  // namespace stet::cli
