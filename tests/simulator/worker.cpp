#include "tests/simulator/worker.hpp"

#include "core/run/attempts/assignment.hpp"
#include "tests/simulator/tasks.hpp"

namespace stet::simulator {
namespace {

constexpr std::size_t slots = 3;

std::string key_of(const v1::AttemptId& attempt) {
  return cat(attempt.run(), " ", run::result_request_id(attempt));
}

/// The engine's call for a request, with the team and the caller filled in.
template <class Response, class Request, class Method>
auto sending(Method method, Request request) {
  return [method, request = std::move(request)](actors::engine& there, actors::hang_up gone,
                                                reply<Response> done) {
    (there.*method)({team, request, std::move(gone), std::move(done)});
  };
}

}  // namespace

template <class Next>
auto worker::if_alive(Next next) {
  return [this, life = life_, next = std::move(next)](const auto&... given) {
    if (life == life_) next(given...);
  };
}

worker::worker(cluster& on, std::string name, std::string run)
    : cluster_(on), stage_(on.on()), name_(std::move(name)), run_(std::move(run)) {
  look_for_work();
  stage_.every(300ms + stage_.chance.up_to(100ms), [this] { beat(); });
}

v1::Worker worker::identity() const {
  v1::Worker own;
  own.set_id(name_);
  own.set_run(run_);
  if (!run_.empty()) return own;
  own.add_queues("work");
  own.add_queues("checks");
  return own;
}

void worker::look_for_work() {
  if (held_.size() >= slots || (!run_.empty() && !stage_.is_stormy) ||
      std::exchange(is_claiming_, true))
    return;
  v1::ClaimRequest claim;
  claim.set_request_id(stage_.new_id());
  *claim.mutable_worker() = identity();
  claim.set_slots(slots - held_.size());
  claim.set_wait_ms(run_.empty() ? 1000 : 0);
  cluster_.persist<actors::assignments>(
      {cluster_.dispatch_partition(), 1s,
       sending<actors::assignments>(&actors::engine::claim, claim),
       if_alive([this](const result<actors::assignments>& won) {
         is_claiming_ = false;
         // Its run may be yet to start.
         if (!won && won.failure().code != errc::not_found)
           stage_.breach(promise::moving, "a claim failed: ", won.failure().message);
         for (const v1::Assignment& each : won ? *won : actors::assignments()) begin(each);
         if (run_.empty()) return look_for_work();
         stage_.after(stage_.chance.up_to(40ms), if_alive([this] { look_for_work(); }));
       })});
}

void worker::begin(const v1::Assignment& task) {
  cluster_.watching().hear_of_assignment(task);
  if (!run_.empty()) stage_.count("won by a bound worker");
  held_[key_of(task.attempt())] = task.attempt();
  const v1::Result made = carry_out(cluster_, task);
  const duration stall(std::max<time_us>(stalled_until_ - stage_.now(), 0));
  stage_.after(stall + stage_.chance.up_to(stage_.chance.one_in(4) ? 600ms : 60ms),
               if_alive([this, made] { deliver(made); }));
}

void worker::deliver(const v1::Result& made) {
  v1::CompleteRequest complete;
  *complete.mutable_worker() = identity();
  *complete.add_results() = made;
  complete.set_claim_slots(stage_.chance.below(2));
  complete.set_claim_request_id(stage_.new_id());
  const auto hear = [this, made](const result<v1::CompleteResponse>& answer) {
    if (!answer) {
      stage_.breach(promise::moving, "a result failed: ", answer.failure().message);
      return;
    }
    for (const v1::Assignment& each : answer->assignments()) begin(each);
    const std::string& code = answer->items(0).code();
    if (code == name_of(errc::unavailable)) {
      stage_.after(stage_.chance.up_to(200ms), if_alive([this, made] { deliver(made); }));
      return;
    }
    code.empty() ? cluster_.watching().hear_of_result(made.attempt())
                 : stage_.count("result refused");
    held_.erase(key_of(made.attempt()));
    look_for_work();
  };
  cluster_.persist<v1::CompleteResponse>(
      {cluster_.dispatch_partition(),
       {},
       sending<v1::CompleteResponse>(&actors::engine::complete, complete),
       if_alive(hear)});
}

void worker::beat() {
  if (held_.empty() || stage_.now() < stalled_until_) return;
  if (stage_.strikes(15, "worker died")) {
    die();
    return;
  }
  if (stage_.strikes(15, "worker stalled")) stalled_until_ = later(stage_.now(), 2s);
  v1::HeartbeatRequest request;
  *request.mutable_worker() = identity();
  for (const v1::AttemptId& each : std::views::values(held_)) *request.add_attempts() = each;
  // An attempt that it is told to stop ends soon enough by itself.
  cluster_.persist<v1::HeartbeatResponse>(
      {cluster_.dispatch_partition(),
       {},
       sending<v1::HeartbeatResponse>(&actors::engine::heartbeat, request),
       [](const result<v1::HeartbeatResponse>& /*news*/) {}});
}

/// It comes back, and may or may not say that its attempts are over.
void worker::die() {
  ++life_;
  held_.clear();
  is_claiming_ = true;
  const auto come_back = if_alive([this](const auto&... /*released*/) {
    is_claiming_ = false;
    look_for_work();
  });
  if (stage_.chance.one_in(2)) {
    stage_.after(stage_.chance.up_to(1s), come_back);
    return;
  }
  v1::ReleaseRequest release;
  release.set_request_id(stage_.new_id());
  *release.mutable_worker() = identity();
  cluster_.persist<void>({cluster_.dispatch_partition(),
                          {},
                          sending<void>(&actors::engine::release, release),
                          come_back});
}

}  // namespace stet::simulator
