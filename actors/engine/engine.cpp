#include "actors/engine/engine.hpp"

#include "actors/cluster/follower.hpp"
#include "actors/cluster/peer_forwarder.hpp"
#include "actors/dispatch/dispatcher.hpp"
#include "actors/maintenance/erasure.hpp"
#include "actors/streams/partition.hpp"
#include "actors/streams/timekeeper.hpp"
#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "os/await.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

constexpr auto probe_interval = std::chrono::seconds(1);

void tell_agent(const node& host, const std::string& team, const auto& command) {
  const stream::key key{team, mail::stream_for(command.agent.address())};
  host.tell(key, aggregates::action_for(key.kind, command), [](const status& /*told*/) {});
}

unsigned scheduler_threads() { return std::max(1U, std::thread::hardware_concurrency()); }
unsigned pool_threads() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

}  // namespace

engine::engine(parts components)
    : parts_(std::move(components)),
      runtime_(parts_.is_stepped ? 0 : scheduler_threads()),
      pool_(parts_.is_stepped ? 0 : pool_threads()),
      workflows_(parts_.artifacts, parts_.bounds),
      owned_(parts_.name, parts_.log.layout(), parts_.views, pending_calls_),
      journal_(
          parts_.log, parts_.views, parts_.bounds, pending_calls_,
          {std::bind_front(&engine::on_committed, this),
           std::bind_front(&engine::on_advanced, this), std::bind_front(&engine::on_broken, this)}),
      read_barrier_(parts_.log, parts_.env, pending_calls_,
                    [this](const result<events::offsets>& ends) {
                      if (!ends) return journal_.give_up(ends.failure());
                      journal_.notice(*ends);
                    }),
      node_{parts_.bounds,
            parts_.env,
            parts_.log.layout(),
            parts_.views,
            parts_.artifacts,
            workflows_,
            owned_,
            teams_,
            journal_,
            read_barrier_,
            pool_,
            runtime_,
            in_flight_} {}

result<std::unique_ptr<engine>> engine::start(parts components) {
  std::unique_ptr<engine> made(new engine(std::move(components)));
  STET_TRY(made->take_over());
  return made;
}

/// Catches up on every partition, not just its own, since the dispatcher needs them all.
result<projections::replay> engine::begin_epochs_and_catch_up() {
  std::vector<std::future<result<std::uint64_t>>> markers;
  markers.reserve(parts_.partitions.size());
  for (const std::uint32_t number : parts_.partitions) {
    markers.push_back(os::future_of<std::uint64_t>(
        [&](auto done) { parts_.log.begin_epoch(number, parts_.name, std::move(done)); }));
  }
  for (std::size_t at = 0; at < markers.size(); ++at)
    owned_.take(parts_.partitions[at], STET_TRY(markers[at].get()));

  auto replay = STET_TRY(projections::replay::open(parts_.views, parts_.log));
  STET_TRY(replay.catch_up(STET_TRY(projections::ends_for(parts_.views, parts_.log))));
  for (const std::uint32_t number : parts_.partitions) {
    const v1::Position position = parts_.views.position(number);
    if (position.next() <= owned_.epoch(number) || position.epoch() < owned_.epoch(number))
      return fail(errc::data_loss, "the projections are ahead of the log");
    if (position.next() != owned_.epoch(number) + 1) return events::fenced_off(number);
    journal_.own(number, position);
    replay.drop(number);
  }
  return replay;
}

status engine::expect_agents() {
  for (const stream::key& stream : STET_TRY(node_.views.all_agents())) {
    if (owned_.has(owned_.partition_of(stream)))
      presence_.note(stream.team, {}, STET_TRY(node_.views.state_of<mail::state>(stream)),
                     parts_.env.now());
  }
  return {};
}

status engine::fill_directory() {
  for (const std::string& team : STET_TRY(node_.views.founded_teams()))
    teams_.note(team,
                STET_TRY(node_.views.state_of<team::state>({team, stream::team_id})).settings);
  return {};
}

status engine::take_over() {
  const std::string last_dispatcher = parts_.views.position(owned_.dispatch_partition()).owner();
  projections::replay replay = STET_TRY(begin_epochs_and_catch_up());
  STET_TRY(expect_agents());
  STET_TRY(fill_directory());
  std::vector<v1::LeaseRow> leases;
  std::vector<projections::lane_key> lanes;
  if (owned_.dispatches()) {
    leases = STET_TRY(node_.views.leases());
    lanes = STET_TRY(node_.views.lanes());
  }

  // These hold what no single stream does, so a crash of one is a crash of the whole.
  const auto vital = [this] {
    auto on_crash = [this](const std::string& fault) {
      journal_.give_up(fail(errc::unavailable, "the engine is restarting after a fault: ", fault));
    };
    return runtime::supervision{on_crash, true};
  };
  for (std::uint32_t number = 0; number < node_.layout.partitions(); ++number) {
    read_barrier_.advance(number, node_.views.position(number).next());
    node_.partitions.push_back(owned_.has(number)
                                   ? runtime_.spawn<partition>(vital(), node_, number)
                                   : address<partition>());
  }
  node_.forwarder = runtime_.spawn<peer_forwarder>(vital(), node_, parts_.peers);
  node_.dispatcher =
      runtime_.spawn<dispatcher>(vital(), node_, std::move(leases), lanes,
                                 !last_dispatcher.empty() && last_dispatcher != parts_.name);
  timekeeper_ = runtime_.spawn<timekeeper>(vital(), node_);
  node_.dispatcher.send(&dispatcher::tick);
  timekeeper_.send(&timekeeper::expect, parts_.env.now());
  if (!owned_.has_all()) {
    follower_ = std::make_unique<follower>(node_, std::move(replay),
                                           std::bind_front(&engine::on_committed, this));
    if (!parts_.is_stepped) follower_->begin();
  }
  return {};
}

