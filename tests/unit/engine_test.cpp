#include "actors/engine/engine.hpp"

#include <numeric>

#include "actors/cluster/peer_forwarder.hpp"
#include "actors/dispatch/lease_table.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/tree.hpp"
#include "os/await.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/log_place.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* two_steps = R"(
stet: 1
name: two-steps
roles: {ci: {kind: runner, use: external, retry: {backoff: 0s}}}
contract: {evidence: {e: {from: second, format: exit}}, claims: {ok: evidence.e.code == 0}}
initial: work
states:
  work: {tasks: {first: {role: ci}, second: {role: ci, needs: first}}, judge: true, on: {passed: accepted}}
)";

constexpr const char* sleeper =
    "{stet: 1, name: sleeper, initial: a, states: {a: {timeout: 1s, on: {timeout: escalated, "
    "again: a}}}}";

constexpr const char* needs_a_gpu =
    "{stet: 1, name: gpu, roles: {ci: {kind: runner, use: external}, lab: {kind: runner}}, "
    "initial: a, states: {a: {tasks: {train: {role: ci, requires: gpu}, "
    "plot: {role: lab, needs: train, requires: gpu, run: plot}}, on: {done: rejected}}}}";

struct faults {
  std::atomic<int> appends = 0;
  std::atomic<bool> failing = false;
  std::atomic<bool> holding = false;
  std::atomic<int> crashes_due = 0;
  std::atomic<time_us> clock = 1'000'000;
  std::atomic<bool> broken = false;
};

/// The real log, behind faults.
class faulty_log final : public events::event_log {
 public:
  faulty_log(std::unique_ptr<event_log> real, faults& set) : real_(std::move(real)), set_(set) {}

  const v1::LogLayout& layout() const override { return real_->layout(); }
  void begin_epoch(std::uint32_t partition, const std::string& node,
                   reply<std::uint64_t> done) override {
    real_->begin_epoch(partition, node, std::move(done));
  }
  void find_ends(reply<events::offsets> done) override { real_->find_ends(std::move(done)); }
  result<std::unique_ptr<events::log_reader>> read_from(const events::offsets& first) override {
    return real_->read_from(first);
  }
  void close() override { real_->close(); }

  void append(std::vector<events::placed_record> records, reply<void> done) override {
    ++set_.appends;
    if (set_.failing) {
      done(fail(errc::resource_exhausted, "disk full"));
      return;
    }
    real_->append(std::move(records),
                  [this, done = std::move(done)](const status& outcome) mutable {
                    eventually([&] { return !set_.holding; });
                    done(outcome);
                  });
  }

 private:
  std::unique_ptr<event_log> real_;
  faults& set_;
};

/// For an engine that has every partition.
struct no_peers final : actors::peers {
  void deliver(actors::route /*way*/, const v1::DeliverRequest& /*request*/,
               reply<v1::DeliverResponse> done) override {
    done(fail(errc::internal, "there is no other node"));
  }
};

struct engine_fixture {
  engine_fixture() { restart(); }

  void stop() {
    engine.reset();
    views.reset();
    log.reset();
  }

  void restart(const std::string& name = "node") {
    stop();
    log = std::make_unique<faulty_log>(place.open(), set);
    views = must(projections::views::open(scratch.path() / "views", log->layout()));
    std::vector<std::uint32_t> all(log->layout().partitions());
    std::iota(all.begin(), all.end(), 0U);
    const auto entropy = [this] {
      if (set.crashes_due == 0) return os::random_hex();
      --set.crashes_due;
      throw std::runtime_error("planted fault");
    };
    engine = must(actors::engine::start({*log,
                                         *views,
                                         *artifacts,
                                         {},
                                         {[this] { return set.clock.load(); }, entropy},
                                         name,
                                         all,
                                         peers,
                                         [this](const error&) { set.broken = true; }}));
  }

  auto start(const std::string& id, const char* flow = two_steps,
             const actors::engine::survey& workers = {},
             std::optional<v1::Worker> caller = {}) const {
    v1::Definition definition;
    definition.add_files()->set_text(flow);
    const run::start asked{
        .base = base, .files = std::string(empty_digest), .caller = std::move(caller)};
    return os::future_of<actors::answer>([&](auto done) {
      engine->start_run({"t", id}, {asked, {{}, id}}, definition, std::move(done), workers);
    });
  }

