#pragma once

#include "core/stream/withheld.hpp"

namespace stet::audit {

/// Gives the derived event what the server chose, or knew, and no command holds.
void take_servers_facts(v1::Event& derived, const v1::Event& recorded);

/// The first field in which a recorded event differs from the one that the rules give, if any.
/// Every field counts, but for those that the schema marks as `wording`.
result<std::optional<std::string>> difference(const v1::Event& recorded, const v1::Event& derived,
                                              const stream::artifact_fetcher& fetch);

/// Makes the derived event the recorded one, if only their wording differs.
void adopt_wording(v1::Event& derived, const v1::Event& recorded,
                   const stream::artifact_fetcher& fetch);

/// The start of a run or of a fork; empty for any other event.
inline const v1::RunStarted& origin_in(const v1::Event& event) {
  return event.has_run_forked() ? event.run_forked().origin() : event.run_started();
}

/// Such as "`task_finished` of `lint`".
std::string title_of(const v1::Event& event);

}  // namespace stet::audit
