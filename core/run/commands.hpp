#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"
#include "core/rule_set.hpp"
#include "core/value/value.hpp"
#include "stet/v1/api.pb.h"
#include "stet/v1/operations_api.pb.h"
#include "stet/v1/state.pb.h"
#include "stet/v1/teams_api.pb.h"

namespace stet::workflow {
struct model;
}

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
  /// Those that serve the team's queues, for the plan check.
  std::vector<v1::Worker> workers;
  /// There may be others, so a gap can show only once a task waits.
  bool workers_incomplete = false;
  /// For a child: what its parent recorded, which has its input.
  std::optional<v1::ChildStarted> child;
  /// For a root, only the priority counts: the rest comes from the team's policy.
  v1::Terms terms;
  /// `NAME@VERSION`.
  std::string named;
  /// Only an audit starts a run under any but the newest.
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

/// Adds an event of another log's stream to the team's stream of that name.
struct take_in {
  v1::Event event;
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
  /// New paths that git ignores.
  std::vector<std::string> ignored;
  std::vector<v1::Evidence> evidence;
  /// The tree of its kept files and reports.
  std::string artifacts;
  std::optional<v1::Usage> usage;
  v1::Session session;
  duration retry_after{};
  /// Those under `ideas` in its output.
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

/// A person's answer to a question in the inbox.
struct respond {
  std::string question;
  std::string event;
  std::string reason;
  std::string brief;
  value data;
  std::vector<std::string> take;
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

/// Only the title, the body and the priority count.
struct offer_idea {
  v1::Idea idea;
  std::optional<v1::AttemptId> sender;
};

struct change_idea {
  v1::ChangeIdeaRequest request;
};

/// A letter from the stream that sends it. One that starts a child comes as a `start`.
struct receive {
  v1::Letter letter;
};

/// These letters of the outbox have arrived, each with why it was refused, if it was.
struct delivered {
  std::vector<std::pair<std::string, std::string>> letters;
};

/// Who makes a move of the operating layer. With no token it is a person.
struct caller {
  std::optional<v1::AttemptId> task;
  std::optional<v1::AgentId> agent;

  bool is_person() const { return !task && !agent; }
};

/// A call of the operating layer, as it came.
template <class Request>
struct operate {
  Request request;
  caller by;
};

/// An agent's minder has not been heard from for a lease.
struct miss_agent {
  v1::AgentId agent;
};

/// Whoever started an agent could no longer do so.
struct disown_agent {
  v1::AgentId agent;
};

/// A change to the team's own stream.
struct administer {
  std::variant<v1::CreateTeamRequest, v1::ShareSet, v1::PolicyApplied, v1::IssueTokenRequest,
               v1::RevokeTokenRequest, v1::NamedWorkflow, v1::Schedule, v1::ScheduleRemoved,
               v1::ScheduleFired, v1::WebhookCalled>
      change;
};

struct pause {};
struct resume {};

struct cancel {
  std::string reason;
};

/// Lets the run act on the time.
struct tick {};

using action =
    std::variant<start, fork, erase, take_in, claim, lack, finish, release, expire, signal, respond,
                 waive, amend, pin, offer_idea, change_idea, receive, delivered, pause, resume,
                 cancel, tick, miss_agent, disown_agent, administer, operate<v1::SendMailRequest>,
                 operate<v1::PopMailRequest>, operate<v1::SettleMailRequest>,
                 operate<v1::RedeliverMailRequest>, operate<v1::StartAgentRequest>,
                 operate<v1::StopAgentRequest>, operate<v1::ReportAgentRequest>,
                 operate<v1::WitnessRequest>, operate<v1::PromptAgentRequest>,
                 operate<v1::ScreenRequest>, operate<v1::SetReviewsRequest>>;

struct command {
  action what;
  v1::Actor by;
  std::string request_id;
  /// Tells a repeat from another request with the same id.
  std::string request_digest;
  /// The sender's credential, unless it is the server's owner.
  std::shared_ptr<const v1::Sponsor> sponsor;
};

inline v1::Actor actor(v1::Actor::Kind kind, const std::string& name = "") {
  v1::Actor made;
  made.set_kind(kind);
  made.set_name(name);
  return made;
}

}  // namespace stet::run
