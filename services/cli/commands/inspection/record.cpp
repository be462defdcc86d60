// `stet record`: a run as Markdown, fit for a pull request.

#include "services/cli/commands/inspection/record.hpp"

#include "base/digest.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/stream/withheld.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/past_runs/export_and_import.hpp"
#include "services/cli/output/facts.hpp"
#include "services/client/transfer.hpp"
#include "services/protocol/run_view.hpp"

namespace stet::cli {
namespace {

constexpr std::size_t most_items = 50;

/// One line in which a task's words can make no link, mention, heading or tag. What stands between
/// a pair of backticks stays code.
std::string prose(std::string_view written) {
  const std::string line = plain_line(written);
  const std::vector<std::string_view> parts = split(line, '`');
  std::string text;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    // Two backticks side by side would pair differently.
    const bool is_code =
        at % 2 == 1 && at + 1 < parts.size() && !parts[at].empty() && !text.ends_with('`');
    if (is_code) {
      text += cat("`", parts[at], "`");
      continue;
    }
    for (const char letter : parts[at]) {
      if (std::string_view("\\*[]<>|~#&$").find(letter) != std::string_view::npos) text += '\\';
      text += letter == '@' ? "@\u2060" : cat(letter);
    }
  }
  return text;
}

std::string code(std::string_view text) {
  return prose(cat("`", join(split(text, '`'), "'"), "`"));
}

std::string fenced(std::string_view language, std::string_view written) {
  const std::string text = plain(trim(written));
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return cat(fence, language, "\n", text, "\n", fence, "\n");
}

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& each : std::views::take(items, most_items)) text += cat("- ", each, "\n");
  return items.size() > most_items ? cat(text, "- … and ", items.size() - most_items, " more\n")
                                   : text;
}

class recorder {
 public:
  recorder(client::artifact_reader read, const v1::Run& run, const workflow::model& flow)
      : read_(std::move(read)), run_(run), flow_(flow) {}

  /// Call it with each of the run's events, before `write`.
  void note(const v1::Event& event) {
    // A few of a fan's elements show how the rest go. A pairing runs only some cases, on other
    // files.
    if (const v1::TaskQueued& queued = event.task_queued();
        event.has_task_queued() && !queued.has_pairing() &&
        workflow::index_in(queued.task()).value_or(0) < 10)
      queued_[std::string(workflow::task_name_in(queued.task()))][queued.task()] = queued;
    if (event.has_judged()) judged_ = event.judged().judgment();
    if (event.has_contract_amended()) judged_.Clear();
    if (const v1::Question& asked = event.question_asked().question();
        !asked.judgment().claims().empty())
      judged_ = asked.judgment();
    if (!is_decision(event)) return;
    decisions_.push_back(cat(format_time(event.time_us()).substr(0, 16),
                             "Z: ", prose(narration::narrate(event).text)));
  }

  result<std::string> write() && {
    const std::string spent = narration::spend_of(run_.spent());
    text_ = cat("# ", prose(run_.workflow()), ": ", standing_of(run_).text, "\n\nRun ",
                code(run_.id()), ", on subject ", code(short_digest(run_.subject())), " from base ",
                code(short_digest(run_.base())), spent.empty() ? "" : ". It spent ", spent, ".\n");
    const std::string request = to_text(STET_TRY(client::read_value(read_, run_.request())));
    add("Request", trim(request).empty() ? "" : fenced("text", request));
    add("Checklist", checklist());
    add("Changes", STET_TRY(changes()));
    if (const std::string parts = left_out(); !parts.empty()) add("Left out", parts);
    add("Artifacts", STET_TRY(artifacts()));
    add("Decisions", bullets(decisions_));
    add("Evidence", STET_TRY(evidence()));
    add("Earlier failures", earlier_failures());
    add("To verify", STET_TRY(commands()));
    add("Blockers", blockers());
    add("Verdict", verdict());
    return std::move(text_);
  }

 private:
  void add(std::string_view title, const std::string& body) {
    text_ += cat("\n## ", title, "\n\n", body.empty() ? "None.\n" : body);
  }

