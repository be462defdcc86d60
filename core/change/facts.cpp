#include "core/change/facts.hpp"

#include <set>

#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::change {
namespace {

/// What only a person can judge, a paragraph for each kind.
value::list doubts_about(const value& facts) {
  constexpr std::size_t most_shown = 12;
  value::list doubts;
  const auto tell = [&](const char* name, std::string_view heading) {
    const value::list& items = facts[name].items_or_none();
    if (items.empty()) return;
    std::string text = cat(heading, ":");
    for (const value& each : std::views::take(items, most_shown)) text += "\n  " + to_text(each);
    if (items.size() > most_shown) text += cat("\n  and ", items.size() - most_shown, " more");
    doubts.emplace_back(std::move(text));
  };
  tell("rewritten", "Old tests that do not pass on the new code, as they were");
  tell("dropped", "Cases that ran before, and no longer do");
  tell("skipped", "New cases that are skipped, or expected to fail");
  tell("altered", "Lines of old tests that are changed or gone");
  tell("settings", "Changed files that hold dependencies, or decide which tests run");
  tell("failing_before", "Cases that failed before, and still fail");
  if (facts["proving"].items_or_none().empty())
    tell("undecided", "Cases that pass, but could not be tried without the change");
  return doubts;
}

}  // namespace

const std::vector<std::string>& fact_names() {
  static const std::vector<std::string> all = {"proving",        "undecided", "mended",  "added",
                                               "broken",         "rewritten", "dropped", "skipped",
                                               "failing_before", "flaky",     "files",   "settings",
                                               "altered",        "scratch",   "doubts"};
  return all;
}

value merge(const std::vector<value>& parts) {
  value::map facts;
  for (const std::string& name : fact_names()) {
    value::list all;
    std::set<std::string> earlier;
    for (const value& part : parts) {
      const value::list& items = part[name].items_or_none();
      std::ranges::copy_if(items, std::back_inserter(all),
                           [&](const value& each) { return !earlier.contains(to_text(each)); });
      for (const value& each : items) earlier.insert(to_text(each));
    }
    facts[name] = std::move(all);
  }
  facts["doubts"] = doubts_about(facts);
  return facts;
}

}  // namespace stet::change
