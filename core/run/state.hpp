#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "core/rule_set.hpp"
#include "core/run/commands.hpp"
#include "core/stream/rows.hpp"
#include "stet/v1/state.pb.h"

namespace stet::run {

/// A child's id is its parent's, a plus and a number.
std::string_view root_of(std::string_view run_id);

/// The run's parent; empty for a root.
std::string_view parent_of(std::string_view run_id);

/// What `decide` takes from outside for a run.
struct context : stream::context {
  /// With the run's plans.
  const workflow::model& flow;
};

/// The aggregate of a run: what its events add up to. Its size follows the workflow's.
struct state : mail::state {
  static constexpr stream::kind kind = stream::kind::run;
  using action = run::action;
  using context = run::context;

  shared_row<v1::RunStarted> origin;
  shared_row<v1::PlaceRow> place;
  shared_row<v1::ReviewRow> review;
  table<v1::VisitsRow> visits;
  table<v1::Variable> vars;
  table<v1::TaskRow> tasks;
  table<v1::EvidenceRow> evidence;
  /// What was measured on the base.
  table<v1::EvidenceRow> references;
  table<v1::ClaimRow> claims;
  table<v1::SessionRow> sessions;
  ideas::open_ideas ideas;
  /// How its agents have done so far, for the team's track record.
  table<v1::TrackRow> tracks;

  static void each_part(auto visit) {
    mail::state::each_part(visit);
    visit('o', &state::origin);
    visit('p', &state::place);
    visit('j', &state::review);
    visit('n', &state::visits);
    visit('v', &state::vars);
    visit('t', &state::tasks);
    visit('e', &state::evidence);
    visit('r', &state::references);
    visit('k', &state::claims);
    visit('a', &state::sessions);
    visit('i', &state::ideas);
    visit('x', &state::tracks);
  }

  /// The run as the rules of mail and of terminals see it.
  mail::host host(const workflow::model* flow = nullptr) const {
    return {*this, &*place, &tasks, flow};
  }

  bool is_child() const { return origin->has_lineage(); }
  bool is_verification() const { return !origin->proposal().empty(); }
  rule_set rules() const { return rules_of(origin->rules()); }
  bool ended() const { return place->has_end(); }
  bool paused() const { return head->paused_us() != 0; }
  bool cancelling() const { return place->has_cancel() && !ended(); }

  /// Whether tasks may begin and the matrix may move.
  bool moving() const {
    return exists() && !ended() && !paused() && !cancelling() && !head->inheriting();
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

/// The keys of the facts about each Subject that the run has had, and each Failure that stands.
std::string subject_key(std::string_view digest);
std::string failure_key(const state& run, std::string_view subject, std::string_view claim);

/// The keys of the facts that hold a `for_each` task's list, and one element's result.
std::string list_key(const v1::Fan& fan);
std::string element_key(const v1::Fan& fan, std::uint64_t index);
/// The key of the ChildWork that made `subject` out of `base`. With no base, that of the latest
/// child to make it out of any other.
std::string child_key(std::string_view subject, std::string_view base);
/// The key of the ChildWork of the latest child with this call.
std::string call_key(std::string_view call);

/// What a child tells its parent of its work.
v1::ChildWork work_of(const state& run);

/// The day in UTC, such as 2030-01-31.
std::string day_of(time_us time);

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
