#include <cmath>

#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

/// Passing over an event that is damaged could hide the one that tells of a failure. So a line must
/// parse if it names an event, or is an object that the file's end may have cut.
bool must_parse(std::string_view line, bool may_be_cut) {
  return line.starts_with('{') && (line.find("\"event\"") != std::string_view::npos ||
                                   (may_be_cut && line.starts_with("{\"")));
}

result<evidence::truth_event> event_in(const value& line) {
  const value& cycle = line["cycle"];
  const value& ms = line["ms"];
  if (!cycle.is_null() && (cycle.integer() == nullptr || cycle.number() < 1))
    return invalid("its `cycle` is ", show(cycle), ", and must be a whole number from 1");
  if (!ms.is_null() && (!ms.is_number() || std::abs(ms.number()) > 1e18))
    return invalid("its `ms` is ", show(ms), ", and must be a number, with a point for decimals");
  return evidence::truth_event{name_from(to_text(line["event"])),
                               static_cast<std::uint64_t>(cycle.number()),
                               ms.is_null() ? std::nullopt : std::optional(double(ms.number()))};
}

status read_event(report& input, std::string_view line, std::uint64_t number) {
  const result<value> parsed = parse_json(line, input.bounds);
  if (!parsed)
    return invalid("an event must be JSON, with a point for decimals: ", parsed.failure().message);
  const value& fields = *parsed;
  // Logs of other kinds have an `event` too, but no `nonce` or `cycle`.
  if (fields["event"].string() == nullptr ||
      (fields["nonce"].is_null() && fields["cycle"].is_null()))
    return {};
  const evidence::truth_event& event =
      input.reading.events.emplace_back(STET_TRY(event_in(fields)));
  // Two that differ are enough to tell that one is not this attempt's.
  if (input.reading.nonces.size() < 2)
    input.reading.nonces.try_emplace(name_from(to_text(fields["nonce"])), number);
  STET_TRY(input.add_labels(fields["labels"]));
  return input.make_room(256 + 3 * event.name.size());
}

}  // namespace

status read_events(report& input) {
  const auto unended = static_cast<std::uint64_t>(std::ranges::count(input.text, '\n')) + 1;
  return input.each_line([&](std::string_view line, std::uint64_t number) {
    return must_parse(trim(line), number == unended) ? read_event(input, line, number) : status();
  });
}

}  // namespace stet::formats
