// STET_SEED is the first seed, and STET_SEEDS how many follow it. With STET_TRACE=1 each prints its
// workflow, its faults and its events.
#define BOOST_TEST_MODULE simulator
#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "os/system.hpp"
#include "tests/simulator/simulation.hpp"

namespace stet::simulator {
namespace {

constexpr unsigned seconds_for_a_seed = 60;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  return number_in<std::uint64_t>(os::env(name).value_or("")).value_or(otherwise);
}

BOOST_AUTO_TEST_CASE(no_seed_breaks_a_promise, *boost::unit_test::timeout(seconds_for_a_seed)) {
  const std::uint64_t first = setting("STET_SEED", 1);
  const std::uint64_t count = setting("STET_SEEDS", os::env("STET_SEED") ? 1 : 2000);
  std::uint64_t breaches_left = setting("STET_BREACHES", 1);
  census seen;
  for (std::uint64_t seed = first; seed < first + count && breaches_left > 0; ++seed) {
    // A crash or a hang names its seed too.
    BOOST_TEST_CHECKPOINT("seed " << seed);
    ::alarm(seconds_for_a_seed);
    const story told = simulate(seed, seen, os::env("STET_TRACE").has_value());
    if (told.breach.empty()) continue;
    --breaches_left;
    BOOST_ERROR("seed " << seed << " " << told.breach << "\nSee it again with STET_SEED=" << seed
                        << " STET_TRACE=1");
  }
  for (const auto& [what, times] : seen) BOOST_TEST_MESSAGE(what << ": " << times);
  if (count < 1000 || breaches_left == 0) return;
  // Otherwise the seeds would prove little.
  for (const char* each : {"crash",
                           "freeze",
                           "record fenced off",
                           "message lost",
                           "message late",
                           "message repeated",
                           "worker died",
                           "result refused",
                           "won by a bound worker",
                           "accepted",
                           "rejected",
                           "cancelled",
                           "exhausted",
                           "fan_began",
                           "child_started",
                           "plan_adopted",
                           "effect had",
                           "question_answered",
                           "ideas_received",
                           "mail_died",
                           "request_overdue",
                           "obligation_closed",
                           "batch bisected",
                           "batch overtaken",
                           "change_returned"})
    BOOST_TEST(seen[each] > count / 50, each << " is too rare");
}

BOOST_AUTO_TEST_CASE(a_seed_always_tells_the_same_story) {
  census seen;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const std::string first = simulate(seed, seen).digest;
    BOOST_TEST(simulate(seed + 1, seen).digest != first);
    BOOST_TEST(simulate(seed, seen).digest == first);
  }
}

}  // namespace
}  // namespace stet::simulator
