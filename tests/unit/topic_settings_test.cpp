#include "events/kafka/topic.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

status check(events::kafka::options more) {
  more.insert({{"cleanup.policy", "delete"},
               {"retention.ms", "-1"},
               {"retention.bytes", "-1"},
               {"max.message.bytes", "4000000"}});
  return events::kafka::check_settings("stet", std::move(more), 3, limits());
}

BOOST_AUTO_TEST_SUITE(topic_settings_suite)

BOOST_AUTO_TEST_CASE(redpanda_needs_none_of_the_settings_that_it_lacks) {
  BOOST_TEST(static_cast<bool>(check({})));
  BOOST_TEST(mentions(refusal(check({{"retention.ms", "604800000"}})), "set retention.ms=-1"));
}

BOOST_AUTO_TEST_CASE(a_broker_that_has_one_of_them_is_held_to_both) {
  BOOST_TEST(mentions(refusal(check({{"min.insync.replicas", "2"}})), "set unclean.leader"));
  BOOST_TEST(
      mentions(refusal(check({{"unclean.leader.election.enable", "false"}})), "set min.insync"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
