#include "base/lru_cache.hpp"

#include <boost/test/unit_test.hpp>

namespace stet::testing {
namespace {

BOOST_AUTO_TEST_SUITE(lru_cache_suite)

BOOST_AUTO_TEST_CASE(what_was_used_longest_ago_makes_room) {
  lru_cache<int> cache(25'000);
  cache.keep("a", 1, 10'000);
  cache.keep("b", 2, 10'000);
  BOOST_TEST(*cache.find("a") == 1);
  cache.keep("c", 3, 10'000);
  BOOST_TEST(
      (cache.find("a") != nullptr && cache.find("b") == nullptr && cache.find("c") != nullptr));
}

BOOST_AUTO_TEST_CASE(one_that_is_too_large_lasts_until_the_next_trim_and_displaces_no_other) {
  lru_cache<int> cache(25'000);
  cache.keep("a", 1, 10'000);
  cache.keep("huge", 2, 1'000'000);
  BOOST_TEST(*cache.find("huge") == 2);
  cache.trim();
  BOOST_TEST((cache.find("a") != nullptr && cache.find("huge") == nullptr));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
