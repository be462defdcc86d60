#include "services/api/calendar.hpp"

#include <cctz/time_zone.h>

#include "base/text.hpp"
#include "core/team/cron.hpp"

namespace stet::api {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;
using instant = cctz::time_point<seconds>;
using reading = team::cron::reading;

constexpr cctz::civil_second epoch(1970, 1, 1);

class calendar {
 public:
  static result<calendar> of(const v1::Schedule& schedule) {
    calendar made{STET_TRY(team::cron::parse(schedule.cron()))};
    const std::string name = schedule.zone().empty() ? "UTC" : schedule.zone();
    const bool is_a_name = name.size() < 64 && !name.starts_with('/') && name != "localtime" &&
                           name.find_first_of(".:") == std::string::npos;
    if (is_a_name && cctz::load_time_zone(name, &made.zone_)) return made;
    return invalid("the server knows no time zone `", plain_line(clip(name, 80)),
                   "`; use a name such as Europe/Paris");
  }

  time_us next_after(time_us after) const {
    const instant from(std::chrono::floor<seconds>(duration(after)));
    return duration((when_.names_every_hour() ? by_offset(from) : by_wall_clock(from))
                        .time_since_epoch())
        .count();
  }

 private:
  explicit calendar(team::cron when) : when_(when) {}

  reading next_reading(reading after) const {
    return when_.next_after(after).value_or(after + std::chrono::years(41));
  }

  instant by_wall_clock(instant start) const {
    for (reading shown(seconds(zone_.lookup(start).cs - epoch));;) {
      shown = next_reading(shown);
      const cctz::time_zone::civil_lookup found =
          zone_.lookup(epoch + shown.time_since_epoch().count());
      const instant at =
          found.kind == cctz::time_zone::civil_lookup::SKIPPED ? found.trans : found.pre;
      if (at > start) return at;
    }
  }

  /// It reads the clock as it stands, up to each change.
  instant by_offset(instant start) const {
    while (true) {
      const seconds offset(zone_.lookup(start + 1s).offset);
      const instant at(next_reading(reading(start.time_since_epoch() + offset)).time_since_epoch() -
                       offset);
      cctz::time_zone::civil_transition change;
      if (!zone_.next_transition(start + 1s, &change)) return at;
      const instant changes((change.from - epoch) * 1s - offset);
      if (at < changes) return at;
      start = changes - 1s;
    }
  }

  team::cron when_;
  cctz::time_zone zone_;
};

}  // namespace

result<time_us> next_firing(const v1::Schedule& schedule, time_us after) {
  return STET_TRY(calendar::of(schedule)).next_after(after);
}

result<time_us> latest_firing(const v1::Schedule& schedule, time_us after, time_us now) {
  const calendar times = STET_TRY(calendar::of(schedule));
  if (times.next_after(after) > now) return 0;
  // By halving, since a server that was long away may have missed millions.
  for (time_us beyond = now; beyond - after > duration(1s).count();) {
    const time_us middle = after + (beyond - after) / 2;
    (times.next_after(middle) <= now ? after : beyond) = middle;
  }
  return times.next_after(after);
}

}  // namespace stet::api
