#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "services/cli/arguments/common_options.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

/// Declares commands and their flags. It wraps CLI11, which is slow to compile.
namespace stet::cli {

/// The command that the command line names, bound to its parsed options.
struct invocation {
  std::shared_ptr<common_options> options;
  std::function<result<int>()> run;
};

/// Carries out a command. Returns its exit code, or the error to report.
template <class Options>
using handler = result<int> (*)(const Options&);

/// What `--help` knows of a command, for completion and the manual page.
struct outline {
  struct argument {
    /// Empty for a positional argument.
    std::vector<std::string> flags;
    /// What it takes, such as FILE; empty if it takes nothing.
    std::string kind;
    std::string purpose;
    bool is_required = false;
  };
  std::string name;
  std::string purpose;
  std::string group;
  std::vector<argument> arguments;
  std::vector<outline> commands;
};

/// A handle to a flag or a positional argument, valid for as long as its `parser`.
class argument {
 public:
  explicit argument(CLI::Option* option) : option_(option) {}

  argument required(bool is_required = true) const;
  argument excludes(argument other) const;
  argument excludes(const char* name) const;
  argument needs(argument other) const;
  argument one_of(std::vector<std::string> words) const;
  /// Makes a list's flag take one value each time, so that it swallows no argument that follows.
  argument one_at_a_time(bool is_so = true) const;
  /// Leaves it out of the help, the manual page and completion.
  argument hidden() const;
  /// Passes its value through `without_secrets`, for text that goes into the log.
  argument masked() const;

 private:
  CLI::Option* option_;
};

template <class Options>
class subcommand;

/// A handle to a command or a family of commands, valid for as long as its `parser`.
class syntax {
 public:
  syntax(CLI::App& app, invocation& chosen, const char* heading = "")
      : app_(&app), chosen_(&chosen), heading_(heading) {}

  const std::string& name() const;
  /// Returns a handle whose new commands the help lists under `heading`.
  syntax under(const char* heading) const { return {*app_, *chosen_, heading}; }
  void hide() const;

  /// Adds a command that takes `--json`, `--server` and `--team`.
  template <class Options>
  subcommand<Options> add(const char* name, const char* purpose, handler<Options> run) const {
    const subcommand<Options> made = add_offline(name, purpose, run);
    add_server_flags(made, *made);
    return made;
  }

  /// Adds a command that calls no server, and so takes only `--json`.
  template <class Options>
  subcommand<Options> add_offline(const char* name, const char* purpose,
                                  handler<Options> run) const {
    const auto options = std::make_shared<Options>();
    const invocation bound{options, [options, run] { return run(*options); }};
    return subcommand<Options>(add_bound(name, purpose, bound), *options);
  }

  syntax add_family(const char* name, const char* purpose) const;

  argument flag(const char* name, bool& target, const char* help) const;
  /// `kind` stands for the value in the help, as FILE does.
  argument text(const char* name, const char* kind, std::string& target, const char* help) const;
  /// For a flag whose absence differs from an empty text.
  argument text(const char* name, const char* kind, std::optional<std::string>& target,
                const char* help) const;
  argument texts(const char* name, const char* kind, std::vector<std::string>& target,
                 const char* help) const;
  /// A flag that can be given many times, with one value each time.
  argument repeated(const char* name, const char* kind, std::vector<std::string>& target,
                    const char* help) const;
  /// As `repeated`, but one time can also give several values, with commas between.
  argument words(const char* name, const char* kind, std::vector<std::string>& target,
                 const char* help) const;
  /// A number from 1 to `most`.
  void number(const char* name, std::uint32_t& target, std::uint32_t most, const char* help) const;
  void whole_number(const char* name, std::int32_t& target, const char* help) const;
  void whole_number(const char* name, std::uint64_t& target, const char* help) const;

 private:
  syntax add_bound(const char* name, const char* purpose, const invocation& bound) const;
  static void add_server_flags(const syntax& command, common_options& options);

  CLI::App* app_;
  invocation* chosen_;
  const char* heading_;
};

/// A handle to one command. `->` reaches the options that its handler will get, to bind flags to.
template <class Options>
class subcommand : public syntax {
 public:
  subcommand(const syntax& handle, Options& options) : syntax(handle), options_(&options) {}

  Options& operator*() const { return *options_; }
  Options* operator->() const { return options_; }

 private:
  Options* options_;
};

/// Owns the declarations of a program's commands, and reads a command line by them.
class parser {
 public:
  parser(const char* name, const char* purpose, const std::string& version);
  ~parser();

  syntax root() { return {*program_, chosen_}; }
  /// Call it last: commands that are added later would repeat the text in their own help.
  void end_help_with(const char* text);

  /// Returns the command to run, or an exit code if it has printed help, the version or a mistake.
  std::variant<invocation, int> parse(int count, char** arguments);
  outline whole() const;

 private:
  const std::unique_ptr<CLI::App> program_;
  invocation chosen_;
};

}  // namespace stet::cli
