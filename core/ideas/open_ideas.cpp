#include "core/ideas/open_ideas.hpp"

#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/stream/cause.hpp"

namespace stet::ideas {
namespace {

bool is_queue(const stream::transaction& txn) { return txn.key().kind == stream::kind::ideas; }

/// The idea as it will stand here.
v1::Idea settle(const stream::transaction& txn, const open_ideas& open, v1::Idea idea) {
  for (const auto& row : open) {
    if (have_same_title(row->idea(), idea)) return merge(row->idea(), idea);
  }
  idea.set_holder(is_queue(txn) ? "" : txn.key().id);
  return idea;
}

}  // namespace

v1::IdeaOffered describe_offer(const stream::transaction& txn, const open_ideas& open,
                               v1::Idea idea, const v1::Actor& author, std::uint64_t number) {
  if (!is_queue(txn)) idea.set_run(txn.key().id);
  idea.set_id(cat(idea.run(), is_queue(txn) ? "" : "/", number));
  idea.set_status(v1::Idea::STATUS_OPEN);
  *idea.mutable_by() = author;
  idea.set_offered_us(txn.now());
  idea.set_votes(1);
  v1::IdeaOffered offered;
  *offered.mutable_idea() = settle(txn, open, std::move(idea));
  return offered;
}

void record_offer(stream::transaction& txn, const open_ideas& open, const v1::Idea& idea,
                  const v1::Actor& author, std::uint64_t number) {
  v1::IdeaOffered offered = describe_offer(txn, open, idea, author, number);
  if (offered.idea().votes() > 1) *txn.logged_command().mutable_offer_idea() = idea;
  txn.record_as_sender(std::move(offered), author.role());
}

error not_open(const stream::transaction& txn, const std::string& id) {
  const auto carries_it = [&](const auto& letter) {
    return std::ranges::count(letter->ideas().ideas(), id, &v1::Idea::id) > 0;
  };
  return fail(errc::not_found, "the idea `", clip(id, 200), "` ",
              std::ranges::any_of(txn.common().outbox, carries_it) ? "has just moved; try again"
              : is_queue(txn)
                  ? "is not open in the team's queue; `stet idea list` shows where each stands"
                  : "is not open in this run; `stet idea list` shows where each stands, and `stet "
                    "idea give` brings it one of the team's");
}

status change_idea(stream::transaction& txn, const open_ideas& open,
                   const v1::ChangeIdeaRequest& change) {
  *txn.logged_command().mutable_change_idea() = stream::as_logged(change);
  const v1::IdeaRow* row = open.find(change.id());
  if (row == nullptr) return not_open(txn, change.id());
  if (change.has_give()) {
    if (!is_queue(txn))
      return fail(errc::failed_precondition, "the run `", txn.key().id,
                  "` has that idea until it ends");
    v1::IdeasSent sent;
    sent.add_ids(change.id());
    sent.set_to(change.give());
    txn.record_as_sender(std::move(sent));
    return {};
  }
  if (!change.has_promote() && trim(change.drop()).empty())
    return invalid("give a reason, which the list will show");
  v1::IdeaClosed closed;
  v1::Idea& idea = *closed.mutable_idea() = row->idea();
  idea.set_status(change.has_promote() ? v1::Idea::STATUS_PROMOTED : v1::Idea::STATUS_DROPPED);
  idea.set_reason(clip(change.drop(), 1000));
  idea.set_promoted_to(change.promote());
  txn.record_as_sender(std::move(closed));
  return {};
}

void receive_ideas(stream::transaction& txn, const open_ideas& open,
                   const v1::IdeasReceived& arrived) {
  v1::IdeasReceived received;
  received.set_answers_request(arrived.answers_request());
  for (const v1::Idea& each : arrived.ideas()) {
    v1::Idea& idea = *received.add_ideas() = each;
    // One that a decider has asked for keeps its id, and so is not merged.
    if (arrived.answers_request()) {
      idea.set_holder(txn.key().id);
    } else {
      idea = settle(txn, open, each);
    }
  }
  txn.record_as_sender(std::move(received));
}

}  // namespace stet::ideas
