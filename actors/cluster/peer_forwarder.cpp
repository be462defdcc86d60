#include "actors/cluster/peer_forwarder.hpp"

#include "actors/runtime/gather.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

using wire_errand = v1::DeliverRequest::Errand;

/// Well within the least `message` limit that a node can have.
constexpr std::size_t bag_bytes = mib;

/// Whatever a caller asks for directly has been passed on to the owner whole, and never comes here.
wire_errand pack(const stream::key& run, request& job) {
  wire_errand packed;
  packed.set_team(run.team);
  packed.set_run(run.id);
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

result<aggregates::any_action> action_of(const wire_errand& packed) {
  const auto& labels = packed.claim().labels();
  const auto& offers = packed.claim().offers();
  switch (packed.what_case()) {
    case wire_errand::kClaim:
      return run::claim{packed.claim().task(),
                        packed.claim().slots(),
                        {labels.begin(), labels.end()},
                        {offers.begin(), offers.end()}};
    case wire_errand::kGap: return run::lack{packed.gap()};
    case wire_errand::kResult: return run::finish{packed.result().attempt()};
    case wire_errand::kRelease: return run::release{packed.release().interrupted()};
    case wire_errand::kExpire: return run::expire{packed.expire()};
    case wire_errand::kLetter:
      return aggregates::action_for(stream::kind_of(packed.run()),
                                    stream::receive{packed.letter()});
    case wire_errand::kErase: return run::erase{packed.erase()};
    case wire_errand::WHAT_NOT_SET: break;
  }
  return fail(errc::unimplemented,
              "another node sent work that this one does not know; upgrade Stet");
}

/// A dispatcher that has been replaced no longer hears heartbeats, and would end healthy attempts.
status check_sender(const node& on, const wire_errand& packed) {
  const std::uint32_t dispatch = on.owned.dispatch_partition();
  if (!packed.has_letter() && !packed.has_erase() &&
      packed.dispatch_epoch() < on.owned.epoch(dispatch))
    return changing_hands(dispatch);
  const std::uint32_t partition = on.owned.partition_of({packed.team(), packed.run()});
  return on.owned.has(partition) ? status() : changing_hands(partition);
}

void unwrap(const node& on, wire_errand& packed, reply<answer> done) {
  if (packed.has_settles_partition()) {
    if (!on.owned.has(packed.settles_partition()))
      return done(changing_hands(packed.settles_partition()));
    return on.settle([done = std::move(done)](const status& settled) mutable {
      done(settled ? result<answer>(answer()) : settled.failure());
    });
  }
  const status welcome = check_sender(on, packed);
  result<aggregates::any_action> what = welcome ? action_of(packed) : welcome.failure();
  if (!what) {
    done(what.failure());
    return;
  }
  errand job = make_errand({*std::move(what), packed.by(), packed.request_id()}, std::move(done));
  if (packed.has_result()) job->unexamined.reset(packed.release_result());
  on.deliver({packed.team(), packed.run()}, std::move(job));
}

void pack(result<answer>& given, v1::DeliverResponse::Answer& into) {
  if (!given) {
    into.set_code(std::string(name_of(given.failure().code)));
    into.set_message(valid_utf8(given.failure().message));
    return;
  }
  for (v1::Assignment& each : given->granted) into.add_granted()->Swap(&each);
}

result<answer> unwrap(v1::DeliverResponse::Answer& given) {
  if (!given.code().empty())
    return error{errc_named(given.code()).value_or(errc::internal), given.message()};
  answer made;
  std::ranges::move(*given.mutable_granted(), std::back_inserter(made.granted));
  return made;
}

void hand_out(const status& applied, result<v1::DeliverResponse>& response,
              std::vector<reply<answer>>& replies) {
  for (int at = 0; reply<answer> & done : replies) {
    if (!applied || !response) {
      done(applied ? response.failure() : applied.failure());
    } else if (at < response->answers_size()) {
      done(unwrap(*response->mutable_answers(at++)));
    }
  }
}

}  // namespace

void courier::carry(const stream::key& run, errand job) {
  const std::uint32_t partition = node_.owned.partition_of(run);
  result<route> way = node_.owned.route_to(partition);
  if (!way) {
    job->done(way.failure());
    return;
  }
  wire_errand packed = pack(run, *job);
  packed.set_dispatch_epoch(node_.owned.epoch(node_.owned.dispatch_partition()));
  const std::size_t bytes = packed.ByteSizeLong();

  if (bags_.empty()) address_of(this).send(&courier::send_all);
  bag& open = bags_[{way->to, packed.has_result()}];
  if (!open.replies.empty() && open.bytes + bytes > bag_bytes) send(std::exchange(open, {}));
  open.partition = partition;
  open.request.add_errands()->Swap(&packed);
  open.bytes += bytes;
  open.replies.push_back(std::move(job->done));
}

void courier::settle(std::uint32_t partition, reply<void> done) {
  bag only;
  only.partition = partition;
  only.request.add_errands()->set_settles_partition(partition);
  only.replies.push_back(status_only(std::move(done)));
  send(std::move(only));
}

void courier::send_all() {
  for (auto& entry : std::exchange(bags_, {})) send(std::move(entry.second));
}

void courier::send(bag full) {
  reply<v1::DeliverResponse> done = [&horizon = node_.horizon, replies = std::move(full.replies)](
                                        result<v1::DeliverResponse> response) mutable {
    std::optional<events::offsets> reached;
    if (response) reached.emplace(response->reached().begin(), response->reached().end());
    reply<void> answer_all = [response = std::move(response),
                              replies = std::move(replies)](const status& applied) mutable {
      hand_out(applied, response, replies);
    };
    // With no response, only the log can tell what was done.
    reached ? horizon.once_reached(*std::move(reached), std::move(answer_all))
            : horizon.once_current(std::move(answer_all));
  };
  result<route> way = node_.owned.route_to(full.partition);
  way ? peers_.deliver(*std::move(way), full.request, std::move(done)) : done(way.failure());
}

void receive_errands(const node& on, v1::DeliverRequest request, reply<v1::DeliverResponse> done) {
  std::vector<std::uint32_t> touched;
  for (const wire_errand& each : request.errands())
    touched.push_back(each.has_settles_partition()
                          ? each.settles_partition() % on.layout.partitions()
                          : on.owned.partition_of({each.team(), each.run()}));

  auto with_positions = [&on, touched,
                         done = std::move(done)](result<v1::DeliverResponse> response) mutable {
    if (response) {
      const events::offsets next = on.views.next_offsets();
      response->mutable_reached()->Resize(static_cast<int>(next.size()), 0);
      for (const std::uint32_t each : touched)
        response->set_reached(static_cast<int>(each), next[each]);
    }
    done(std::move(response));
  };
  auto replies = gather<answer>(
      touched.size(), [durable = on.once_durable<v1::DeliverResponse>(std::move(with_positions))](
                          auto answers) mutable {
        v1::DeliverResponse response;
        for (result<answer>& each : answers) pack(each, *response.add_answers());
        durable(std::move(response));
      });
  auto next = replies.begin();
  for (wire_errand& each : *request.mutable_errands()) unwrap(on, each, std::move(*next++));
}

}  // namespace stet::actors
