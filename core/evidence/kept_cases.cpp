#include "core/evidence/kept_cases.hpp"

#include <algorithm>

#include "core/value/json.hpp"

namespace stet::evidence {

value cases_of(const reading& read, const examination& seen) {
  for (const char* code : {"malformed", "interrupted"}) {
    if (std::ranges::count(seen.findings, code, &v1::Finding::code) > 0) return {};
  }
  const test_results& tests = read.tests;
  return value::map{{"ran", value::list(tests.ran.begin(), tests.ran.end())},
                    {"unloaded", value::list(tests.unloaded.begin(), tests.unloaded.end())}};
}

void check_kept(const value& base_cases, const test_results& tests, examination& into) {
  std::multiset<std::string_view> left(tests.ran.begin(), tests.ran.end());
  std::vector<std::string> lost;
  for (const value& each : base_cases["unloaded"].items_or_none()) {
    const std::string start = to_text(each) + ".";
    const auto next = left.lower_bound(start);
    const bool loads = next != left.end() && next->starts_with(start);
    if (!loads && std::ranges::count(tests.unloaded, to_text(each)) == 0)
      lost.push_back(start + "*");
  }
  for (const value& each : base_cases["ran"].items_or_none()) {
    const auto found = left.find(to_text(each));
    found == left.end() ? lost.push_back(to_text(each)) : void(left.erase(found));
  }
  if (lost.empty()) return;
  into.add("cases_lost", v1::OWNER_AUTHOR, counted(lost.size(), "case"), " that ran on the base ",
           lost.size() == 1 ? "is" : "are", " gone or skipped: ", first_few(lost, 8));
}

}  // namespace stet::evidence
