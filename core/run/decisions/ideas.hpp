#pragma once

#include "core/run/transaction.hpp"

/// The ideas that a run holds, and that its decider may take (docs/editor.md).
namespace stet::run {

status offer_to_run(transaction& txn, const ideas::offer_idea& command);
status change_runs_idea(transaction& txn, const v1::ChangeIdeaRequest& change);
void record_ideas(transaction& txn, const std::vector<v1::Idea>& offered, const v1::Actor& author);
/// Sends the lowest ranked ideas to the team's queue, if the run has too many.
void spill_ideas(transaction& txn);
/// The run's open ideas with these ids, as they are once taken.
result<std::vector<v1::Idea>> ideas_to_take(const transaction& txn,
                                            const std::vector<std::string>& ids);

}  // namespace stet::run
