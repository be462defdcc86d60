#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// The one form of all scenario files: commands, each with what it must print, and then files.
///
///     # A comment.
///     $ a command
///     > that goes on
///     a line of its output, in which ... stands for any text
///     ...
///     -- flow.yaml --
///     the file's content
///
/// `...` alone stands for any number of lines. Blank lines count for nothing, on either side.
namespace stet::testing {

struct step {
  int line = 0;
  std::string command;
  std::vector<std::string> expected;
};

struct transcript {
  std::vector<step> steps;
  std::map<std::string, std::string> files;
};

transcript read_transcript(std::string_view text);

/// A Markdown page's `console` blocks are steps, and a block after `<!-- file: NAME -->` is a file.
transcript read_examples(std::string_view markdown);

bool matches(const std::vector<std::string>& expected, std::string_view output);

/// Checks one step's output, with a message that leads to its line.
void check_step(const std::string& file, const step& taken, const std::string& output);

}  // namespace stet::testing
