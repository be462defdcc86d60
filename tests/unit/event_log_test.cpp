#include <boost/mpl/list.hpp>
#include <future>

#include "base/text.hpp"
#include "events/chain.hpp"
#include "events/embedded_log.hpp"
#include "projections/replay.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

struct embedded {
  std::unique_ptr<events::event_log> open() const {
    return must(events::open_embedded_log(scratch.path() / "log"));
  }
  os::scratch_folder scratch = must(os::scratch_folder::make());
};

/// Every form of the log must pass the cases that are templates.
using logs = boost::mpl::list<embedded>;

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
  std::promise<status> done;
  log.append(std::move(records), [&](status outcome) { done.set_value(std::move(outcome)); });
  return done.get_future().get();
}

std::string contents(events::event_log& log, std::uint32_t partition, std::uint64_t from = 0) {
  std::vector<std::string> seen;
  must(log.read(partition, from, [&](std::uint64_t offset, const v1::Record& record) {
    seen.push_back(
        cat(offset, ":", record.commits().empty() ? record.claimant() : record.commits(0)));
    return status();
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
  const embedded place;
  const auto log = place.open();
  const std::uint64_t epoch = must(log->claim(0, "node"));
  const events::sealed_commit first = must(events::seal({event_of(1)}, ""));
  must(append(
      *log,
      {record_of(0, epoch, 1, first.bytes),
       record_of(0, epoch, 2, must(events::seal({second}, tip.empty() ? first.tip : tip)).bytes)}));
  const auto views = must(projections::views::open(place.scratch.path() / "views", log->layout()));
  const auto replayed = projections::catch_up(*views, *log, 0);
  return replayed ? cat(*replayed, " events") : replayed.failure().message;
}

BOOST_AUTO_TEST_SUITE(event_log_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(records_land_after_their_claim_and_outlast_the_process, Log, logs) {
  const Log place;
  std::string id;
  {
    const auto log = place.open();
    id = log->layout().id();
    BOOST_TEST(must(log->claim(0, "A")) + must(log->claim(1, "A")) == 0U);
    must(append(*log, {record_of(0, 0, 1, "a"), record_of(1, 0, 1, "x"), record_of(0, 0, 2, "b")}));
  }
  const auto log = place.open();
  BOOST_TEST(log->layout().id() == id);
  BOOST_TEST(must(log->claim(0, "B")) == 3U);
  BOOST_TEST(contents(*log, 0) == "0:A 1:a 2:b 3:B");
  BOOST_TEST(contents(*log, 1, 1) == "1:x");
  BOOST_TEST(contents(*log, 2).empty());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(only_the_next_record_of_the_latest_epoch_counts, Log, logs) {
  const Log place;
  const auto log = place.open();
  BOOST_TEST(!append(*log, {record_of(0, 0, 0, "unclaimed")}));
  const std::uint64_t old = must(log->claim(0, "A"));
  const std::uint64_t epoch = must(log->claim(0, "B"));
  BOOST_TEST(!append(*log, {record_of(0, old, 2, "zombie")}));
  BOOST_TEST(!append(*log, {record_of(0, epoch, 2, "gap")}));
  const std::uint64_t again = must(log->claim(0, "B"));
  must(append(*log, {record_of(0, again, 1, "kept")}));
  BOOST_TEST(contents(*log, 0) == "0:A 1:B 2:B 3:kept");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(appends_are_answered_in_order_and_all_before_close_returns, Log,
                              logs) {
  const Log place;
  const auto log = place.open();
  const std::uint64_t epoch = must(log->claim(0, "A"));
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
