#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/value/json.hpp"
#include "formats/reports/reports.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

/// The findings' codes, or for healthy JUnit reports their counts.
std::string reading_of(std::vector<std::string> reports, int exit_code = 0) {
  evidence::reading read;
  for (std::string& each : reports)
    formats::read_report("junit", "unit.xml", each, {.report = 10 * mib}, read);
  const evidence::examination seen =
      evidence::examine({.format = "junit"}, read, {.exit_code = exit_code});
  std::vector<std::string> parts;
  parts.reserve(seen.findings.size());
  for (const v1::Finding& each : seen.findings) parts.push_back(each.code());
  for (const char* fact : {"passed", "failed", "skipped", "flaky"}) {
    const value* count = seen.facts.field(fact);
    if (seen.findings.empty() && count->number() > 0)
      parts.push_back(cat(to_json(*count), " ", fact));
  }
  return join(parts);
}

std::string suite(std::string_view cases) {
  return cat(R"(<testsuite tests="99" failures="0">)", cases, "</testsuite>");
}

BOOST_AUTO_TEST_SUITE(reports_suite)

BOOST_AUTO_TEST_CASE(cases_are_counted_and_headers_are_not) {
  BOOST_TEST(reading_of({suite("<testcase name='a'/><testcase name='a'><error/></testcase>")}, 1) ==
             "1 passed, 1 failed");
  BOOST_TEST(reading_of({suite("<testcase><skipped/><failure/><error/></testcase>")}) ==
             "1 failed");
  BOOST_TEST(reading_of({suite(
                 "<testcase/><testcase status='disabled'/><testcase><skipped/></testcase>")}) ==
             "1 passed, 2 skipped");
  BOOST_TEST(
      reading_of({suite("<testcase/><testcase><skipped type='todo'/><failure/></testcase>")}) ==
      "1 passed, 1 skipped");
  BOOST_TEST(reading_of({suite("<testcase><flakyFailure/></testcase>")}) == "1 passed, 1 flaky");
  BOOST_TEST(reading_of({suite(suite(suite("<testcase/>"))), suite("<testcase/>")}) == "2 passed");
}

BOOST_AUTO_TEST_CASE(an_apparent_pass_can_be_unhealthy) {
  BOOST_TEST(reading_of({}) == "missing");
  BOOST_TEST(reading_of({suite("<testcase/>"), " \n"}) == "missing");
  BOOST_TEST(reading_of({"<testsuite><testcase/>"}) == "malformed");
  BOOST_TEST(reading_of({"<html><testcase/></html>"}) == "malformed");
  BOOST_TEST(reading_of({suite("<testcase/>") + std::string(10 * mib, ' ')}) == "malformed");
  BOOST_TEST(reading_of({suite("<testcase><skipped/></testcase>")}) == "nothing_ran");
  BOOST_TEST(reading_of({suite("<testcase/>")}, 1) == "contradicted");
  BOOST_TEST(reading_of({suite("<testcase/><error message='no class'/>")}) == "contradicted");
  BOOST_TEST(reading_of({suite("<testcase/>")}, 127) == "interrupted");
}

BOOST_AUTO_TEST_CASE(an_exit_code_that_tells_of_no_test_is_unhealthy) {
  for (const int code : {0, 1, 126, 127, 137, 139, 143}) {
    const bool healthy =
        evidence::examine({.format = "exit"}, {}, {.exit_code = code}).findings.empty();
    BOOST_TEST(healthy == (code <= 1 || code == 139), code);
  }
}

BOOST_AUTO_TEST_CASE(odd_bytes_hide_no_failure) {
  const std::string report =
      suite("<testcase><failure message='\x1B[31m\xFF'>&#27;</failure></testcase>");
  BOOST_TEST(reading_of({"\xEF\xBB\xBF" + report}) == "1 failed");
  BOOST_TEST(reading_of({suite("<testcase/>") + report}) == "1 passed, 1 failed");
  BOOST_TEST(reading_of({suite("<testcase/>") + '\0' + report}) == "malformed");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : suite("<testcase><failure/></testcase>")) utf16 += {letter, '\0'};
  BOOST_TEST(reading_of({utf16}) == "1 failed");
  BOOST_TEST(reading_of({utf16.substr(2)}) == "malformed");
  BOOST_TEST(reading_of({utf16 + "\x3D\xD8"}) == "malformed");
}

BOOST_AUTO_TEST_CASE(depth_does_no_harm) {
  std::string opening;
  std::string closing;
  for (int level = 0; level < 300'000; ++level) {
    opening += "<testsuite>";
    closing += "</testsuite>";
  }
  BOOST_TEST(reading_of({opening + "<testcase/>" + closing}) == "1 passed");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
