#include "services/narration/phrases.hpp"

#include "base/text.hpp"
#include "base/words.hpp"

namespace stet::narration {

std::string because(const std::string& reason) { return reason.empty() ? "" : ": " + reason; }

tone tone_of(v1::Outcome outcome) {
  return outcome == v1::OUTCOME_ACCEPTED   ? tone::good
         : outcome == v1::OUTCOME_REJECTED ? tone::bad
                                           : tone::wary;
}

tone tone_of(v1::Verdict verdict) {
  return verdict == v1::VERDICT_PASSED   ? tone::good
         : verdict == v1::VERDICT_FAILED ? tone::bad
                                         : tone::wary;
}

tone tone_of(v1::TaskStatus status) {
  switch (status) {
    case v1::TASK_STATUS_JOINING:
    case v1::TASK_STATUS_RUNNING: return tone::bold;
    case v1::TASK_STATUS_HELD:
    case v1::TASK_STATUS_RETRYING: return tone::wary;
    case v1::TASK_STATUS_FAILED: return tone::bad;
    case v1::TASK_STATUS_SUCCEEDED: return tone::none;
    default: return tone::dim;
  }
}

std::string status_of(v1::TaskStatus status, const std::string& reason) {
  if (status == v1::TASK_STATUS_JOINING) return "running";
  return status == v1::TASK_STATUS_SUCCEEDED && !reason.empty() ? "finished" : word(status);
}

std::string spend_of(const v1::Spend& spent) {
  const std::string tokens = spent.tokens() > 0 ? counted(spent.tokens(), "token") : "";
  return spent.usd() > 0 ? cat(dollars(spent.usd()), tokens.empty() ? "" : ", ", tokens) : tokens;
}

std::string tally_of(const v1::Fan& fan) {
  return cat(fan.succeeded(), " of ", fan.count(), " done",
             fan.failed() > 0 ? cat(", ", fan.failed(), " failed") : "",
             fan.skipped() > 0 ? cat(", ", fan.skipped(), " skipped") : "");
}

}  // namespace stet::narration
