#include "core/team/cron.hpp"

#include "base/text.hpp"

namespace stet::team {
namespace {

namespace chrono = std::chrono;

struct span {
  const char* what;
  unsigned least;
  unsigned most;
  /// Three letters for each number from the least.
  std::string_view names;
};

constexpr std::array<span, 6> spans = {{{"second", 0, 59},
                                        {"minute", 0, 59},
                                        {"hour", 0, 23},
                                        {"day", 1, 31},
                                        {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                        {"weekday", 0, 7, "sunmontuewedthufrisat"}}};

result<unsigned> read_number(std::string_view text, const span& bounds) {
  std::string word(text);
  for (char& letter : word)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  for (std::size_t at = 0; at < bounds.names.size(); at += 3) {
    if (bounds.names.substr(at, 3) == word) return bounds.least + static_cast<unsigned>(at / 3);
  }
  if (const auto number = number_in<unsigned>(text);
      number && *number >= bounds.least && *number <= bounds.most)
    return *number;
  return invalid("`", plain_line(clip(text, 40)), "` is no ", bounds.what, "; use ", bounds.least,
                 " to ", bounds.most);
}

result<std::bitset<60>> read_field(std::string_view text, const span& bounds) {
  std::bitset<60> named;
  for (const std::string_view part : split(text, ',')) {
    const auto halves = split(part, '/');
    const auto ends = split(halves.front(), '-');
    const unsigned step =
        halves.size() == 1 ? 1 : number_in<std::uint8_t>(halves.back()).value_or(0);
    const bool is_all = halves.front() == "*";
    const unsigned first = is_all ? bounds.least : STET_TRY(read_number(ends.front(), bounds));
    unsigned last = is_all || (halves.size() > 1 && ends.size() == 1)
                        ? bounds.most
                        : STET_TRY(read_number(ends.back(), bounds));
    // Sunday is at both ends of the week.
    if (bounds.most == 7 && last == 0 && first > 0) last = 7;
    if (halves.size() > 2 || ends.size() > 2 || step == 0 || step > bounds.most || last < first)
      return invalid("`", plain_line(clip(part, 40)), "` names no ", bounds.what,
                     "s; write such as `*`, `5`, `1-5`, `1,3` or `*/2`");
    for (unsigned each = first; each <= last; each += step) named.set(each);
  }
  return named;
}

}  // namespace

result<cron> cron::parse(std::string_view text) {
  static const std::map<std::string_view, std::string_view> nicknames = {{"@hourly", "0 * * * *"},
                                                                         {"@daily", "0 0 * * *"},
                                                                         {"@weekly", "0 0 * * 0"},
                                                                         {"@monthly", "0 0 1 * *"}};
  if (const auto found = nicknames.find(trim(text)); found != nicknames.end()) text = found->second;
  std::vector<std::string_view> words = split(trim(text), ' ');
  std::erase(words, "");
  if (words.size() == 5) words.insert(words.begin(), "0");
  if (words.size() != 6)
    return invalid(
        "a cron expression has the minute, hour, day, month and weekday, as in '30 2 * * mon-fri'");
  cron made;
  const std::array fields = {&made.seconds_, &made.minutes_, &made.hours_,
                             &made.days_,    &made.months_,  &made.weekdays_};
  for (std::size_t at = 0; at < fields.size(); ++at)
    *fields.at(at) = STET_TRY(read_field(words[at], spans.at(at)));
  if (made.weekdays_[7]) made.weekdays_.set(0);
  made.either_day_ = !words[3].starts_with('*') && !words[5].starts_with('*');
  if (!made.next_after({})) return invalid("no month has such a day; change the day or the month");
  return made;
}

bool cron::names(chrono::local_days day) const {
  const chrono::year_month_day date(day);
  const bool by_date = days_[unsigned(date.day())];
  const bool by_weekday = weekdays_[chrono::weekday(day).c_encoding()];
  return months_[unsigned(date.month())] &&
         (either_day_ ? by_date || by_weekday : by_date && by_weekday);
}

std::optional<cron::reading> cron::next_after(reading time) const {
  // The same date comes on the same weekday within so long.
  const reading give_up = time + chrono::years(41);
  for (++time; time < give_up;) {
    const chrono::local_days day = chrono::floor<chrono::days>(time);
    const chrono::hh_mm_ss clock(time - day);
    if (!names(day)) {
      time = day + chrono::days(1);
    } else if (!hours_[clock.hours().count()]) {
      time = chrono::floor<chrono::hours>(time) + chrono::hours(1);
    } else if (!minutes_[clock.minutes().count()]) {
      time = chrono::floor<chrono::minutes>(time) + chrono::minutes(1);
    } else if (!seconds_[clock.seconds().count()]) {
      ++time;
    } else {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace stet::team
