#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "core/rule_set.hpp"
#include "core/run/rows.hpp"
#include "stet/v1/state.pb.h"

namespace stet::run {

/// Names a run among all teams'.
struct key {
  std::string team;
  std::string id;

  auto operator<=>(const key&) const = default;
};

struct key_hash {
  std::size_t operator()(const key& of) const {
    return std::hash<std::string>()(of.id) * 31 + of.team.size();
  }
};

/// The team's queue of ideas is a stream with an editor of its own, and goes by this in place of a
/// run's id. Its state has only a head, ideas and an outbox.
inline constexpr std::string_view idea_queue = "+ideas";

/// So does its track record; and so does a standing agent, by an `@` and its name.
inline constexpr std::string_view track_record = "+track";
/// And so do its policy, tokens, named workflows and schedules.
inline constexpr std::string_view team_stream = "+team";
inline bool is_run_id(std::string_view id) { return !id.starts_with('+') && !id.starts_with('@'); }

/// A child's id is its parent's, a plus and a number.
std::string_view root_of(std::string_view run_id);

/// The name of a run's stream, and the run of a stream (empty if it is an unknown kind).
std::string stream_of(std::string_view run_id);
std::string run_of(std::string_view stream);

/// What a run's events add up to. Its size follows the workflow's, not the history's: what grows
/// with history is kept in memos, which are read one by one.
struct state {
  shared_row<v1::RunStarted> origin;
  shared_row<v1::HeadRow> head;
  shared_row<v1::PlaceRow> place;
  shared_row<v1::ReviewRow> review;
  table<v1::VisitsRow> visits;
  table<v1::Variable> vars;
  table<v1::TaskRow> tasks;
  table<v1::EvidenceRow> evidence;
  /// What was measured on the base.
  table<v1::EvidenceRow> references;
  table<v1::ClaimRow> claims;
  table<v1::IdeaRow> ideas;
  table<v1::SessionRow> sessions;
  table<v1::Letter> outbox;

  /// The operating layer. core/operations/ledger.hpp has how these rows are named.
  table<v1::AgentRow> agents;
  table<v1::MailRow> unread;
  table<v1::ObligationRow> ledger;
  table<v1::DeadLetterRow> dead;
  table<v1::NoticeRow> notices;
  table<v1::TrackRow> tracks;
  table<v1::TeamRow> settings;

  bool exists() const { return head->sequence() > 0; }
  bool is_run() const { return is_run_id(head->id()); }
  bool is_child() const { return origin->has_lineage(); }
  rule_set rules() const { return rules_of(origin->rules()); }
  bool ended() const { return place->has_end(); }
  bool paused() const { return head->paused_us() != 0; }
  bool cancelling() const { return place->has_cancel() && !ended(); }

  /// Whether tasks may begin and the matrix may move.
  bool moving() const {
    return exists() && is_run() && !ended() && !paused() && !cancelling() && !head->inheriting();
  }

  /// Before its first state a run measures the base, in what counts as visit 0.
  bool measuring() const { return place->path().empty(); }

  /// The digests of its workflow and of its contract, as amended.
  const std::string& definition() const {
    return place->has_amendment() ? place->amendment().definition() : origin->definition();
  }
  const std::string& contract() const {
    return place->has_amendment() ? place->amendment().contract() : origin->contract();
  }

  /// The innermost current state, and which visit to it this is.
  const std::string& at() const;
  std::uint32_t visit() const { return visits[at()].count(); }
};

/// A fact that is written once and looked up by its key.
struct memo {
  std::string key;
  std::string content;
};

/// The keys of a Receipt, of each Subject that the run has had, and of a Failure that stands.
std::string receipt_key(const v1::Actor& by, std::string_view request_id);
std::string subject_key(std::string_view digest);
std::string failure_key(const state& run, std::string_view subject, std::string_view claim);

/// The keys of a fan's list and of each element's result, and of the ChildWork that has a subject.
std::string list_key(const v1::Fan& of);
std::string element_key(const v1::Fan& of, std::uint64_t index);
/// With no base, that of the latest child to make this subject out of another.
std::string child_key(std::string_view subject, std::string_view base);
/// That of the ChildWork of the latest child with this call.
std::string call_key(std::string_view call);

/// What a child tells its parent of its work.
v1::ChildWork work_of(const state& run);

/// The memo of an idea is never looked up. It is the stream's latest word on that idea, for the
/// team's list; or nothing, once the idea has gone to another stream.
inline constexpr std::string_view idea_memos = "i";

/// Nor are those of threads, which are for an index too: the thread, a NUL, and a place in it.
inline constexpr std::string_view thread_memos = "t";
/// Those of spending are SpendRows to add to the team's: the day, the workflow and the model, with
/// NULs between.
inline constexpr std::string_view spend_memos = "$";
/// Nor are those of the artifacts that a stream names: the kind of reference, and the digest. With
/// nothing after it, this is the event that erased it.
inline constexpr std::string_view reference_memos = "n";
/// Such as 2030-01-31, in UTC.
std::string day_of(time_us time);
/// It is there once a token has been revoked.
std::string revoked_key(std::string_view hash);

/// The key of the mail that one request took out of a mailbox.
std::string popped_key(const v1::Actor& by, std::string_view request_id);
/// It is there once a mailbox has had mail from the operator in a thread.
std::string heard_key(std::string_view address, std::string_view thread);
/// The key of the incarnation that an event started.
std::string incarnation_key(std::uint64_t sequence);

/// Digits that sort as their numbers do. A letter's name starts with those of its event.
std::string sortable(std::uint64_t number, std::size_t digits = 12);

/// The id of a question or of mail, and the stream that gave an id (empty if it is no such id).
std::string question_id(std::string_view run_id, std::uint64_t sequence);
std::string_view run_asking(std::string_view question);

/// The waivers that hold for the current subject.
std::vector<v1::Waiver> waivers_of(const state& run);

/// In place of a digest: artifacts that stem from several subjects.
inline constexpr std::string_view other_subject = "other";
/// The subject that two sets of artifacts were made on. An empty one stands for no artifacts.
std::string common_subject(const std::string& left, const std::string& right);

/// A task's latest result, or an empty one. What it did on the base counts only while measuring.
const v1::TaskFinished& result_of(const state& run, std::string_view task);

bool is_unfinished(const v1::TaskRow& task);
bool awaits_child(const v1::TaskRow& task);

/// When the run next needs a `tick`, or zero.
time_us wake_time(const state& run);

}  // namespace stet::run
