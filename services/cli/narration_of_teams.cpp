// The events of a team's own stream, in words.

#include "base/text.hpp"
#include "base/units.hpp"
#include "base/words.hpp"
#include "core/team/rights.hpp"
#include "services/cli/narration.hpp"

namespace stet::cli {
namespace {

std::string what_happened(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kTeamCreated: return "makes the team";
    case v1::Event::kShareSet:
      return cat("sets the most share to ", event.share_set().most_share());
    case v1::Event::kPolicyApplied:
      return "applies a policy with " +
             counted(event.policy_applied().policy().members_size(), "member");
    case v1::Event::kTokenIssued: {
      const v1::Token& token = event.token_issued().token();
      return cat("issues the token ", team::id_of(token), " to ", token.principal(), ", until ",
                 format_time(token.expires_us()).substr(0, 10));
    }
    case v1::Event::kTokenRevoked: {
      const v1::TokenRevoked& revoked = event.token_revoked();
      return cat("revokes the token ", revoked.hash().substr(0, 12), " of ", revoked.principal(),
                 because(revoked.reason()));
    }
    case v1::Event::kWorkflowPublished:
      return cat("publishes ", event.workflow_published().workflow().name(), "@",
                 event.workflow_published().workflow().version());
    case v1::Event::kScheduleSet: {
      const v1::Schedule& set = event.schedule_set().schedule();
      return cat("sets the schedule ", set.name(), " to start ", set.workflow(), " at `",
                 set.cron(), "`");
    }
    case v1::Event::kScheduleRemoved:
      return "removes the schedule " + event.schedule_removed().name();
    default: return "";
  }
}

}  // namespace

narrated narrate_administration(const v1::Event& event) {
  if (const v1::ScheduleFired& fired = event.schedule_fired(); event.has_schedule_fired())
    return {{cat(fired.run(), " is ", word(fired.stage()), because(fired.reason())),
             fired.reason().empty() ? tone::dim : tone::wary}};
  if (const v1::WebhookCalled& called = event.webhook_called(); event.has_webhook_called())
    return {{cat("the webhook ", called.name(), " takes ",
                 counted(called.delivered_size(), "request"), because(called.fault())),
             called.fault().empty() ? tone::dim : tone::wary}};
  if (const std::string what = what_happened(event); !what.empty())
    return {{cat(event.by().name(), " ", what)}};
  return {{"an event that this Stet does not know; upgrade it", tone::wary}};
}

}  // namespace stet::cli
