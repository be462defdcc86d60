#pragma once

#include "core/authority/sender.hpp"
#include "core/run/draft.hpp"
#include "core/run/matrix.hpp"

/// The rules of a run, one file to a subject. They are `decide`'s own parts.
namespace stet::run {

/// In place of a digest: artifacts that stem from several subjects.
inline constexpr std::string_view other_subject = "other";

// lifecycle.cpp
status on(draft& to, const start& asked);
status on(draft& to, const pause& asked);
status on(draft& to, const resume& asked);
status on(draft& to, const cancel& asked);
void end_run(draft& to, v1::Outcome outcome, const std::string& reason);
void end_if_stopped(draft& to);
error refusal_of_ended(const state& run);
error refusal_of_paused(const state& run);

// attempts.cpp
status on(draft& to, const claim& asked);
status on(draft& to, const finish& asked);
status on(draft& to, const release& asked);
status on(draft& to, const expire& asked);

/// Ends an attempt with no retry spent, so that its task starts afresh.
void restart_attempt(draft& to, const std::string& task, const std::string& reason);

// capabilities.cpp
status on(draft& to, const lack& asked);
/// The tasks that no worker could take.
std::vector<v1::Gap> check_plan(const workflow::model& flow, const start& asked);
std::string describe(const v1::Gap& gap);
/// Fails the task, or skips it if it is optional.
void finish_for_lack(draft& to, const v1::Gap& gap);

// measuring.cpp: takes a step towards the first state, and tells whether there may be another.
bool measure_base(draft& to);

// questions.cpp
status on(draft& to, const respond& asked);
/// Asks, unless there is nothing that the state's decider could do. Then it gives why, if that is
/// also the end of all that anybody could do, and otherwise an empty text.
std::optional<std::string> ask_decider(draft& to, const trigger& by);
/// For a task that is held.
void ask_about(draft& to, const workflow::task& task, v1::Question::Kind kind,
               const std::string& summary, const v1::Brief& brief = {});
void ask_outcome(draft& to, const workflow::task& task, const std::string& cause);
/// Acts on a question whose time has run out, and tells whether there was one.
bool time_out_question(draft& to);

// amendments.cpp
status on(draft& to, const waive& asked);
status on(draft& to, const amend& asked);
/// A subject, which may have been described under an earlier contract, under the present one.
v1::Subject under_contract(draft& to, v1::Subject subject);

// baselines.cpp
status on(draft& to, const pin& asked);

// signals.cpp
status on(draft& to, const signal& asked);
/// Whether the run can take a move now, and from this sender.
status check_movable(const state& run, const std::optional<v1::AttemptId>& sender);
/// Refuses a move that was made with another subject in view: the one that is `named`, by its first
/// digits, or that a task was given.
status check_subject(const state& run, const std::string& named,
                     const std::optional<v1::AttemptId>& task = {});
authority::sender sender_of(const draft& to, const std::optional<v1::AttemptId>& task);
/// What would come of a named event. It sets `by.role`.
struct opening {
  choice chosen;
  /// Why it is not open, if it is not.
  std::string bar;
  bool forbidden = false;
};
opening open_way(draft& to, trigger& by, const authority::sender& from);
status send_event(draft& to, trigger by, const authority::sender& from);
/// Records that an event was refused, and gives the refusal.
status ignore(draft& to, const std::string& event, const opening& closed);
error refusal_of(const v1::SignalIgnored& ignored);

// advance.cpp: does all that follows from the state and the time, until the run must wait.
void advance(draft& to);

// task_graph.cpp
struct graph_progress {
  bool joined = false;
  /// A required task that has failed.
  const v1::TaskRow* failed = nullptr;
  /// The batch filled before every free task was queued.
  bool cut_short = false;
};
graph_progress schedule_tasks(draft& to, const std::vector<const workflow::task*>& tasks);
/// Queues, holds or skips a task, whether or not it has run in this visit.
void begin_task(draft& to, const workflow::task& task);
std::string why_gets_are_stale(const workflow::task& task);
/// The result of a task that ends with no attempt to tell of.
v1::TaskFinished unrun(const draft& to, const workflow::task& task, v1::TaskStatus status,
                       const std::string& reason);

// brief.cpp
result<v1::Brief> render_brief(draft& to, const workflow::task& task);
/// Just a prompt and the files to read with it.
result<v1::Brief> render_prompt(draft& to, const workflow::role& role,
                                const std::optional<expression::node>& prompt,
                                const std::vector<expression::node>& read);

// proof.cpp
void record_evidence(draft& to, const std::string& subject, std::vector<v1::Evidence> all);
/// Records each claim that healthy evidence makes false, judged or not, and whatever the rest of
/// its evidence may be: otherwise a flaky test could be rerun until it passed. `fresh` has just
/// come in.
void weigh_claims(draft& to, const std::string& subject, const std::set<std::string>& fresh = {});
v1::Judgment judge_now(draft& to);

/// Why the work may not be approved as it stands, if it may not. `judged` is made afresh.
std::optional<std::string> bar_to_approval(draft& to, v1::Judgment& judged);
/// The same for accepting it, with the approval of the role `approving`, if any, thrown in.
std::optional<std::string> bar_to_acceptance(draft& to, v1::Judgment& judged,
                                             const std::string& approving);
std::vector<std::string> awaited_approvers(const draft& to);
void record_judgment(draft& to, v1::Judgment judged);

}  // namespace stet::run
