// A contract over many runs.

#include <unistd.h>

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/summary.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

struct entry {
  v1::Run run;
  /// By evidence, of that which is healthy and about the last subject.
  value::map metrics;
  std::set<std::string> flaky;
  /// How many cases ran, and failed, by evidence that is healthy.
  std::map<std::string, long double> ran;
  std::map<std::string, long double> failed;
};

result<entry> read_entry(client::client& api, const std::string& id) {
  entry made{STET_TRY(get_run(api, id))};
  for (const v1::Evidence& each : made.run.evidence()) {
    made.flaky.insert(each.flaky_cases().begin(), each.flaky_cases().end());
    if (!each.findings().empty()) continue;
    const value facts = STET_TRY(client::download(api, each.facts()));
    made.ran[each.name()] = facts["passed"].number() + facts["failed"].number();
    made.failed[each.name()] = facts["failed"].number();
    if (each.subject() == made.run.subject() && !facts["metrics"].is_null())
      made.metrics[each.name()] = facts["metrics"];
  }
  for (const v1::FlakinessSeen& each : made.run.flakiness())
    made.flaky.insert(each.cases().begin(), each.cases().end());
  return made;
}

/// A case that failed on a subject is flaky too if it did not fail in another run on that very
/// subject. That run must not have skipped more, and must name all of its failures.
void note_disagreements(entry& in, const entry& other) {
  for (const v1::Evidence& ours : in.run.evidence()) {
    if (ours.failing_cases().empty()) continue;
    const auto theirs = std::ranges::find(other.run.evidence(), ours.name(), &v1::Evidence::name);
    if (!in.ran.contains(ours.name()) || !other.ran.contains(ours.name()) ||
        theirs->subject() != ours.subject() || other.ran.at(ours.name()) < in.ran.at(ours.name()) ||
        other.failed.at(ours.name()) > theirs->failing_cases_size())
      continue;
    for (const std::string& name : lacking(ours.failing_cases(), theirs->failing_cases()))
      in.flaky.insert(name);
  }
}

std::string medians_of(const entry& of) {
  std::vector<std::string> parts;
  for (const auto& [evidence, metrics] : of.metrics) {
    for (const auto& [name, figures] : metrics.fields_or_none())
      parts.push_back(cat(of.metrics.size() > 1 ? evidence + "." : "", name, " ",
                          rounded(double(figures["p50"].number())), " ms"));
  }
  return first_few(parts, 4);
}

value record_of_entry(const entry& of) {
  const v1::Run& run = of.run;
  const std::string verdict = word(run.judgment().verdict());
  value::map claims;
  for (const v1::JudgedClaim& each : run.judgment().claims())
    claims[each.name()] = word(each.result());
  return value::map{{"id", run.id()},
                    {"workflow", run.workflow()},
                    {"contract", run.contract()},
                    {"started", format_time(run.started_us())},
                    {"outcome", word(run.outcome())},
                    {"verdict", verdict.empty() ? value() : verdict},
                    {"subject", run.subject()},
                    {"pinned", run.pinned()},
                    {"claims", claims},
                    {"metrics", of.metrics},
                    {"flaky_cases", value::list(of.flaky.begin(), of.flaky.end())}};
}

void print_history(const std::vector<entry>& all) {
  std::vector<row> rows = {heading({"RUN", "STARTED", "OUTCOME", "VERDICT", "SUBJECT", "MEDIANS"})};
  std::map<std::string, std::vector<std::string>> flaky;
  for (const entry& each : all) {
    const v1::Run& run = each.run;
    rows.push_back({{run.id() + (run.pinned() ? " (pinned)" : "")},
                    {format_time(run.started_us()).substr(0, 16) + "Z"},
                    standing_of(run),
                    {word(run.judgment().verdict())},
                    {std::string(short_digest(run.subject())), tone::dim},
                    {medians_of(each)}});
    for (const std::string& name : each.flaky) flaky[name].push_back(run.id());
  }
  const palette paint(STDOUT_FILENO);
  print(table_of(rows, paint));
  rows.clear();
  for (const auto& [name, runs] : flaky)
    rows.push_back(
        {{name, tone::wary},
         {cat("in ", runs.size(), " of ", counted(all.size(), "run"), ": ", first_few(runs))}});
  if (!rows.empty()) print("Flaky cases\n" + table_of(rows, paint, "  "));
}

result<int> change_pin(const options& given, bool pinned) {
  v1::PinRequest request;
  request.set_unpin(!pinned);
  request.set_reason(valid_utf8(given.reason));
  client::client api = STET_TRY(connect_to(given));
  const std::uint64_t sequence = STET_TRY(change<v1::PinResponse>(api, given, request));
  print_result(
      given, {{"id", given.run}, {"pinned", pinned}, {"sequence", sequence}},
      cat("Run ", given.run,
          pinned ? " is the baseline of its contract and cohort" : " is no longer pinned"));
  return 0;
}

}  // namespace

result<int> history_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::ListRequest request;
  if (workflow::is_name(given.file) && (!os::exists(given.file) || fs::is_directory(given.file))) {
    request.set_contract(STET_TRY(get_run(api, given.file)).contract());
  } else if (const auto loaded = STET_TRY(load_workflow_file(given))) {
    request.set_contract(loaded->model->contract.digest);
  } else {
    return 2;
  }
  if (request.contract().empty())
    return fail(errc::not_found, "`", given.file,
                "` has no contract with a claim, and so no history");

  constexpr std::uint32_t usual_limit = 20;
  std::vector<entry> all;
  STET_TRY(each_run(api, request, given.limit == 0 ? usual_limit : given.limit,
                    [&](const v1::Run& run) -> status {
                      all.push_back(STET_TRY(read_entry(api, run.id())));
                      return {};
                    }));
  for (entry& each : all) {
    for (const entry& other : all) note_disagreements(each, other);
  }
  if (given.json) {
    for (const entry& each : all) print_json(record_of_entry(each));
  } else {
    all.empty() ? print_progress("No run has ended under this contract.\n") : print_history(all);
  }
  return 0;
}

result<int> pin_command(const options& given) { return change_pin(given, true); }
result<int> unpin_command(const options& given) { return change_pin(given, false); }

}  // namespace stet::cli
