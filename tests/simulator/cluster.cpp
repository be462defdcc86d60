#include "tests/simulator/cluster.hpp"

#include "base/digest.hpp"

namespace stet::simulator {
namespace {

constexpr std::uint32_t partition_count = 4;

/// Short, so that everything that can run out does.
limits short_limits(dice& chance) {
  return {.inline_value = chance.any_of<std::uint64_t>({16 * kib, 16 * kib, 24}),
          .mailbox = chance.any_of<std::uint64_t>({2, 1000}),
          .lease = 1500ms,
          .cancel = 1s,
          .expiry = 3s,
          .overdue = 1s};
}

}  // namespace

cluster::cluster(stage& on, witness& watching)
    : stage_(on),
      witness_(watching),
      bounds_(short_limits(on.chance)),
      log_(partition_count,
           [this](std::uint32_t partition, std::uint64_t offset, const v1::Record& record) {
             witness_.read(partition, offset, record);
             for (machine& each : machines_) each.hear_of_records();
           }),
      store_(on) {
  for (std::uint64_t left = 1 + on.chance.below(3); left > 0; --left) {
    machine& made = machines_.emplace_back(*this, cat("node", machines_.size()));
    on.every(100ms + on.chance.up_to(20ms), [&made] { made.keep_house(); });
  }
  rebalance();
  strike();
}

machine& cluster::named(const std::string& name) {
  return *std::ranges::find(machines_, name, &machine::name);
}

machine* cluster::any_awake() {
  std::vector<machine*> awake;
  for (machine& each : machines_) {
    if (each.is_awake()) awake.push_back(&each);
  }
  return awake.empty() ? nullptr : stage_.chance.any_of(awake);
}

machine* cluster::owner_of(std::uint32_t partition) {
  std::vector<machine*> claimants;
  for (machine& each : machines_) {
    if (each.believes_it_owns(partition)) claimants.push_back(&each);
  }
  return claimants.empty() ? nullptr : stage_.chance.any_of(claimants);
}

void cluster::step() {
  std::size_t runnable = 0;
  time_us next = stage_.next_due();
  for (const machine& each : machines_) {
    runnable += each.runnable();
    next = std::min(next, each.next_due());
  }
  // Now and then all threads are slow, and the outside world comes first.
  const bool waits = runnable == 0 || stage_.chance.one_in(100);
  stage_.move_to(waits ? next : later(stage_.now(), stage_.chance.up_to(20us)));
  for (machine& each : machines_) each.keep_time();

  const std::size_t choices = runnable + (stage_.next_due() <= stage_.now() ? 1 : 0);
  if (choices == 0) return;
  std::size_t chosen = stage_.chance.below(choices);
  if (chosen == runnable) {
    stage_.do_next();
    return;
  }
  for (machine& each : machines_) {
    if (chosen < each.runnable()) {
      each.step(chosen);
      return;
    }
    chosen -= each.runnable();
  }
}

void cluster::strike() {
  stage_.after(stage_.chance.up_to(1500ms), [this] {
    if (!stage_.is_stormy) return;
    strike();
    machine* victim = any_awake();
    if (victim == nullptr) return;
    if (stage_.strikes(3, "crash")) {
      victim->crash();
      stage_.after(stage_.chance.up_to(1s), [this, victim] {
        victim->boot();
        rebalance();
      });
    } else if (stage_.strikes(2, "freeze")) {
      victim->freeze_for(stage_.chance.up_to(2s));
    }
    stage_.after(stage_.chance.up_to(500ms), [this] { rebalance(); });
  });
}

/// Those who are left out are not told, so a frozen node wakes as a zombie.
void cluster::rebalance() {
  std::vector<machine*> members;
  for (machine& each : machines_) {
    if (each.is_up() && !each.is_frozen()) members.push_back(&each);
  }
  ++generation_;
  shares_.clear();
  if (members.empty()) return;
  for (const machine* each : members) shares_[each->name()];
  for (std::uint32_t partition = 0; partition < partition_count; ++partition)
    shares_[stage_.chance.any_of(members)->name()].push_back(partition);
  for (machine* each : members) hand_over(*each);
}

void cluster::hand_over(machine& member) {
  // Such a node claims what has gone to others meanwhile.
  const bool is_slow = stage_.strikes(10, "assignment late");
  stage_.after(stage_.chance.up_to(is_slow ? 1000ms : 20ms),
               [this, &member, is_slow, share = shares_[member.name()], given = generation_] {
                 if (!member.is_up() || member.is_frozen()) return;
                 if (given == generation_ || is_slow) member.take(share);
                 if (given != generation_ && is_slow)
                   stage_.after(300ms, [this, &member] { rejoin(member); });
               });
}

void cluster::rejoin(machine& member) {
  if (member.is_frozen()) return;
  member.stop();
  shares_.contains(member.name()) ? hand_over(member) : rebalance();
}

void cluster::miss(machine& member) {
  stage_.after(stage_.chance.up_to(1s), [this, &member] { rejoin(member); });
}

std::uint32_t cluster::partition_of(const std::string& stream) const {
  return events::partition_of(log_.layout(), team, stream::name_in_log(run::root_of(stream)));
}

std::uint32_t cluster::dispatch_partition() const {
  return events::partition_of(log_.layout(), team, "dispatch");
}

void cluster::carry_out(const std::string& stream, const aggregates::command& asked,
                        errand<actors::answer> job) {
  ++changes_under_way_;
  job.partition = partition_of(stream);
  job.then = [this, stream, asked,
              then = std::move(job.then)](const result<actors::answer>& given) {
    --changes_under_way_;
    if (given) witness_.hear_of_change(stream, asked, given->sequence);
    if (!given)
      stage_.trace(stream, " refuses ", asked.envelope.request_id, ": ", given.failure().message);
    if (then) then(given);
  };
  persist(std::move(job));
}

void cluster::send(const stream::key& key, const aggregates::command& asked, const answered& then) {
  const auto call = [key, asked](actors::engine& there, const actors::hang_up& /*gone*/,
                                 reply<actors::answer> done) {
    there.change(key, asked, std::move(done));
  };
  carry_out(key.id, asked, {.send = call, .then = then});
}

void cluster::start_run(const std::string& id, const v1::Definition& definition) {
  const aggregates::command asked{
      run::start{.base = std::string(empty_digest), .files = std::string(empty_digest)},
      stream::actor(v1::Actor::KIND_USER, "local"), stage_.new_id()};
  const auto send = [id, asked, definition](actors::engine& there, const actors::hang_up& /*gone*/,
                                            reply<actors::answer> done) {
    there.start_run({team, id}, asked, definition, std::move(done));
  };
  const auto check = [this, id](const result<actors::answer>& given) {
    if (!given) stage_.breach(promise::moving, id, " did not start: ", given.failure().message);
  };
  carry_out(id, asked, {.send = send, .then = check});
}

}  // namespace stet::simulator
