#include "core/evidence/families.hpp"

#include "core/evidence/statistics.hpp"

namespace stet::evidence {
namespace {

/// A count, and then a line for each of as many as an agent should be told of.
template <class Items, class Describe>
std::string itemize(const Items& items, std::string_view noun, Describe describe) {
  constexpr std::size_t most_bytes = 6000;
  std::string text = cat(counted(items.size(), noun), ":");
  for (const auto& each : items) {
    if (text.size() > most_bytes) return text + "\n- …";
    text += "\n- " + describe(each);
  }
  return text;
}

}  // namespace

void examine_tests(const test_results& tests, examination& exam) {
  value::list failures;
  for (const failing_case& each : tests.failures)
    failures.emplace_back(value::map{{"name", each.name}, {"message", each.message}});
  exam.facts = value::map{{"cases", tests.passed + tests.skipped + tests.failures.size()},
                          {"passed", tests.passed},
                          {"failed", tests.failures.size()},
                          {"skipped", tests.skipped},
                          {"flaky", tests.flaky.size()},
                          {"failures", std::move(failures)}};
  if (!tests.failures.empty()) {
    exam.detail = itemize(tests.failures, "failing case", [](const failing_case& each) {
      return cat(each.name, each.message.empty() ? "" : ": ",
                 join(split(each.message, '\n'), "\n    "));
    });
  } else if (tests.passed == 0) {
    exam.add("nothing_ran", v1::OWNER_AUTHOR, "the report shows no test case that ran",
             tests.skipped == 0 ? "" : cat(" (", tests.skipped, " skipped)"));
  }
}

value summarize(const samples& metrics) {
  value::map all;
  for (const auto& [name, taken] : metrics) {
    const sample ordered(taken);
    all[name] = value::map{{"count", taken.size()},          {"min", ordered.percentile(0)},
                           {"max", ordered.percentile(100)}, {"mean", ordered.mean()},
                           {"p50", ordered.percentile(50)},  {"p95", ordered.percentile(95)},
                           {"p99", ordered.percentile(99)}};
  }
  return all;
}

void examine_benchmarks(const samples& metrics, examination& exam) {
  exam.facts = value::map{{"metrics", summarize(metrics)}};
  exam.metrics = metrics;
  if (metrics.empty())
    exam.add("nothing_ran", v1::OWNER_AUTHOR, "the report shows no benchmark that ran");
}

void examine_analysis(const reading& read, examination& exam) {
  if (!read.idle.empty()) exam.add("nothing_ran", v1::OWNER_ENVIRONMENT, first_few(read.idle));
  value::list results;
  for (const remark& each : read.remarks) {
    results.emplace_back(value::map{{"rule", each.rule},
                                    {"level", each.level},
                                    {"message", each.message},
                                    {"file", each.file},
                                    {"line", each.line}});
  }
  exam.facts = value::map{{"errors", std::ranges::count(read.remarks, "error", &remark::level)},
                          {"warnings", std::ranges::count(read.remarks, "warning", &remark::level)},
                          {"results", std::move(results)}};
  if (read.remarks.empty()) return;
  exam.detail = itemize(read.remarks, "result", [](const remark& each) {
    return cat(each.file, each.line == 0 ? "" : cat(":", each.line), each.file.empty() ? "" : ": ",
               each.level, each.rule.empty() ? "" : " ", each.rule, ": ", each.message);
  });
}

void examine_coverage(const reading& read, examination& exam) {
  std::uint64_t lines = 0;
  std::uint64_t lines_run = 0;
  std::uint64_t branches = 0;
  std::uint64_t branches_taken = 0;
  std::vector<std::string> gaps;
  for (const auto& [name, file] : read.coverage) {
    std::vector<std::string> missed;
    for (const auto& [number, ran] : file.lines) {
      if (!ran) missed.push_back(cat(number));
    }
    lines += file.lines.size();
    lines_run += file.lines.size() - missed.size();
    if (!missed.empty()) gaps.push_back(cat(name, " misses line ", first_few(missed, 10)));
    for (const auto& entry : file.branches) {
      branches += entry.second.all;
      branches_taken += entry.second.taken;
    }
  }
  // A rate of nothing is left out: tools write it as 1, which would pass any claim.
  value::map facts = {{"lines", lines}};
  if (lines > 0) facts["line_rate"] = double(lines_run) / double(lines);
  if (branches > 0) facts["branch_rate"] = double(branches_taken) / double(branches);
  exam.facts = std::move(facts);
  if (lines == 0) exam.add("nothing_ran", v1::OWNER_AUTHOR, "the report measures no line");
  if (!gaps.empty()) exam.detail = itemize(gaps, "partly covered file", std::identity());
}

}  // namespace stet::evidence