void engine::follow() {
  if (follower_ && !follower_->step()) follower_.reset();
}

void engine::halt(const error& reason) {
  closing_ = true;
  runtime_.halt();
  journal_.give_up(reason);
  follower_.reset();
  pending_calls_.wait();
  watchers_.clear();
}

engine::~engine() {
  // Each part is stopped before those that it calls, and all before any is destroyed.
  halt(fail(errc::unavailable, "the server is stopping or restarting; try again"));
  inbox_notifier_.notify();
  pool_.close();
  watchers_.clear();
  runtime_.end_all();
  // It may be waiting for a stream actor's answer, which comes as that is ended.
  sweeper_.close();
}

void engine::on_committed(const projections::update& made) {
  const aggregates::any_state& before = made.before;
  const aggregates::any_state& after = made.after.state;
  if (made.key.kind == stream::kind::team) {
    teams_.note(made.key.team, after.as<team::state>().settings);
    end_disowned_agents();
  }
  watchers_.tell(made.key, after);
  const bool has_questions =
      !before.run().place->questions().empty() || !after.run().place->questions().empty();
  if ((has_questions && !after.run().place.is(before.run().place)) ||
      !after.as<inbox::state>().notices.is(before.as<inbox::state>().notices))
    inbox_notifier_.notify();

  const auto is_own = [&] { return owned_.has(owned_.partition_of(made.key)); };
  if (!after.as<mail::state>().agents.is(before.as<mail::state>().agents) && is_own())
    presence_.note(made.key.team, before.as<mail::state>(), after.as<mail::state>(),
                   parts_.env.now());
  if (parts_.observer && (owned_.has_all() || is_own())) parts_.observer(made);
  // While it had letters, the index of timers had it as due at once, and not at its own time.
  const time_us due = wake_time(after);
  if (due != 0 && (before->outbox.size() > 0 || due != wake_time(before)) && is_own())
    timekeeper_.send(&timekeeper::expect, due);
}

void engine::on_advanced(const projections::positions& reached) {
  for (const auto& [partition, position] : reached)
    read_barrier_.advance(partition, position.next());
  read_barrier_.release();
}

void engine::on_broken(const error& reason) {
  owned_.close_routes(as_passing(reason));
  read_barrier_.close(reason);
  if (!closing_) parts_.on_broken(reason);
}

void engine::tend_store_if_due() {
  duration interval = std::chrono::hours(1);
  for (const auto& [name, each] : teams_.all())
    interval = std::min(interval, retention_under(each, parts_.bounds) / 2);
  if (parts_.is_stepped || duration(parts_.env.now() - store_tended_) < interval) return;
  store_tended_ = INT64_MAX;
  sweeper_.post([this, interval] {
    constexpr duration time_to_sweep = std::chrono::minutes(1);
    const status done =
        tend_store(node_, std::max(started_, later(parts_.env.now(), -time_to_sweep)));
    if (!done && !closing_)
      os::warn("old runs and their artifacts were not all removed: " + done.failure().message);
    // What has failed is tried again within a minute.
    store_tended_ =
        later(parts_.env.now(), done ? duration() : std::min(time_to_sweep - interval, duration()));
  });
}

void engine::end_disowned_agents() {
  for (const auto& [team, agent] : presence_.disowned(teams_))
    tell_agent(node_, team, agent::disown_agent{agent});
}

void engine::keep_house() {
  tend_store_if_due();
  presence_.tick(parts_.env.now());
  if (const status sound = node_.views.health(); !sound) journal_.give_up(sound.failure());
  watchers_.expire(parts_.env.now());
  inbox_notifier_.expire(parts_.env.now());
  read_barrier_.release();
  if (const status flushed = node_.views.flush(); !flushed) journal_.give_up(flushed.failure());

  // An idle node would not learn otherwise that it has been replaced, or has lost the log.
  const auto now = parts_.env.uptime();
  if (now < next_probe_ || probing_.exchange(true)) return;
  next_probe_ = now + probe_interval;
  workflows_.tidy();
  end_disowned_agents();
  for (const auto& [team, agent] : presence_.take_silent(parts_.env.now(), parts_.bounds.lease))
    tell_agent(node_, team, agent::miss_agent{agent});
  refresh_directory([this](const status& current) {
    probing_ = false;
    if (!current) journal_.give_up(current.failure());
  });
}

}  // namespace stet::actors
