// `stet history`: a contract over many runs.

#include "base/digest.hpp"
#include "services/cli/commands/command.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

struct history_options : file_options {
  std::uint32_t limit = 20;
};

struct history_entry {
  v1::Run run;
  /// By evidence, of that which is healthy and about the last subject.
  value::map metrics;
  std::set<std::string> flaky;
  /// How many cases ran, and failed, by evidence that is healthy.
  std::map<std::string, long double> ran;
  std::map<std::string, long double> failed;
};

result<history_entry> read_entry(client::client& api, const std::string& id) {
  history_entry made{STET_TRY(get_run(api, id))};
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
void note_disagreements(history_entry& entry, const history_entry& other) {
  for (const v1::Evidence& ours : entry.run.evidence()) {
    if (ours.failing_cases().empty()) continue;
    const auto theirs = std::ranges::find(other.run.evidence(), ours.name(), &v1::Evidence::name);
    if (!entry.ran.contains(ours.name()) || !other.ran.contains(ours.name()) ||
        theirs->subject() != ours.subject() ||
        other.ran.at(ours.name()) < entry.ran.at(ours.name()) ||
        other.failed.at(ours.name()) > theirs->failing_cases_size())
      continue;
    for (const std::string& name : lacking(ours.failing_cases(), theirs->failing_cases()))
      entry.flaky.insert(name);
  }
}

std::string medians_of(const history_entry& entry) {
  std::vector<std::string> parts;
  for (const auto& [evidence, metrics] : entry.metrics) {
    for (const auto& [name, figures] : metrics.fields_or_none())
      parts.push_back(cat(entry.metrics.size() > 1 ? evidence + "." : "", name, " ",
                          rounded(double(figures["p50"].number())), " ms"));
  }
  return first_few(parts, 4);
}

value record_of_entry(const history_entry& entry) {
  const v1::Run& run = entry.run;
  value::map claims;
  for (const v1::JudgedClaim& each : run.judgment().claims())
    claims[each.name()] = word(each.result());
  return value::map{{"id", run.id()},
                    {"workflow", run.workflow()},
                    {"contract", run.contract()},
                    {"started", format_time(run.started_us())},
                    {"outcome", word(run.outcome())},
                    {"verdict", or_null(word(run.judgment().verdict()))},
                    {"subject", run.subject()},
                    {"pinned", run.pinned()},
                    {"claims", claims},
                    {"metrics", entry.metrics},
                    {"flaky_cases", list_of(entry.flaky)}};
}

void print_history(const std::vector<history_entry>& all) {
  std::vector<row> rows = {heading({"RUN", "STARTED", "OUTCOME", "VERDICT", "SUBJECT", "MEDIANS"})};
  std::map<std::string, std::vector<std::string>> flaky;
  for (const history_entry& each : all) {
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

result<int> history_command(const history_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::ListRequest request;
  if (workflow::is_name(options.file) &&
      (!os::exists(options.file) || fs::is_directory(options.file))) {
    request.set_contract(STET_TRY(get_run(api, options.file)).contract());
  } else if (const auto loaded = STET_TRY(load_workflow_file(options, options.file))) {
    request.set_contract(loaded->model->contract.digest);
  } else {
    return 2;
  }
  if (request.contract().empty())
    return fail(errc::not_found, "`", options.file,
                "` has no contract with a claim, and so no history");

  std::vector<history_entry> all;
  STET_TRY(each_run(api, request, options.limit, [&](const v1::Run& run) -> status {
    all.push_back(STET_TRY(read_entry(api, run.id())));
    return {};
  }));
  for (history_entry& each : all) {
    for (const history_entry& other : all) note_disagreements(each, other);
  }
  if (options.json) {
    for (const history_entry& each : all) print_json(record_of_entry(each));
  } else {
    all.empty() ? print_progress("No run has ended under this contract.\n") : print_history(all);
  }
  return 0;
}

}  // namespace

void add_history(const syntax& stet) {
  const auto history = stet.add(
      "history", "List a contract's runs, with their metrics and flaky cases", history_command);
  history.text("FILE|RUN", "", history->file, "A workflow file, or a run, that has the contract")
      .required();
  history.number("--limit", history->limit, INT32_MAX, "At most this many runs (20)");
}

}  // namespace stet::cli
