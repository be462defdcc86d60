#include "base/text.hpp"
#include "events/fence.hpp"
#include "events/hash_chain.hpp"
#include "os/await.hpp"
#include "projections/replay.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/log_place.hpp"

namespace stet::testing {
namespace {

events::placed_record record_of(std::uint32_t partition, std::uint64_t epoch,
                                std::uint64_t sequence, const std::string& commit) {
  events::placed_record made{partition};
  made.record.set_format(events::newest_format);
  made.record.set_epoch(epoch);
  made.record.set_sequence(sequence);
  made.record.add_commits(commit);
  return made;
}

status append(events::event_log& log, std::vector<events::placed_record> records) {
  return os::await<void>([&](auto done) { log.append(std::move(records), std::move(done)); });
}

std::uint64_t claim(events::event_log& log, std::uint32_t partition, const std::string& node) {
  return must(os::await<std::uint64_t>(
      [&](auto done) { log.begin_epoch(partition, node, std::move(done)); }));
}

events::offsets ends_of(events::event_log& log) {
  return must(os::await<events::offsets>([&](auto done) { log.find_ends(std::move(done)); }));
}

/// The records of a partition that count.
std::string contents(events::event_log& log, std::uint32_t partition, v1::Position at = {}) {
  events::offsets first = ends_of(log);
  const std::uint64_t end = std::exchange(first[partition], at.next());
  const auto reader = must(log.read_from(first));
  std::vector<std::string> seen;
  const auto take = [&](std::uint32_t /*partition*/, std::uint64_t offset,
                        const v1::Record& record) {
    if (events::fence::admit(at, offset, record))
      seen.push_back(record.commits().empty() ? record.claimant() : record.commits(0));
    return status();
  };
  BOOST_REQUIRE(eventually([&] {
    must(reader->poll({}, take));
    return at.next() == end;
  }));
  return join(seen, " ");
}

v1::Event event_of(std::uint64_t sequence) {
  v1::Event event;
  event.set_format(1);
  event.set_team("team");
  event.set_stream("run/r");
  event.set_sequence(sequence);
  event.mutable_run_paused();
  return event;
}

/// What the projections say of a log whose second event is `second`, chained on from `tip` if
/// given.
std::string refusal_to_replay(const v1::Event& second, const std::string& tip = "") {
  const log_place place;
  const auto log = place.open();
  const std::uint64_t epoch = claim(*log, 0, "node");
  const events::sealed_commit first = must(events::seal({event_of(1)}, ""));
  must(append(
      *log,
      {record_of(0, epoch, 1, first.bytes),
       record_of(0, epoch, 2, must(events::seal({second}, tip.empty() ? first.tip : tip)).bytes)}));
  const auto views = must(projections::views::open(place.folder() / "views", log->layout()));
  auto replay = must(projections::replay::open(*views, *log));
  const status replayed = replay.catch_up(ends_of(*log));
  return replayed ? cat(replay.events_applied(), " events") : replayed.failure().message;
}

BOOST_AUTO_TEST_SUITE(event_log_suite)

BOOST_AUTO_TEST_CASE(records_land_after_their_claim_and_outlast_the_process) {
  const log_place place;
  std::string id;
  {
    const auto log = place.open();
    id = log->layout().id();
    BOOST_TEST(claim(*log, 1, "A") + claim(*log, 2, "A") == 0U);
    must(append(*log, {record_of(1, 0, 1, "a"), record_of(2, 0, 1, "x"), record_of(1, 0, 2, "b")}));
  }
  const auto log = place.open();
  BOOST_TEST(log->layout().id() == id);
  BOOST_TEST(claim(*log, 1, "B") == 3U);
  BOOST_TEST(contents(*log, 1) == "A a b B");
  BOOST_TEST(contents(*log, 3).empty());

  v1::Position after_claim;
  after_claim.set_next(1);
  after_claim.set_owner("A");
  BOOST_TEST(contents(*log, 2, after_claim) == "x");
}

BOOST_AUTO_TEST_CASE(only_the_next_record_of_the_latest_epoch_counts) {
  const log_place place;
  const auto log = place.open();
  BOOST_TEST(!append(*log, {record_of(1, 0, 1, "unclaimed")}));
  const std::uint64_t old = claim(*log, 1, "A");
  const std::uint64_t epoch = claim(*log, 1, "B");
  BOOST_TEST(!append(*log, {record_of(1, epoch, 2, "gap")}));
  BOOST_TEST(!append(*log, {record_of(1, old, 1, "zombie")}));
  // On Kafka this one lands just where it says, with the two above as its forerunners.
  BOOST_TEST(!append(*log, {record_of(1, epoch, 3, "after the gap")}));
  const std::uint64_t again = claim(*log, 1, "B");
  must(append(*log, {record_of(1, again, 1, "kept")}));
  BOOST_TEST(contents(*log, 1) == "A B B kept");
}

BOOST_AUTO_TEST_CASE(appends_are_answered_in_order_and_all_before_close_returns) {
  const log_place place;
  const auto log = place.open();
  const std::uint64_t epoch = claim(*log, 0, "A");
  std::vector<std::uint64_t> answered;
  for (std::uint64_t sequence = 1; sequence <= 2000; ++sequence) {
    log->append({record_of(0, epoch, sequence, "x")}, [&, sequence](const status& done) {
      if (done) answered.push_back(sequence);
    });
  }
  log->close();
  BOOST_TEST((answered.size() == 2000 && std::ranges::is_sorted(answered)));
  BOOST_TEST(!append(*log, {record_of(0, epoch, 2001, "late")}));
}

BOOST_AUTO_TEST_CASE(
    a_reader_gets_what_comes_later_up_to_the_largest_record_unless_it_has_dropped_it) {
  const log_place place;
  const auto log = place.open();
  const auto reader = must(log->read_from(ends_of(*log)));
  reader->drop(2);
  claim(*log, 2, "A");
  const std::string large(events::largest_record({}) - 100, 'x');
  must(append(*log, {record_of(1, claim(*log, 1, "A"), 1, large)}));
  BOOST_TEST(ends_of(*log).at(1) == 2U);

  std::vector<std::string> seen;
  BOOST_REQUIRE(eventually([&] {
    must(reader->poll({}, [&](std::uint32_t partition, std::uint64_t offset,
                              const v1::Record& record) {
      seen.push_back(cat(partition, "/", offset,
                         record.commits().empty() || record.commits(0) != large ? "" : " large"));
      return status();
    }));
    return seen.size() >= 2;
  }));
  BOOST_TEST(join(seen) == "1/0, 1/1 large");
}

BOOST_AUTO_TEST_CASE(a_stream_s_partition_never_changes) {
  const v1::LogLayout layout = events::new_layout();
  std::vector<std::uint32_t> partitions;
  for (const char* stream : {"run/a", "run/b", "run/demo"})
    partitions.push_back(events::partition_of(layout, "default", stream));
  BOOST_TEST(partitions == (std::vector<std::uint32_t>{12, 5, 15}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_reader_stops_at_what_it_cannot_trust_or_understand) {
  BOOST_TEST(refusal_to_replay(event_of(2)) == "2 events");
  BOOST_TEST(mentions(refusal_to_replay(event_of(2), "forged"), "chain breaks at event 2"));
  BOOST_TEST(mentions(refusal_to_replay(event_of(3)), "chain breaks at event 3"));
  v1::Event event = event_of(2);
  event.clear_type();
  BOOST_TEST(mentions(refusal_to_replay(event), "does not know; upgrade"));
  event = event_of(2);
  event.set_format(events::newest_format + 1);
  BOOST_TEST(mentions(refusal_to_replay(event), "upgrade Stet"));
  event = event_of(1);
  event.set_stream("novelty/x");
  BOOST_TEST(mentions(refusal_to_replay(event), "of a kind that"));
}

BOOST_AUTO_TEST_CASE(what_could_not_be_read_back_is_not_written) {
  v1::Event event = event_of(1);
  event.set_request_id("\xFF");
  BOOST_TEST(mentions(refusal(events::seal({event}, "")), "could not be read back"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
