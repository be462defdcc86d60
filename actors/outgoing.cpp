#include "actors/outgoing.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

status prepare_child(const node& on, const std::string& team, const v1::Letter::Start& given,
                     request& job) {
  run::start asked{.base = given.subject(),
                   .source = given.source(),
                   .own_worker = given.own_worker(),
                   .tended = given.tended(),
                   .child = given.child(),
                   .terms = given.terms()};
  asked.definition =
      STET_TRY(on.workflows.pin_child(team, given.definition(), given.child().file()));
  job.flow = STET_TRY(on.workflows.load_stored(team, asked.definition));
  asked.files = job.flow->files_tree.empty() ? std::string(empty_digest) : job.flow->files_tree;
  if (given.own_worker()) {
    v1::Worker& caller = asked.caller.emplace();
    *caller.mutable_offers() = given.offers();
    *caller.mutable_labels() = given.labels();
  }
  job.command.what = std::move(asked);
  return {};
}

void deliver(const node& on, const run::key& from, const v1::Letter& letter, reply<void> done) {
  const run::key to{from.team, letter.to().empty() ? std::string(run::idea_queue) : letter.to()};
  errand job = make_errand({run::receive{letter}, run::actor(v1::Actor::KIND_RUN, from.id),
                            cat(from.id, "/", letter.name())},
                           on.once_durable(status_only(std::move(done))));
  if (!letter.has_start()) {
    on.deliver(to, std::move(job));
    return;
  }
  job->pass = on.in_flight.enter();
  on.pool.post([&on, to, start = letter.start(), job = std::move(job)]() mutable {
    const status ready = prepare_child(on, to.team, start, *job);
    ready ? on.deliver(to, std::move(job)) : job->done(ready.failure());
  });
}

bool is_final(errc code) {
  return code == errc::invalid_argument || code == errc::not_found ||
         code == errc::failed_precondition;
}

}  // namespace

std::vector<v1::Letter> outgoing::take_due(const run::table<v1::Letter>& outbox) {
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

run::delivered outgoing::arrivals(const run::table<v1::Letter>& outbox) const {
  run::delivered all;
  std::ranges::copy_if(arrived_, std::back_inserter(all.letters),
                       [&](const auto& entry) { return outbox.find(entry.first) != nullptr; });
  return all;
}

void post(const node& on, const run::key& from, v1::Letter letter, reply<void> done) {
  on.journal.when_durable([&on, from, letter = std::move(letter),
                           done = std::move(done)](const status& durable) mutable {
    durable ? deliver(on, from, letter, std::move(done)) : done(durable);
  });
}

}  // namespace stet::actors
