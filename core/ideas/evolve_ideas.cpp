#include "core/ideas/open_ideas.hpp"

namespace stet::ideas {
namespace {

void send_ideas(const evolution& step, const std::vector<std::string>& ids,
                const std::string& recipient, bool answers_request) {
  // It decides the letters' names, and so can never change.
  constexpr int most_in_a_letter = 50;
  v1::IdeasReceived* sent = stream::write_letter(step, recipient).mutable_ideas();
  for (const std::string& id : ids) {
    if (sent->ideas_size() == most_in_a_letter)
      sent = stream::write_letter(step, recipient).mutable_ideas();
    *sent->add_ideas() = step.open[id].idea();
    step.open.erase(id);
  }
  sent->set_answers_request(answers_request);
}

}  // namespace

void apply_event(const evolution& step) {
  switch (step.event.type_case()) {
    STET_IDEAS_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

void note_idea(const evolution& step, const v1::Idea& idea) {
  if (!step.head().inheriting())
    step.entries.push_back({idea.id(), idea.SerializeAsString(), stream::index::ideas});
  if (idea.status() == v1::Idea::STATUS_OPEN) {
    *step.open.edit(idea.id()).mutable_idea() = idea;
  } else {
    step.open.erase(idea.id());
  }
}

void send_all_ideas(const evolution& step) {
  std::vector<std::string> ids;
  for (const auto& row : step.open) ids.push_back(row->name());
  if (!ids.empty()) send_ideas(step, ids, "", false);
}

void unlist_delivered(const evolution& step) {
  for (const std::string& name : step.event.letters_delivered().names()) {
    for (const v1::Idea& idea : step.state.outbox[name].ideas().ideas()) {
      if (step.open.find(idea.id()) == nullptr)
        step.entries.push_back({idea.id(), "", stream::index::ideas});
    }
  }
}

void apply_idea_offered(const evolution& step, const v1::IdeaOffered& offered) {
  note_idea(step, offered.idea());
}

void apply_idea_closed(const evolution& step, const v1::IdeaClosed& closed) {
  note_idea(step, closed.idea());
}

void apply_ideas_sent(const evolution& step, const v1::IdeasSent& sent) {
  send_ideas(step, {sent.ids().begin(), sent.ids().end()}, sent.to(), sent.answers_request());
}

void apply_ideas_received(const evolution& step, const v1::IdeasReceived& received) {
  for (const v1::Idea& idea : received.ideas()) note_idea(step, idea);
}

}  // namespace stet::ideas
