#include "tests/simulator/landers.hpp"

namespace stet::simulator {
namespace {

/// The two of each pair cannot both land.
constexpr std::array<const char*, 2> conflicting = {"change1", "change4"};
constexpr std::array<const char*, 2> breaking = {"change2", "change3"};

}  // namespace

landers::landers(cluster& on) : cluster_(on), stage_(on.on()) {
  dice& chance = stage_.chance;
  if (!chance.one_in(3)) return;
  for (std::uint64_t left = 3 + chance.below(5); left > 0; --left)
    queue_change(runs_.emplace_back(cat("change", left)), chance.one_in(8));
  for (std::uint64_t left = chance.below(4); left > 0; --left) {
    stage_.after(chance.up_to(2s), [this] {
      const std::string id = stage_.new_id();
      commits_[id] = {tip_, commits_.at(tip_).changes};
      tip_ = id;
    });
  }
  for (const std::uint64_t client : {0, 1}) look(client);
}

void landers::report(const v1::QueueStep& step, const cluster::answered& then) {
  cluster_.change(queue_, step, stream::actor(v1::Actor::KIND_USER, "local"), then);
}

void landers::queue_change(const std::string& run, bool may_withdraw) {
  ++unqueued_;
  v1::QueueStep add;
  add.mutable_add()->mutable_change()->set_run(run);
  const auto withdraw = [this, run, may_withdraw](const result<actors::answer>& /*added*/) {
    --unqueued_;
    if (!may_withdraw) return;
    withdrawn_.insert(run);
    v1::QueueStep step;
    step.mutable_withdraw()->set_run(run);
    step.mutable_withdraw()->set_reason("it was withdrawn");
    report(step);
  };
  stage_.after(stage_.chance.up_to(600ms), [this, add, withdraw] { report(add, withdraw); });
}

/// A node may be behind, and a client may stall for long between its look and its deed.
void landers::look(std::uint64_t client) {
  const machine* node = cluster_.any_awake();
  merge_queue::state seen;
  if (node != nullptr) seen = *node->views().state_of<merge_queue::state>({team, queue_});
  is_idle_ =
      seen.queue->changes().empty() &&
      std::ranges::count(seen.queue->proved(), tip_, &v1::Batch::onto) == seen.queue->proved_size();
  const bool stalls = !is_idle_ && stage_.strikes(10, "lander stalled");
  stage_.after(stage_.chance.up_to(stalls ? 1000ms : 150ms), [this, client, seen, tip = tip_] {
    work(client, seen, tip);
    look(client);
  });
}

void landers::work(std::uint64_t client, const merge_queue::state& seen, const std::string& tip) {
  using kind = merge_queue::chore::kind;
  const merge_queue::chore next =
      merge_queue::next_chore(*seen.queue, tip, [&](const std::string& id) {
        // Two clones could otherwise take each other's batches away for ever.
        return makers_.at(id) == client || !stage_.is_stormy;
      });
  v1::QueueStep step;
  switch (next.what) {
    case kind::none: return;
    case kind::move_branch: move_branch(next.batch); return;
    case kind::begin_batch: step = begin_batch(client, *seen.queue, tip); break;
    case kind::settle:
      step.mutable_settle()->set_tip(next.batch.tip());
      step.mutable_settle()->set_has_landed(descends_from(tip, next.batch.tip()));
      if (!step.settle().has_landed()) stage_.count("batch overtaken");
      break;
    case kind::prove:
      step.mutable_judge()->set_proof(next.batch.proof());
      step.mutable_judge()->set_is_proved(passes(next.batch.tip()));
      step.set_subject(next.batch.subject());
      if (!step.judge().is_proved() && next.batch.runs_size() > 1) stage_.count("batch bisected");
      break;
  }
  step.set_after(seen.head->sequence());
  report(step);
}

v1::QueueStep landers::begin_batch(std::uint64_t client, const v1::MergeQueue& queue,
                                   const std::string& tip) {
  const std::string id = stage_.new_id();
  commits_[id] = {tip, commits_.at(tip).changes};
  makers_[id] = client;
  v1::QueueStep step;
  for (const std::string& run : merge_queue::next_batch(queue)) {
    const bool conflicts = (run == conflicting[0] && has(id, conflicting[1])) ||
                           (run == conflicting[1] && has(id, conflicting[0]));
    if (conflicts && !step.has_begin()) {
      step.mutable_refuse()->set_run(run);
      step.mutable_refuse()->set_reason("it conflicts");
      return step;
    }
    if (conflicts) break;
    commits_[id].changes.push_back(run);
    step.mutable_begin()->add_runs(run);
  }
  v1::Batch& batch = *step.mutable_begin();
  batch.set_onto(tip);
  batch.set_tip(id);
  batch.set_subject(id);
  batch.set_proof("land-" + id);
  return step;
}

void landers::move_branch(const v1::Batch& batch) {
  if (tip_ != batch.onto()) return;
  tip_ = batch.tip();
  if (!passes(tip_)) stage_.breach(promise::proved, "the branch is at ", tip_, ", which fails");
}

bool landers::descends_from(std::string commit, const std::string& ancestor) const {
  while (!commit.empty() && commit != ancestor) commit = commits_.at(commit).parent;
  return !commit.empty();
}

bool landers::has(const std::string& commit, const std::string& change) const {
  return std::ranges::count(commits_.at(commit).changes, change) > 0;
}

bool landers::passes(const std::string& commit) const {
  return !has(commit, breaking[0]) || !has(commit, breaking[1]);
}

void landers::check() {
  for (const std::string& run : runs_) {
    v1::Landing landing;
    landing.ParseFromString(cluster_.machines()
                                .front()
                                .views()
                                .fact({team, queue_}, merge_queue::landing_key(run))
                                ->value_or(""));
    const auto times = std::ranges::count(commits_.at(tip_).changes, run);
    if (times > 1) stage_.breach(promise::once, run, " has landed twice");
    if (landing.run().empty() || landing.tip().empty() == (times > 0))
      stage_.breach(promise::landed, "the log is wrong about ", run);
    const bool may_be_out = withdrawn_.contains(run) || std::ranges::count(conflicting, run) > 0 ||
                            std::ranges::count(breaking, run) > 0;
    if (times == 0 && !may_be_out)
      stage_.breach(promise::landed, run, " is sound, and was returned");
  }
}

}  // namespace stet::simulator
