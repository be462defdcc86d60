#pragma once

#include "core/stream/evolution.hpp"
#include "core/stream/transaction.hpp"

/// The rules that hold for a run's ideas and for the team's. An open idea is in one stream at a
/// time, and only that stream can close it, so no two deciders can take it.
namespace stet::ideas {

using open_ideas = table<v1::IdeaRow>;

/// Offers an idea, of which only the title, the body and the priority count.
struct offer_idea {
  v1::Idea idea;
  std::optional<v1::AttemptId> sender;
};

/// A new idea as it will stand here: merged into an open one with its title, if there is one.
v1::IdeaOffered describe_offer(const stream::transaction& txn, const open_ideas& open,
                               v1::Idea idea, const v1::Actor& author, std::uint64_t number);
/// Records an idea that the command's sender offers.
void record_offer(stream::transaction& txn, const open_ideas& open, const v1::Idea& idea,
                  const v1::Actor& author, std::uint64_t number);
/// Promotes or drops an idea; the queue can also give it to a run.
status change_idea(stream::transaction& txn, const open_ideas& open,
                   const v1::ChangeIdeaRequest& change);
void receive_ideas(stream::transaction& txn, const open_ideas& open,
                   const v1::IdeasReceived& arrived);
error not_open(const stream::transaction& txn, const std::string& id);

struct evolution : stream::evolution<stream::state> {
  open_ideas& open;
};

/// Applies the event, if it is of this part of the schema.
void apply_event(const evolution& step);
STET_IDEAS_EVENTS(STET_DECLARE_APPLY)

/// Takes an idea, as it now stands, into the open ones or out of them.
void note_idea(const evolution& step, const v1::Idea& idea);
/// Sends every open idea to the team's queue.
void send_all_ideas(const evolution& step);
/// Takes ideas that have arrived elsewhere off this stream's list. It reads the outbox, and so
/// comes before the event's envelope is applied.
void unlist_delivered(const evolution& step);

}  // namespace stet::ideas
