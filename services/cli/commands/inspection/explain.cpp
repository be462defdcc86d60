#include <deque>

#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/facts.hpp"

namespace stet::cli {
namespace {

constexpr std::size_t most_steps = 30;

struct whose_move {
  /// `author`, `environment`, `contract`, `operator`, `person`, `worker` or `nobody`.
  std::string owner;
  std::string advice;
};

whose_move move_after_end(const v1::Run& run) {
  const v1::Judgment& judged = run.judgment();
  if (run.outcome() == v1::OUTCOME_ACCEPTED) {
    return next_move(run).empty() ? whose_move{"nobody", "the contract holds as it is"}
                                  : whose_move{"operator", next_move(run)};
  }
  if (run.outcome() == v1::OUTCOME_CANCELLED) return {"nobody", "an end is final"};
  if (run.outcome() == v1::OUTCOME_ESCALATED)
    return {"operator", "the workflow hands this to a person"};
  if (run.outcome() == v1::OUTCOME_EXHAUSTED &&
      (run.reason().find("`limits.") != std::string::npos ||
       run.reason().find("`max_visits`") != std::string::npos))
    return {"operator", cat("the run has used what it was allowed; go on with `stet fork ",
                            run.id(), " --limit NAME=VALUE`")};
  if (run.state().empty())
    return {"environment", "mend what the reason names, and start a new run"};
  if (!judged.findings().empty() && judged.findings(0).code() == "declined")
    return {"operator",
            "a person turned the task down, or did not answer; settle that, and start a new run"};
  for (const v1::Run::Task& task : run.tasks()) {
    if (task.status() == v1::TASK_STATUS_FAILED && !task.child().empty() &&
        run.reason().find(task.child()) != std::string::npos)
      return {"author", cat("see why with `stet explain ", task.child(), "`")};
  }
  if (!judged.findings().empty() && judged.findings(0).owner() == v1::OWNER_ENVIRONMENT)
    return {"environment",
            cat("mend what the feedback names, and go on with `stet fork ", run.id(), "`")};
  if (!judged.findings().empty())
    return {word(judged.findings(0).owner()), "mend what the feedback names, and start a new run"};
  if (judged.verdict() == v1::VERDICT_FAILED)
    return {"author", "the work does not meet the contract; change it, and start a new run"};
  if (run.outcome() == v1::OUTCOME_REJECTED && judged.verdict() == v1::VERDICT_PASSED)
    return {"author",
            "the work was turned down; change it as the reason says, and start a new run"};
  const auto has_no_result = [](const v1::Evidence& each) {
    return each.comparison().inconclusive();
  };
  if (judged.verdict() == v1::VERDICT_WITHHELD &&
      std::ranges::any_of(run.evidence(), has_no_result))
    return {"environment",
            "the samples cannot tell; take more, or on a quieter machine, and start a new run"};
  return {"contract", cat("mend the workflow as the reason says, and go on with `stet fork ",
                          run.id(), " FILE`")};
}

whose_move move_of(const v1::Run& run) {
  if (run.outcome() != v1::OUTCOME_UNSPECIFIED) return move_after_end(run);
  if (!run.questions().empty() && !run.paused()) {
    const std::string& role = run.questions(0).role();
    return {"person", cat(role.empty() ? "" : cat("as `", role, "`, "), next_move(run))};
  }
  if (std::string next = next_move(run); !next.empty()) return {"operator", std::move(next)};
  for (const v1::Run::Task& task : run.tasks()) {
    if (task.finished_us() != 0) continue;
    if (!task.child().empty())
      return {"worker",
              cat("`", task.name(), "` waits for its run; see `stet explain ", task.child(), "`")};
    if (task.status() == v1::TASK_STATUS_JOINING) continue;
    return {"worker",
            cat("`", task.name(), "` is ", word(task.status()), "; follow it with `stet output ",
                run.id(), " ", shell_word(task.name()), " -f`")};
  }
  return {"nobody", "the run waits for a timeout"};
}

bool is_turn(const v1::Event& event) {
  return event.has_transitioned() || event.has_judged() || event.has_error_raised() ||
         event.has_signal_ignored() || (event.has_wait_began() && !event.wait_began().asks()) ||
         event.has_question_asked() || event.has_question_answered() || event.has_claim_waived() ||
         event.has_contract_amended() || event.has_answer_refused() || event.has_plan_adopted() ||
         event.has_run_forked();
}

/// The latest turns of the run: its verdicts, its errors and its moves, with what their guards
/// read.
result<std::deque<cell>> path_of(client::client& api, const v1::Run& run) {
  std::deque<cell> steps;
  STET_TRY(read_latest_events(api, run, [&](const auto& entry) {
    const v1::Event& event = entry.event();
    if (!is_turn(event)) return;
    narration::line line = narration::narrate(event);
    for (const v1::Check& guard :
         event.has_wait_began() ? event.wait_began().guards() : event.transitioned().guards()) {
      if (event.has_wait_began()) line.text += cat("; `", guard.expression(), "` does not hold");
      if (const std::string read = expression::explain(guard); !read.empty())
        line.text += cat(" (", read, ")");
    }
    steps.push_back({std::move(line.text), line.tone});
    if (steps.size() > most_steps) steps.pop_front();
  }));
  return steps;
}

result<int> explain_command(const single_run_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_run(api, STET_TRY(resolve_run(api, options.run))));
  const std::deque<cell> steps = STET_TRY(path_of(api, run));
  const whose_move move = move_of(most_pressing_run(api, run));
  const std::string& feedback = run.judgment().feedback();

  if (options.json) {
    value::map record = STET_TRY(record_of(api, run));
    record["path"] = list_of(steps, std::mem_fn(&cell::text));
    record["feedback"] = feedback;
    record["move"] = value::map{{"owner", move.owner}, {"advice", move.advice}};
    print_json(record);
    return 0;
  }
  const palette paint(STDOUT_FILENO);
  const std::vector<row> evidence = STET_TRY(evidence_rows(api, run));
  std::string text = cat(summary_of(run, paint, os::now()), evidence.empty() ? "" : "Evidence\n",
                         table_of(evidence, paint, "  "), steps.empty() ? "" : "How it got here\n");
  for (const cell& step : steps) text += indent(paint(step.how, plain_line(step.text)), "  ");
  if (!feedback.empty()) text += "Feedback\n" + indent(plain(feedback), "  ");
  print(cat(text, "Whose move: ", paint(tone::bold, move.owner), "; ", plain_line(move.advice),
            "\n"));
  return 0;
}

}  // namespace

void add_explain(const syntax& stet) {
  add_on_latest_run(stet, "explain", "Say why a run stands where it does, and whose move it is",
                    explain_command);
}

}  // namespace stet::cli
