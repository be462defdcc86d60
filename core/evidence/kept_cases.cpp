#include "core/evidence/kept_cases.hpp"

#include "core/value/json.hpp"
#include "core/value/pattern.hpp"

namespace stet::evidence {

value cases_of(const reading& read, const examination& seen) {
  for (const char* code : {"malformed", "interrupted"}) {
    if (std::ranges::count(seen.findings, code, &v1::Finding::code) > 0) return {};
  }
  const test_results& tests = read.tests;
  return value::map{{"ran", value::list(tests.ran.begin(), tests.ran.end())},
                    {"unloaded", value::list(tests.unloaded.begin(), tests.unloaded.end())}};
}

std::string stable_name(std::string name) {
  static const pattern in_memory(R"((0x)[0-9a-fA-F]{9,16}\b|(@)[0-9a-f]{6,8}\b)");
  static const pattern on_network(R"((127\.0\.0\.1|0\.0\.0\.0|localhost|\[::1?\])[:_]\d{5}\b)");
  static const pattern on_disk(R"((file://)?/\S*/checkouts/\d+/workspace/)");
  if (name.find_first_of("0@:/") == std::string::npos) return name;
  name = in_memory.replace_all(std::move(name), R"(\1\2*)");
  return on_disk.replace_all(on_network.replace_all(std::move(name), R"(\1:*)"), "");
}

void check_kept(const value& base_cases, const test_results& tests, const rule_set& rules,
                examination& exam) {
  const auto key_of = [&](const std::string& name) {
    return rules.stable_case_names ? stable_name(name) : name;
  };
  std::multiset<std::string> left;
  for (const std::string& name : tests.ran) left.insert(key_of(name));
  std::vector<std::string> lost;
  for (const value& each : base_cases["unloaded"].items_or_none()) {
    const std::string start = to_text(each) + ".";
    const auto next = left.lower_bound(start);
    const bool loads = next != left.end() && next->starts_with(start);
    if (!loads && std::ranges::count(tests.unloaded, to_text(each)) == 0)
      lost.push_back(start + "*");
  }
  for (const value& each : base_cases["ran"].items_or_none()) {
    const auto found = left.find(key_of(to_text(each)));
    found == left.end() ? lost.push_back(to_text(each)) : void(left.erase(found));
  }
  if (lost.empty()) return;
  exam.add("cases_lost", v1::OWNER_AUTHOR, counted(lost.size(), "case"), " that ran on the base ",
           lost.size() == 1 ? "is" : "are", " gone or skipped: ", first_few(lost, 8));
}

}  // namespace stet::evidence
