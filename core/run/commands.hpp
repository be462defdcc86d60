#pragma once

#include <memory>
#include <variant>

#include "core/agent/terminal.hpp"
#include "core/ideas/open_ideas.hpp"
#include "core/rule_set.hpp"

/// What can be asked of a run.
namespace stet::run {

struct start {
  std::string definition;
  value input;
  std::string base;
  std::string files;
  v1::Source source;
  bool own_worker = false;
  bool tended = false;
  /// The caller, if it will be a worker for this run.
  std::optional<v1::Worker> caller;
  /// The workers that serve the team's queues, for the plan check.
  std::vector<v1::Worker> workers;
  /// There may be more workers than those, so a gap can show only once a task waits.
  bool workers_incomplete = false;
  /// For a child: what its parent recorded, which has its input.
  std::optional<v1::ChildStarted> child;
  /// For a root, only the priority counts: the rest comes from the team's policy.
  v1::Terms terms;
  /// The published workflow that it runs, as `NAME@VERSION`.
  std::string named;
  /// The tree that a verification judges.
  std::string proposal;
  bool asks_people = false;
  std::optional<v1::Rework> rework;
  /// The newest, except in an audit.
  rule_set rules;
};

/// Ends what a fork inherits, and begins its own history.
struct fork {
  v1::ForkPoint point;
  /// Its input, its base and its source are those that it inherits.
  start anew;
  std::shared_ptr<const workflow::model> flow;
  /// What its source went on to find, and to do.
  std::vector<v1::Failure> failures;
  std::vector<v1::Doubt> doubts;
};

struct erase {
  std::string reason;
  bool with_descendants = false;
};

/// Asks for queued tasks on behalf of the worker that sends it.
struct claim {
  /// One task that the dispatcher proposes; or, if empty, any of the run's commands.
  std::string task;
  std::uint32_t slots = 1;
  std::vector<v1::Label> labels;
  std::vector<std::string> offers;
};

/// Ends a queued task, as no worker of its queue can take it.
struct lack {
  v1::Gap gap;
};

/// EX_TEMPFAIL: by this exit code a command says that the fault is not its own.
inline constexpr int try_again_code = 75;

/// Whether an attempt at a pairing tells anything. Tests may well hang, or not be set up, on code
/// that they were not written for.
inline bool is_a_trial(v1::Ending ending) {
  return ending == v1::ENDING_EXITED || ending == v1::ENDING_TIMED_OUT ||
         ending == v1::ENDING_UNFIT;
}

/// An attempt's result, once a sub-agent, runner or evidence provider has examined it.
struct finish {
  v1::AttemptId attempt;
  v1::AttemptEnd end;
  /// How it ended, in words.
  std::string detail;
  std::string tail;
  v1::Payload output;
  /// Why its output or its edit cannot be taken.
  std::string fault;
  std::optional<v1::Subject> edit;
  /// The tree that it left, if that differs from the one that it began on.
  std::string left;
  /// In a private run: all that was stored for it, whether or not its result keeps that.
  std::vector<v1::Artifact> stored;
  /// Paths that it wrote, and that git ignores or `setup` made.
  std::vector<std::string> ignored;
  std::vector<v1::Evidence> evidence;
  /// The tree of its kept files and reports.
  std::string artifacts;
  std::optional<v1::Usage> usage;
  v1::Session session;
  duration retry_after{};
  /// The entries under `ideas` in its output.
  std::vector<v1::Idea> ideas;
};

/// Ends every attempt of the worker that sends it, whose processes are gone.
struct release {
  bool interrupted = false;
};

/// Ends an attempt whose lease has run out, or whose time has.
struct expire {
  v1::AttemptId attempt;
};

struct signal {
  std::string event;
  value data;
  /// The attempt that sends it, if a task does.
  std::optional<v1::AttemptId> sender;
  /// If given, it must still be the subject.
  std::string subject;
};

struct waive {
  std::string claim;
  std::string reason;
  /// If given, it must still be the subject.
  std::string subject;
  std::optional<v1::AttemptId> sender;
};

struct amend {
  /// The run's definition with the amendment, and what that loads as.
  std::string definition;
  std::shared_ptr<const workflow::model> flow;
  std::string reason;
  std::optional<v1::AttemptId> sender;
};

struct pin {
  bool pinned = true;
  std::string reason;
};

struct pause {};

struct resume {};

struct cancel {
  std::string reason;
};

/// Ends the run, in place of a step that would log more than a batch can hold.
struct overflow {};

using action =
    std::variant<start, fork, erase, pause, resume, cancel, overflow, claim, lack, finish, release,
                 expire, signal, waive, amend, pin, stream::tick, stream::receive,
                 stream::delivered, inbox::respond, ideas::offer_idea, v1::ChangeIdeaRequest,
                 v1::SendMailRequest, v1::PopMailRequest, v1::SettleMailRequest,
                 v1::RedeliverMailRequest, v1::StartAgentRequest, v1::StopAgentRequest,
                 v1::ReportAgentRequest, v1::WitnessRequest, v1::PromptAgentRequest,
                 v1::ScreenRequest, agent::miss_agent, agent::disown_agent>;

}  // namespace stet::run
