#define BOOST_TEST_MODULE sample
#include <boost/test/unit_test.hpp>
#include <stdexcept>

BOOST_AUTO_TEST_CASE(passes) { BOOST_TEST(1 + 1 == 2); }

BOOST_AUTO_TEST_CASE(fails_twice) {
  BOOST_ERROR("wrong total");
  BOOST_ERROR("wrong count");
}

BOOST_AUTO_TEST_SUITE(inner)
BOOST_AUTO_TEST_CASE(throws) { throw std::runtime_error("no database"); }
BOOST_AUTO_TEST_CASE(disabled, *boost::unit_test::disabled()) { BOOST_ERROR("never runs"); }
BOOST_AUTO_TEST_SUITE_END()
