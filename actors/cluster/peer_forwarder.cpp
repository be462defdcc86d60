#include "actors/cluster/peer_forwarder.hpp"

#include "actors/runtime/gather.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

using wire_request = v1::DeliverRequest::Errand;

/// Well within the least `message` limit that a node can have.
constexpr std::size_t batch_bytes = mib;

/// Whatever a caller asks for directly has been passed on to the owner whole, and never comes here.
wire_request pack(const stream::key& key, request& job) {
  wire_request packed;
  packed.set_team(key.team);
  packed.set_run(key.id);
  packed.set_request_id(job.command.envelope.request_id);
  *packed.mutable_by() = job.command.envelope.by;
  if (job.unexamined) {
    packed.mutable_result()->Swap(job.unexamined.get());
  } else if (const auto* claim = job.command.find<run::claim>()) {
    packed.mutable_claim()->set_task(claim->task);
    packed.mutable_claim()->set_slots(claim->slots);
    packed.mutable_claim()->mutable_labels()->Add(claim->labels.begin(), claim->labels.end());
    packed.mutable_claim()->mutable_offers()->Add(claim->offers.begin(), claim->offers.end());
  } else if (const auto* lack = job.command.find<run::lack>()) {
    *packed.mutable_gap() = lack->gap;
  } else if (const auto* release = job.command.find<run::release>()) {
    packed.mutable_release()->set_interrupted(release->interrupted);
  } else if (const auto* expire = job.command.find<run::expire>()) {
    *packed.mutable_expire() = expire->attempt;
  } else if (const auto* erase = job.command.find<run::erase>()) {
    packed.set_erase(erase->reason);
  } else {
    aggregates::visit_command<stream::receive>(
        job.command.what, [&](const auto& sent) { *packed.mutable_letter() = sent.letter; });
  }
  return packed;
}

result<aggregates::any_action> action_of(const wire_request& packed) {
  const auto& labels = packed.claim().labels();
  const auto& offers = packed.claim().offers();
  switch (packed.what_case()) {
    case wire_request::kClaim:
      return run::claim{packed.claim().task(),
                        packed.claim().slots(),
                        {labels.begin(), labels.end()},
                        {offers.begin(), offers.end()}};
    case wire_request::kGap: return run::lack{packed.gap()};
    case wire_request::kResult: return run::finish{packed.result().attempt()};
    case wire_request::kRelease: return run::release{packed.release().interrupted()};
    case wire_request::kExpire: return run::expire{packed.expire()};
    case wire_request::kLetter:
      return aggregates::action_for(stream::kind_of(packed.run()),
                                    stream::receive{packed.letter()});
    case wire_request::kErase: return run::erase{packed.erase()};
    case wire_request::WHAT_NOT_SET: break;
  }
  return fail(errc::unimplemented,
              "another node sent work that this one does not know; upgrade Stet");
}

/// A dispatcher that has been replaced no longer hears heartbeats, and would end healthy attempts.
status check_sender(const node& host, const wire_request& packed) {
  const std::uint32_t dispatch = host.owned.dispatch_partition();
  if (!packed.has_letter() && !packed.has_erase() &&
      packed.dispatch_epoch() < host.owned.epoch(dispatch))
    return changing_hands(dispatch);
  const std::uint32_t partition = host.owned.partition_of({packed.team(), packed.run()});
  return host.owned.has(partition) ? status() : changing_hands(partition);
}

void deliver_here(const node& host, wire_request& packed, reply<answer> done) {
  if (packed.has_settles_partition()) {
    if (!host.owned.has(packed.settles_partition()))
      return done(changing_hands(packed.settles_partition()));
    return host.settle([done = std::move(done)](const status& settled) mutable {
      done(settled ? result<answer>(answer()) : settled.failure());
    });
  }
  const status welcome = check_sender(host, packed);
  result<aggregates::any_action> action = welcome ? action_of(packed) : welcome.failure();
  if (!action) return done(action.failure());
  request_ptr job =
      make_request({*std::move(action), packed.by(), packed.request_id()}, std::move(done));
  if (packed.has_result()) job->unexamined.reset(packed.release_result());
  host.deliver({packed.team(), packed.run()}, std::move(job));
}

