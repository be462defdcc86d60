#include "actors/runtime/runtime.hpp"

#include <atomic>
#include <caf/actor_registry.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/logger.hpp>
#include <caf/policy/work_sharing.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <thread>

namespace stet::actors {

/// CAF wants messages that can be copied. A callback never is, nor does it leave the process.
struct boxed_message {
  std::shared_ptr<callback<actor&>> message;
};

}  // namespace stet::actors

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(stet::actors::boxed_message)

namespace stet::actors {
namespace {

struct gate {
  std::atomic<bool> halted = false;
  std::atomic<int> running = 0;
  /// Only if it is stepped: what the latest step threw.
  std::optional<status> outcome;
};

class shell final : public caf::event_based_actor {
 public:
  struct contents {
    std::unique_ptr<stet::actors::actor> body;
    runtime::supervision terms;
    gate* shared;
  };

  shell(caf::actor_config& config, contents* initial)
      : event_based_actor(config), held_(std::move(*initial)) {}

  caf::behavior make_behavior() override {
    return {[this](const boxed_message& boxed) {
      ++held_.shared->running;
      const bool is_halted = held_.shared->halted;
      if (!is_halted) open(*boxed.message);
      --held_.shared->running;
      // What it has in hand may refer to itself, and would keep it alive for ever.
      if (is_halted && !held_.terms.permanent) quit();
    }};
  }

  void on_exit() override { held_.body.reset(); }

 private:
  void open(const callback<stet::actors::actor&>& message) {
    try {
      message(*held_.body);
    } catch (const std::exception& fault) {
      // CAF would end the actor too, but lose the text.
      if (auto& outcome = held_.shared->outcome) outcome = error{errc::internal, fault.what()};
      if (held_.terms.on_crash) held_.terms.on_crash(fault.what());
      if (!held_.terms.stateless) quit(caf::exit_reason::unhandled_exception);
    }
  }

  contents held_;
};

/// One queue for all threads, since CAF's default, work stealing, spins: a third of a core at 200
/// requests a second. A thread that passes work on to one other actor does that next itself, as
/// waking a second thread takes longer than most messages do.
struct relay_policy : caf::policy::work_sharing {
  static inline thread_local bool is_own_thread = false;

  template <class Coordinator>
  void central_enqueue(Coordinator* self, caf::resumable* job) {
    coordinator_data& shared = self->data();
    std::unique_lock lock(shared.lock);
    const bool needs_help = !is_own_thread || !shared.queue.empty();
    shared.queue.push_back(job);
    lock.unlock();
    if (needs_help) shared.cv.notify_one();
  }

  template <class Worker>
  caf::resumable* dequeue(Worker* self) {
    is_own_thread = true;
    return work_sharing::dequeue(self);
  }
};

struct settings : caf::actor_system_config {
  explicit settings(unsigned threads) {
    if (threads == 0) {
      set("scheduler.policy", caf::atom("testing"));
    } else {
      load<caf::scheduler::coordinator<relay_policy>>();
    }
    set("scheduler.max-threads", std::max(threads, 1U));
    set("scheduler.max-throughput", 128);
    set("logger.file-verbosity", caf::atom("quiet"));
    set("logger.console-verbosity", caf::atom("quiet"));
  }
};

}  // namespace

mailbox::mailbox(caf::actor_control_block* block) : block_(block) {
  if (block_ != nullptr) caf::intrusive_ptr_add_ref(block_);
}

mailbox::~mailbox() {
  if (block_ != nullptr) caf::intrusive_ptr_release(block_);
}

void mailbox::post(callback<actor&> message, duration delay) const {
  if (block_ == nullptr) return;
  auto element = caf::make_mailbox_element(
      nullptr, caf::make_message_id(), {},
      boxed_message{std::make_shared<callback<actor&>>(std::move(message))});
  if (delay <= duration()) {
    block_->get()->enqueue(std::move(element), nullptr);
    return;
  }
  caf::actor_clock& clock = block_->home_system->clock();
  clock.schedule_message(clock.now() + delay, caf::strong_actor_ptr(block_), std::move(element));
}

struct runtime::system {
  explicit system(unsigned threads) : config(threads), actors(config) {
    if (threads == 0) shared.outcome.emplace();
  }

  caf::scheduler::test_coordinator& stepped() {
    return static_cast<caf::scheduler::test_coordinator&>(actors.scheduler());
  }

  gate shared;
  settings config;
  caf::actor_system actors;
  /// Spawned by the owner's thread, before any mail goes round.
  std::vector<caf::actor> permanent_actors;
};

runtime::runtime(unsigned threads) : system_(std::make_unique<system>(threads)) {}

runtime::~runtime() {
  halt();
  end_all();
}

mailbox runtime::host(std::unique_ptr<actor> body, supervision terms) {
  actor& hosted = *body;
  const bool permanent = terms.permanent;
  shell::contents initial{std::move(body), std::move(terms), &system_->shared};
  const caf::actor handle = system_->actors.spawn<shell, caf::lazy_init>(&initial);
  hosted.own_ = caf::actor_cast<caf::actor_control_block*>(handle);
  if (permanent) system_->permanent_actors.push_back(handle);
  return mailbox(hosted.own_);
}

void runtime::halt() {
  system_->shared.halted = true;
  // A thread that spawns keeps CAF's logger, and the system would wait for that to be let go.
  caf::logger::set_current_actor_system(nullptr);
  while (system_->shared.running > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void runtime::end_all() {
  for (const caf::actor& each : std::exchange(system_->permanent_actors, {})) {
    caf::anon_send_exit(each, caf::exit_reason::kill);
  }
  if (system_->shared.outcome) {
    while (system_->stepped().run() + system_->stepped().trigger_timeouts() > 0) {
    }
  }
  system_->actors.await_all_actors_done();
}

std::size_t runtime::runnable() const { return system_->stepped().jobs.size(); }

status runtime::step(std::size_t index) {
  auto& jobs = system_->stepped().jobs;
  std::swap(jobs.front(), jobs.at(index));
  system_->stepped().run_once();
  return std::exchange(system_->shared.outcome, status()).value_or(status());
}

std::optional<duration> runtime::next_delay() const {
  const auto& clock = system_->stepped().clock();
  if (!clock.has_pending_timeout()) return std::nullopt;
  return std::chrono::ceil<duration>(clock.schedule().begin()->first - clock.now());
}

void runtime::pass(duration time) { system_->stepped().advance_time(time); }

}  // namespace stet::actors
