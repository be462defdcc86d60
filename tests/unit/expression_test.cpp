#include <random>

#include "base/text.hpp"
#include "core/expression/evaluate.hpp"
#include "core/value/json.hpp"
#include "os/files.hpp"
#include "tests/support/must.hpp"
#include "tests/support/transcript.hpp"

namespace stet::testing {
namespace {

class fixed_scope final : public expression::scope {
 public:
  explicit fixed_scope(value names) : names_(std::move(names)) {}
  result<found> find(const expression::path& /*names*/) override { return found{names_, 0}; }

 private:
  value names_;
};

std::string outcome_of(std::string_view source, const value& names = value::map{}) {
  constexpr std::string_view as_text = "text ";
  const auto parsed = source.starts_with(as_text)
                          ? expression::parse_template(source.substr(as_text.size()))
                          : expression::parse(source);
  if (!parsed) return "invalid: " + parsed.failure().message;
  fixed_scope scope(names);
  const result<value> made = expression::evaluate(*parsed, scope, {});
  return made ? to_json(*made) : "error: " + made.failure().message;
}

std::string repeated(std::string_view part, int times) {
  std::string text;
  for (int time = 0; time < times; ++time) text += part;
  return text;
}

BOOST_AUTO_TEST_SUITE(expressions_suite)

BOOST_AUTO_TEST_CASE(each_gives_what_its_scenario_says) {
  const std::string file = STET_SOURCE_DIR "/tests/scenarios/expressions.txt";
  const transcript scenario = read_transcript(must(os::read_file(file)));
  const value names = must(parse_json(scenario.files.at("names.json")));
  for (const step& each : scenario.steps) check_step(file, each, outcome_of(each.command, names));
}

BOOST_AUTO_TEST_CASE(depth_is_bounded_however_it_is_written) {
  for (const std::string& deep :
       {repeated("(", 100'000), repeated("!", 100'000), repeated("[", 100'000),
        repeated("1 + ", 100'000) + "1", "[1]" + repeated("[0]", 100'000),
        repeated("true ? 1 : ", 100'000)}) {
    BOOST_TEST(mentions(outcome_of(deep), "nests deeper"));
  }
}

BOOST_AUTO_TEST_CASE(work_and_size_are_bounded) {
  const value names = value::map{{"l", value::list(1000, "0123456789")}};
  BOOST_TEST(mentions(outcome_of("l.all(a, l.all(b, l.all(c, true)))", names), "steps"));
  BOOST_TEST(mentions(outcome_of("l.map(a, l.map(b, l))", names), "`value` limit"));
}

BOOST_AUTO_TEST_CASE(any_tokens_give_a_value_or_a_message_in_utf8) {
  const std::vector<std::string> tokens = {
      "(",  ")", "[",    "]",   "{",   "}",    ",",    ":",   "?",  ".",  "'é'", "'",
      "\\", "1", "2.5",  "-",   "+",   "/",    "%",    "!",   "&&", "==", "<",   " in ",
      "l",  "x", "size", "map", "has", "join", "null", "${{", "}}", "é"};
  const value names = value::map{{"l", value::list{1, "a"}}};
  std::mt19937 chance(1);
  int values = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string source = round % 4 == 0 ? "text " : "";
    for (unsigned count = 1 + chance() % 7; count > 0; --count)
      source += tokens[chance() % tokens.size()];
    const std::string outcome = outcome_of(source, names);
    BOOST_REQUIRE_MESSAGE(is_utf8(outcome), source);
    values += parse_json(outcome) ? 1 : 0;
  }
  BOOST_TEST(values > 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
