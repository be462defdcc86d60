#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

status read_result(report& input, const value& timed) {
  const std::string name = name_from(to_text(timed["command"]));
  const value::list& times = timed["times"].items_or_none();
  if (times.empty() || !std::ranges::all_of(times, &value::is_number))
    return invalid("`", name, "` has no list of `times`");
  if (input.reading.metrics.contains(name))
    return invalid("two commands are called `", name, "`; name them apart with -n");
  for (const value& seconds : times)
    STET_TRY(input.add_sample(name, double(seconds.number()) * 1000));
  // Under --ignore-failure a command that fails at once looks fast.
  for (const value& code : timed["exit_codes"].items_or_none()) {
    if (code == value(0)) continue;
    return input.add_stray(
        cat("`", name, code.is_null() ? "` was killed" : "` exited with code " + show(code)));
  }
  return {};
}

}  // namespace

status read_hyperfine(report& input) {
  bool has_results = false;
  STET_TRY(pick_json(input.text, {{"results", "*"}}, input.bounds,
                     [&](const json_path& path, const value& part) {
                       has_results = has_results || (path.size() == 1 && part.items() != nullptr);
                       return path.size() == 2 ? read_result(input, part) : status();
                     }));
  return has_results
             ? status()
             : invalid("it has no list of `results`; write it with hyperfine's --export-json");
}

}  // namespace stet::formats
