#pragma once

#include "core/authority/sender.hpp"
#include "core/run/draft.hpp"
#include "core/run/matrix.hpp"

/// The rules of a run, one file to a subject. They are `decide`'s own parts.
///
/// Where a task is named by a string, that is its row's name, which may be an element's.
namespace stet::run {

// lifecycle.cpp
status on(draft& to, const start& asked);
status on(draft& to, const pause& asked);
status on(draft& to, const resume& asked);
status on(draft& to, const cancel& asked);
status on(draft& to, const erase& asked);
result<v1::RunStarted> describe_start(draft& to, const start& asked);
status check_hidden_was_sent(const workflow::model& flow);
/// Records those that are of one of the run's own claims.
void inherit_failures(draft& to, const std::vector<v1::Failure>& failures);
void block_for_gaps(draft& to);
void end_run(draft& to, v1::Outcome outcome, const std::string& reason,
             const std::string& exhausts = "");
void end_if_stopped(draft& to);
error refusal_of_ended(const state& run);
error refusal_of_paused(const state& run);

// terms.cpp
/// Refuses a root that the team's policy does not allow.
result<v1::Terms> terms_for(draft& to, const start& asked);
/// Whether it has an effect that a person must allow.
bool needs_leave(const state& run, const workflow::task& task);
/// That of a task's worker, or else of the command's sender. The server's owner has none.
std::string principal_of(const draft& to, const std::optional<v1::AttemptId>& task);
status check_is_no_editor(const state& run, const std::string& principal, std::string_view move);
status check_may_answer(const draft& to, const v1::Question& question);

// forks.cpp
status on(draft& to, const fork& asked);

// attempts.cpp
status on(draft& to, const claim& asked);
status on(draft& to, const finish& asked);
status on(draft& to, const release& asked);
status on(draft& to, const expire& asked);

void begin_attempt(draft& to, const std::string& name, const std::vector<v1::Label>& labels);
/// Ends an attempt with no retry spent, so that its task starts afresh.
void restart_attempt(draft& to, const std::string& task, const std::string& reason);

// settlement.cpp: turns the end of an attempt into a retry or the task's result.
void settle(draft& to, const finish& result);
/// For an attempt whose edit does not become the subject.
void keep_edit(draft& to, const finish& result);
/// Marks evidence as that of the row's latest attempt.
void attribute(std::vector<v1::Evidence>& all, const v1::TaskRow& row, const workflow::task& task);

// capabilities.cpp
status on(draft& to, const lack& asked);
/// The plan check: the tasks that no worker could take.
std::vector<v1::Gap> find_gaps(const workflow::model& flow, const start& asked);
std::string describe(const v1::Gap& gap);
/// Fails the task, or skips it if it is optional.
void finish_for_lack(draft& to, const v1::Gap& gap);

// measuring.cpp: takes a step towards the first state, and tells whether there may be another.
bool measure_base(draft& to);

// pairings.cpp
/// What the task is to run on next, if its evidence is still being compared with the base.
const v1::Pairing* next_pairing(const state& run, const workflow::task& task);

// questions.cpp
status on(draft& to, const respond& asked);
/// Asks, unless there is nothing that the state's decider could do. Then it gives why, if that is
/// also the end of all that anybody could do, and otherwise an empty text.
std::optional<std::string> ask_decider(draft& to, const trigger& by);
/// For a task that is held.
void ask_about(draft& to, const std::string& name, v1::Question::Kind asking,
               const std::string& summary, const v1::Brief& brief = {});
void ask_outcome(draft& to, const std::string& task, const std::string& cause);
/// Sorts the state's named events into those that are open to the decider and those that are not.
/// Gives whether any is another's to send.
bool list_options(draft& to, const workflow::role& decider, v1::Question& question);
/// Acts on a question whose time has run out, and tells whether there was one.
bool time_out_question(draft& to);

// amendments.cpp
status on(draft& to, const waive& asked);
status on(draft& to, const amend& asked);
/// A subject, which may have been described under an earlier contract, under the present one.
v1::Subject under_contract(draft& to, v1::Subject subject);
result<v1::Subject> hold_to(draft& to, const evidence::contract& terms, v1::Subject subject);
/// The base was measured once, before the first state.
status check_base_was_measured(const evidence::contract& earlier, const evidence::contract& after);

// baselines.cpp
status on(draft& to, const pin& asked);

// signals.cpp
status on(draft& to, const signal& asked);
/// Whether the run can take a move now, and from this sender.
status check_movable(const draft& to, const std::optional<v1::AttemptId>& sender);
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
/// Follows a way that is open.
void go_through(draft& to, const trigger& by, const opening& way);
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
  /// It has freed a task that it had already passed.
  bool again = false;
};
graph_progress schedule_tasks(draft& to, const std::vector<const workflow::task*>& tasks);
/// Moves an unfinished task on, if there is cause. Gives false if the batch filled first.
bool tend(draft& to, const workflow::task& task, const std::string& name);
/// Editing tasks take turns, and wait for those that a person is asked about.
bool is_turn_of(const draft& to, const workflow::task& task);
v1::TaskFinished cancellation(const draft& to, const std::string& task);

