#include "actors/streams/partition.hpp"

#include "actors/streams/editor.hpp"
#include "actors/streams/idea_queue.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

/// Each actor is looked at once a second, but not all at once, which would hold up other mail.
constexpr std::uint64_t idle_sweep_slices = 25;
constexpr duration idle_sweep_interval = std::chrono::milliseconds(40);
constexpr int most_crashes = 3;

}  // namespace

address<stream_actor> partition::spawn(const stream_actor::setup& setup) {
  runtime::supervision terms{[self = address_of(this), key = setup.key](std::string fault) {
    self.send(&partition::on_crash, key, std::move(fault));
  }};
  if (setup.key.kind == stream::kind::run)
    return node_.runtime.spawn<editor>(std::move(terms), node_, setup, examiners_);
  if (setup.key.kind == stream::kind::ideas)
    return node_.runtime.spawn<idea_queue>(std::move(terms), node_, setup);
  return node_.runtime.spawn<stream_actor>(std::move(terms), node_, setup);
}

void partition::route(const stream::key& key, request_ptr job) {
  if (!job->pass) job->pass = node_.in_flight.enter();
  const auto crashed = crashes_.find(key);
  const bool has_crashed = crashed != crashes_.end();
  if (has_crashed && crashed->second.count >= most_crashes &&
      job->command.find<run::cancel>() == nullptr) {
    job->done(fail(errc::internal, "the run `", key.id,
                   "` is quarantined, as its editor keeps "
                   "crashing (",
                   crashed->second.last_fault, "); cancel it, or restart the server"));
    return;
  }
  const auto [entry, is_new] = active_.try_emplace(key);
  active_actor& own = entry->second;
  if (is_new) {
    own.number = ++spawned_;
    own.target = spawn({key, number_, own.number, has_crashed});
  }
  ++own.sent;
  own.used_lately = true;
  own.target.send(&stream_actor::receive, std::move(job));
  if (!std::exchange(is_idle_sweep_due_, true))
    address_of(this).send_after(idle_sweep_interval, &partition::sweep_idle);
}

void partition::sweep_idle() {
  ++idle_sweeps_;
  for (active_actor& own : std::views::values(active_)) {
    if ((own.number + idle_sweeps_) % idle_sweep_slices == 0 &&
        !std::exchange(own.used_lately, false))
      own.target.send(&stream_actor::passivate_if_idle);
  }
  is_idle_sweep_due_ = !active_.empty();
  if (is_idle_sweep_due_) address_of(this).send_after(idle_sweep_interval, &partition::sweep_idle);
}

void partition::passivate(const stream::key& key, std::uint64_t actor_number,
                          std::uint64_t received, const status& durable) {
  const auto found = active_.find(key);
  if (!durable || found == active_.end()) return;
  if (found->second.number != actor_number || found->second.sent != received) return;
  active_.erase(found);
  crashes_.erase(key);
}

void partition::on_crash(const stream::key& key, const std::string& fault) {
  os::warn(cat("the editor of `", key.id, "` crashed: ", fault));
  active_.erase(key);
  crash_record& record = crashes_[key];
  ++record.count;
  record.last_fault = plain_line(clip(fault, 200));
}

}  // namespace stet::actors
