#include "formats/problems.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace stet::formats {
namespace {

constexpr std::size_t most_problems = 100;
constexpr std::size_t context_bytes = 80;

std::size_t offset_of_column(std::string_view line, std::size_t column) {
  std::size_t offset = 0;
  for (std::size_t seen = 0; offset < line.size(); ++offset) {
    seen += code_points(line.substr(offset, 1));
    if (seen == column) break;
  }
  return offset;
}

std::string printable(std::string_view part) {
  std::string text = plain(part);
  std::ranges::replace_if(text, [](char byte) { return byte == '\t' || byte == '\n'; }, ' ');
  return text;
}

/// The line, shortened around the column if it is long, and a caret beneath.
std::string excerpt(std::string_view line, workflow::place location) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::size_t offset = offset_of_column(line, location.column);
  const std::size_t start = location.column > context_bytes
                                ? offset_of_column(line, location.column - context_bytes / 2)
                                : 0;
  const std::string before =
      cat(start > 0 ? "…" : "", printable(line.substr(start, offset - start)));
  const std::string margin = cat("  ", location.line, " ");
  return cat(margin, "| ", before, printable(clip(line.substr(offset), context_bytes)), "\n",
             std::string(margin.size(), ' '), "| ", std::string(code_points(before), ' '), "^");
}

}  // namespace

std::string describe_problem(const std::vector<named_text>& files, workflow::place location,
                             std::string_view message) {
  const auto lines = split(without_bom(files.at(location.file).text), '\n');
  return cat(plain_line(files[location.file].name), ":", location.line, ":", location.column, ": ",
             plain_line(message), "\n",
             excerpt(location.line <= lines.size() ? lines[location.line - 1] : "", location));
}

error describe_problems(const std::vector<named_text>& files,
                        std::vector<workflow::problem>& problems) {
  for (workflow::problem& each : problems) each.file = files.at(each.at.file).name;
  // A mistake under an anchor is met once for each alias.
  std::ranges::sort(problems, {},
                    [](const workflow::problem& each) { return std::tie(each.at.file, each); });
  problems.erase(std::unique(problems.begin(), problems.end()), problems.end());

  std::vector<std::string> parts;
  for (const auto& [at, message, file] : problems) {
    if (parts.size() == most_problems) {
      parts.push_back(cat("and ", problems.size() - most_problems, " more"));
      break;
    }
    parts.push_back(describe_problem(files, at, message));
  }
  return invalid(join(parts, "\n"));
}

}  // namespace stet::formats
