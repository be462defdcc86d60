#include "services/server/jobs/schedules.hpp"

#include "base/text.hpp"
#include "core/team/rights.hpp"
#include "core/value/payload.hpp"
#include "os/system.hpp"
#include "services/api/calendar.hpp"
#include "stet/v1/peers.pb.h"

namespace stet::server {
namespace {

using fired = v1::ScheduleFired;

bool may_pass(const error& reason) {
  return reason.code == errc::unavailable || reason.code == errc::resource_exhausted;
}

class firing {
 public:
  firing(const loopback_client& loopback, const std::string& team, const v1::Policy& policy,
         const v1::TeamRow::Timetable& own)
      : loopback_(loopback),
        team_(team),
        policy_(policy),
        own_(own),
        schedule_(own.schedule()),
        next_(own.latest()) {}

  status go_on() && {
    if (next_.stage() != fired::STAGE_DUE) {
      const time_us due = STET_TRY(api::latest_firing(schedule_, own_.since_us(), os::now()));
      if (due == 0) return {};
      std::string time = format_time(due).substr(0, 19);
      std::erase_if(time, [](char each) { return each == '-' || each == ':'; });
      next_.set_name(schedule_.name());
      next_.set_due_us(due);
      next_.set_run(cat(schedule_.name(), "-", time, "Z"));
      STET_TRY(note(fired::STAGE_DUE, ""));
    }
    status started = start();
    if (!started && may_pass(started.failure())) return started;
    return started ? note(fired::STAGE_STARTED, "")
                   : note(fired::STAGE_SKIPPED, started.failure().message);
  }

 private:
  template <class Response, class Request>
  result<Response> call(const Request& request) const {
    return loopback_.call<Response>(team_, request, "schedule:" + schedule_.name());
  }

  status note(fired::Stage stage, const std::string& reason) {
    next_.set_stage(stage);
    next_.set_reason(clip(reason, 500));
    v1::NoteRequest request;
    request.set_request_id(os::random_hex());
    *request.mutable_fired() = next_;
    STET_TRY(call<v1::NoteResponse>(request));
    return {};
  }

  status clear_the_way() const {
    if (own_.run().empty() || schedule_.overlap() == v1::Schedule::OVERLAP_ALLOW) return {};
    v1::GetRequest look;
    look.set_run(own_.run());
    const v1::Run last = STET_TRY(call<v1::GetResponse>(look)).run();
    if (last.outcome() != v1::OUTCOME_UNSPECIFIED) return {};
    if (schedule_.overlap() == v1::Schedule::OVERLAP_REPLACE && !last.cancelling()) {
      v1::CancelRequest cancel;
      cancel.set_request_id(next_.run());
      cancel.set_run(last.id());
      cancel.set_reason(cat("its schedule replaces it with `", next_.run(), "`"));
      best_effort(call<v1::CancelResponse>(cancel));
    }
    return fail(schedule_.overlap() == v1::Schedule::OVERLAP_SKIP ? errc::failed_precondition
                                                                  : errc::unavailable,
                "`", last.id(), "` was still open");
  }

  result<std::string> input() const {
    const v1::Artifact* large = artifact_of(schedule_.input());
    if (large == nullptr) return schedule_.input().json();
    v1::ReadRequest request;
    request.add_ranges()->set_digest(large->digest());
    std::string whole;
    for (; whole.size() < large->size(); request.mutable_ranges(0)->set_offset(whole.size())) {
      const std::string piece = STET_TRY(call<v1::ReadResponse>(request)).pieces(0).data();
      if (piece.empty())
        return fail(errc::data_loss, "its input is damaged; set the schedule again");
      whole += piece;
    }
    return whole;
  }

  status start() const {
    if (own_.is_revoked() || !team::may_operate(policy_, schedule_.sponsor()))
      return fail(errc::permission_denied,
                  "whoever set the schedule has lost the token or the right to; set it again");
    STET_TRY(clear_the_way());
    v1::StartRequest request;
    request.set_request_id(next_.run());
    request.set_id(next_.run());
    request.set_named(schedule_.workflow());
    request.set_input_json(STET_TRY(input()));
    request.set_base(schedule_.base());
    request.set_priority(schedule_.priority());
    STET_TRY(call<v1::StartResponse>(request));
    return {};
  }

  const loopback_client& loopback_;
  const std::string& team_;
  const v1::Policy& policy_;
  const v1::TeamRow::Timetable& own_;
  const v1::Schedule& schedule_;
  fired next_;
};

constexpr duration longest_turn = std::chrono::milliseconds(200);

bool is_due(const v1::TeamRow::Timetable& own) {
  const result<time_us> next = api::next_firing(own.schedule(), own.since_us());
  return own.latest().stage() == fired::STAGE_DUE || (next && *next <= os::now());
}

}  // namespace

void fire_schedules(const loopback_client& loopback) {
  for (const auto& [team, settings] : loopback.own_teams()) {
    std::vector<const v1::TeamRow::Timetable*> all;
    for (const auto& row : settings.starting_with(team::schedule_rows))
      all.push_back(&row->timetable());
    // A team with many gets only its turn, which goes to those that have waited longest.
    std::ranges::sort(all, {}, &v1::TeamRow::Timetable::since_us);
    duration used{};
    for (auto next = all.begin(); next != all.end() && used < longest_turn; ++next) {
      if (!is_due(**next)) continue;
      const time_us began = os::now();
      // What fails is still due the next time.
      best_effort(firing(loopback, team, team::policy_in(settings), **next).go_on());
      used += duration(os::now() - began);
    }
  }
}

}  // namespace stet::server
