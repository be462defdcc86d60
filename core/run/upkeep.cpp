// What time and a run's end do to mail, obligations and terminals; and what people do about it.

#include "core/run/upkeep.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/address.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/operating.hpp"

namespace stet::run {
namespace {

using entry = v1::Obligation;

/// Work that was not accepted is worth asking its author about.
constexpr duration lingers_for = std::chrono::days(1);

time_us due_time(const state& run, const v1::MailRow& row) {
  if (row.for_person()) return 0;
  if (run.ended()) return run.place->ended_us();
  if (!operations::can_die_unread(row.mail())) return 0;
  return later(row.mail().sent_us(), std::chrono::milliseconds(row.mail().expires_after_ms()));
}

time_us due_time(const state& run, const v1::ObligationRow& row) {
  const entry& open = row.obligation();
  if (open.stage() == entry::STAGE_ANSWERING) return 0;
  if (run.ended()) return run.place->ended_us();
  return open.side() == entry::SIDE_REQUESTER && !open.overdue() ? open.due_us() : 0;
}

time_us due_time(const state& /*run*/, const v1::Prompt& prompt) {
  return prompt.status() == v1::Prompt::STATUS_QUEUED ? prompt.deadline_us() : 0;
}

time_us due_time(const state& run, const v1::AgentRow& row) {
  const bool is_left = row.alive() ? !row.stopping() : !row.latest().stale().empty();
  if (!run.ended() || !is_left) return 0;
  return later(run.place->ended_us(), is_done_with_agents(run) ? duration() : lingers_for);
}

void act_on(draft& to, const v1::MailRow& row) {
  v1::MailExpired expired;
  expired.set_agent(row.mail().to());
  expired.set_id(row.mail().id());
  const std::chrono::milliseconds allowed(row.mail().expires_after_ms());
  expired.set_reason(
      cat("`", row.mail().to(), "` had not read it ",
          to.run().ended() ? "when its run ended" : "after " + format_duration(allowed)));
  to.record(std::move(expired));
}

void act_on(draft& to, const v1::ObligationRow& row) {
  const entry& open = row.obligation();
  if (open.stage() == entry::STAGE_OPEN && !to.run().ended()) {
    v1::RequestOverdue overdue;
    overdue.set_id(open.id());
    to.record(std::move(overdue));
    return;
  }
  const bool is_twin_here =
      operations::stream_for(operations::counterpart_of(open)) == to.with().key.id;
  to.record(closing(open, v1::ObligationClosed::HOW_LAPSED,
                    to.run().ended() ? cat("the run of `", operations::holder_of(open), "` ended")
                                     : "no verdict was given",
                    open.stage() == entry::STAGE_OPEN && !is_twin_here));
}

void act_on(draft& to, const v1::AgentRow& row) {
  const std::string reason = cat("its run ended ", word(to.run().place->end().outcome()));
  if (row.alive() && !row.latest().silent()) {
    v1::AgentStopRequested stop;
    stop.set_agent(row.name());
    stop.set_reason(reason);
    to.record(std::move(stop));
  } else {
    v1::AgentEnded ended;
    ended.set_agent(row.name());
    ended.set_reason(reason);
    to.record(std::move(ended));
  }
}

template <class Row>
bool is_due(const draft& to, const Row& row) {
  const time_us due = due_time(to.run(), row);
  return due != 0 && due <= to.now() && !to.is_full();
}

template <class Row>
void act_on_due(draft& to, table<Row> state::* part) {
  // One row's event may take another away.
  for (const auto& row : table(to.run().*part)) {
    if (is_due(to, *row) && (to.run().*part).find(row->name()) != nullptr) act_on(to, *row);
  }
}

}  // namespace

time_us upkeep_time(const state& run) {
  time_us earliest = 0;
  const auto consider = [&](const auto& row) {
    const time_us due = due_time(run, row);
    if (due != 0 && (earliest == 0 || due < earliest)) earliest = due;
  };
  for (const auto& row : run.unread) consider(*row);
  for (const auto& row : run.ledger) consider(*row);
  for (const auto& row : run.agents) {
    consider(*row);
    std::ranges::for_each(row->prompts(), consider);
  }
  // What a full batch left over is due anew, and so is noticed.
  return earliest == 0 ? 0 : std::max(earliest, run.head->updated_us());
}

bool is_done_with_agents(const state& run) {
  const v1::Outcome outcome = run.place->end().outcome();
  return outcome == v1::OUTCOME_ACCEPTED || outcome == v1::OUTCOME_CANCELLED || run.place->erased();
}

void keep_up(draft& to) {
  act_on_due(to, &state::unread);
  act_on_due(to, &state::ledger);
  act_on_due(to, &state::agents);
  for (const auto& agent : table(to.run().agents)) {
    for (const v1::Prompt& prompt : agent->prompts()) {
      if (!is_due(to, prompt)) continue;
      v1::PromptMoved moved;
      moved.set_agent(agent->name());
      moved.set_id(prompt.id());
      moved.set_status(v1::Prompt::STATUS_NOT_SUBMITTED);
      moved.set_reason(
          cat("it was still ", word(agent->latest().seen().state()), " when the time was up"));
      to.record(std::move(moved));
    }
  }
}

const v1::NoticeRow* find_notice(const state& run, const std::string& question) {
  const auto found = std::ranges::find_if(
      run.notices, [&](const auto& row) { return row->question().id() == question; });
  return found != run.notices.end() ? &**found : nullptr;
}

status answer_notice(draft& to, const v1::Question& notice, const respond& asked) {
  std::vector<std::string> names(notice.options_size());
  std::ranges::transform(notice.options(), names.begin(), &v1::Question::Option::name);
  if (std::ranges::count(names, asked.event) == 0)
    return fail(errc::failed_precondition, "`", asked.event, "` is no answer to `", notice.id(),
                "`", suggest(asked.event, names));
  if (asked.event == "reply") {
    if (trim(asked.reason).empty()) return invalid("give the reply's text, with --reason");
    operate<v1::SendMailRequest> reply;
    reply.request.set_as(notice.agent());
    reply.request.set_reply_to(notice.mail());
    reply.request.set_text(asked.reason);
    return on(to, reply);
  }
  if (notice.kind() == v1::Question::KIND_MAIL) {
    v1::MailRead read;
    read.set_agent(notice.agent());
    read.add_ids(notice.mail());
    to.record_asked(std::move(read), notice.role());
  } else if (notice.kind() == v1::Question::KIND_REVIEW) {
    v1::ReviewGiven given;
    given.set_question(notice.id());
    given.set_run(notice.run());
    given.set_passed(asked.event == "pass");
    given.set_reason(clip(asked.reason, 2000));
    to.record_asked(std::move(given));
  } else {
    v1::QuestionAnswered answered;
    answered.set_question(notice.id());
    answered.set_event(asked.event);
    answered.set_reason(clip(asked.reason, 2000));
    to.record_asked(std::move(answered));
  }
  return {};
}

}  // namespace stet::run
