#include "core/workflow_test/scripted_reports.hpp"

#include "base/digest.hpp"
#include "core/evidence/format.hpp"

namespace stet::workflow_test {
namespace {

std::size_t scripted_count(const value& fact, std::size_t usual) {
  constexpr long double most = 10'000;
  return fact.is_null() ? usual : static_cast<std::size_t>(std::clamp(fact.number(), 0.0L, most));
}

void make_up_journey(const evidence::journey& terms, const value& facts, evidence::reading& read) {
  std::vector<std::string> names = terms.milestones;
  for (const auto& [metric, between] : terms.metrics) {
    if (!between.from.empty() && std::ranges::count(names, between.from) == 0)
      names.insert(names.begin(), between.from);
    if (std::ranges::count(names, between.to) == 0) names.push_back(between.to);
  }
  if (names.empty()) names.emplace_back("begun");
  const std::uint64_t cycles = terms.warmup + scripted_count(facts["cycles"], terms.cycles);
  for (std::uint64_t cycle = 1; cycle <= cycles; ++cycle) {
    for (const std::string& name : names) read.events.push_back({name, cycle, 0.0});
  }
}

/// As many as a scripted number of `cases` leaves.
std::size_t passes_beside(const evidence::test_results& others, const value& facts,
                          std::size_t usual) {
  const std::size_t taken = others.skipped + others.failures.size();
  return std::max(scripted_count(facts["cases"], taken + usual), taken) - taken;
}

evidence::reading make_up(const evidence::source& source, const value& facts, bool has_failed) {
  using evidence::family;
  evidence::reading read{.reports = 1};
  const std::size_t failed = has_failed ? 1 : 0;
  switch (evidence::formats().at(source.format)) {
    case family::exit: break;
    case family::data:
      read.documents = {facts.field("data") != nullptr ? facts["data"] : value(value::map())};
      break;
    case family::tests:
      read.tests.skipped = scripted_count(facts["skipped"], 0);
      read.tests.failures.resize(scripted_count(facts["failed"], failed), {"a case"});
      read.tests.passed =
          scripted_count(facts["passed"], passes_beside(read.tests, facts, 1 - failed));
      break;
    case family::journey: make_up_journey(source.journey, facts, read); break;
    case family::benchmarks: read.metrics["a benchmark"] = {1.0}; break;
    case family::analysis:
      read.remarks.resize(scripted_count(facts["errors"], failed), {.level = "error"});
      read.remarks.resize(read.remarks.size() + scripted_count(facts["warnings"], 0),
                          {.level = "warning"});
      break;
    case family::coverage:
      if (scripted_count(facts["lines"], 1) > 0)
        read.coverage["a file"] = {{{1, true}}, {{"1", {1, 1}}}};
      break;
    case family::file:
      read.files.emplace_back().set_digest(digest_of("?"));
      read.files.back().set_size(1);
      if (scripted_count(facts["size"], 1) == 0) read.missing = {"it is empty"};
      break;
  }
  return read;
}

}  // namespace

std::vector<evidence::examination> examine_script(
    const std::vector<const evidence::source*>& sources, const value& facts, int exit_code) {
  std::vector<evidence::reading> readings;
  for (const evidence::source* of : sources)
    readings.push_back(make_up(*of, facts[of->name], exit_code != 0));
  const evidence::circumstances known{exit_code, evidence::any_mandatory_fails(sources, readings)};
  std::vector<evidence::examination> all;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    evidence::source of = *sources[at];
    value::map given = facts[of.name].fields_or_none();
    // No document can be made up to fit a schema.
    if (!given.contains("data")) of.schema.reset();
    evidence::examination& seen = all.emplace_back(evidence::examine(of, readings[at], known));
    if (seen.facts.is_null()) continue;
    given.merge(value::map(seen.facts.fields_or_none()));
    if (given.contains("line_rate"))
      given.merge(value::map{{"changed_line_rate", 1.0}, {"changed_lines", 1}});
    seen.facts = std::move(given);
  }
  return all;
}

}  // namespace stet::workflow_test
