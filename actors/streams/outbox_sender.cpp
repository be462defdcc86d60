#include "actors/streams/outbox_sender.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/fleet/children.hpp"

namespace stet::actors {
namespace {

status prepare_child(const node& on, const std::string& team, const v1::Letter::Start& given,
                     request& job) {
  std::string definition =
      STET_TRY(on.workflows.pin_child(team, given.definition(), given.child().file()));
  job.flow = STET_TRY(on.workflows.load_stored(team, definition));
  job.command.what = run::start_of_child(given, std::move(definition), *job.flow);
  return {};
}

void deliver(const node& on, const stream::key& from, const v1::Letter& letter, reply<void> done) {
  const stream::key to{from.team,
                       letter.to().empty() ? std::string(stream::ideas_id) : letter.to()};
  errand job =
      make_errand({aggregates::action_for(to.kind, stream::receive{letter}),
                   stream::actor(v1::Actor::KIND_RUN, from.id), cat(from.id, "/", letter.name())},
                  on.once_durable(status_only(std::move(done))));
  if (!letter.has_start()) {
    on.deliver(to, std::move(job));
    return;
  }
  job->pass = on.in_flight.enter();
  on.pool.post([&on, to, start = letter.start(), job = std::move(job)]() mutable {
    const status ready = prepare_child(on, to.team, start, *job);
    if (!ready) return job->done(ready.failure());
    on.deliver(to, std::move(job));
  });
}

bool is_final(errc code) {
  return code == errc::invalid_argument || code == errc::not_found ||
         code == errc::failed_precondition;
}

}  // namespace

std::vector<v1::Letter> outgoing::take_due(const table<v1::Letter>& outbox) {
  std::erase_if(arrived_, [&](const auto& entry) { return outbox.find(entry.first) == nullptr; });
  std::vector<v1::Letter> due;
  for (const auto& letter : outbox) {
    if (!arrived_.contains(letter->name()) && busy_.insert(letter->to()).second)
      due.push_back(*letter);
  }
  return due;
}

bool outgoing::note_answer(const std::string& name, const status& answer) {
  if (!answer && !is_final(answer.failure().code)) return false;
  arrived_[name] = answer ? "" : answer.failure().message;
  return true;
}

stream::delivered outgoing::arrivals(const table<v1::Letter>& outbox) const {
  stream::delivered all;
  std::ranges::copy_if(arrived_, std::back_inserter(all.letters),
                       [&](const auto& entry) { return outbox.find(entry.first) != nullptr; });
  return all;
}

void post(const node& on, const stream::key& from, v1::Letter letter, reply<void> done) {
  on.journal.when_durable([&on, from, letter = std::move(letter),
                           done = std::move(done)](const status& durable) mutable {
    durable ? deliver(on, from, letter, std::move(done)) : done(durable);
  });
}

}  // namespace stet::actors
