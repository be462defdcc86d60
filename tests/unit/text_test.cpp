#include "base/text.hpp"

#include <random>

#include "base/digest.hpp"
#include "base/limits.hpp"
#include "tests/support/must.hpp"
#include "tests/support/transcript.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;

BOOST_AUTO_TEST_SUITE(text_suite)

BOOST_AUTO_TEST_CASE(plain_text_has_no_control_sequences) {
  BOOST_TEST(plain("\x1B[1;31mred\x1B[0m \x1B]0;title\a\x1B]8;;url\x1B\\link\x1B(B") == "red link");
  BOOST_TEST(plain("a\r\nb\rc\td\b\x7F\xC2\x9B") == "a\nb\nc\td");
  BOOST_TEST(plain("\x1B]never closed\nstill shown") == "\nstill shown");
  BOOST_TEST(plain("é\xFF\xED\xA0\x80") == "é����");
}

BOOST_AUTO_TEST_CASE(any_bytes_become_valid_and_harmless) {
  constexpr std::string_view bytes = "\x1B[]\a\r\n\x9B\xC2\xE2\x80\xAE\xF0m0;\\";
  std::mt19937 chance(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string noise(chance() % 12, ' ');
    for (char& byte : noise) byte = bytes[chance() % bytes.size()];
    const std::string made = plain(noise);
    BOOST_REQUIRE(is_utf8(made) && is_utf8(clip(made, 3)) && is_utf8(last_lines(noise, 2, 5)));
    BOOST_REQUIRE(made.find_first_of("\x1B\a\r") == std::string::npos && plain(made) == made);
  }
}

BOOST_AUTO_TEST_CASE(durations_are_read_and_written) {
  BOOST_TEST((parse_duration("1h30m") == 90min && parse_duration("500ms") == 500ms &&
              parse_duration("1.5d") == 36h));
  for (const char* wrong : {"", "5", "s", "-1s", "1 s", "1x", "99999999d"})
    BOOST_TEST(!parse_duration(wrong), wrong);
  BOOST_TEST(format_duration(90min) == "1h30m");
  BOOST_TEST(format_duration(1250ms) == "1.2s");
  BOOST_TEST(format_time(86'400'000'007) == "1970-01-02T00:00:00.000007Z");
}

BOOST_AUTO_TEST_CASE(limits_are_changed_by_name) {
  const limits read = must(parse_limits("report=1GiB, lease=2s"));
  BOOST_TEST((read.report == gib && read.lease == 2s && read.value == limits().value));
  BOOST_TEST(mentions(refusal(parse_limits("reprot=1")), "did you mean `report`?"));
  BOOST_TEST(mentions(refusal(parse_limits("lease=1")), "duration"));
}

BOOST_AUTO_TEST_CASE(digests_are_sha256) {
  BOOST_TEST(digest_of("") == empty_digest);
  BOOST_TEST(hex(sha256("a", "bc")) ==
             "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

BOOST_AUTO_TEST_CASE(a_scenario_s_expectation_can_fail) {
  BOOST_TEST(matches({"a ... c", "...", "z"}, "a b c\n1\n2\nz\n"));
  BOOST_TEST(!matches({"a ... c"}, "a b d\n"));
  BOOST_TEST(!matches({"a"}, "a\nb\n"));
  BOOST_TEST(!matches({}, "a\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