// beginning.cpp
/// Queues, holds or skips a task, whether or not it has run in this visit. It does nothing if the
/// run must first be granted a task, or hear from a child that it has cut off.
void begin_task(draft& to, const workflow::task& task, const std::string& name);
v1::TaskQueued describe_queuing(draft& to, const workflow::task& task, const std::string& name,
                                v1::Brief brief);
/// Holds an effect that has yet to begin, until a person has allowed it anew.
void hold_again(draft& to, const std::string& task);
std::string why_gets_are_stale(const workflow::task& task);
/// The result of a task that ends with no attempt to tell of.
v1::TaskFinished unrun(const draft& to, const std::string& task, v1::TaskStatus status,
                       const std::string& reason);

// fans.cpp
void begin_fan(draft& to, const workflow::task& task);
bool tend_fan(draft& to, const workflow::task& task);

// results.cpp
result<value> list_of(draft& to, const v1::Fan& fan);
/// An element that never finished counts as cancelled.
v1::TaskFinished element_result(draft& to, const v1::Fan& fan, std::uint64_t index);
/// One of the fields that expressions read under `tasks.NAME`.
result<value> result_field(draft& to, const workflow::task& task, const std::string& field);
/// Each element's evidence, as lists.
std::vector<v1::Evidence> gather_evidence(draft& to, const workflow::task& task,
                                          const v1::Fan& fan);

// children.cpp
void begin_child(draft& to, const workflow::task& task, const std::string& name);
void tend_child(draft& to, const std::string& task);
status on(draft& to, const receive& asked);
status on(draft& to, const delivered& asked);

// plans.cpp
/// The workflow with the run's plans, and with `plan` in place of `planner`'s, if that is given.
result<workflow::model_ptr> with_plans(draft& to, const workflow::model& flow,
                                       const std::string& planner = "",
                                       const v1::Payload& plan = {});
void adopt_plan(draft& to, workflow::model_ptr flow, v1::TaskFinished result);
bool tend_plan(draft& to, const workflow::task& planner);
/// What a model must know in order to plan.
std::string planning_guide(const draft& to, const workflow::task& planner);

// budget.cpp
/// Whether the run may have so many more tasks now. If not, it has ended, or has asked its parent.
bool make_room(draft& to, std::uint64_t tasks);
/// How many more a child can be granted beyond its need, so that it seldom has to ask.
std::uint64_t spare_tasks(const draft& to);
/// What is left under the tightest of the limits and budgets that hold here.
workflow::budget budget_left(const draft& to);
/// One attempt's, or one child's, part of the money that is left.
std::optional<double> share_of_money(const draft& to);
/// The same, within what the team has left of the month.
std::optional<double> cap_for_attempt(draft& to);
/// Ends the run if its team, with all its runs, has spent the month's ceiling.
bool ends_at_month_ceiling(draft& to);
/// Gives why the run cannot go on, if it limits money and the cost is unknown.
std::optional<std::string> record_usage(draft& to, const std::string& task, v1::Usage usage);
/// Ends the run, or raises `over_budget`, if there is cause, and tells whether there was.
bool check_spending(draft& to);

// deciders.cpp: asks the state's deciding agent, and acts on its answer.
bool pursue_decision(draft& to);
// question_for_agent.cpp
result<v1::Brief> render_question(draft& to, const workflow::task& decision);

// ideas.cpp
status on(draft& to, const offer_idea& asked);
status on(draft& to, const change_idea& asked);
void record_ideas(draft& to, const std::vector<v1::Idea>& offered, const v1::Actor& by);
/// A run that has too many gives its least to the team.
void spill_ideas(draft& to);
void receive_ideas(draft& to, const v1::IdeasReceived& parcel);
void hand_over_ideas(draft& to, const v1::IdeasRequested& wanted);
/// The run's open ideas with these ids, as they are once taken.
result<std::vector<v1::Idea>> ideas_to_take(const draft& to, const std::vector<std::string>& ids);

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
