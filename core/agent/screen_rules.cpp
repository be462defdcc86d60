#include "core/agent/screen_rules.hpp"

#include "base/text.hpp"
#include "core/value/pattern.hpp"

namespace stet::agent {

const screen_rule* match_screen(std::span<const screen_rule> rules, std::string_view screen) {
  std::vector<std::string_view> lines = split(screen, '\n');
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  for (const screen_rule& rule : rules) {
    const std::span last = std::span(lines).last(std::min(rule.lines, lines.size()));
    if (const result<bool> found = matches(join(last, "\n"), rule.pattern); found && *found)
      return &rule;
  }
  return nullptr;
}

}  // namespace stet::agent
