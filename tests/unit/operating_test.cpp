#include "base/text.hpp"
#include "base/words.hpp"
#include "core/agent/sightings.hpp"
#include "core/track_record/scores.hpp"
#include "services/terminal/programs.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using sight = v1::Sighting;

std::string state_by_rules(const terminal::program_profile& known, std::string_view screen) {
  const agent::screen_rule* rule = agent::match_screen(known.screen, screen);
  return rule != nullptr ? word(rule->state) : "unknown";
}

v1::Track record(std::uint64_t accepted, std::uint64_t rejected, std::uint64_t reviews_failed = 0) {
  v1::Track made;
  made.set_accepted(accepted);
  made.set_rejected(rejected);
  made.set_reviews_failed(reviews_failed);
  return made;
}

BOOST_AUTO_TEST_SUITE(operating_suite)

BOOST_AUTO_TEST_CASE(the_rules_know_the_real_programs_screens) {
  const fs::path screens = fs::path(STET_SOURCE_DIR) / "tests/models/fixtures/screens";
  int count = 0;
  for (const std::string& name : must(os::list_folder(screens))) {
    const terminal::program_profile known = must(terminal::find_program(name));
    for (const std::string& file : must(os::list_folder(screens / name))) {
      BOOST_TEST_INFO(name << "/" << file);
      BOOST_TEST(state_by_rules(known, must(os::read_file(screens / name / file))) ==
                 split(file, '-').front());
      ++count;
    }
  }
  BOOST_TEST(count > 20);
}

BOOST_AUTO_TEST_CASE(a_users_rule_comes_before_stets_own) {
  BOOST_TEST(state_by_rules(must(terminal::find_program("x")), "Go on? [y/N]") == "blocked");
  const auto own =
      must(terminal::find_program("x", "[{name: x, screen: [{state: idle, match: Go on}]}]"));
  BOOST_TEST(state_by_rules(own, "Go on? [y/N]") == "idle");
}

BOOST_AUTO_TEST_CASE(a_program_that_comes_back_keeps_its_flags_but_not_another_conversation) {
  terminal::launch how;
  for (const char* each :
       {"claude", "--model", "m", "--resume", "old", "-c", "--session-id=7", "-r", "--verbose"})
    how.terminal.add_command(each);
  terminal::program_profile known = must(terminal::find_program("claude"));
  known.args = {"--hooks"};
  const terminal::state_folder place(must(home::find()), "a");
  BOOST_TEST(join(terminal::command_line(known, how, place, "new"), " ") ==
             "claude --resume new --hooks --model m --verbose");
  BOOST_TEST(terminal::command_line(known, how, place, "").size() == 10U);
}

BOOST_AUTO_TEST_CASE(within_a_turn_a_report_outranks_a_hook_and_a_hook_the_screen) {
  v1::AgentObserved agent;
  const auto see = [&](sight::State state, sight::Source source, bool is_prompt = false) {
    agent::observe(agent, agent::sighting(state, source, "", 1), is_prompt);
    return cat(word(agent.seen().state()), " ", word(agent.seen().source()), " ", agent.turn());
  };
  BOOST_TEST(see(sight::STATE_IDLE, sight::SOURCE_SCREEN) == "idle screen 0");
  BOOST_TEST(see(sight::STATE_WORKING, sight::SOURCE_PROCESS, true) == "working process 1");
  BOOST_TEST(see(sight::STATE_WORKING, sight::SOURCE_HOOK, true) == "working hook 1");
  BOOST_TEST(see(sight::STATE_BLOCKED, sight::SOURCE_SCREEN) == "working hook 1");
  BOOST_TEST(see(sight::STATE_BLOCKED, sight::SOURCE_REPORT) == "blocked report 1");
  BOOST_TEST(see(sight::STATE_IDLE, sight::SOURCE_HOOK) == "blocked report 1");
  BOOST_TEST(see(sight::STATE_WORKING, sight::SOURCE_HOOK, true) == "working hook 1");
  BOOST_TEST(see(sight::STATE_IDLE, sight::SOURCE_HOOK) == "done hook 1");
  BOOST_TEST(see(sight::STATE_WORKING, sight::SOURCE_PROCESS, true) == "working process 2");
  BOOST_TEST(see(sight::STATE_IDLE, sight::SOURCE_SCREEN) == "done screen 2");
}

// The intervals are those of Newcombe's worked examples (Statistics in Medicine 17, 1998).
BOOST_AUTO_TEST_CASE(the_chance_of_a_review_follows_wilsons_lower_bound) {
  const auto chance = [](const v1::Track& of, double rate = 0) {
    return rounded(1 - track_record::review_chance(of, rate));
  };
  BOOST_TEST(chance(record(81, 263 - 81)) == "0.2553");
  BOOST_TEST(chance(record(0, 20)) == "0");
  BOOST_TEST(chance(record(0, 0)) == "0");
  BOOST_TEST(chance(record(82, 263 - 84, 1)) == "0.2553");
  BOOST_TEST(chance(record(10'000, 0), 0.05) == "0.95");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