  std::string checklist() const {
    std::string text;
    for (const evidence::claim& claim : flow_.contract.claims) {
      const auto found = std::ranges::find(judged_.claims(), claim.name, &v1::JudgedClaim::name);
      const bool is_judged = found != judged_.claims().end() && judged_.subject() == run_.subject();
      const std::string read = is_judged ? expression::explain(found->check()) : "";
      text += cat(is_judged && found->result() == v1::CLAIM_RESULT_HOLDS ? "- [x] " : "- [ ] ",
                  code(claim.name), claim.optional ? " (optional)" : "",
                  claim.at.empty() ? "" : cat(" at ", code(claim.at)), ": ",
                  claim.description.empty() ? code(claim.that.source) : prose(claim.description),
                  " — ", is_judged ? prose(result_of(*found)) : "not judged",
                  read.empty() ? "" : cat(" (", prose(read), ")"), "\n");
    }
    for (const std::string& role : flow_.contract.approvers)
      text += cat(std::ranges::count(run_.approvals(), role) > 0 ? "- [x]" : "- [ ]",
                  " approved by ", code(role), "\n");
    return text;
  }

  result<std::string> changes() const {
    std::vector<std::string> items;
    for (const subject::change& each :
         STET_TRY(client::trees_from(read_).diff(run_.base(), run_.subject())))
      items.push_back(cat(code(each.path), ", ", kind_of(each)));
    return bullets(items);
  }

  /// What a fleet went on without.
  std::string left_out() const {
    std::vector<std::string> items;
    for (const v1::Run::Task& task : run_.tasks()) {
      const workflow::task* declared = flow_.find_task(task.name());
      if (task.status() == v1::TASK_STATUS_SUCCEEDED && !task.reason().empty() &&
          (task.has_fan() || (declared != nullptr && declared->adopt)))
        items.push_back(cat(code(task.name()), ": ", prose(task.reason())));
    }
    return bullets(items);
  }

  result<std::string> artifacts() const {
    std::vector<std::string> items;
    for (const auto& [task, file] : STET_TRY(artifacts_of(read_, run_))) {
      const subject::entry kept = file.after.value_or(subject::entry());
      items.push_back(cat(code(cat(task, "/", file.path)), ", ", format_size(kept.size), ", ",
                          code(short_digest(kept.content))));
    }
    return items.empty() ? ""
                         : cat(bullets(items), "\nFetch them with `stet artifacts ", run_.id(),
                               " -o DIR`.\n");
  }

  result<std::string> evidence() const {
    std::string text;
    for (const v1::Evidence& each : run_.evidence()) {
      const std::string facts = facts_line(STET_TRY(client::read_value(read_, each.facts())));
      text += cat("- ", code(each.name()), " from ", code(each.task()), " (visit ", each.visit(),
                  ", attempt ", each.attempt(), "): ", health_of(each, run_).text,
                  facts.empty() ? "" : "; ", prose(facts), "\n");
      for (const v1::Finding& found : each.findings())
        text += cat("  - ", prose(found.message()), "\n");
      for (const std::string& line : comparison_lines(each.comparison()))
        text += cat("  - ", prose(line), "\n");
    }
    for (const v1::Evidence& each : run_.references()) {
      const std::string facts = facts_line(STET_TRY(client::read_value(read_, each.facts())));
      text += cat("- ", code(each.name()), " on the base, for reference: ",
                  prose(each.findings().empty() ? facts : each.findings(0).message()), "\n");
    }
    for (const v1::Gap& each : run_.gaps())
      text += cat("- ", code(each.task()), " did not run, for want of ", code(join(each.lacks())),
                  "\n");
    return text;
  }

  std::string earlier_failures() const {
    std::vector<std::string> items;
    for (const row& each : failure_rows(run_))
      items.push_back(cat("On ", code(each[0].text), ", ", prose(each[1].text)));
    return bullets(items);
  }

  /// A task's command, after those of the tasks whose files it gets.
  status add_command(const std::string& task, std::vector<std::string>& lines) {
    const auto queued = queued_.extract(task);
    if (!queued) return {};
    for (const std::string& giver : flow_.tasks.at(task).gets) STET_TRY(add_command(giver, lines));
    for (const auto& [name, each] : queued.mapped()) {
      v1::Brief brief = each.brief();
      if (each.has_brief_artifact())
        brief.ParseFromString(STET_TRY(client::read_whole(read_, each.brief_artifact().digest())));
      if (!brief.command().empty()) lines.push_back(cat("# ", name, "\n", run::shell_line(brief)));
    }
    return {};
  }

