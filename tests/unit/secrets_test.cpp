#include "services/worker/secrets/mask.hpp"

#include <random>

#include "base/text.hpp"
#include "services/worker/secrets/credentials.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using namespace std::string_literals;
using secrets = std::map<std::string, std::string>;

BOOST_AUTO_TEST_SUITE(secrets_suite)

BOOST_AUTO_TEST_CASE(a_secret_is_hidden_as_programs_spell_it) {
  const worker::mask hiding(secrets{{"KEY", "p@ss \"w<o>rd\"\n"}});
  for (const std::string spelt : {"p@ss \"w<o>rd\"", R"(p@ss \"w<o>rd\")",
                                  "p@ss &quot;w&lt;o&gt;rd&quot;", "p%40ss%20%22w%3Co%3Erd%22"}) {
    BOOST_TEST(hiding.hide("[" + spelt + "]") == "[***]");
  }
  // Of the secret alone, and after "a" and "ab". A digit that other bytes share is left.
  BOOST_TEST(hiding.hide("cEBzcyAidzxvPnJkIg==") == "***g==");
  BOOST_TEST(hiding.hide("YXBAc3MgInc8bz5yZCI=") == "YX***I=");
  BOOST_TEST(hiding.hide("YWJwQHNzICJ3PG8+cmQi") == "YWJ***");
  BOOST_TEST(hiding.hide("p@ss, and no more") == "p@ss, and no more");
}

BOOST_AUTO_TEST_CASE(a_secret_is_hidden_whichever_of_its_letters_are_escaped) {
  const worker::mask hiding(secrets{{"KEY", "pä/s&'s 🔑"}});
  for (const std::string spelt :
       {R"(p\u00e4\/s\u0026's \ud83d\udd11)", R"(\u0070\u00E4/s&\u0027s 🔑)",
        "p&#228;/s&amp;&#39;s &#x1F511;", "p%c3%a4%2Fs%26's+%F0%9F%94%91",
        "pä\x1B[01;31m\x1B[K/s\x1B[m&'s 🔑", R"(pä\u001b[31m/s&'s 🔑)"}) {
    const std::string whole = R"(a\n&lt;%20 )" + spelt + " z";
    for (std::size_t cut = 0; cut < whole.size(); ++cut) {
      worker::mask stream = hiding;
      std::string shown = stream.feed(whole.substr(0, cut));
      shown += stream.feed(whole.substr(cut));
      BOOST_TEST(shown + stream.finish() == R"(a\n&lt;%20 *** z)");
    }
  }
}

BOOST_AUTO_TEST_CASE(utf16_stays_utf16) {
  BOOST_TEST(worker::mask(secrets{{"KEY", "abcdef"}}).hide("<\0a\0b\0c\0d\0e\0f\0>\0"s) ==
             "<\0*\0*\0*\0>\0"s);
}

BOOST_AUTO_TEST_CASE(each_line_of_a_key_is_hidden_alone) {
  const worker::mask hiding(secrets{{"KEY", "first-line\r\nsecond-line"}});
  BOOST_TEST(hiding.hide("1: first-line\n2: second-line\n") == "1: ***\n2: ***\n");
}

BOOST_AUTO_TEST_CASE(the_cuts_of_a_stream_change_nothing) {
  // With two letters the secrets turn up often, and overlap themselves and each other.
  const worker::mask hiding(secrets{{"A", "abab"}, {"B", "babbaab"}});
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 chance(seed);
    worker::mask stream = hiding;
    std::string whole;
    std::string shown;
    while (whole.size() < 40) {
      std::string piece(chance() % 6, 'a');
      for (char& letter : piece) letter = "ab"[chance() % 2];
      whole += piece;
      shown += stream.feed(piece);
    }
    shown += stream.finish();
    BOOST_TEST_CONTEXT("seed " << seed) {
      BOOST_TEST(shown == hiding.hide(whole));
      BOOST_TEST(shown.find("abab") == std::string::npos);
      BOOST_TEST(shown.find("babbaab") == std::string::npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(credentials_are_known_by_their_names_as_the_sdk_knows_them) {
  const std::string cases = must(os::read_file(STET_SOURCE_DIR "/tests/credentials.tsv"));
  int tried = 0;
  for (const std::string_view line : split(cases, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> cells = split(line, '\t');
    worker::mask hiding;
    worker::add_credentials(hiding, worker::credentials_in({{cat(cells.at(0)), cat(cells.at(1))}}));
    BOOST_TEST(hiding.hide(cells.at(2)) == cells.at(3), line);
    ++tried;
  }
  BOOST_TEST(tried > 30);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
