#include "formats/reports/report.hpp"

#include <array>
#include <cmath>

namespace stet::formats {
namespace {

/// What an entry takes beside its text: in a list, in a map, and once it has become a fact.
constexpr std::uint64_t listed = 48;
constexpr std::uint64_t mapped = 96;
constexpr std::uint64_t as_fact = 512;

}  // namespace

std::string name_from(std::string_view written) { return plain_line(clip(trim(written), 500)); }

bool names_node_file(std::string_view name) {
  const std::string_view ending = name.substr(std::min(name.rfind('.'), name.size()));
  return (name.starts_with('/') ||
          (name.find('/') != std::string_view::npos && name.find(' ') == std::string_view::npos)) &&
         std::ranges::count(std::array{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"}, ending) > 0;
}

result<bool> is_hit(std::string_view count) {
  const std::optional<double> number = number_in<double>(trim(count));
  if (!number) return invalid("`", name_from(clip(count, 40)), "` is not a count");
  return *number > 0;
}

status report::make_room(std::uint64_t bytes) const {
  reading.weight += bytes;
  // So little is no burden, however low the limit has been set.
  if (reading.weight <= std::max(bounds.report, mib)) return {};
  return over_limit("what its entries take in memory", "report", bounds.report);
}

status report::add_pass(std::string_view name, bool flaky) const {
  ++reading.tests.passed;
  const std::string& kept = reading.tests.ran.emplace_back(name_from(name));
  if (flaky) reading.tests.flaky.push_back(kept);
  return make_room((listed + kept.size()) * (flaky ? 2 : 1));
}

void report::add_skip(std::string_view name) const {
  constexpr std::uint64_t most_named = 5000;
  if (++reading.tests.skipped <= most_named) reading.tests.skipped_names.push_back(name_from(name));
}

status report::add_failure(std::string_view name, std::string_view message,
                           bool is_stand_in) const {
  if (!is_stand_in)
    STET_TRY(make_room(listed + reading.tests.ran.emplace_back(name_from(name)).size()));
  // Claims may count on every name being there. Messages are bulk, and only the first are kept.
  constexpr std::size_t most_messages = 500;
  const bool is_kept = reading.tests.failures.size() < most_messages;
  const evidence::failing_case& kept = reading.tests.failures.emplace_back(
      name_from(name), is_kept ? plain(clip(message, 2000)) : "", is_stand_in);
  return make_room(as_fact + 2 * (kept.name.size() + kept.message.size()));
}

status report::add_stray(std::string_view message) const {
  return make_room(listed +
                   reading.strays.emplace_back(plain_line(clip(trim(message), 300))).size());
}

status report::add_sample(std::string_view metric, double ms) const {
  if (!std::isfinite(ms) || ms < 0)
    return invalid("`", name_from(metric), "` has a time that is negative or out of range");
  const auto [entry, is_new] = reading.metrics.try_emplace(name_from(metric));
  entry->second.push_back(ms);
  return make_room(listed + (is_new ? 4 * (as_fact + entry->first.size()) : 0));
}

status report::add_labels(const value& labels) const {
  for (const auto& [name, content] : labels.fields_or_none()) {
    if (content.items() != nullptr || content.fields() != nullptr) continue;
    const auto [entry, is_new] =
        reading.labels.try_emplace(name_from(name), name_from(to_text(content)));
    if (is_new) STET_TRY(make_room(mapped + entry->first.size() + entry->second.size()));
  }
  return {};
}

result<evidence::covered_file*> report::covered(std::string_view file) const {
  const auto [entry, is_new] = reading.coverage.try_emplace(name_from(file));
  if (is_new) STET_TRY(make_room(as_fact + 2 * entry->first.size()));
  return &entry->second;
}

status report::add_line(evidence::covered_file& file, std::string_view number,
                        std::string_view hits) const {
  const auto line = number_in<std::uint64_t>(trim(number));
  if (!line) return invalid("`", name_from(clip(number, 40)), "` is not a line's number");
  const auto [entry, is_new] = file.lines.try_emplace(*line);
  entry->second = STET_TRY(is_hit(hits)) || entry->second;
  return make_room(is_new ? mapped : 0);
}

status report::add_branches(evidence::covered_file& file, std::string_view place,
                            evidence::covered_file::branching seen) const {
  const auto [entry, is_new] = file.branches.try_emplace(std::string(place));
  entry->second = {std::max(entry->second.taken, seen.taken),
                   std::max(entry->second.all, seen.all)};
  return make_room(is_new ? mapped + place.size() : 0);
}

}  // namespace stet::formats
