#include "core/stream/refusals.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/stream/key.hpp"

namespace stet::stream {

error no_such_stream(std::string_view id) {
  if (!is_run(id))
    return fail(errc::not_found, "the stream `", clip(id, 200), "` has no events",
                kind_of(id) == kind::agent ? "; `stet agent list` shows the agents" : "");
  return fail(errc::not_found, "there is no run `", clip(id, 200), "`; `stet list` shows them");
}

error refusal_of_erased(std::string_view id) {
  return fail(errc::failed_precondition, "the run `", id, "` has been erased; `stet log ", id,
              "` shows what is left");
}

error refusal_of_ended(std::string_view id, const v1::PlaceRow& place) {
  if (place.erased()) return refusal_of_erased(id);
  return fail(errc::failed_precondition, "the run `", id, "` has ended (",
              word(place.end().outcome()), "), and an end is final; go on from it with `stet fork ",
              id, "`");
}

error attempt_is_over() {
  return fail(errc::unauthenticated, "this task's attempt is over, and its token with it");
}

error refusal_of(const v1::SignalIgnored& ignored) {
  return fail(ignored.forbidden() ? errc::permission_denied : errc::failed_precondition, "`",
              ignored.event(), "` was ignored: ", ignored.reason());
}

error refusal_of(const v1::MailRefused& refused) {
  return fail(errc::failed_precondition, word(refused.cause()), ": ", refused.reason());
}

}  // namespace stet::stream
