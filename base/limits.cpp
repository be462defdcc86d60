#include "base/limits.hpp"

#include <map>

#include "base/text.hpp"

namespace stet {
namespace {

struct size_limit {
  std::uint64_t limits::* field;
  std::uint64_t least;
  std::uint64_t most;
};

status set(limits& bounds, const std::string& name, std::string_view text) {
  // The floors leave room for Stet's own messages; the ceilings are those of the stack and
  // protobuf.
  const std::map<std::string, size_limit> sizes = {
      {"workflow", {&limits::workflow, 1, gib}},
      {"nesting", {&limits::nesting, 8, 512}},
      {"message", {&limits::message, 2 * mib, gib}},
      {"report", {&limits::report, 1, 64 * gib}},
      {"artifact", {&limits::artifact, mib, 1024 * gib}},
      {"output", {&limits::output, 64 * kib, 1024 * gib}},
      {"value", {&limits::value, kib, gib}},
      {"inline", {&limits::inline_value, 0, 64 * kib}},
      {"batch", {&limits::batch, 256 * kib, 64 * mib}},
      {"mail", {&limits::mail, kib, mib}},
      {"mailbox", {&limits::mailbox, 1, 100'000}},
      {"verdicts", {&limits::verdicts, 0, 100'000}},
      {"parts", {&limits::parts, 20'000, gib}},
      {"connections", {&limits::connections, 16, 10'000'000}},
      {"calls", {&limits::calls, 8, 10'000'000}},
      {"backlog", {&limits::backlog, 0, 1'000'000}},
      {"turns", {&limits::turns, 1, 1024}},
      {"intake", {&limits::intake, 2 * mib, 1024 * gib}}};
  const std::map<std::string, duration limits::*> times = {
      {"lease", &limits::lease}, {"cancel", &limits::cancel},       {"gap", &limits::gap},
      {"idle", &limits::idle},   {"expiry", &limits::expiry},       {"overdue", &limits::overdue},
      {"stale", &limits::stale}, {"retention", &limits::retention}, {"request", &limits::request}};

  if (const auto found = sizes.find(name); found != sizes.end()) {
    const auto& [field, least, most] = found->second;
    const auto size = parse_size(text);
    if (!size || *size < least || *size > most) {
      return invalid("`", name, "` takes a number from ", least, " to ", most,
                     ", such as 64 or 8MiB");
    }
    bounds.*field = *size;
    return {};
  }
  if (const auto found = times.find(name); found != times.end()) {
    const auto length = parse_duration(text);
    if (!length || *length < std::chrono::milliseconds(100)) {
      return invalid("`", name, "` takes a duration of 100ms or more, such as 30s");
    }
    bounds.*found->second = *length;
    return {};
  }
  std::vector<std::string> names;
  names.reserve(sizes.size() + times.size());
  for (const auto& known : sizes) names.push_back(known.first);
  for (const auto& known : times) names.push_back(known.first);
  return invalid("there is no limit `", name, "`", suggest(name, names));
}

}  // namespace

result<limits> parse_limits(std::string_view text) {
  limits bounds;
  for (const std::string_view setting : split(text, ',')) {
    if (trim(setting).empty()) continue;
    const auto parts = split(setting, '=');
    const status done = set(bounds, std::string(trim(parts.front())), trim(parts.back()));
    if (!done) return invalid("STET_LIMITS: ", done.failure().message);
  }
  return bounds;
}

error over_limit(std::string_view subject, std::string_view name, std::uint64_t bytes) {
  return invalid(subject, " is over the `", name, "` limit of ", format_size(bytes),
                 "; make it smaller, or raise the limit with STET_LIMITS=", name, "=SIZE");
}

}  // namespace stet
