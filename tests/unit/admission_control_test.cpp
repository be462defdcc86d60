#include "services/api/routing/admission_control.hpp"

#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

struct admission_fixture {
  ~admission_fixture() {
    while (!inside.empty()) end_oldest();
  }

  status call(const std::string& team) {
    const auto let_in = [this](std::shared_ptr<api::turn> own) {
      inside.push_back(std::move(own));
    };
    if (auto at_once = STET_TRY(control.enter(team, [&] { return let_in; })))
      let_in(std::move(at_once));
    return {};
  }

  void end_oldest() {
    const std::shared_ptr<api::turn> ending = std::move(inside.front());
    inside.pop_front();
  }

  limits bounds = [] {
    limits small;
    small.turns = 2;
    small.backlog = 10;
    small.calls = 50;
    return small;
  }();
  api::admission_control control{bounds};
  std::deque<std::shared_ptr<api::turn>> inside;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(admission_control_suite, admission_fixture)

BOOST_AUTO_TEST_CASE(a_team_that_is_alone_is_bound_only_by_its_open_calls) {
  for (int count = 0; count < 50; ++count) must(call("loud"));
  BOOST_TEST(inside.size() == 50);
  BOOST_TEST(mentions(refusal(call("loud")), "the limit `calls`"));
  end_oldest();
  must(call("loud"));
}

BOOST_AUTO_TEST_CASE(beside_a_quiet_team_a_flood_waits_in_its_own_line) {
  must(call("quiet"));
  end_oldest();
  for (int count = 0; count < 12; ++count) must(call("loud"));
  BOOST_TEST(inside.size() == 2);
  BOOST_TEST(mentions(refusal(call("loud")), "the limit `backlog`"));

  must(call("quiet"));
  BOOST_TEST(inside.size() == 3);
  end_oldest();
  BOOST_TEST(inside.size() == 3);
  // A call that only waits, as a long poll does, stays open and makes room.
  inside.front()->end();
  BOOST_TEST(inside.size() == 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace stet::testing
