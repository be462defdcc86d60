#pragma once

#include <list>

#include "tests/simulator/machine.hpp"
#include "tests/simulator/witness.hpp"

namespace stet::simulator {

/// One to three nodes, the group that shares their partitions out, and the way to call them.
class cluster {
 public:
  cluster(stage& on, witness& watching);

  stage& on() const { return stage_; }
  witness& watching() const { return witness_; }
  broker& log() { return log_; }
  shelf& store() { return store_; }
  const limits& bounds() const { return bounds_; }
  std::list<machine>& machines() { return machines_; }
  machine& named(const std::string& name);
  /// Null if none is awake.
  machine* any_awake();

  /// Does one of the things that could happen next.
  void step();

  /// For a node whose engine has broken.
  void rejoin(machine& member);
  /// For one that has been frozen, and may have been left out meanwhile.
  void miss(machine& member);

  template <class T>
  struct errand {
    std::uint32_t partition = 0;
    /// How long the server may keep it.
    duration wait{};
    std::function<void(actors::engine&, actors::hang_up, reply<T>)> send;
    std::function<void(result<T>)> then;
  };

  /// Sends a request, again and again, until it has another answer than `unavailable`.
  template <class T>
  void persist(errand<T> job);

  /// The same for a command, whose answer the witness holds against the log.
  using answered = std::function<void(const result<actors::answer>&)>;
  template <class Command>
  void change(const std::string& id, Command what, v1::Actor by, const answered& then = {},
              const stream::caller& caller = {}) {
    send({team, id},
         {aggregates::action_for(stream::kind_of(id), std::move(what)),
          {std::move(by), stage_.new_id(), "", nullptr, caller}},
         then);
  }
  void start_run(const std::string& id, const v1::Definition& definition);
  std::size_t changes_under_way() const { return changes_under_way_; }

  std::uint32_t partition_of(const std::string& stream) const;
  std::uint32_t dispatch_partition() const;

 private:
  void strike();
  void rebalance();
  void hand_over(machine& member);
  machine* owner_of(std::uint32_t partition);
  void send(const stream::key& key, const aggregates::command& asked, const answered& then);
  void carry_out(const std::string& stream, const aggregates::command& asked,
                 errand<actors::answer> job);

  stage& stage_;
  witness& witness_;
  const limits bounds_;
  broker log_;
  shelf store_;
  std::map<std::string, std::vector<std::uint32_t>> shares_;
  std::uint64_t generation_ = 0;
  std::size_t changes_under_way_ = 0;
  std::list<machine> machines_;
};

template <class T>
void cluster::persist(errand<T> job) {
  struct attempt {
    errand<T> job;
    bool is_over = false;
    /// A server does not always learn that its caller has gone.
    bool is_noticed = false;
    std::shared_ptr<std::atomic<bool>> gone = std::make_shared<std::atomic<bool>>(false);
  };
  const auto own = std::make_shared<attempt>(std::move(job), false, !stage_.chance.one_in(5));
  const auto settle = [this, own](result<T> answer) {
    if (std::exchange(own->is_over, true)) return;
    *own->gone = own->is_noticed;
    if (answer || answer.failure().code != errc::unavailable) {
      own->job.then(std::move(answer));
    } else {
      stage_.after(stage_.chance.up_to(200ms), [this, own] { persist(own->job); });
    }
  };
  machine* to = owner_of(own->job.partition);
  stage_.after(to == nullptr ? 100ms : own->job.wait + 1s,
               std::bind_front(settle, fail(errc::unavailable, "no answer came")));
  if (to == nullptr) return;
  to->call([&on = stage_, own, settle](actors::engine& there) {
    own->job.send(there, own->gone, [&on, settle](const result<T>& answer) {
      on.carry(std::bind_front(settle, answer));
    });
  });
}

}  // namespace stet::simulator
