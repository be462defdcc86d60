#pragma once

#include "base/units.hpp"
#include "base/words.hpp"
#include "services/cli/parser/syntax.hpp"
#include "stet/v1/api.pb.h"
#include "stet/v1/operations_api.pb.h"

/// Arguments that several commands have: how each is declared, and how its value is read.
namespace stet::cli {

/// Adds a command whose first argument is a run's id, read into its options' `run`.
template <class Options>
subcommand<Options> add_on_run(const syntax& parent, const char* name, const char* purpose,
                               handler<Options> run) {
  const subcommand<Options> made = parent.add(name, purpose, run);
  made.text("RUN", "", made->run, "The run's id").required();
  return made;
}

/// Adds a command whose `run` may be left out, for `resolve_run` to find.
template <class Options>
subcommand<Options> add_on_latest_run(const syntax& parent, const char* name, const char* purpose,
                                      handler<Options> run) {
  const subcommand<Options> made = parent.add(name, purpose, run);
  made.text("RUN", "", made->run, "The run's id (the latest on this folder)");
  return made;
}

/// Adds a command whose first argument is an agent's address, read into its options' `agent`.
template <class Options>
subcommand<Options> add_on_agent(const syntax& parent, const char* name, const char* purpose,
                                 handler<Options> run, bool is_required = true) {
  const subcommand<Options> made = parent.add(name, purpose, run);
  made.text("AGENT", "", made->agent, "A standing agent's name, or RUN/ROLE").required(is_required);
  return made;
}

template <class Options>
void add_reason(const subcommand<Options>& command, bool is_required) {
  command.text("--reason", "TEXT", command->reason, "Why, for the record")
      .required(is_required)
      .masked();
}

void add_log_format(const syntax& command, common_options& options);

/// `--workflow`, `--search`, `--since` and `--until`, of a command that chooses runs.
struct run_filter {
  std::string workflow;
  std::string search;
  std::string since;
  std::string until;
};

/// Adds `--since` and `--until`.
void add_period(const syntax& command, run_filter& filter);
result<v1::ListRequest> list_request_for(const run_filter& filter);

/// Returns a text argument, or for `-` the standard input, with secrets masked.
result<std::string> read_text_argument(const std::string& text);

/// Returns the value of `--data`, which must be JSON or empty.
result<std::string> read_data_flag(const std::string& written);

/// Reads a flag's time, or its duration before now. Returns zero if it is empty.
result<time_us> read_time_flag(std::string_view flag, const std::string& written);

/// Reads a flag's duration, in milliseconds. Returns zero if it is empty.
result<std::uint64_t> read_duration_flag(std::string_view flag, const std::string& written);

/// Refuses a `name` that is none of the `choices`, and suggests one. `what` is their noun.
status check_choice(std::string_view what, const std::string& name,
                    const std::vector<std::string>& choices);

/// Returns the value of an API's enum whose word is `name`, or refuses it as `check_choice` does.
template <class Enum>
result<Enum> enum_named(std::string_view what, const std::string& name) {
  const std::vector<std::string> words = words_of(*google::protobuf::GetEnumDescriptor<Enum>());
  STET_TRY(check_choice(what, name, words));
  return static_cast<Enum>(std::ranges::find(words, name) - words.begin() + 1);
}

}  // namespace stet::cli