void pack(result<answer>& outcome, v1::DeliverResponse::Answer& packed) {
  if (!outcome) {
    packed.set_code(std::string(name_of(outcome.failure().code)));
    packed.set_message(valid_utf8(outcome.failure().message));
    return;
  }
  for (v1::Assignment& each : outcome->granted) packed.add_granted()->Swap(&each);
}

result<answer> unpack(v1::DeliverResponse::Answer& packed) {
  if (!packed.code().empty())
    return error{errc_named(packed.code()).value_or(errc::internal), packed.message()};
  answer made;
  std::ranges::move(*packed.mutable_granted(), std::back_inserter(made.granted));
  return made;
}

void answer_each(const status& applied, result<v1::DeliverResponse>& response,
                 std::vector<reply<answer>>& replies) {
  for (int at = 0; reply<answer> & done : replies) {
    if (!applied || !response) {
      done(applied ? response.failure() : applied.failure());
    } else if (at < response->answers_size()) {
      done(unpack(*response->mutable_answers(at++)));
    }
  }
}

}  // namespace

void peer_forwarder::forward(const stream::key& key, request_ptr job) {
  const std::uint32_t partition = node_.owned.partition_of(key);
  result<route> way = node_.owned.route_to(partition);
  if (!way) return job->done(way.failure());
  wire_request packed = pack(key, *job);
  packed.set_dispatch_epoch(node_.owned.epoch(node_.owned.dispatch_partition()));
  const std::size_t bytes = packed.ByteSizeLong();

  if (batches_.empty()) address_of(this).send(&peer_forwarder::send_all);
  batch& open = batches_[{way->url, packed.has_result()}];
  if (!open.replies.empty() && open.bytes + bytes > batch_bytes) send(std::exchange(open, {}));
  open.partition = partition;
  open.request.add_errands()->Swap(&packed);
  open.bytes += bytes;
  open.replies.push_back(std::move(job->done));
}

void peer_forwarder::settle(std::uint32_t partition, reply<void> done) {
  batch only;
  only.partition = partition;
  only.request.add_errands()->set_settles_partition(partition);
  only.replies.push_back(status_only(std::move(done)));
  send(std::move(only));
}

void peer_forwarder::send_all() {
  for (auto& entry : std::exchange(batches_, {})) send(std::move(entry.second));
}

void peer_forwarder::send(batch outgoing) {
  reply<v1::DeliverResponse> done =
      [&barrier = node_.read_barrier,
       replies = std::move(outgoing.replies)](result<v1::DeliverResponse> response) mutable {
        std::optional<events::offsets> reached;
        if (response) reached.emplace(response->reached().begin(), response->reached().end());
        reply<void> answer_all = [response = std::move(response),
                                  replies = std::move(replies)](const status& applied) mutable {
          answer_each(applied, response, replies);
        };
        // With no response, only the log can tell what was done.
        if (reached) {
          barrier.once_reached(*std::move(reached), std::move(answer_all));
        } else {
          barrier.once_current(std::move(answer_all));
        }
      };
  result<route> way = node_.owned.route_to(outgoing.partition);
  if (!way) return done(way.failure());
  peers_.deliver(*std::move(way), outgoing.request, std::move(done));
}

void receive_forwarded(const node& host, v1::DeliverRequest request,
                       reply<v1::DeliverResponse> done) {
  std::vector<std::uint32_t> touched;
  for (const wire_request& each : request.errands())
    touched.push_back(each.has_settles_partition()
                          ? each.settles_partition() % host.layout.partitions()
                          : host.owned.partition_of({each.team(), each.run()}));

  auto with_positions = [&host, touched,
                         done = std::move(done)](result<v1::DeliverResponse> response) mutable {
    if (response) {
      const events::offsets next = host.views.next_offsets();
      response->mutable_reached()->Resize(static_cast<int>(next.size()), 0);
      for (const std::uint32_t each : touched)
        response->set_reached(static_cast<int>(each), next[each]);
    }
    done(std::move(response));
  };
  auto replies = gather<answer>(
      touched.size(), [durable = host.once_durable<v1::DeliverResponse>(std::move(with_positions))](
                          auto answers) mutable {
        v1::DeliverResponse response;
        for (result<answer>& each : answers) pack(each, *response.add_answers());
        durable(std::move(response));
      });
  auto next = replies.begin();
  for (wire_request& each : *request.mutable_errands())
    deliver_here(host, each, std::move(*next++));
}

}  // namespace stet::actors
