#include "core/workflow/limit_change.hpp"

#include <cmath>

#include "base/text.hpp"

namespace stet::workflow {
namespace {

constexpr std::string_view visits_prefix = "visits.";

result<limit_change> read_count(const std::string& name, std::string_view text, const model& flow) {
  const std::string state = name.substr(std::min(name.size(), visits_prefix.size()));
  if (name.starts_with(visits_prefix) && !flow.states.contains(state))
    return invalid("there is no state `", state, "`", suggest(state, keys_of(flow.states)));
  const std::uint64_t count = number_in<std::uint64_t>(text).value_or(0);
  if (count == 0 || count > INT64_MAX)
    return invalid("the limit `", name, "` takes a whole number from 1, as in ", name, "=5");
  return [=](model& changed) {
    if (name == "transitions") changed.limits.transitions = count;
    if (name == "tasks") changed.limits.tasks = count;
    if (name == "depth") changed.limits.depth = std::min(count, deepest_child);
    if (name == "tokens") changed.limits.spend.tokens = count;
    if (name.starts_with(visits_prefix)) changed.states.at(state).max_visits = count;
  };
}

}  // namespace

result<limit_change> read_limit_change(std::string_view text, const model& flow) {
  const std::size_t sign = text.find('=');
  const std::string name(text.substr(0, sign));
  const std::string_view amount = sign == std::string_view::npos ? "" : text.substr(sign + 1);
  if (name == "time") {
    const std::optional<duration> length = parse_duration(amount);
    if (length <= duration()) return invalid("the limit `time` takes a duration, as in time=2h");
    return [length](model& changed) { changed.limits.time = length; };
  }
  if (name == "usd") {
    const double usd = number_in<double>(amount).value_or(0);
    if (!std::isfinite(usd) || usd <= 0)
      return invalid("the limit `usd` takes an amount above zero, as in usd=2.50");
    return [usd](model& changed) { changed.limits.spend.usd = usd; };
  }
  const std::vector<std::string> names = {"transitions", "tasks",  "depth",       "time",
                                          "usd",         "tokens", "visits.STATE"};
  if (std::ranges::count(names, name) > 0 || name.starts_with(visits_prefix))
    return read_count(name, amount, flow);
  return invalid("there is no limit `", clip(name, 80), "`; the limits are ", join(names));
}

}  // namespace stet::workflow
