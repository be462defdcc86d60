// What `cargo test` prints, since stable Rust writes no report. A test's own child processes print
// among the results, so a program's closing list of failures and its totals have the last word.

#include "core/value/pattern.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

/// A doctest is named by its line, which any edit above it moves.
std::string stable_test_name(std::string_view written) {
  static const pattern line(R"( \(line \d+\))");
  return line.replace_all(std::string(written), "");
}

/// The lines of one test program, after its `running 2 tests`.
class test_program {
 public:
  test_program(report& input, std::uint64_t announced) : input_(input), announced_(announced) {}

  /// What a test printed may hold the lines of other test programs.
  bool is_quoting() const { return quoted_.has_value(); }

  status read(std::string_view line) {
    static const pattern output_of(R"(^---- (.*) std(?:out|err) ----$)");
    if (const std::string_view name = output_of.group_in(line); !name.empty()) {
      quoted_ = name;
    } else if (line == "failures:" || line == "successes:") {
      quoted_.reset();
      list_ = line;
    } else if (quoted_) {
      note_output(line);
    } else if (list_.empty()) {
      return take_result(line);
    } else if (list_ == "failures:" && line.starts_with("    ")) {
      if (const auto test = places_.find(line.substr(4)); test != places_.end())
        tests_[test->second].is_listed = true;
    }
    return {};
  }

  status close(std::string_view totals) {
    static const pattern counts(R"(^test result: \w+\. (\d+ passed; \d+ failed; \d+ ignored))");
    if (tests_.empty() && announced_ > 0)
      return invalid("it names none of its tests; pass Cargo no --quiet");
    std::map<std::string, std::uint64_t> seen;
    for (test& each : tests_) {
      each.result = each.is_listed ? "FAILED" : each.result == "ignored" ? "ignored" : "ok";
      ++seen[each.result];
    }
    const std::string found =
        cat(seen["ok"], " passed; ", seen["FAILED"], " failed; ", seen["ignored"], " ignored");
    if (found != counts.group_in(totals))
      STET_TRY(input_.add_stray(
          cat("a test program's lines show ", found, ", and it ends with: ", totals)));
    return end();
  }

  status end() {
    for (const test& each : tests_) {
      const std::string name = stable_test_name(each.name);
      if (each.result == "ignored") {
        input_.add_skip(name);
      } else {
        STET_TRY(each.result == "ok"
                     ? input_.add_pass(name)
                     : input_.add_failure(
                           name, each.result.empty() ? "it never ended" : trim(each.output)));
      }
    }
    const bool is_explained = !tests_.empty() && tests_.back().result.empty();
    if (tests_.size() >= announced_ || is_explained) return {};
    return input_.add_stray(cat("a test program ended with no result for ",
                                counted(announced_ - tests_.size(), "test")));
  }

 private:
  struct test {
    std::string name;
    std::string result;
    std::string output;
    bool is_listed = false;
  };

  status take_result(std::string_view line) {
    static const pattern started(
        R"(^test (.*?)(?: - (?:should panic|compile|compile fail))? \.\.\. )");
    static const pattern ended(R"((?:^|\.\.\. )(ok|FAILED|ignored)(?:,.*| <.*>)?$)");
    if (const std::string_view name = started.group_in(line); !name.empty()) {
      places_[std::string(name)] = tests_.size();
      tests_.push_back({std::string(name)});
      STET_TRY(input_.make_room(256 + 2 * name.size()));
    }
    if (const std::string_view result = ended.group_in(line); !result.empty() && !tests_.empty())
      tests_.back().result = result;
    return {};
  }

  void note_output(std::string_view line) {
    constexpr std::size_t most_kept = 1200;
    const auto test = places_.find(*quoted_);
    if (test != places_.end() && tests_[test->second].output.size() < most_kept)
      tests_[test->second].output += cat(clip(line, 300), "\n");
  }

  report& input_;
  std::uint64_t announced_;
  std::vector<test> tests_;
  std::map<std::string, std::size_t, std::less<>> places_;
  /// The heading of the list that is being read, and the test whose output is.
  std::string list_;
  std::optional<std::string> quoted_;
};

}  // namespace

status read_cargo_test(report& input) {
  static const pattern opening(R"(^running (\d+) tests?$)");
  std::optional<test_program> program;
  bool has_program = false;
  STET_TRY(input.each_line([&](std::string_view line, std::uint64_t /*number*/) -> status {
    if (program && program->is_quoting()) return program->read(line);
    if (const auto count = number_in<std::uint64_t>(opening.group_in(line))) {
      if (program) STET_TRY(program->end());
      program.emplace(input, *count);
      has_program = true;
    } else if (program && line.starts_with("test result: ")) {
      STET_TRY(program->close(line));
      program.reset();
    } else if (program) {
      return program->read(line);
    }
    return {};
  }));
  if (!has_program) return invalid("it has no line such as `running 2 tests`");
  return program ? program->end() : status();
}

}  // namespace stet::formats
