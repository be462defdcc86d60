#include "services/api/calendar.hpp"

#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

v1::Schedule schedule(const char* cron, const char* zone = "") {
  v1::Schedule made;
  made.set_cron(cron);
  made.set_zone(zone);
  return made;
}

/// `2027-03-28T01:00`, in UTC.
time_us at(const std::string& minute) { return parse_time(minute + ":00Z").value_or(-1); }

void check_firings(const v1::Schedule& schedule, const char* start,
                   std::initializer_list<const char*> due) {
  time_us last = at(start);
  for (const char* each : due) {
    last = must(api::next_firing(schedule, last));
    BOOST_TEST(format_time(last) == format_time(at(each)),
               schedule.cron() << " fires at " << format_time(last) << ", not " << each);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(calendar_suite)

BOOST_AUTO_TEST_CASE(it_reads_cron_as_cron_does) {
  check_firings(schedule("*/20 9 * * mon-fri"), "2027-01-01T09:20",
                {"2027-01-01T09:40", "2027-01-04T09:00", "2027-01-04T09:20"});
  check_firings(schedule("0 0 29 feb *"), "2027-01-01T00:00",
                {"2028-02-29T00:00", "2032-02-29T00:00"});
  check_firings(schedule("0 0 31 * *"), "2027-01-31T00:00",
                {"2027-03-31T00:00", "2027-05-31T00:00"});
  check_firings(schedule("0 0 * * 7"), "2027-01-01T00:00", {"2027-01-03T00:00"});
  check_firings(schedule("@monthly"), "2027-12-15T00:00", {"2028-01-01T00:00"});
  // With both a day and a weekday, either will do.
  check_firings(schedule("0 0 13 * fri"), "2027-01-02T00:00",
                {"2027-01-08T00:00", "2027-01-13T00:00", "2027-01-15T00:00"});
}

BOOST_AUTO_TEST_CASE(a_time_that_the_clocks_skip_fires_as_they_change) {
  check_firings(schedule("30 2 * * *", "Europe/Paris"), "2027-03-27T00:00",
                {"2027-03-27T01:30", "2027-03-28T01:00", "2027-03-29T00:30"});
  check_firings(schedule("15,45 2 * * *", "Europe/Paris"), "2027-03-28T00:00",
                {"2027-03-28T01:00", "2027-03-29T00:15"});
}

BOOST_AUTO_TEST_CASE(a_time_that_comes_twice_fires_once) {
  check_firings(schedule("30 2 * * *", "Europe/Paris"), "2027-10-31T00:00",
                {"2027-10-31T00:30", "2027-11-01T01:30"});
  check_firings(schedule("30 2 * * *", "Europe/Paris"), "2027-10-31T01:10", {"2027-11-01T01:30"});
}

BOOST_AUTO_TEST_CASE(a_schedule_for_every_hour_goes_on_through_a_change) {
  check_firings(schedule("30 * * * *", "Europe/Paris"), "2027-10-31T00:00",
                {"2027-10-31T00:30", "2027-10-31T01:30", "2027-10-31T02:30"});
  check_firings(schedule("@hourly", "Europe/Paris"), "2027-03-28T00:00",
                {"2027-03-28T01:00", "2027-03-28T02:00"});
  check_firings(schedule("@hourly", "Asia/Kathmandu"), "2027-01-01T00:00", {"2027-01-01T00:15"});
}

BOOST_AUTO_TEST_CASE(of_many_missed_firings_it_finds_the_last) {
  const v1::Schedule often = schedule("*/5 * * * *");
  BOOST_TEST(must(api::latest_firing(often, at("2020-01-01T00:00"), at("2027-06-01T12:09"))) ==
             at("2027-06-01T12:05"));
  BOOST_TEST(must(api::latest_firing(often, at("2020-01-01T00:00"), at("2027-06-01T12:10"))) ==
             at("2027-06-01T12:10"));
  BOOST_TEST(must(api::latest_firing(often, at("2027-06-01T12:05"), at("2027-06-01T12:09"))) == 0);
}

BOOST_AUTO_TEST_CASE(what_names_no_time_is_refused) {
  for (const auto& [wrong, part] : {std::pair{schedule("0 0 30 feb *"), "no month has such a day"},
                                    {schedule("60 * * * *"), "0 to 59"},
                                    {schedule("*/0 * * * *"), "names no minutes"},
                                    {schedule("* * *"), "a cron expression has"},
                                    {schedule("@daily", "Mars/Olympus"), "no time zone"},
                                    {schedule("@daily", "../UTC"), "no time zone"}})
    BOOST_TEST(mentions(refusal(api::next_firing(wrong, 0)), part));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace stet::testing
