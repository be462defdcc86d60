#include "tests/simulator/machine.hpp"

#include "actors/cluster/peer_forwarder.hpp"
#include "base/digest.hpp"
#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

machine::machine(cluster& of, std::string name)
    : cluster_(of),
      stage_(of.on()),
      name_(std::move(name)),
      skew_(stage_.chance.up_to(50ms).count()) {
  boot();
}

bool machine::believes_it_owns(std::uint32_t partition) const {
  return engine_ && engine_->shared().owned.has(partition);
}

void machine::boot() { views_ = *projections::views::over(disk_.open(), cluster_.log().layout()); }

void machine::take(std::vector<std::uint32_t> partitions) {
  stop();
  stage_.trace(name_, " takes ", counted(partitions.size(), "partition"));
  line_ = std::make_shared<lifeline>(stage_);
  log_ = std::make_unique<log_link>(stage_, cluster_.log(), line_);
  timed_ = stage_.now();
  is_about_to_read_ = false;
  auto started = actors::engine::start(
      {.log = *log_,
       .views = *views_,
       .artifacts = cluster_.store(),
       .bounds = cluster_.bounds(),
       .env = {[this] { return stage_.now() + skew_; },
               [this] { return hex(sha256(stage_.new_id()).substr(0, 16)); },
               [this] { return std::chrono::steady_clock::time_point(duration(stage_.now())); }},
       .name = name_,
       .partitions = std::move(partitions),
       .peers = *this,
       .on_broken = std::bind_front(&machine::break_down, this),
       .shares_log = true,
       .is_stepped = true});
  log_->finish_starting();
  started ? void(engine_ = *std::move(started)) : break_down(started.failure());
}

void machine::break_down(const error& why) {
  stage_.trace(name_, " breaks down: ", why.message);
  if (why.code != errc::unavailable) stage_.breach(promise::replayed, name_, ": ", why.message);
  stage_.after(stage_.chance.up_to(100ms), [this, line = line_] {
    line->deliver([this] { stage_.after({}, [this] { cluster_.rejoin(*this); }); });
  });
}

void machine::stop() {
  if (line_) line_->cut();
  engine_.reset();
  log_.reset();
}

void machine::crash() {
  stage_.trace(name_, " crashes");
  const std::size_t written = disk_.writes();
  stop();
  views_.reset();
  disk_.lose_latest(disk_.writes() - written);
  disk_.lose_latest(stage_.chance.below(written + 1));
}

void machine::freeze_for(duration time) {
  stage_.trace(name_, " freezes");
  line_->freeze();
  stage_.after(time, [this, line = line_] {
    if (line != line_ || !engine_) return;
    stage_.trace(name_, " wakes");
    line->thaw();
    keep_time();
    cluster_.miss(*this);
  });
}

void machine::call(const visit& arrive) {
  if (!engine_) return;
  stage_.carry(
      [this, line = line_, arrive] { line->deliver([this, arrive] { arrive(*engine_); }); });
}

void machine::deliver(actors::route way, const v1::DeliverRequest& request,
                      reply<v1::DeliverResponse> done) {
  cluster_.named(way.url).call(
      [&on = stage_, request, answer = line_->expect(std::move(done), 1s)](actors::engine& there) {
        actors::receive_forwarded(there.shared(), request,
                                  [&on, answer](const result<v1::DeliverResponse>& response) {
                                    on.carry(std::bind_front(answer, response));
                                  });
      });
}

void machine::keep_house() {
  if (!is_awake()) return;
  engine_->follow();
  engine_->keep_house();
}

void machine::hear_of_records() {
  if (!is_awake() || std::exchange(is_about_to_read_, true)) return;
  stage_.after(stage_.chance.up_to(2ms), [this] {
    is_about_to_read_ = false;
    if (is_awake()) engine_->follow();
  });
}

std::size_t machine::runnable() const {
  return is_awake() ? engine_->shared().runtime.runnable() + engine_->shared().pool.runnable() : 0;
}

void machine::step(std::size_t which) {
  const actors::node& parts = engine_->shared();
  if (const std::size_t actors = parts.runtime.runnable(); which >= actors) {
    parts.pool.step(which - actors);
  } else if (const status stepped = parts.runtime.step(which); !stepped) {
    stage_.breach(promise::moving, "an actor crashed: ", stepped.failure().message);
  }
}

time_us machine::next_due() const {
  const auto delay = is_awake() ? engine_->shared().runtime.next_delay() : std::nullopt;
  return delay ? timed_ + delay->count() : INT64_MAX;
}

void machine::keep_time() {
  if (!is_awake()) return;
  engine_->shared().runtime.pass(duration(stage_.now() - timed_));
  timed_ = stage_.now();
}

}  // namespace stet::simulator
