#include "services/audit/rejudge.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct judge_options : file_options, run_filter {
  std::vector<std::string> runs;
};

result<std::vector<v1::Run>> runs_to_judge(client::client& api, const judge_options& options) {
  std::vector<v1::Run> all;
  const v1::ListRequest request = STET_TRY(list_request_for(options));
  if (options.runs.empty() ? options.workflow.empty() : request.ByteSizeLong() > 0)
    return invalid("either name the runs to judge, or pass --workflow");
  for (const std::string& id : options.runs) all.push_back(STET_TRY(get_kept_run(api, id)));
  if (!all.empty()) return all;
  STET_TRY(each_run(api, request, 0, [&](const v1::Run& run) {
    if (run.outcome() != v1::OUTCOME_UNSPECIFIED && !run.erased()) all.push_back(run);
    return status();
  }));
  if (all.empty())
    return fail(errc::not_found, "no such run has ended; `stet list` shows the runs");
  return all;
}

void print_judgment(const judge_options& options, const v1::Run& run, const v1::Judgment& judged) {
  value::map record = record_of(judged);
  record.merge(value::map{{"id", run.id()},
                          {"outcome", or_null(word(run.outcome()))},
                          {"subject", judged.subject()},
                          {"recorded_verdict", or_null(word(run.judgment().verdict()))}});
  const palette paint(STDOUT_FILENO);
  print_document(options, record,
                 cat(paint(tone::bold, "Run " + run.id()), " (", standing_of(run).text,
                     "): under this contract, ",
                     paint(narration::tone_of(judged.verdict()), word(judged.verdict())), "\n",
                     table_of(verdict_rows(judged), paint, "  ")));
}

result<int> judge_command(const judge_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const limits& bounds = api.server().bounds();
  const v1::Definition contract =
      STET_TRY(formats::gather_amendment(STET_TRY(open_named_file(options.file, bounds)), bounds));
  const std::unique_ptr<audit::archive> past = audit::archive_of(api);
  audit::archive_cache books(*past);
  std::set<v1::Verdict> verdicts;
  bool is_whole = true;
  bool lacked_reports = false;
  const auto is_a_lack = [](const v1::Finding& each) {
    return each.code() != "trespass" && each.code() != "condition";
  };
  const std::vector<v1::Run> runs = STET_TRY(runs_to_judge(api, options));
  for (const v1::Run& run : runs) {
    const result<v1::Judgment> judged = audit::rejudge(books, run.id(), contract, bounds);
    if (!judged && runs.size() == 1 && judged.failure().message.starts_with(options.file + ":")) {
      print_progress(plain(judged.failure().message) + "\n");
      return 2;
    }
    if (!judged && (runs.size() == 1 || !audit::is_damage(judged.failure())))
      return judged.failure();
    if (judged) {
      print_judgment(options, run, *judged);
      verdicts.insert(judged->verdict());
      lacked_reports = lacked_reports || std::ranges::any_of(judged->findings(), is_a_lack);
    } else {
      print_progress(
          cat("stet: `", run.id(), "` cannot be judged: ", plain(judged.failure().message), "\n"));
      is_whole = false;
    }
  }
  if (lacked_reports)
    print_progress("Only what a run kept, or compared, at the time can be read again.\n");
  return !is_whole                                 ? 1
         : verdicts.contains(v1::VERDICT_FAILED)   ? 10
         : verdicts.contains(v1::VERDICT_WITHHELD) ? 11
                                                   : 0;
}

}  // namespace

void add_judge(const syntax& stet) {
  const auto judge =
      stet.add("judge", "Judge past runs under another contract, changing nothing", judge_command);
  judge.text("FILE", "", judge->file, "The contract, or a workflow that has it").required();
  judge.texts("RUN", "", judge->runs, "The runs' ids");
  judge.text("--workflow", "NAME", judge->workflow, "All ended runs of this workflow");
  add_period(judge, *judge);
}

}  // namespace stet::cli
