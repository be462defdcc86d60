// The same rules hold for a run's ideas and for the team's. An open idea is in one stream at a
// time, and only that stream's editor can close it, so no two can take it.

#include "core/ideas/ideas.hpp"

#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

constexpr std::size_t most_in_a_run = 100;
constexpr std::size_t most_in_the_queue = 10'000;
constexpr std::size_t most_taken = 20;

bool is_queue(const draft& to) { return to.with().key.id == idea_queue; }

/// The idea as it will stand here.
v1::Idea settle(const draft& to, v1::Idea idea) {
  for (const auto& row : to.run().ideas) {
    if (ideas::have_same_title(row->idea(), idea)) return ideas::merge(row->idea(), idea);
  }
  idea.set_holder(is_queue(to) ? "" : to.with().key.id);
  return idea;
}

v1::IdeaOffered describe_offer(const draft& to, v1::Idea idea, const v1::Actor& by) {
  if (!is_queue(to)) idea.set_run(to.with().key.id);
  idea.set_id(cat(idea.run(), is_queue(to) ? "" : "/",
                  std::max(to.run().head->sequence(), to.run().head->last_idea()) + 1));
  idea.set_status(v1::Idea::STATUS_OPEN);
  *idea.mutable_by() = by;
  idea.set_offered_us(to.now());
  idea.set_votes(1);
  v1::IdeaOffered offered;
  *offered.mutable_idea() = settle(to, std::move(idea));
  return offered;
}

error not_open(const draft& to, const std::string& id) {
  const auto carries_it = [&](const auto& letter) {
    return std::ranges::count(letter->ideas().ideas(), id, &v1::Idea::id) > 0;
  };
  return fail(errc::not_found, "the idea `", clip(id, 200), "` ",
              std::ranges::any_of(to.run().outbox, carries_it) ? "has just moved; try again"
              : is_queue(to)
                  ? "is not open in the team's queue; `stet idea list` shows where each stands"
                  : "is not open in this run; `stet idea list` shows where each stands, and `stet "
                    "idea give` brings it one of the team's");
}

}  // namespace

void spill_ideas(draft& to) {
  if (is_queue(to) || to.run().ideas.size() <= most_in_a_run) return;
  const std::vector<v1::Idea> all = ideas::best_of(to.run().ideas, SIZE_MAX);
  v1::IdeasSent sent;
  for (const v1::Idea& each : std::views::drop(all, most_in_a_run)) sent.add_ids(each.id());
  to.record(std::move(sent));
}

status on(draft& to, const offer_idea& asked) {
  STET_TRY(ideas::check(asked.idea));
  if (asked.sender && !is_running(to.run(), *asked.sender)) return attempt_is_over();
  if (to.run().ended())
    return fail(errc::failed_precondition,
                "the run has ended; leave out --run, and the team gets the idea");
  if (to.run().ideas.size() >= most_in_the_queue)
    return fail(errc::resource_exhausted, "the team has ", most_in_the_queue,
                " open ideas; drop some with `stet idea drop`");
  v1::Actor by = to.asked().by;
  if (asked.sender) by.set_role(to.run().tasks[asked.sender->task()].queued().role());
  to.record_asked(describe_offer(to, asked.idea, by), by.role());
  spill_ideas(to);
  return {};
}

void record_ideas(draft& to, const std::vector<v1::Idea>& offered, const v1::Actor& by) {
  for (const v1::Idea& each : offered) to.record(describe_offer(to, each, by), by);
}

status on(draft& to, const change_idea& asked) {
  const v1::ChangeIdeaRequest& change = asked.request;
  const v1::IdeaRow* row = to.run().ideas.find(change.id());
  if (row == nullptr) return not_open(to, change.id());
  if (change.has_give()) {
    if (!is_queue(to))
      return fail(errc::failed_precondition, "the run `", to.with().key.id,
                  "` has that idea until it ends");
    v1::IdeasSent sent;
    sent.add_ids(change.id());
    sent.set_to(change.give());
    to.record_asked(std::move(sent));
    return {};
  }
  if (!change.has_promote() && trim(change.drop()).empty())
    return invalid("give a reason, which the list will show");
  v1::IdeaClosed closed;
  v1::Idea& idea = *closed.mutable_idea() = row->idea();
  idea.set_status(change.has_promote() ? v1::Idea::STATUS_PROMOTED : v1::Idea::STATUS_DROPPED);
  idea.set_reason(clip(change.drop(), 1000));
  idea.set_promoted_to(change.promote());
  to.record_asked(std::move(closed));
  return {};
}

void receive_ideas(draft& to, const v1::IdeasReceived& parcel) {
  v1::IdeasReceived received;
  received.set_answers_request(parcel.answers_request());
  for (const v1::Idea& each : parcel.ideas()) {
    v1::Idea& idea = *received.add_ideas() = settle(to, each);
    // A decider has named it by its own id.
    if (!parcel.answers_request()) continue;
    idea = each;
    idea.set_holder(to.with().key.id);
  }
  to.record_asked(std::move(received));
  if (!is_queue(to) || to.run().ideas.size() <= most_in_the_queue) return;
  const std::vector<v1::Idea> all = ideas::best_of(to.run().ideas, SIZE_MAX);
  for (const v1::Idea& least : std::views::drop(all, most_in_the_queue)) {
    v1::IdeaClosed closed;
    v1::Idea& idea = *closed.mutable_idea() = least;
    idea.set_status(v1::Idea::STATUS_DROPPED);
    idea.set_reason(cat("the team had ", most_in_the_queue, " better ones open"));
    to.record(std::move(closed));
  }
}

void hand_over_ideas(draft& to, const v1::IdeasRequested& wanted) {
  v1::IdeasSent sent;
  sent.set_to(to.asked().by.name());
  sent.set_answers_request(true);
  for (const std::string& id : wanted.ids()) {
    if (to.run().ideas.find(id) != nullptr && std::ranges::count(sent.ids(), id) == 0)
      sent.add_ids(id);
  }
  to.record_asked(std::move(sent));
}

result<std::vector<v1::Idea>> ideas_to_take(const draft& to, const std::vector<std::string>& ids) {
  if (ids.size() > most_taken)
    return invalid("at most ", most_taken, " ideas can be taken at once");
  std::vector<v1::Idea> taken;
  for (const std::string& id : ids) {
    const v1::IdeaRow* row = to.run().ideas.find(id);
    if (row == nullptr) return not_open(to, id);
    if (std::ranges::count(taken, id, &v1::Idea::id) == 0)
      taken.emplace_back(row->idea()).set_status(v1::Idea::STATUS_TAKEN);
  }
  return taken;
}

}  // namespace stet::run
