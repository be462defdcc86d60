#include "core/ideas/idea_queue.hpp"

#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/stream/decide.hpp"
#include "core/stream/refusals.hpp"

namespace stet::ideas {
namespace {

using transaction = stream::transaction_on<state>;

constexpr std::size_t most_in_the_queue = 10'000;

status offer_to_team(transaction& txn, const offer_idea& command) {
  STET_TRY(check(command.idea));
  if (command.sender) return stream::attempt_is_over();
  if (txn.current().ideas.size() >= most_in_the_queue)
    return fail(errc::resource_exhausted, "the team has ", most_in_the_queue,
                " open ideas; drop some with `stet idea drop`");
  record_offer(txn, txn.current().ideas, command.idea, txn.sender(),
               std::max(txn.next_sequence(), txn.current().numbers->highest() + 1));
  return {};
}

status change_teams_idea(transaction& txn, const v1::ChangeIdeaRequest& change) {
  return change_idea(txn, txn.current().ideas, change);
}

/// Ideas that a run gives up cannot be refused, so the least make room.
void take_from_run(transaction& txn, const v1::IdeasReceived& arrived) {
  const open_ideas& open = txn.current().ideas;
  receive_ideas(txn, open, arrived);
  if (open.size() <= most_in_the_queue) return;
  const std::vector<v1::Idea> all = best_of(open, SIZE_MAX);
  for (const v1::Idea& least : std::views::drop(all, most_in_the_queue)) {
    v1::IdeaClosed closed;
    v1::Idea& idea = *closed.mutable_idea() = least;
    idea.set_status(v1::Idea::STATUS_DROPPED);
    idea.set_reason(cat("the team had ", most_in_the_queue, " better ones open"));
    txn.record(std::move(closed));
  }
}

void hand_over_ideas(transaction& txn, const v1::IdeasRequested& wanted) {
  v1::IdeasSent sent;
  sent.set_to(txn.sender().name());
  sent.set_answers_request(true);
  for (const std::string& id : wanted.ids()) {
    if (txn.current().ideas.find(id) != nullptr && std::ranges::count(sent.ids(), id) == 0)
      sent.add_ids(id);
  }
  txn.record_as_sender(std::move(sent));
}

status receive_from_run(transaction& txn, const stream::receive& command) {
  const v1::Letter& letter = command.letter;
  if (letter.has_ideas_requested()) hand_over_ideas(txn, letter.ideas_requested());
  if (letter.has_ideas()) take_from_run(txn, letter.ideas());
  stream::log_letter(txn, letter);
  return {};
}

status take_back_refused(transaction& txn, const stream::delivered& command) {
  return stream::conclude_letters(txn, command, [&](const v1::Letter& letter, const auto& refusal) {
    if (!refusal.empty()) take_from_run(txn, letter.ideas());
  });
}

using commands = stream::handlers<stream::pass_time, receive_from_run, take_back_refused,
                                  stream::take_in_event, offer_to_team, change_teams_idea>;

}  // namespace

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context) {
  return stream::decide_by<transaction, commands>(current, action, context);
}

void evolve(state& current, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{{current, event, entries}, current.ideas};
  unlist_delivered(step);
  stream::apply_envelope(step);
  apply_event(step);
  const auto note_number = [&](const v1::Idea& idea) {
    if (const auto number = number_in<std::uint64_t>(idea.id());
        number > current.numbers->highest())
      current.numbers.edit().set_highest(*number);
  };
  note_number(event.idea_offered().idea());
  std::ranges::for_each(event.ideas_received().ideas(), note_number);
}

}  // namespace stet::ideas
