#include "core/workflow/model.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace stet::workflow {

bool is_name(std::string_view text) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.' ||
           letter >= 0x80;
  };
  return !text.empty() && text.size() <= 128 && std::ranges::all_of(text, allowed) &&
         plain(text) == text;
}

bool is_capability(std::string_view text) {
  return !text.empty() && text.size() <= 128 &&
         text.find_first_of(" ,") == std::string_view::npos && plain_line(text) == text;
}

bool is_engine_event(std::string_view name) {
  static const std::vector<std::string> all = {"done",  "passed",  "failed",     "incomplete",
                                               "error", "timeout", "over_budget"};
  return std::ranges::count(all, name) > 0;
}

const std::vector<std::string>& ends() {
  static const std::vector<std::string> all = {"accepted", "rejected", "blocked", "exhausted",
                                               "escalated"};
  return all;
}

std::vector<std::string> named_events(const state& at) {
  std::vector<std::string> names;
  for (const state* row = &at; row != nullptr; row = row->parent)
    std::ranges::move(lacking(row->named, names), std::back_inserter(names));
  return names;
}

}  // namespace stet::workflow
