#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

/// The library writes `NaN` and `Infinity` bare, which is not JSON. Each becomes an empty list, of
/// the same length.
void blank_non_numbers(std::string& text) {
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (text[at] == '\\') ++at;
    if (in_string || at >= text.size()) continue;
    for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
      if (std::string_view(text).substr(at).starts_with(word))
        text.replace(at, word.size(), cat("[]", std::string(word.size() - 2, ' ')));
    }
  }
}

/// Gives whether the row is a mean, a median or the like of other rows.
result<bool> read_row(report& input, const value& row) {
  static const std::map<std::string, double> ms_in = {
      {"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
  const std::string name = to_text(row[row.field("run_name") != nullptr ? "run_name" : "name"]);
  // These rows have times too, which mean nothing.
  if (row["error_occurred"] == value(true)) {
    STET_TRY(input.add_stray(cat("`", name_from(name), "`: ", to_text(row["error_message"]))));
  } else if (row["run_type"] == value("aggregate")) {
    return true;
  } else if (row["skipped"] != value(true)) {
    const auto unit = ms_in.find(to_text(row["time_unit"]));
    if (unit == ms_in.end() || !row["real_time"].is_number())
      return invalid("`", name_from(name),
                     "` has no number for `real_time`, or no known `time_unit`");
    STET_TRY(input.add_sample(name, double(row["real_time"].number()) * unit->second));
  }
  return false;
}

}  // namespace

status read_google_benchmark(report& input) {
  blank_non_numbers(input.text);
  bool has_rows = false;
  std::string summed_only;
  const auto visit = [&](const json_path& path, const value& part) -> status {
    if (path == json_path{"context"}) return input.add_labels(part);
    has_rows = has_rows || (path.size() == 1 && part.items() != nullptr);
    if (path.size() != 2 || !STET_TRY(read_row(input, part))) return {};
    // A fit of complexity spans several benchmarks, and has a name of its own.
    const bool is_fit =
        part["aggregate_name"] == value("BigO") || part["aggregate_name"] == value("RMS");
    const std::string name = name_from(to_text(part["run_name"]));
    if (!is_fit && !input.reading.metrics.contains(name)) summed_only = name;
    return {};
  };
  STET_TRY(pick_json(input.text, {{"context"}, {"benchmarks", "*"}}, input.bounds, visit));
  if (!has_rows)
    return invalid("it has no list of `benchmarks`; write it with --benchmark_out_format=json");
  if (summed_only.empty() || !input.reading.strays.empty()) return {};
  return invalid("`", summed_only,
                 "` has aggregates and no samples; leave out --benchmark_report_aggregates_only");
}

}  // namespace stet::formats