  auto change(const std::string& id, run::action what,
              const std::string& request = os::random_hex()) const {
    return os::future_of<actors::answer>([&](auto done) {
      engine->change({"t", id}, {std::move(what), {{}, request}}, std::move(done));
    });
  }

  result<run::state> get(const std::string& id, std::uint32_t wait_ms = 0) const {
    return STET_TRY(watch(id, wait_ms)).run();
  }

  result<aggregates::any_state> watch(const std::string& id, std::uint32_t wait_ms) const {
    return os::future_of<aggregates::any_state>(
               [&](auto done) { engine->watch({"t", id}, UINT64_MAX, wait_ms, std::move(done)); })
        .get();
  }

  static v1::Worker worker() {
    v1::Worker made;
    made.set_id("w");
    made.add_queues("ci");
    return made;
  }

  actors::assignments claim(const std::string& request_id = os::random_hex(),
                            std::uint32_t wait_ms = 0) const {
    v1::ClaimRequest request;
    request.set_request_id(request_id);
    request.set_wait_ms(wait_ms);
    *request.mutable_worker() = worker();
    return must(os::future_of<actors::assignments>([&](auto done) {
                  engine->claim({"t", request, nullptr, std::move(done)});
                }).get());
  }

  v1::CompleteResponse complete(const std::vector<v1::AttemptId>& attempts,
                                std::uint32_t claim_slots = 0) const {
    v1::CompleteRequest request;
    *request.mutable_worker() = worker();
    request.set_claim_slots(claim_slots);
    request.set_claim_request_id(os::random_hex());
    for (const v1::AttemptId& each : attempts) *request.add_results()->mutable_attempt() = each;
    return must(os::future_of<v1::CompleteResponse>([&](auto done) {
                  engine->complete({"t", request, nullptr, std::move(done)});
                }).get());
  }

  /// In steps that are short enough for the dispatcher to count them.
  void pass_awake(duration time) {
    for (; time > 0s; time -= 250ms) {
      set.clock += duration(250ms).count();
      must(os::await<std::vector<std::string>>(
          [&](auto done) { engine->find_unattended({}, std::move(done)); }));
    }
  }

  std::string base{empty_digest};
  faults set;
  os::scratch_folder scratch = must(os::scratch_folder::make());
  std::unique_ptr<storage::artifact_store> artifacts =
      must(storage::open_folder_store(scratch.path() / "artifacts"));
  log_place place;
  no_peers peers;
  std::unique_ptr<events::event_log> log;
  std::unique_ptr<projections::views> views;
  std::unique_ptr<actors::engine> engine;
};

BOOST_FIXTURE_TEST_SUITE(engine_suite, engine_fixture)

BOOST_AUTO_TEST_CASE(nothing_is_seen_before_it_is_durable_and_many_runs_share_a_sync) {
  set.holding = true;
  auto first = start("first", sleeper);
  BOOST_REQUIRE(eventually([&] { return set.appends == 1; }));
  auto refused = change("first", run::signal{"done"});
  std::vector<std::future<result<actors::answer>>> others;
  others.reserve(50);
  for (int number = 0; number < 50; ++number) others.push_back(start(cat(number), sleeper));

  BOOST_TEST((first.wait_for(300ms) == std::future_status::timeout &&
              refused.wait_for(0s) == std::future_status::timeout));
  BOOST_TEST(mentions(refusal(get("first")), "no run"));
  BOOST_TEST(set.appends == 1);
  set.holding = false;
  must(first.get());
  for (auto& each : others) must(each.get());
  BOOST_TEST(mentions(refusal(refused.get()), "only the engine"));
  BOOST_TEST(set.appends < 25);
}

BOOST_AUTO_TEST_CASE(an_empty_claim_writes_nothing_and_a_result_shares_a_sync_with_the_next_claim) {
  BOOST_TEST(claim().empty());
  BOOST_TEST(set.appends == 0);
  must(start("r").get());
  const v1::AttemptId first = claim().at(0).attempt();
  const int before = set.appends;
  BOOST_TEST(complete({first}, 1).assignments(0).attempt().task() == "second");
  BOOST_TEST(set.appends == before + 1);
}

