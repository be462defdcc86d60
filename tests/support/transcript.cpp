#include "tests/support/transcript.hpp"

#include <boost/test/unit_test.hpp>
#include <span>

#include "base/text.hpp"

namespace stet::testing {
namespace {

constexpr std::string_view anything = "...";

std::string_view without_trailing_space(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

bool line_matches(std::string_view pattern, std::string_view line) {
  const auto gap = pattern.find(anything);
  if (gap == std::string_view::npos) return pattern == line;
  if (!line.starts_with(pattern.substr(0, gap))) return false;
  for (std::size_t rest = gap; rest <= line.size(); ++rest) {
    if (line_matches(pattern.substr(gap + anything.size()), line.substr(rest))) return true;
  }
  return false;
}

bool lines_match(std::span<const std::string> patterns, std::span<const std::string_view> lines) {
  if (patterns.empty()) return lines.empty();
  if (patterns.front() != anything) {
    return !lines.empty() && line_matches(patterns.front(), lines.front()) &&
           lines_match(patterns.subspan(1), lines.subspan(1));
  }
  for (std::size_t skipped = 0; skipped <= lines.size(); ++skipped) {
    if (lines_match(patterns.subspan(1), lines.subspan(skipped))) return true;
  }
  return false;
}

void take_line(std::vector<step>& steps, std::string_view line, int number) {
  if (line.starts_with("$ ")) {
    steps.push_back({number, std::string(line.substr(2))});
  } else if (line.starts_with('#') || trim(line).empty()) {
    return;
  } else if (steps.empty()) {
    BOOST_ERROR("line " << number << " is neither a comment nor the output of a command");
  } else if ((line.starts_with("> ") || line == ">") && steps.back().expected.empty()) {
    steps.back().command += cat("\n", line.substr(std::min<std::size_t>(2, line.size())));
  } else {
    steps.back().expected.emplace_back(without_trailing_space(line));
  }
}

}  // namespace

transcript read_transcript(std::string_view text) {
  transcript read;
  std::string* file = nullptr;
  int number = 0;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line.starts_with("-- ") && line.ends_with(" --")) {
      file = &read.files[std::string(line.substr(3, line.size() - 6))];
    } else if (file != nullptr) {
      *file += cat(line, "\n");
    } else {
      take_line(read.steps, line, number);
    }
  }
  return read;
}

transcript read_examples(std::string_view markdown) {
  constexpr std::string_view marker = "<!-- file: ";
  transcript read;
  std::string fence;
  std::string name;
  int number = 0;
  for (const std::string_view line : split(markdown, '\n')) {
    ++number;
    if (fence.empty() && line.starts_with(marker)) {
      name = line.substr(marker.size(), line.rfind(" -->") - marker.size());
    } else if (fence.empty() && line.starts_with("```")) {
      fence = line;
      BOOST_TEST(
          (fence != "```yaml" || !name.empty()),
          "the YAML at line " << number << " needs a file marker, and a command that uses it");
    } else if (line == "```") {
      fence.clear();
      name.clear();
    } else if (!fence.empty() && !name.empty()) {
      read.files[name] += cat(line, "\n");
    } else if (fence == "```console") {
      take_line(read.steps, line, number);
    }
  }
  return read;
}

bool matches(const std::vector<std::string>& expected, std::string_view output) {
  auto lines = split(output, '\n');
  for (std::string_view& line : lines) line = without_trailing_space(line);
  std::erase(lines, "");
  return lines_match(expected, lines);
}

void check_step(const std::string& file, const step& taken, const std::string& output) {
  BOOST_TEST(matches(taken.expected, output), "\n" << file << ":" << taken.line << ": $ "
                                                   << taken.command << "\n--- expected\n"
                                                   << join(taken.expected, "\n") << "\n--- got\n"
                                                   << clip(output, 6000));
}

}  // namespace stet::testing
