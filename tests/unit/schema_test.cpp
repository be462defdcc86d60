#include "core/value/schema.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

value json(std::string_view text) { return must(parse_json(text)); }

BOOST_AUTO_TEST_SUITE(schemas_suite)

BOOST_AUTO_TEST_CASE(each_keyword_admits_and_refuses) {
  struct example {
    std::string_view schema, fits, misfits, message;
  };
  for (const auto& [rules, fits, misfits, message] : std::vector<example>{
           {R"({"type":"integer"})", "1.0", "1.5", "x must be of type integer, not 1.5"},
           {R"({"type":["string","null"]})", "null", "0", "must be of type"},
           {R"({"enum":["a",1]})", "1.0", R"("b")", "must be one of"},
           {R"({"const":[1]})", "[1]", "[2]", "must be [1]"},
           {R"({"minimum":1,"exclusiveMaximum":3})", "1", "3", "must be below 3"},
           {R"({"exclusiveMinimum":1,"maximum":3})", "3", "1", "must be above 1"},
           {R"({"maxLength":2})", R"("éé")", R"("abc")", "at most 2 characters"},
           {R"({"pattern":"^a+$"})", R"("aa")", R"("ab")", "must match"},
           {R"({"items":{"type":"string"}})", R"(["a"])", R"(["a",2])", "x[1] must be"},
           {R"({"minItems":1})", "[0]", "[]", "at least 1 item"},
           {R"({"uniqueItems":true})", "[1,2]", "[1,1]", "must not repeat 1"},
           {R"({"required":["a"]})", R"({"a":null})", "{}", R"(x lacks "a")"},
           {R"({"properties":{"a":true},"additionalProperties":false})", R"({"a":1})", R"({"b":1})",
            "x.b is not allowed"},
           {R"({"maxProperties":0})", "{}", R"({"a":1})", "at most 0 keys"},
           {R"({"allOf":[{"minimum":1},{"maximum":2}]})", "2", "3", "at most 2"},
           {R"({"anyOf":[{"type":"null"},{"minimum":1}]})", "null", "0", "fits no schema"},
           {R"({"oneOf":[{"minimum":1},{"minimum":5}]})", "2", "6", "exactly one"},
           {R"({"not":{"type":"null"}})", "0", "null", "must not fit"}}) {
    BOOST_TEST_CONTEXT(rules) {
      BOOST_TEST(schema::faults_of(json(rules)).empty());
      must(schema::validate(json(rules), json(fits), "x"));
      BOOST_TEST(mentions(refusal(schema::validate(json(rules), json(misfits), "x")), message));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_keyword_that_would_not_be_checked_is_refused_with_its_path) {
  const auto faults =
      schema::faults_of(json(R"({"allOf":[{"$ref":"#"}],"properties":{"a":{"type":"str"}}})"));
  BOOST_REQUIRE_EQUAL(faults.size(), 2U);
  BOOST_TEST(join(faults[0].path, "/") == "allOf/0/$ref");
  BOOST_TEST(mentions(faults[1].message, "`string`"));
}

BOOST_AUTO_TEST_CASE(json_round_trips_exactly_and_prints_no_controls) {
  const std::string text = R"({"a":[9007199254740993,-1.5,2.0,null,true],"b":"\u001b\u009b\n\"é"})";
  BOOST_TEST(to_json(json(text)) == text);
}

BOOST_AUTO_TEST_CASE(doubtful_json_is_refused) {
  BOOST_TEST(mentions(refusal(parse_json(R"({"a":1,"a":2})")), "repeated"));
  BOOST_TEST(mentions(refusal(parse_json(std::string(200'000, '['), 64)), "`nesting` limit of 64"));
  BOOST_TEST(mentions(refusal(parse_json(std::string("1\0 2", 4))), "NUL"));
  BOOST_TEST(is_utf8(refusal(parse_json("\"\xFF\""))));
  BOOST_TEST(mentions(refusal(parse_json("{} {}")), "column 4"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