BOOST_AUTO_TEST_CASE(the_sync_is_shared_too_when_a_waiting_claim_takes_the_next_task) {
  must(start("r").get());
  const v1::AttemptId first = claim().at(0).attempt();
  v1::ClaimRequest request;
  request.set_request_id("waiting");
  request.set_wait_ms(60'000);
  *request.mutable_worker() = worker();
  auto waiting = os::future_of<actors::assignments>(
      [&](auto done) { engine->claim({"t", request, nullptr, std::move(done)}); });
  const int before = set.appends;
  BOOST_TEST(complete({first}, 1).assignments().empty());
  BOOST_TEST(must(waiting.get()).size() == 1U);
  BOOST_TEST(set.appends == before + 1);
}

BOOST_AUTO_TEST_CASE(so_is_that_of_a_start_with_the_claim_that_waits_for_its_first_task) {
  BOOST_TEST(claim().empty());
  v1::ClaimRequest request;
  request.set_wait_ms(60'000);
  *request.mutable_worker() = worker();
  // A tick of the dispatcher can come between the two, but not every time.
  const auto syncs_for = [&](const std::string& id) {
    request.set_request_id(id);
    auto waiting = os::future_of<actors::assignments>(
        [&](auto done) { engine->claim({"t", request, nullptr, std::move(done)}); });
    const int before = set.appends;
    must(start(id).get());
    BOOST_TEST(must(waiting.get()).at(0).attempt().run() == id);
    return set.appends - before;
  };
  int shared = 0;
  for (int number = 0; number < 20; ++number) shared += syncs_for(cat(number)) == 1 ? 1 : 0;
  BOOST_TEST(shared > 10);
}

BOOST_AUTO_TEST_CASE(a_repeated_request_gets_its_first_answer_even_from_a_new_engine) {
  must(start("r").get());
  must(start("s", sleeper).get());
  const v1::Assignment won = claim("the claim").at(0);
  const std::uint64_t signalled =
      must(change("s", run::signal{"again"}, "the signal").get()).sequence;
  restart();
  BOOST_TEST(claim("the claim").at(0).nonce() == won.nonce());
  BOOST_TEST(must(change("s", run::signal{"again"}, "the signal").get()).sequence == signalled);
  BOOST_TEST(must(get("s")).visit() == 2U);

  v1::AttemptId unheard_of = won.attempt();
  unheard_of.set_attempt(7);
  BOOST_TEST(complete({won.attempt()}).items(0).code().empty());
  const std::uint64_t events = must(get("r")).head->sequence();
  restart();
  const v1::CompleteResponse again = complete({unheard_of, won.attempt()});
  BOOST_TEST((again.items(0).code() == "failed_precondition" && again.items(1).code().empty()));
  BOOST_TEST(must(get("r")).head->sequence() == events);
}

BOOST_AUTO_TEST_CASE(a_claim_that_is_sent_again_takes_the_place_of_its_first_copy) {
  v1::ClaimRequest request;
  request.set_request_id("twice");
  request.set_wait_ms(60'000);
  *request.mutable_worker() = worker();
  const auto send = [&](auto done) { engine->claim({"t", request, nullptr, std::move(done)}); };
  auto first = os::future_of<actors::assignments>(send);
  auto again = os::future_of<actors::assignments>(send);
  must(start("r").get());
  BOOST_REQUIRE(must(first.get()).empty());
  BOOST_TEST(must(again.get()).size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_node_that_was_replaced_gives_no_refusal_from_what_it_knew) {
  BOOST_TEST(mentions(refusal(change("r", run::pause()).get()), "no run"));
  const std::uint32_t partition = engine->shared().owned.partition_of({"t", "r"});
  must(os::await<std::uint64_t>(
      [&](auto done) { log->begin_epoch(partition, "another", std::move(done)); }));
  BOOST_TEST(mentions(refusal(change("r", run::pause()).get()), "another node has written"));
  BOOST_TEST(set.broken);
}

BOOST_AUTO_TEST_CASE(a_dispatcher_that_was_replaced_cannot_end_a_lease) {
  const auto dispatch_epoch = [&] {
    const actors::ownership& owned = engine->shared().owned;
    return owned.epoch(owned.dispatch_partition());
  };
  must(start("r").get());
  v1::DeliverRequest request;
  v1::DeliverRequest::Errand& errand = *request.add_errands();
  errand.set_team("t");
  errand.set_run("r");
  errand.set_dispatch_epoch(dispatch_epoch());
  *errand.mutable_expire() = claim().at(0).attempt();
  const auto deliver = [&] {
    const auto send = [&](auto done) {
      actors::receive_forwarded(engine->shared(), request, std::move(done));
    };
    return must(os::await<v1::DeliverResponse>(send)).answers(0).code();
  };
  restart();
  BOOST_TEST(deliver() == "unavailable");
  BOOST_TEST(claim().empty());
  errand.set_dispatch_epoch(dispatch_epoch());
  BOOST_TEST(deliver().empty());
  BOOST_TEST(claim().at(0).attempt().attempt() == 2U);
}

BOOST_AUTO_TEST_CASE(a_lease_gets_a_full_term_at_a_restart_and_then_runs_out) {
  must(start("r").get());
  const v1::AttemptId lost = claim().at(0).attempt();
  set.clock += duration(10min).count();
  restart();
  std::this_thread::sleep_for(250ms);
  BOOST_TEST(claim().empty());
  pass_awake(31s);
  BOOST_TEST(claim("next", 60'000).at(0).attempt().attempt() == 2U);
  BOOST_TEST(mentions(complete({lost}).items(0).message(), "superseded"));
}

BOOST_AUTO_TEST_CASE(a_jump_of_the_clock_ends_no_attempt_and_prolongs_none) {
  must(start("r").get());
  BOOST_TEST(claim().size() == 1U);
  for (const duration jump : {duration(8h), duration(-20h)}) {
    set.clock += jump.count();
    std::this_thread::sleep_for(250ms);
    BOOST_TEST(claim().empty());
  }
  pass_awake(31s);
  BOOST_TEST(claim("next", 60'000).at(0).attempt().attempt() == 2U);
}

BOOST_AUTO_TEST_CASE(a_request_id_is_its_sender_s_for_one_content_and_one_day) {
  must(start("r").get());
  const auto ask = [&](const char* sender, const char* digest) {
    return os::await<actors::answer>([&](auto done) {
      engine->change({"t", "r"},
                     {run::pause(), stream::actor(v1::Actor::KIND_USER, sender), "1", digest},
                     std::move(done));
    });
  };
  const std::uint64_t first = must(ask("one", "this")).sequence;
  BOOST_TEST(must(ask("other", "this")).sequence == first + 1);
  restart();
  set.clock += duration(23h).count();
  BOOST_TEST(must(ask("one", "this")).sequence == first);
  BOOST_TEST(mentions(refusal(ask("one", "that")), "for another request"));
  set.clock += duration(1h).count();
  const std::uint64_t later = must(ask("one", "that")).sequence;
  BOOST_TEST(later == first + 2);
  BOOST_TEST(must(ask("one", "that")).sequence == later);
}

BOOST_AUTO_TEST_CASE(a_sweep_waits_for_a_start_that_has_checked_its_files_however_long_that_takes) {
  const std::string file = must(artifacts->put("t", {"shared"})).front();
  base =
      must(artifacts->put("t", {subject::encode({{"a", {.content = file, .size = 6}}})})).front();
  must(start("old", sleeper).get());
  must(change("old", run::cancel()).get());
  must(change("old", run::erase()).get());
  std::promise<reply<v1::WorkersResponse>> checked;
  auto started = start("new", needs_a_gpu, [&](auto done) { checked.set_value(std::move(done)); });
  reply<v1::WorkersResponse> go_on = checked.get_future().get();

  auto swept =
      os::future_of<v1::SweepResponse>([&](auto done) { engine->sweep("t", std::move(done)); });
  BOOST_REQUIRE(eventually([&] { return !artifacts->size("t", base); }));
  BOOST_TEST(mentions(refusal(start("too-late", sleeper).get()), "is not in the store"));
  BOOST_TEST((swept.wait_for(1200ms) == std::future_status::timeout));
  go_on(v1::WorkersResponse());
  must(started.get());
  BOOST_TEST(must(swept.get()).removed() == 0U);
  BOOST_TEST(must(artifacts->fetch("t", file)) == "shared");
}

BOOST_AUTO_TEST_CASE(timers_come_back_from_the_log_and_each_fires_once) {
  std::vector<std::future<result<actors::answer>>> started;
  started.reserve(600);
  for (int number = 0; number < 600; ++number) started.push_back(start(cat(number), sleeper));
  for (auto& each : started) must(each.get());
  stop();
  must(os::remove_tree(scratch.path() / "views"));
  set.clock += duration(1h).count();
  restart();
  for (int number = 0; number < 600; ++number) {
    const run::state ended = must(get(cat(number), 60'000));
    BOOST_REQUIRE(ended.place->end().outcome() == v1::OUTCOME_ESCALATED &&
                  ended.head->sequence() == 5);
  }
}

BOOST_AUTO_TEST_CASE(a_failed_append_fails_its_request_and_leaves_no_trace) {
  must(start("r").get());
  set.failing = true;
  BOOST_TEST(refusal(change("r", run::pause()).get()) == "disk full");
  set.failing = false;
  BOOST_TEST(set.broken);
  BOOST_TEST(refusal(change("r", run::resume()).get()) == "disk full");
  restart();
  BOOST_TEST(must(get("r")).moving());
  BOOST_TEST(claim().size() == 1U);
}

BOOST_AUTO_TEST_CASE(an_editor_is_replaced_after_a_crash_and_quarantined_alone_after_three) {
  must(start("poisoned").get());
  const auto crash = [&] {
    set.crashes_due = 1;
    BOOST_REQUIRE(eventually(
        [&] { return !change("poisoned", run::pause()).get() && set.crashes_due == 0; }));
  };
  crash();
  BOOST_TEST(
      eventually([&] { return static_cast<bool>(change("poisoned", run::resume()).get()); }));
  set.crashes_due = 3;
  BOOST_TEST(eventually([&] {
    const auto answer = change("poisoned", run::pause()).get();
    return !answer &&
           answer.failure().message.find(
               "quarantined, as its editor keeps crashing (planted fault)") != std::string::npos;
  }));
  set.crashes_due = 0;
  for (int number = 0; number < 40; ++number) must(start(cat(number)).get());
  must(change("poisoned", run::cancel()).get());
  BOOST_TEST(must(get("poisoned")).ended());
  BOOST_TEST(!set.broken);
}

BOOST_AUTO_TEST_CASE(a_worker_that_hangs_up_its_waiting_claim_is_gone_whatever_it_sent_since) {
  const actors::team_directory teams(false);
  actors::lease_table table(30s, teams);
  const auto hung_up = std::make_shared<std::atomic<bool>>(false);
  v1::ClaimRequest request;
  *request.mutable_worker() = worker();
  request.set_wait_ms(20'000);
  table.note_claim({"t", request, hung_up}, 1);
  request.clear_wait_ms();
  table.note_claim({"t", request, std::make_shared<std::atomic<bool>>(false)}, 2);
  BOOST_TEST(table.present("t", 3).size() == 1U);
  *hung_up = true;
  BOOST_TEST(table.present("t", 3).empty());
}

BOOST_AUTO_TEST_CASE(a_node_that_takes_over_dispatch_waits_a_lease_before_it_finds_a_gap) {
  must(start("r", needs_a_gpu).get());
  restart("successor");
  const auto has_ended_after = [&](int seconds) {
    for (; seconds > 0; seconds -= 4) {
      BOOST_TEST(claim().empty());
      pass_awake(4s);
      std::this_thread::sleep_for(150ms);
    }
    return must(get("r")).ended();
  };
  BOOST_TEST(!has_ended_after(28));
  BOOST_TEST(eventually([&] { return has_ended_after(4); }));
}

BOOST_AUTO_TEST_CASE(nor_does_it_refuse_a_start_for_the_workers_that_have_yet_to_find_it) {
  restart("successor");
  const auto is_blocked_after = [&](time_us seconds, const std::string& id) {
    pass_awake(std::chrono::seconds(seconds));
    BOOST_TEST(claim().empty());
    const auto survey = [&](auto done) { engine->find_workers("t", std::move(done)); };
    // The caller, who offers nothing, is not the only one who could do it.
    must(start(id, needs_a_gpu, survey, v1::Worker()).get());
    return must(get(id)).ended();
  };
  BOOST_TEST(!is_blocked_after(29, "early"));
  BOOST_TEST(is_blocked_after(2, "late"));
}

BOOST_AUTO_TEST_CASE(an_actor_that_refers_to_itself_does_not_keep_a_node_from_stopping,
                     *boost::unit_test::timeout(60)) {
  struct waiter final : actors::actor {
    void wait(std::shared_ptr<int> given) {
      own = address_of(this);
      held = std::move(given);
    }
    actors::address<waiter> own;
    std::shared_ptr<int> held;
  };
  const auto token = std::make_shared<int>();
  actors::runtime stepped(0);
  {
    const auto lone = stepped.spawn<waiter>({});
    lone.send(&waiter::wait, token);
    while (stepped.runnable() > 0) must(stepped.step(0));
    stepped.halt();
    lone.send(&waiter::wait, nullptr);
  }
  BOOST_TEST(token.use_count() == 2);
  stepped.end_all();
  BOOST_TEST(token.use_count() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
