#include "actors/dispatch/dispatcher.hpp"

#include "actors/runtime/gather.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "core/run/tasks/capabilities.hpp"

namespace stet::actors {
namespace {

using namespace std::chrono_literals;

constexpr duration tick_interval = 100ms;
constexpr std::uint32_t most_slots = 1000;

std::uint32_t slots_of(const v1::ClaimRequest& request) {
  return std::clamp(request.slots(), 1U, most_slots);
}

std::string name_of(const claim_call& call) {
  return cat(call.team, '\0', call.request.worker().id(), '\0', call.request.request_id());
}

v1::ReadyRow proposal(const std::string& team, const std::string& run, const std::string& task) {
  v1::ReadyRow row;
  row.set_team(team);
  row.set_run(run);
  row.set_task(task);
  return row;
}

const std::string& bounded_queue_of(const v1::ReadyRow& entry) {
  return entry.rationed_as().empty() ? entry.queue() : entry.rationed_as();
}

}  // namespace

dispatcher::dispatcher(const node& host, std::vector<v1::LeaseRow> leases,
                       const std::vector<lane_key>& waiting, bool succeeds_another)
    : node_(host),
      leases_(host.bounds.lease, host.teams),
      limiter_(host.teams),
      started_(now()),
      knows_all_workers_from_(succeeds_another ? later(started_, host.bounds.lease) : 0) {
  for (const lane_key& each : waiting) lanes_.open(each, started_);
  follow_leases({}, std::move(leases));
}

void dispatcher::tick() {
  const time_us now = this->now();
  for (const v1::LeaseRow& row : leases_.sweep(now)) {
    node_.tell({row.team(), row.attempt().run()}, run::expire{row.attempt()}, [](const status&) {});
  }
  stop_lingering();
  end_waits();
  // A policy may have given the pool other queues.
  if (const std::uint64_t latest = node_.teams.version();
      std::exchange(teams_version_, latest) != latest) {
    std::vector<claim_id> parked;
    for (const auto& [id, claim] : claims_) {
      if (claim.is_waiting() && claim.call.is_of_the_pool()) parked.push_back(id);
    }
    for (const claim_id id : parked) serve(id);
  }
  for (const lane& each : lanes_.all()) hand_out(each);
  limiter_.tidy(now);
  if (now >= next_gap_check_) {
    next_gap_check_ = later(now, std::min<duration>(node_.bounds.gap, 1s));
    for (lane& each : lanes_.all()) check_gap(each);
  }
  lanes_.tidy(now);
  address_of(this).send_after(tick_interval, &dispatcher::tick);
}

/// Where thousands wait, each is looked at only once in ten ticks.
void dispatcher::end_waits() {
  std::vector<claim_id> over;
  auto next = claims_.upper_bound(last_looked_at_);
  const std::size_t most = std::max<std::size_t>(claims_.size() / 10, 500);
  for (std::size_t left = std::min(claims_.size(), most); left > 0; --left, ++next) {
    if (next == claims_.end()) next = claims_.begin();
    last_looked_at_ = next->first;
    if (next->second.is_waiting() && !must_wait(next->second)) over.push_back(next->first);
  }
  for (const claim_id id : over) close(id, assignments());
}

std::vector<lane*> dispatcher::lanes_for(const claim_call& call) {
  const v1::Worker& worker = call.request.worker();
  const time_us now = this->now();
  if (!worker.run().empty())
    return {&lanes_.open({call.team, projections::family_queue(worker.run())}, now)};
  std::vector<lane*> served;
  const auto add = [&](const lane_key& queue) {
    for (lane* each : lanes_.of_queue(queue, now)) {
      if (each->suits(worker)) served.push_back(each);
    }
  };
  for (const std::string& name : worker.queues()) {
    if (call.is_of_the_pool()) {
      for (const std::string& team : limiter_.sharing(name)) add({team, name});
    } else {
      add({call.team, name});
    }
  }
  return served;
}

void dispatcher::check_gap(lane& task_lane) {
  if (task_lane.capabilities.empty()) return;
  refill(task_lane);
  if (task_lane.ready.is_refilling()) return;
  const time_us now = this->now();
  const std::vector<std::string> lacks =
      task_lane.ready.front() == nullptr ? std::vector<std::string>()
                                         : run::gap_among(leases_.present(task_lane.team(), now),
                                                          task_lane.queue, task_lane.capabilities);
  if (lacks.empty() || task_lane.lacking_since == 0)
    task_lane.lacking_since = lacks.empty() ? 0 : now;
  if (lacks.empty() || now < later(task_lane.lacking_since, node_.bounds.gap)) return;
  while (task_lane.ready.front() != nullptr) {
    const v1::ReadyRow entry = task_lane.ready.pop();
    run::lack told;
    told.gap.set_task(entry.task());
    told.gap.mutable_lacks()->Add(lacks.begin(), lacks.end());
    node_.tell({entry.team(), entry.run()}, std::move(told),
               [self = address_of(this), entry](const status& heard) {
                 if (!heard) self.send(&dispatcher::offer, std::vector{entry});
               });
  }
}

void dispatcher::claim(claim_call call) {
  const time_us now = this->now();
  const v1::ClaimRequest& request = call.request;
  leases_.note_claim(call, now);
  if (takes_over(call)) return;

  // If the answer to this very request was lost, the editors give the same assignments again.
  std::vector<v1::ReadyRow> won_before;
  for (const auto& attempt :
       leases_.held_by(call.team, request.worker().id(), &request.request_id())) {
    won_before.push_back(proposal(call.team_of(attempt), attempt.run(), attempt.task()));
  }
  const claim_id id = ++last_claim_;
  const time_us until = end_of_wait(now, request.wait_ms());
  by_request_[name_of(call)] = id;
  claims_.emplace(id, open_claim{std::move(call), until});
  STET_ASSERT(by_request_.size() == claims_.size());
  if (won_before.empty()) {
    serve(id);
  } else {
    propose(id, std::move(won_before));
  }
}

/// A claim that is sent again may find its first copy still open, for a caller that has gone. What
/// that one is about to win must go to the new caller.
bool dispatcher::takes_over(claim_call& repeat) {
  const auto found = by_request_.find(name_of(repeat));
  if (found == by_request_.end()) return false;
  open_claim& first = claims_.at(found->second);
  if (first.is_waiting()) {
    close(found->second, assignments());
    return false;
  }
  std::swap(first.call.done, repeat.done);
  first.call.gone = repeat.gone;
  first.until = end_of_wait(now(), repeat.request.wait_ms());
  return true;
}

void dispatcher::serve(claim_id id) {
  const claim_call& call = claims_.at(id).call;
  unpark(id);
  if (call.has_hung_up() || (call.is_barred && call.is_barred())) {
    close(id, assignments());
  } else if (std::vector<v1::ReadyRow> entries = take_ready(call); !entries.empty()) {
    propose(id, std::move(entries));
  } else if (const std::string& run = call.request.worker().run(); !run.empty()) {
    waiting_for_run_.insert({{call.team, run}, id});
    propose(id, {proposal(call.team, run, "")});
  } else {
    park(id);
  }
}

std::vector<v1::ReadyRow> dispatcher::take_ready(const claim_call& call) {
  std::vector<lane*> served = lanes_for(call);
  for (lane* each : served) refill(*each);
  const time_us now = this->now();
  const bool for_pool = call.is_of_the_pool();
  const auto is_spent = [&](const lane* task_lane) {
    return task_lane->ready.front() == nullptr || !quota_for(*task_lane).has_room(now);
  };
  const auto rank = [&](const lane* task_lane) {
    const v1::ReadyRow& next = *task_lane->ready.front();
    return std::tuple(for_pool ? quota_for(*task_lane).standing() : std::pair(0.0, 0.0),
                      -std::int64_t{next.priority()}, next.since_us());
  };
  std::vector<v1::ReadyRow> entries;
  for (std::erase_if(served, is_spent); !served.empty() && entries.size() < slots_of(call.request);
       std::erase_if(served, is_spent)) {
    lane& best = *std::ranges::min(served, {}, rank);
    queue_limiter::quota& quota = quota_for(best);
    entries.push_back(best.ready.pop());
    limiter_.spend(quota, for_pool, now);
    queue_limiter::hold(quota, for_pool);
  }
  return entries;
}

void dispatcher::propose(claim_id id, std::vector<v1::ReadyRow> entries) {
  open_claim& claim = claims_.at(id);
  STET_ASSERT(claim.is_waiting() && !entries.empty());
  ++proposing_;
  claim.state = claim_state::proposed;
  const v1::ClaimRequest& request = claim.call.request;
  auto replies =
      gather<answer>(entries.size(), [self = address_of(this), id, entries](auto answers) mutable {
        self.send(&dispatcher::on_proposed, id, std::move(entries), std::move(answers));
      });
  const v1::Actor worker = stream::actor(v1::Actor::KIND_WORKER, request.worker().id());
  const std::vector labels(request.worker().labels().begin(), request.worker().labels().end());
  const std::vector offers(request.worker().offers().begin(), request.worker().offers().end());
  for (std::size_t at = 0; at < entries.size(); ++at) {
    aggregates::command command{run::claim{entries[at].task(), slots_of(request), labels, offers},
                                worker, request.request_id()};
    node_.deliver({entries[at].team(), entries[at].run()},
                  make_request(std::move(command), std::move(replies[at])));
  }
}

void dispatcher::on_proposed(claim_id id, std::vector<v1::ReadyRow> entries,
                             std::vector<result<answer>> answers) {
  STET_ASSERT(proposing_ > 0 && answers.size() == entries.size());
  --proposing_;
  // While it still counts as proposed, nothing that lingers can close it.
  stop_lingering();
  open_claim& claim = claims_.at(id);
  STET_ASSERT(!claim.is_waiting());
  const bool is_outdated = claim.state == claim_state::outdated;
  claim.state = claim_state::waiting;
  for (release_call& each : std::exchange(deferred_releases_, {}))
    address_of(this).send(&dispatcher::release, std::move(each));
  const bool asked_own_run = entries.front().task().empty();
  const bool for_pool = claim.call.is_of_the_pool();
  assignments won;
  status outcome;
  for (std::size_t at = 0; at < answers.size(); ++at) {
    // What it has won is held by its lease from here on.
    if (!entries[at].queue().empty())
      release_quota({entries[at].team(), bounded_queue_of(entries[at])}, for_pool);
    if (answers[at]) {
      for (v1::Assignment& each : answers[at]->granted) {
        if (for_pool) each.mutable_attempt()->set_team(entries[at].team());
        // A task that was queued anew may be proposed twice, and its editor then grants it twice.
        const auto is_same = [&](const v1::Assignment& other) {
          return other.nonce() == each.nonce() && other.key() == each.key();
        };
        if (std::ranges::none_of(won, is_same)) won.push_back(std::move(each));
      }
      continue;
    }
    if (asked_own_run || won_unheard(claim.call, entries[at])) outcome = answers[at].failure();
    // The editor did not say no: it could not say anything. So the task may still be waiting.
    if (!entries[at].queue().empty())
      address_of(this).send_after(1s, &dispatcher::offer, std::vector{std::move(entries[at])});
  }
  if (!outcome) {
    close(id, outcome.failure());  // The worker asks again, and gets all that it has won.
  } else if (!won.empty()) {
    close(id, std::move(won));
  } else if (claim.dismissed ||
             (asked_own_run && !is_outdated && !can_hand_out(*lanes_for(claim.call).front()))) {
    park(id);
  } else {
    serve(id);
  }
}

/// Whether the claim got the task from a node that failed before it could say so.
bool dispatcher::won_unheard(const claim_call& call, const v1::ReadyRow& entry) const {
  return std::ranges::any_of(
      leases_.held_by(call.team, call.request.worker().id(), &call.request.request_id()),
      [&](const v1::AttemptId& held) {
        return call.team_of(held) == entry.team() && held.run() == entry.run() &&
               held.task() == entry.task();
      });
}

bool dispatcher::must_wait(const open_claim& claim) {
  if (claim.dismissed || claim.call.has_hung_up()) return false;
  return claim.until > now() || std::ranges::any_of(lanes_for(claim.call), [](const lane* each) {
           return each->ready.is_refilling();
         });
}

void dispatcher::park(claim_id id) {
  const open_claim& claim = claims_.at(id);
  STET_ASSERT(claim.is_waiting());
  if (!must_wait(claim)) {
    // Another claim may have just taken the task that this caller's result freed.
    linger([this, id](const status& lingered) {
      // It may have been served again since, and then ends with its proposals.
      const auto found = claims_.find(id);
      if (lingered && found != claims_.end() && found->second.is_waiting())
        close(id, assignments());
    });
    return;
  }
  const v1::Worker& worker = claim.call.request.worker();
  if (!worker.run().empty()) waiting_for_run_.insert({{claim.call.team, worker.run()}, id});
  lanes_.park(id, worker, lanes_for(claim.call));
}

void dispatcher::linger(reply<void> done) {
  if (proposing_ > 0) {
    lingering_.push_back(std::move(done));
  } else {
    done(status());
  }
}

void dispatcher::stop_lingering() {
  for (reply<void>& each : std::exchange(lingering_, {})) each(status());
}

void dispatcher::unpark(claim_id id) {
  const claim_call& call = claims_.at(id).call;
  waiting_for_run_.erase({{call.team, call.request.worker().run()}, id});
  lanes_.unpark(id);
}

void dispatcher::close(claim_id id, result<assignments> outcome) {
  STET_ASSERT(claims_.at(id).is_waiting());
  unpark(id);
  by_request_.erase(name_of(claims_.at(id).call));
  claims_.extract(id).mapped().call.done(std::move(outcome));
}

queue_limiter::quota& dispatcher::quota_for(const lane& task_lane) {
  const v1::ReadyRow* next = task_lane.ready.front();
  return limiter_.of(task_lane.team(), next != nullptr ? bounded_queue_of(*next) : task_lane.queue);
}

bool dispatcher::can_hand_out(const lane& task_lane) {
  return task_lane.ready.has_more() && quota_for(task_lane).has_room(now());
}

void dispatcher::hand_out(const lane& task_lane) {
  while (!task_lane.waiting.empty() && can_hand_out(task_lane)) serve(*task_lane.waiting.begin());
}

void dispatcher::release_quota(const lane_key& queue, bool from_pool) {
  queue_limiter::quota& quota = limiter_.of(queue.first, queue.second);
  queue_limiter::release(quota, from_pool);
  if (!quota.is_bounded()) return;
  // The workers of single runs wait in lanes of their own, and take their turn with the rest.
  std::vector<lane*> waiting = lanes_.of_queue(queue, now());
  for (auto at = waiting_for_run_.lower_bound({{queue.first, ""}, 0});
       at != waiting_for_run_.end() && at->first.team == queue.first; ++at) {
    lane* own = lanes_.find({queue.first, projections::family_queue(at->first.id)});
    if (own != nullptr && own->ready.front() != nullptr) waiting.push_back(own);
  }
  std::ranges::stable_sort(waiting, {}, [](const lane* task_lane) {
    return task_lane->ready.front() != nullptr
               ? projections::place_in_queue(*task_lane->ready.front())
               : "";
  });
  for (const lane* each : waiting) hand_out(*each);
}

void dispatcher::follow_leases(std::vector<v1::LeaseRow> removed, std::vector<v1::LeaseRow> added) {
  for (const v1::LeaseRow& row : added)
    queue_limiter::hold(limiter_.of(row.team(), row.queue()), team::is_of_the_pool(row.worker()));
  for (const v1::LeaseRow& row : removed)
    release_quota({row.team(), row.queue()}, team::is_of_the_pool(row.worker()));
  const time_us time = now();
  for (v1::LeaseRow& row : added) row.set_deadline_us(clock_.place_of(row.deadline_us()));
  leases_.update(std::move(removed), std::move(added), time);
}

void dispatcher::on_task_index(const stream::key& run, projections::task_index_delta change) {
  for (const v1::ReadyRow& entry : change.ready_removed) {
    if (lane* found = lanes_.find({entry.team(), projections::lane_of(entry)}))
      found->ready.remove(entry);
  }
  follow_leases(std::move(change.leases_removed), std::move(change.leases_added));
  offer(std::move(change.ready_added));
  if (!change.commands_ready) return;
  std::vector<claim_id> waiting;
  for (auto at = waiting_for_run_.lower_bound({run, 0});
       at != waiting_for_run_.end() && at->first == run; ++at) {
    waiting.push_back(at->second);
  }
  for (const claim_id id : waiting) {
    if (open_claim& claim = claims_.at(id); claim.is_waiting()) {
      serve(id);
    } else {
      claim.state = claim_state::outdated;
    }
  }
}

void dispatcher::offer(std::vector<v1::ReadyRow> entries) {
  std::vector<lane*> grown;
  for (v1::ReadyRow& entry : entries) {
    // A queue that nobody has asked for is read from the index when somebody does.
    const lane_key key{entry.team(), projections::lane_of(entry)};
    lane* found = entry.capabilities().empty() ? lanes_.find(key) : &lanes_.open(key, now());
    if (found == nullptr) continue;
    found->ready.add(std::move(entry));
    grown.push_back(found);
  }
  for (const lane* each : grown) hand_out(*each);
}

void dispatcher::refill(lane& task_lane) {
  const std::optional<std::string> start = task_lane.ready.begin_refill();
  if (!start) return;
  node_.offload_when_durable(address_of(this).reply_to<projections::page<v1::ReadyRow>>(
                                 &dispatcher::on_refilled, task_lane.key, *start),
                             [&views = node_.views, key = task_lane.key, start = *start] {
                               return views.queue(key.first, key.second, start,
                                                  ready_queue::window);
                             });
}

void dispatcher::on_refilled(const lane_key& key, const std::string& start,
                             result<projections::page<v1::ReadyRow>> read) {
  lane& task_lane = lanes_.open(key, now());
  const status outcome = read ? status() : read.failure();
  task_lane.ready.end_refill(read ? *std::move(read)
                                  : projections::page<v1::ReadyRow>{.next = start});
  for (const claim_id id : std::set(task_lane.waiting)) {
    if (outcome) {
      serve(id);
    } else {
      close(id, outcome.failure());
    }
  }
}

void dispatcher::heartbeat(heartbeat_call call) { leases_.heartbeat(std::move(call), now()); }

void dispatcher::release(release_call call) {
  // One that lay in a frozen node has been sent again, and its worker may hold new attempts by now.
  if (call.has_hung_up()) return;
  const v1::Worker& worker = call.request.worker();
  std::vector<claim_id> parked;
  bool has_proposals_out = false;
  for (auto& [id, claim] : claims_) {
    if (claim.call.team != call.team || claim.call.request.worker().id() != worker.id()) continue;
    claim.dismissed = true;
    has_proposals_out = has_proposals_out || !claim.is_waiting();
    if (claim.is_waiting()) parked.push_back(id);
  }
  for (const claim_id id : parked) close(id, assignments());
  if (has_proposals_out) {
    deferred_releases_.push_back(std::move(call));
    return;
  }

  std::set<stream::key> runs;
  if (!worker.run().empty()) runs.insert({call.team, worker.run()});
  for (const v1::AttemptId& attempt : leases_.held_by(call.team, worker.id()))
    runs.insert({call.team_of(attempt), attempt.run()});
  leases_.note_departure(call.team, worker.id());

  auto replies =
      gather<answer>(runs.size(), [done = std::move(call.done)](const auto& answers) mutable {
        const auto failed = std::ranges::find_if(answers, [](const auto& each) { return !each; });
        done(failed == answers.end() ? status() : failed->failure());
      });
  const aggregates::command command{run::release{call.request.interrupted()},
                                    stream::actor(v1::Actor::KIND_WORKER, worker.id()),
                                    call.request.request_id()};
  auto next = replies.begin();
  for (const stream::key& run : runs) node_.deliver(run, make_request(command, std::move(*next++)));
}

void dispatcher::find_workers(const std::string& team, reply<v1::WorkersResponse> done) {
  // Workers need a moment to find a dispatcher that has just started.
  const time_us now = this->now();
  if (const time_us settled = later(started_, 2s); now < settled) {
    address_of(this).send_after(duration(settled - now), &dispatcher::find_workers, team,
                                std::move(done));
    return;
  }
  v1::WorkersResponse found;
  for (v1::Worker& each : leases_.present(team, now)) {
    auto& offers = *each.mutable_offers();
    offers.erase(std::ranges::remove(offers, run::hiding_capability).begin(), offers.end());
    *found.add_workers() = std::move(each);
  }
  found.set_incomplete(now < knows_all_workers_from_);
  done(std::move(found));
}

void dispatcher::find_unattended(const run::state& run, reply<std::vector<std::string>> done) {
  done(leases_.unattended(run, now()));
}

}  // namespace stet::actors
