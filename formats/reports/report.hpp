#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/result.hpp"
#include "base/text.hpp"
#include "core/evidence/reading.hpp"
#include "core/rule_set.hpp"
#include "core/value/json.hpp"

namespace stet::formats {

/// One report in a reader's hands: UTF-8 that is not empty, which the reader may change.
///
/// A few bytes of a report can stand for far more in memory. So all that a reader keeps is weighed
/// here, and may come to no more than the `report` limit.
struct report {
  std::string& text;
  const limits& bounds;
  evidence::reading& reading;
  rule_set rules;

  status make_room(std::uint64_t bytes) const;

  status add_pass(std::string_view name, bool flaky = false) const;
  void add_skip(std::string_view name) const;
  /// A stand-in is a failure that is no case of its own, such as a module's that did not load.
  status add_failure(std::string_view name, std::string_view message,
                     bool is_stand_in = false) const;
  status add_stray(std::string_view message) const;
  status add_sample(std::string_view metric, double ms) const;
  status add_labels(const value& labels) const;
  /// The entry for a file's coverage. Files and lines that come again are merged.
  result<evidence::covered_file*> covered(std::string_view file) const;
  status add_line(evidence::covered_file& file, std::string_view number,
                  std::string_view hits) const;
  status add_branches(evidence::covered_file& file, std::string_view place,
                      evidence::covered_file::branching seen) const;

  /// Calls `visit(line, number)`, without the line's end or colours, until it fails.
  template <class Visit>
  status each_line(Visit visit) const {
    std::string_view rest = text;
    for (std::uint64_t number = 1; !rest.empty(); ++number) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      while (line.ends_with('\r')) line.remove_suffix(1);
      line = without_bom(line);
      const status read = line.find('\x1B') == std::string_view::npos ? visit(line, number)
                                                                      : visit(plain(line), number);
      if (read) continue;
      const bool is_cut = rest.empty() && !text.ends_with('\n');
      return invalid("line ", number, is_cut ? ", where it seems cut short: " : ": ",
                     read.failure().message);
    }
    return {};
  }
};

/// A name from a report, fit to keep and to print.
std::string name_from(std::string_view written);

/// Node makes a case of a file that has no test, or does not load, and names it by its path.
bool names_node_file(std::string_view name);

/// Whether a count is above zero. Tools write huge ones with an exponent.
result<bool> is_hit(std::string_view count);

// One file each.
status read_cargo_test(report& input);
status read_cobertura(report& input);
status read_events(report& input);
status read_go_test(report& input);
status read_google_benchmark(report& input);
status read_hyperfine(report& input);
status read_jest(report& input);
status read_json(report& input);
status read_junit(report& input);
status read_lcov(report& input);
status read_sarif(report& input);
status read_tap(report& input);

/// Leaves `bytes` as UTF-8 with no byte order mark. They are UTF-16 if their mark says so, and
/// otherwise UTF-8. Bytes that are plainly no such text are refused with the cause.
status recode_as_utf8(std::string& bytes);

}  // namespace stet::formats
