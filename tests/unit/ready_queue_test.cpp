#include "actors/dispatch/ready_queue.hpp"

#include <random>

#include "base/text.hpp"
#include "projections/task_index.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using page = projections::page<v1::ReadyRow>;

/// A queue over an index in memory. Its refills take a while, as real ones do.
struct queue_fixture {
  void add(time_us since) {
    v1::ReadyRow entry;
    entry.set_run(cat(++added));
    entry.set_since_us(since);
    index[projections::place_in_queue(entry)] = entry;
    queue.add(entry);
  }

  /// The entry's time, if one could be claimed.
  std::optional<time_us> take() {
    if (queue.front() != nullptr) {
      const v1::ReadyRow entry = queue.pop();
      return index.erase(projections::place_in_queue(entry)) > 0 ? std::optional(entry.since_us())
                                                                 : std::nullopt;
    }
    if (reading) {
      queue.end_refill(*std::exchange(reading, std::nullopt));
    } else if (const auto from = queue.begin_refill()) {
      page& read = reading.emplace();
      auto at = index.lower_bound(*from);
      for (; at != index.end() && read.entries.size() < actors::ready_queue::window; ++at)
        read.entries.push_back(at->second);
      if (at != index.end()) read.next = at->first;
    }
    return std::nullopt;
  }

  actors::ready_queue queue;
  std::map<std::string, v1::ReadyRow> index;
  std::optional<page> reading;
  int added = 0;
};

BOOST_FIXTURE_TEST_SUITE(ready_queue_suite, queue_fixture)

BOOST_AUTO_TEST_CASE(a_backlog_of_many_windows_comes_out_oldest_first) {
  for (time_us since = 1; since <= 20'000; ++since) add(since);
  time_us last = 0;
  while (queue.has_more() || queue.is_refilling()) {
    if (const auto since = take()) BOOST_REQUIRE_EQUAL(*since, ++last);
  }
  BOOST_TEST(last == 20'000);
}

BOOST_AUTO_TEST_CASE(no_entry_is_lost_whenever_it_comes_and_however_old_it_is) {
  std::mt19937 chance(1);
  for (int burst = 0; burst < 60; ++burst) {
    for (unsigned count = chance() % 6000; count > 0; --count) add(time_us(chance() % 1'000'000));
    for (unsigned count = chance() % 6000; count > 0 && !(take(), reading); --count) continue;
  }
  while (queue.has_more() || queue.is_refilling()) take();
  BOOST_TEST(index.empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
