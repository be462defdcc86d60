#pragma once

#include <memory>

#include "services/cli/arguments/common_options.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

/// The words that commands are declared in. Behind them is CLI11, which is slow to compile.
namespace stet::cli::grammar {

/// A flag, or an argument that goes by its place. A handle, as `syntax` is.
class argument {
 public:
  explicit argument(CLI::Option* of) : of_(of) {}

  argument required(bool is_required = true) const;
  argument excludes(argument other) const;
  argument excludes(const char* name) const;
  argument needs(argument other) const;
  argument one_of(std::vector<std::string> words) const;
  /// Of a list: the flag is repeated for each value, so that it takes no argument that follows.
  argument one_at_a_time(bool is_so = true) const;
  /// Left out of the help, the manual page and completion.
  argument hidden() const;

 private:
  CLI::Option* of_;
};

/// A command, or a family of them. It is valid for as long as its `parser`.
class syntax {
 public:
  syntax(CLI::App& of, invocation& asked, const char* heading = "")
      : of_(&of), asked_(&asked), heading_(heading) {}

  /// What its arguments are read into.
  options& given() const { return asked_->given; }
  const std::string& name() const;
  /// The same, but the help lists the commands that are added to it under this heading.
  syntax under(const char* heading) const { return {*of_, *asked_, heading}; }
  void hide() const;

  /// With `--json`, `--server` and `--team`.
  syntax add(const char* name, const char* purpose, command run) const;
  /// A command that calls no server, so with `--json` alone.
  syntax add_offline(const char* name, const char* purpose, command run) const;
  syntax add_family(const char* name, const char* purpose) const;

  argument flag(const char* name, bool& into, const char* help) const;
  argument text(const char* name, const char* kind, std::string& into, const char* help) const;
  /// For a flag whose absence differs from an empty text.
  argument text(const char* name, const char* kind, std::optional<std::string>& into,
                const char* help) const;
  argument texts(const char* name, const char* kind, std::vector<std::string>& into,
                 const char* help) const;
  /// A list that can also have commas between its values.
  argument words(const char* name, const char* kind, std::vector<std::string>& into,
                 const char* help) const;
  /// From 1 to `most`.
  void number(const char* name, std::uint32_t& into, std::uint32_t most, const char* help) const;
  void whole_number(const char* name, std::int32_t& into, const char* help) const;
  void whole_number(const char* name, std::uint64_t& into, const char* help) const;

 private:
  CLI::App* of_;
  invocation* asked_;
  const char* heading_;
};

class parser {
 public:
  parser(const char* name, const char* purpose, const std::string& version);
  ~parser();

  syntax root() { return {*program_, asked_}; }
  /// Commands that are added later would repeat it.
  void end_help_with(const char* text);

  /// Gives the exit code instead if it has printed help, the version or a mistake.
  std::variant<invocation, int> parse(int count, char** arguments);
  outline whole() const;

 private:
  const std::unique_ptr<CLI::App> program_;
  invocation asked_;
};

}  // namespace stet::cli::grammar
