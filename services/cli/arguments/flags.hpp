#pragma once

#include "os/system.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/worker/workshop.hpp"

/// A command's arguments, read into what the API takes.
namespace stet::cli {

/// What a task or an agent says goes into the log, where its secrets must not.
std::string without_secrets(const std::string& text,
                            const os::environment& env = os::own_environment());
/// The command's text, or for `-` its standard input.
result<std::string> text_of(const options& given);

/// A flag's time, or zero if it was not given.
result<time_us> time_of(std::string_view flag, const std::string& written);
/// By `--workflow`, `--search`, `--since` and `--until`.
result<v1::ListRequest> runs_asked_for(const options& given);

/// The command's `--data`, which must be JSON if it is given.
result<std::string> data_of(const options& given);

/// As given on the command line, without the machine's own.
result<std::vector<v1::Label>> labels_of(const options& given);

/// All but what it serves and how it warns.
result<worker::settings> worker_settings(const client::endpoint& server, const options& given);

}  // namespace stet::cli
