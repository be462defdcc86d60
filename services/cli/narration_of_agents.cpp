// The events of the operating layer, in words.

#include "base/text.hpp"
#include "base/words.hpp"
#include "services/cli/narration.hpp"

namespace stet::cli {
namespace {

std::string name_of(const v1::Mail& mail) { return cat("the ", word(mail.kind()), " ", mail.id()); }

narrated narrate(const v1::MailArrived& arrived) {
  const v1::Mail& mail = arrived.mail();
  return {{cat(mail.to(), " gets ", name_of(mail), " from ", mail.from(),
               because(clip(mail.body().text(), 100))),
           arrived.for_person() ? tone::wary : tone::none}};
}

narrated narrate(const v1::AgentObserved& observed) {
  const v1::Sighting& seen = observed.seen();
  if (!observed.stale().empty())
    return {{cat(observed.agent(), " is stale: ", observed.stale()), tone::bad}};
  const bool is_blocked = seen.state() == v1::Sighting::STATE_BLOCKED;
  return {{cat(observed.agent(), " is ",
               seen.state() == 0 ? "as it was"
                                 : cat(word(seen.state()), " (", word(seen.source()), ")"),
               because(seen.detail())),
           is_blocked ? tone::wary : tone::dim},
          is_blocked};
}

narrated narrate(const v1::AgentStarted& started) {
  const std::string& address = started.agent().address();
  return {{cat(address, " starts on ", started.terminal().host(), " as incarnation ",
               started.agent().incarnation(), "; join it with `stet attach ", address, "`")}};
}

narrated narrate(const v1::ReviewDrawn& draw) {
  return {{cat(draw.run(), draw.drawn() ? " is" : " is not",
               " drawn for a second review: the chance was ", rounded(draw.chance()),
               " and the roll ", rounded(draw.roll()))}};
}

}  // namespace

narrated narrate_operation(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kMailSent: {
      const v1::Mail& mail = event.mail_sent().mail();
      return aside(cat(mail.from(), " sends ", name_of(mail), " to ", mail.to()));
    }
    case v1::Event::kMailArrived: return narrate(event.mail_arrived());
    case v1::Event::kMailRefused:
      return aside(cat(event.mail_refused().id(), " is refused: ", event.mail_refused().reason()));
    case v1::Event::kMailRead:
      return aside(cat(event.mail_read().agent(), " reads ", first_few(event.mail_read().ids())));
    case v1::Event::kMailExpired:
      return aside(cat(event.mail_expired().id(), " expires: ", event.mail_expired().reason()));
    case v1::Event::kMailDied:
      return {{cat(name_of(event.mail_died().letter().mail()),
                   " is a dead letter: ", event.mail_died().letter().reason()),
               tone::wary}};
    case v1::Event::kDeadLetterDropped:
      return aside(cat("the dead letter ", event.dead_letter_dropped().id(), " is dropped"));
    case v1::Event::kRequestOverdue:
      return {{cat("the request ", event.request_overdue().id(), " is overdue"), tone::wary}};
    case v1::Event::kObligationClosed: {
      const v1::ObligationClosed& closed = event.obligation_closed();
      return aside(cat("the request ", closed.obligation().id(), " is ", word(closed.how()),
                       because(closed.reason())));
    }
    case v1::Event::kAgentStarted: return narrate(event.agent_started());
    case v1::Event::kAgentObserved: return narrate(event.agent_observed());
    case v1::Event::kAgentStopRequested:
      return aside(cat(event.agent_stop_requested().agent(),
                       " is to stop: ", event.agent_stop_requested().reason()));
    case v1::Event::kAgentEnded:
      return {
          {cat(event.agent_ended().agent(), " ends: ", event.agent_ended().reason()), tone::wary},
          event.agent_ended().lost()};
    case v1::Event::kPromptQueued: {
      const v1::PromptQueued& queued = event.prompt_queued();
      return aside(cat("prompt ", queued.prompt().id(), " is queued for ", queued.agent(),
                       because(clip(queued.prompt().text().text(), 100))));
    }
    case v1::Event::kPromptMoved: {
      const v1::PromptMoved& moved = event.prompt_moved();
      return aside(cat("prompt ", moved.id(), " is ",
                       moved.status() == v1::Prompt::STATUS_TYPING      ? "being typed"
                       : moved.status() == v1::Prompt::STATUS_SUBMITTED ? "submitted"
                                                                        : "not submitted",
                       because(moved.reason())));
    }
    case v1::Event::kWorkRecorded:
      return {
          {cat(event.work_recorded().run(), " has ended ", word(event.work_recorded().outcome()))}};
    case v1::Event::kReviewsSet:
      return {{event.reviews_set().has_rate()
                   ? "the least chance of a second review is " + rounded(event.reviews_set().rate())
                   : "second reviews are off"}};
    case v1::Event::kReviewDrawn: return narrate(event.review_drawn());
    case v1::Event::kReviewGiven:
      return {{cat(event.review_given().run(), event.review_given().passed() ? " passes" : " fails",
                   " its second review", because(event.review_given().reason()))}};
    default: return narrate_administration(event);
  }
}

}  // namespace stet::cli
