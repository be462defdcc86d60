#include "core/run/attempts/assignment.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/agent/roster.hpp"
#include "core/agent/sightings.hpp"
#include "core/evidence/format.hpp"
#include "core/mail/address.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

void describe_checkout(const state& run, const workflow::model& flow, const workflow::task& task,
                       v1::Checkout& made) {
  made.set_edits(task.edits);
  made.set_has_effect(!task.effect.empty());
  made.set_confined(flow.confines && task.effect.empty());
  // The runs of one workflow in one tree share their role's folders. A plan's tasks have their own.
  if (run.is_child() || task.is_planned) {
    made.set_owner(cat(root_of(run.head->id()), " ", run.origin->definition(), " ", task.role->name,
                       task.is_planned ? " planned" : ""));
  }
  // What is built from hidden files stays in a folder that no other task gets.
  if (task.sees_hidden()) made.set_owner(cat(run.origin->salt(), " ", task.name, " hidden"));
  for (const auto& [path, folder] : flow.hidden) made.add_hidden_folders(folder.folder());
  made.set_witnessed(!task.evidence.empty());
  if (!flow.setup.empty()) made.set_setup(flow.setup);
  if (!flow.files.empty()) made.set_files(run.origin->files());
  if (run.origin->has_source()) *made.mutable_source() = run.origin->source();
  for (const auto& entry : flow.contract.sources) {
    if (task.edits && !entry.second.file.empty()) made.add_left_out(entry.second.file);
  }
  made.mutable_keep()->Add(task.keep.begin(), task.keep.end());
  made.mutable_secrets()->Add(flow.secrets.begin(), flow.secrets.end());
  if (task.settings.sandbox) made.mutable_sandbox()->set_network(task.settings.sandbox->network);
  for (const evidence::source* source : task.evidence) {
    made.add_formats(source->format);
    if (!source->hidden.empty()) made.add_hidden_trees(flow.hidden.at(source->hidden).tree());
    if (source->file.empty()) continue;
    v1::Checkout::Report& report = *made.add_reports();
    report.set_evidence(source->name);
    report.set_glob(source->file);
  }
}

void describe_adapter(const state& run, const workflow::model& flow, const workflow::task& task,
                      const v1::TaskRow& row, v1::Assignment::Adapter& made) {
  made.set_use(task.role->use);
  if (row.attempt().has_usd_cap()) made.set_usd_cap(row.attempt().usd_cap());
  if (!task.role->is_model() && !task.role->is_terminal()) return;
  made.set_with_json(to_json(task.role->with));
  const std::string address = mail::address_of(run.head->id(), task.role->name);
  made.set_briefing(agent::briefing(agent::describe_agent(run.host(), address),
                                    run.host(&flow).contacts_of(address)));
  made.set_keeps_session(task.role->converses && !task.decides && !task.is_planned &&
                         task.session != workflow::session_use::fork);
  if (const v1::SessionRow* last = run.sessions.find(task.role->name);
      last != nullptr && task.session != workflow::session_use::fresh)
    *made.mutable_session() = last->session();
  if (row.abandoned().asks_again()) made.set_refusal(row.abandoned().reason());
}

}  // namespace

std::string shell_line(const v1::Brief& brief) {
  const auto& command = brief.command();
  std::vector<std::string> words;
  for (const auto& each : brief.env())
    words.push_back(cat(each.name(), "=", shell_word(each.value())));
  for (const auto& each : brief.secrets()) {
    if (!each.variable().empty()) words.push_back(cat(each.variable(), "=\"$", each.name(), "\""));
  }
  if (words.empty() && command.size() == 3 && command[0] == "sh" && command[1] == "-c")
    return std::string(trim(command[2]));
  std::ranges::transform(command, std::back_inserter(words), shell_word);
  return join(words, " ");
}

v1::AttemptId attempt_of(const state& run, const v1::TaskRow& task) {
  v1::AttemptId id;
  id.set_run(run.head->id());
  id.set_task(task.name());
  id.set_visit(task.visit());
  id.set_attempt(task.attempt().attempt());
  return id;
}

bool is_running(const state& run, const v1::AttemptId& attempt) {
  return run.host().is_running(attempt);
}

bool awaits_result(const state& run, const v1::AttemptId& attempt) {
  const v1::TaskRow& task = run.tasks[attempt.task()];
  const bool given_up = is_unfinished(task) && task.abandoned().end().ending() == v1::ENDING_LOST;
  const bool is_latest = task.has_attempt() && task.visit() == attempt.visit() &&
                         task.attempt().attempt() == attempt.attempt();
  return is_running(run, attempt) || (is_latest && given_up);
}

bool may_reuse_result(const state& run, const workflow::task& task, const v1::TaskRow& row) {
  // Only a proof of change measures the base again where a verdict would rest on the difference.
  const auto is_checked_later = [](const evidence::source* each) {
    return !each->needs_base() || (each->change && !each->keep_cases && !each->compare);
  };
  const auto needs_nonce = [](const evidence::source* each) {
    return evidence::formats().at(each->format) == evidence::family::journey;
  };
  return row.visit() == 0 && row.attempt().attempt() == 1 && task.proof() != nullptr &&
         std::ranges::all_of(task.evidence, is_checked_later) &&
         std::ranges::none_of(task.evidence, needs_nonce) && !task.sees_hidden() &&
         task.effect.empty() && task.role->kind == workflow::role_kind::runner &&
         !run.origin->terms().keeps_private();
}

std::string result_request_id(const v1::AttemptId& attempt) {
  return cat("result/", attempt.task(), "/", attempt.visit(), "/", attempt.attempt());
}

v1::Assignment assignment_for(const state& run, const workflow::model& flow,
                              const std::string& task) {
  const v1::TaskRow& row = run.tasks[task];
  const workflow::task& declared = flow.task_for(task);
  v1::Assignment made;
  *made.mutable_attempt() = attempt_of(run, row);
  made.set_role(row.queued().role());
  made.set_key(cat(run.origin->salt(), "-", task, "-", row.visit()));
  if (const evidence::source* proof = row.queued().has_pairing() ? declared.proof() : nullptr)
    *made.mutable_key() += cat("-", run.evidence[proof->name].evidence().proof().trials_size());
  made.set_nonce(row.attempt().nonce());
  made.set_timeout_ms(declared.settings.timeout.value_or(duration()) /
                      std::chrono::milliseconds(1));
  const v1::Pairing& pairing = row.queued().pairing();
  made.set_subject(row.queued().has_pairing() ? pairing.tree() : row.attempt().subject());
  if (row.queued().has_brief_artifact()) {
    *made.mutable_brief_artifact() = row.queued().brief_artifact();
  } else {
    *made.mutable_brief() = row.queued().brief();
  }
  describe_checkout(run, flow, declared, *made.mutable_checkout());
  if (!pairing.builds_on().empty()) made.mutable_checkout()->set_builds_on(pairing.builds_on());
  made.mutable_checkout()->set_may_reuse_result(may_reuse_result(run, declared, row));
  made.mutable_checkout()->set_setup_may_fail(declared.edits &&
                                              made.subject() != run.origin->base());
  if (declared.role->kind == workflow::role_kind::agent && !declared.adopt)
    describe_adapter(run, flow, declared, row, *made.mutable_adapter());
  return made;
}

}  // namespace stet::run
