#include "core/change/outcomes.hpp"

#include "core/evidence/kept_cases.hpp"
#include "core/evidence/load_errors.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

/// The one case of the format `exit`, and what has not loaded if a report does not say.
constexpr const char* whole_suite = "the tests";

bool tells_of_lacking_code(const evidence::failing_case& failure) {
  return !evidence::missing_name_in(failure.message).empty() ||
         (failure.is_stand_in && !evidence::compile_error_in(failure.message).empty());
}

void take_cases(const evidence::test_results& tests, outcomes& collected) {
  std::map<std::string, std::size_t> failures;
  for (const auto* some : {&tests.failures, &tests.failed_packages}) {
    for (const evidence::failing_case& each : *some) {
      const std::string name = evidence::stable_name(each.name);
      each.is_stand_in ? void(collected.unloaded.insert(name)) : void(++failures[name]);
      if (tells_of_lacking_code(each)) collected.lack_code.insert(name);
    }
  }
  for (const std::string& name : tests.skipped_names)
    collected.skipped.insert(evidence::stable_name(name));
  std::map<std::string, std::size_t> seen;
  for (const std::string& written : tests.ran) {
    const std::string name = evidence::stable_name(written);
    const std::size_t count = ++seen[name];
    const auto failed = failures.find(name);
    collected.cases[count == 1 ? name : cat(name, " (", count, ")")] =
        failed == failures.end() || count > failed->second;
  }
}

std::set<std::string> names_in(const value& list) {
  std::set<std::string> names;
  for (const value& each : list.items_or_none()) names.insert(to_text(each));
  return names;
}

}  // namespace

outcomes outcomes_of(const evidence::source& source, const evidence::reading& read,
                     const evidence::circumstances& attempt) {
  outcomes made;
  if (source.format == "exit") {
    made.cases[whole_suite] = attempt.exit_code == 0;
  } else {
    take_cases(read.tests, made);
    // pytest writes such a case for the one that an exit cut short.
    if (const auto cut = made.cases.find("(unnamed)");
        cut != made.cases.end() && cut->second && made.cases.size() > 1)
      made.cases.erase(cut);
    const bool has_stray = !read.strays.empty() && read.tests.failed_packages.empty();
    const bool shows_failure = !read.tests.failures.empty() || !made.unloaded.empty();
    if (has_stray || (attempt.exit_code != 0 && !shows_failure)) made.unloaded.insert(whole_suite);
  }
  // With no report to show that nothing ran, such a line may be a harmless one of a log.
  if (source.format != "exit" && (!attempt.compile_error.empty() || !attempt.missing_name.empty()))
    made.lack_code.insert(whole_suite);
  return made;
}

value to_value(const outcomes& seen) {
  value::list passed;
  value::list failed;
  for (const auto& [name, has_passed] : seen.cases)
    (has_passed ? passed : failed).emplace_back(name);
  return value::map{{"passed", std::move(passed)},
                    {"failed", std::move(failed)},
                    {"skipped", value::list(seen.skipped.begin(), seen.skipped.end())},
                    {"unloaded", value::list(seen.unloaded.begin(), seen.unloaded.end())},
                    {"lack_code", value::list(seen.lack_code.begin(), seen.lack_code.end())},
                    {"cut_off", seen.is_cut_off}};
}

outcomes outcomes_in(const value& stored) {
  outcomes seen{.skipped = names_in(stored["skipped"]),
                .unloaded = names_in(stored["unloaded"]),
                .lack_code = names_in(stored["lack_code"]),
                .is_cut_off = stored["cut_off"] == value(true)};
  for (const value& each : stored["passed"].items_or_none()) seen.cases[to_text(each)] = true;
  for (const value& each : stored["failed"].items_or_none()) seen.cases[to_text(each)] = false;
  return seen;
}

std::string word_for(const std::string& name, std::string_view format) {
  static const pattern go_test(R"((?:^|\.)((?:Test|Example|Fuzz)\w*)(?:/| \(|$))");
  static const pattern parameters(R"(\s*[\[(].*)");
  static const pattern groups(R"(^.* > |^\S*[.:/])");
  static const pattern between_words(R"(\W+)");
  if (format == "exit") return "";
  if (format == "go-test") return std::string(go_test.group_in(name));
  const std::string words =
      between_words.replace_all(groups.replace_all(parameters.replace_all(name, ""), ""), " ");
  return std::string(std::ranges::max(split(words, ' '), {}, &std::string_view::size));
}

}  // namespace stet::change
