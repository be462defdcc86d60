#include "actors/streams/outbox_sender.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/fleet/children.hpp"

namespace stet::actors {
namespace {

status prepare_child(const node& host, const std::string& team, const v1::Letter::Start& start,
                     request& job) {
  std::string definition =
      STET_TRY(host.workflows.pin_child(team, start.definition(), start.child().file()));
  job.flow = STET_TRY(host.workflows.load_stored(team, definition));
  job.command.what = run::start_of_child(start, std::move(definition), *job.flow);
  return {};
}

void deliver(const node& host, const stream::key& sender, const v1::Letter& letter,
             reply<void> done) {
  const stream::key recipient{sender.team,
                              letter.to().empty() ? std::string(stream::ideas_id) : letter.to()};
  request_ptr job = make_request(
      {aggregates::action_for(recipient.kind, stream::receive{letter}),
       stream::actor(v1::Actor::KIND_RUN, sender.id), cat(sender.id, "/", letter.name())},
      host.once_durable(status_only(std::move(done))));
  if (!letter.has_start()) {
    host.deliver(recipient, std::move(job));
    return;
  }
  job->pass = host.in_flight.enter();
  host.pool.post([&host, recipient, start = letter.start(), job = std::move(job)]() mutable {
    const status ready = prepare_child(host, recipient.team, start, *job);
    if (!ready) return job->done(ready.failure());
    host.deliver(recipient, std::move(job));
  });
}

bool is_final(errc code) {
  return code == errc::invalid_argument || code == errc::not_found ||
         code == errc::failed_precondition;
}

}  // namespace

std::vector<v1::Letter> outbox_sender::take_due(const table<v1::Letter>& outbox) {
  std::erase_if(arrived_, [&](const auto& entry) { return outbox.find(entry.first) == nullptr; });
  std::vector<v1::Letter> due;
  for (const auto& letter : outbox) {
    if (!arrived_.contains(letter->name()) && busy_.insert(letter->to()).second)
      due.push_back(*letter);
  }
  return due;
}

bool outbox_sender::note_answer(const std::string& name, const status& answer) {
  if (!answer && !is_final(answer.failure().code)) return false;
  arrived_[name] = answer ? "" : answer.failure().message;
  return true;
}

stream::delivered outbox_sender::arrivals(const table<v1::Letter>& outbox) const {
  stream::delivered all;
  std::ranges::copy_if(arrived_, std::back_inserter(all.letters),
                       [&](const auto& entry) { return outbox.find(entry.first) != nullptr; });
  return all;
}

void post(const node& host, const stream::key& sender, v1::Letter letter, reply<void> done) {
  host.journal.when_durable([&host, sender, letter = std::move(letter),
                             done = std::move(done)](const status& durable) mutable {
    if (!durable) return done(durable);
    deliver(host, sender, letter, std::move(done));
  });
}

}  // namespace stet::actors
