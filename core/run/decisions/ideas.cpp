#include "core/run/decisions/ideas.hpp"

#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/attempts/assignment.hpp"

namespace stet::run {
namespace {

constexpr std::size_t most_in_a_run = 100;

constexpr std::size_t most_taken = 20;

}  // namespace

status offer_to_run(transaction& txn, const ideas::offer_idea& command) {
  STET_TRY(ideas::check(command.idea));
  if (command.sender && !is_running(txn.run(), *command.sender)) return stream::attempt_is_over();
  if (txn.run().ended())
    return fail(errc::failed_precondition,
                "the run has ended; leave out --run, and the team gets the idea");
  v1::Actor author = txn.sender();
  if (command.sender) author.set_role(txn.run().tasks[command.sender->task()].queued().role());
  ideas::record_offer(txn, txn.run().ideas, command.idea, author, txn.next_sequence());
  spill_ideas(txn);
  return {};
}

status change_runs_idea(transaction& txn, const v1::ChangeIdeaRequest& change) {
  return ideas::change_idea(txn, txn.run().ideas, change);
}

void record_ideas(transaction& txn, const std::vector<v1::Idea>& offered, const v1::Actor& author) {
  for (const v1::Idea& each : offered)
    txn.record(ideas::describe_offer(txn, txn.run().ideas, each, author, txn.next_sequence()),
               author);
}

void spill_ideas(transaction& txn) {
  if (txn.run().ideas.size() <= most_in_a_run) return;
  const std::vector<v1::Idea> all = ideas::best_of(txn.run().ideas, SIZE_MAX);
  v1::IdeasSent sent;
  for (const v1::Idea& each : std::views::drop(all, most_in_a_run)) sent.add_ids(each.id());
  txn.record(std::move(sent));
}

result<std::vector<v1::Idea>> ideas_to_take(const transaction& txn,
                                            const std::vector<std::string>& ids) {
  if (ids.size() > most_taken)
    return invalid("at most ", most_taken, " ideas can be taken at once");
  std::vector<v1::Idea> taken;
  for (const std::string& id : ids) {
    const v1::IdeaRow* row = txn.run().ideas.find(id);
    if (row == nullptr) return ideas::not_open(txn, id);
    if (std::ranges::count(taken, id, &v1::Idea::id) == 0)
      taken.emplace_back(row->idea()).set_status(v1::Idea::STATUS_TAKEN);
  }
  return taken;
}

}  // namespace stet::run