  result<std::string> commands() {
    std::vector<std::string> lines;
    for (const v1::Evidence& each : run_.evidence()) {
      if (each.subject() == run_.subject()) STET_TRY(add_command(each.task(), lines));
    }
    if (lines.empty()) return "";
    const std::string setup = flow_.setup.empty() ? "" : cat(trim(flow_.setup), "\n");
    const std::string borrowed = flow_.borrow.empty()
                                     ? ""
                                     : cat("# Bring in the ignored files that it may need: ",
                                           plain_line(join(flow_.borrow, " ")), "\n");
    const std::string commands = join(lines, "\n");
    return cat(fenced("sh", cat("stet checkout ", run_.id(), " verify && cd verify\n", borrowed,
                                setup, commands)),
               commands.find("STET_") == std::string::npos
                   ? ""
                   : "\nStet sets the `STET_` variables for a task; by hand, set them yourself.\n");
  }

  std::string blockers() const {
    if (run_.outcome() == v1::OUTCOME_ACCEPTED) return "";
    std::vector<std::string> items;
    for (const v1::Finding& each : run_.judgment().findings())
      items.push_back(cat(code(each.code()), ", for the ", word(each.owner()), ": ",
                          each.evidence().empty() ? "" : code(each.evidence()) + ": ",
                          prose(each.message())));
    for (const v1::JudgedClaim& each : run_.judgment().claims()) {
      if (each.optional() ||
          (each.result() != v1::CLAIM_RESULT_FAILS && each.result() != v1::CLAIM_RESULT_UNKNOWN))
        continue;
      items.push_back(
          cat(code(each.name()),
              each.result() == v1::CLAIM_RESULT_FAILS ? " fails: " : " cannot be evaluated: ",
              prose(expression::explain(each.check()))));
    }
    const std::string rest = run_.outcome() == v1::OUTCOME_UNSPECIFIED ? next_move(run_)
                             : items.empty()                           ? run_.reason()
                                                                       : "";
    if (!rest.empty()) items.push_back(prose(rest));
    return bullets(items);
  }

  std::string verdict() const {
    const std::string latest =
        judged_.verdict() == v1::VERDICT_UNSPECIFIED
            ? "There is no verdict."
            : cat("The latest verdict is ", word(judged_.verdict()), ", on ",
                  word(judged_.health()), " evidence",
                  judged_.subject() == run_.subject() ? "." : " about an earlier subject.");
    return cat("**", standing_of(run_).text, "**", run_.reason().empty() ? "" : ": ",
               prose(run_.reason()), ". ", latest,
               run_.contract().empty()
                   ? ""
                   : cat(" The contract is ", code(short_digest(run_.contract())),
                         run_.amended() ? ", as amended." : "."),
               "\n");
  }

  client::artifact_reader read_;
  const v1::Run& run_;
  const workflow::model& flow_;
  std::map<std::string, std::map<std::string, v1::TaskQueued>> queued_;
  std::vector<std::string> decisions_;
  /// The latest. The run's own gives way to an error.
  v1::Judgment judged_;
  std::string text_;
};

result<int> print_record(const single_run_options& options, const v1::Run& run,
                         const std::string& markdown) {
  return print_document(options, {{"id", run.id()}, {"markdown", markdown}}, markdown);
}

result<int> record_bundle(const single_run_options& options) {
  const audited_bundle opened = STET_TRY(open_sound_bundle(options.run));
  const auto fetch = std::bind_front(&audit::archive::fetch, opened.file.get());
  v1::Run run = run_view::describe(opened.found.state);
  STET_TRY(stream::reveal(run, fetch));
  const formats::workflow_ptr flow =
      STET_TRY(stored_workflow_at(opened.file->reader(), run.definition())).model;
  recorder record(opened.file->reader(), run, *flow);
  for (auto& entry : STET_TRY(opened.file->history_of(run.id()))) {
    STET_TRY(stream::reveal(*entry.mutable_event(), fetch));
    record.note(entry.event());
  }
  return print_record(options, run, STET_TRY(std::move(record).write()));
}

result<int> record_command(const single_run_options& options) {
  if (names_bundle(options.run)) return record_bundle(options);
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_kept_run(api, options.run));
  return print_record(options, run, STET_TRY(task_record(api, run)));
}

}  // namespace

result<std::string> task_record(client::client& api, const v1::Run& run) {
  const formats::workflow_ptr flow = STET_TRY(workflow_of(api, run)).model;
  recorder record(client::reader_of(api), run, *flow);
  STET_TRY(read_log(api, run.id(), 0, [&](const auto& entry) { record.note(entry.event()); }));
  return std::move(record).write();
}

void add_record(const syntax& stet) {
  add_on_run(stet, "record", "Print the task record of a run or a bundle, as Markdown",
             record_command);
}

}  // namespace stet::cli
