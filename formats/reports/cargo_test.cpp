// What `cargo test` prints, since stable Rust writes no report.

#include <map>

#include "core/value/pattern.hpp"
#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

class libtest_reader {
 public:
  explicit libtest_reader(report& in) : in_(in) {}

  status read(std::string_view line) {
    static const pattern opening(R"(^running (\d+) tests?$)");
    static const pattern output_of(R"(^---- (.*) std(?:out|err) ----$)");
    if (const auto count = number_in<std::uint64_t>(opening.group_in(line));
        count && explaining_.empty()) {
      STET_TRY(end_program());
      announced_ = count;
      has_program_ = true;
    } else if (line.starts_with("test result: ")) {
      return end_program();
    } else if (const std::string_view name = output_of.group_in(line); !name.empty()) {
      explaining_ = name_of(name);
    } else if (line == "failures:" || line == "successes:") {
      explaining_.clear();
      is_listing_ = true;
    } else if (const auto failure = failures_.find(explaining_); failure != failures_.end()) {
      if (failure->second.size() < 1200) failure->second += cat(clip(line, 300), "\n");
    } else if (announced_ && !is_listing_) {
      return take_result(line);
    }
    return {};
  }

  status finish() {
    if (!has_program_) return invalid("it has no line such as `running 2 tests`; pass no --quiet");
    return end_program();
  }

 private:
  /// A doctest is named by its line, which any edit above it moves.
  static std::string name_of(std::string_view written) {
    static const pattern notes(R"( \(line \d+\)| - (should panic|compile|compile fail)$)");
    return notes.replace_all(std::string(written), "");
  }

  status take_result(std::string_view line) {
    static const pattern started(R"(^test (.*?) \.\.\. )");
    // What a test prints past the harness comes between its name and its result.
    static const pattern ended(R"((?:^|\.\.\. )(ok|FAILED|ignored)(?:,.*| <.*>)?$)");
    if (const std::string_view name = started.group_in(line); !name.empty())
      running_ = name_of(name);
    const std::string_view result = ended.group_in(line);
    if (running_.empty() || result.empty()) return {};
    const std::string name = std::exchange(running_, "");
    ++seen_;
    if (result == "ok") return in_.add_pass(name);
    result == "FAILED" ? void(failures_.emplace(name, "")) : void(++in_.into.tests.skipped);
    return in_.make_room(result == "FAILED" ? 1500 + name.size() : 0);
  }

  status end_program() {
    for (const auto& [name, message] : std::exchange(failures_, {}))
      STET_TRY(in_.add_failure(name, trim(message)));
    const std::uint64_t missing = announced_ && *announced_ > seen_ ? *announced_ - seen_ : 0;
    announced_.reset();
    seen_ = 0;
    is_listing_ = false;
    explaining_.clear();
    if (!running_.empty()) return in_.add_failure(std::exchange(running_, ""), "it never ended");
    return missing == 0 ? status()
                        : in_.add_stray(cat("a test program ended with no result for ",
                                            counted(missing, "test")));
  }

  report& in_;
  bool has_program_ = false;
  /// Of the program whose lines these are.
  std::optional<std::uint64_t> announced_;
  std::uint64_t seen_ = 0;
  bool is_listing_ = false;
  std::string running_;
  std::string explaining_;
  std::multimap<std::string, std::string> failures_;
};

}  // namespace

status read_cargo_test(report& in) {
  libtest_reader stream(in);
  STET_TRY(in.each_line(
      [&](std::string_view line, std::uint64_t /*number*/) { return stream.read(line); }));
  return stream.finish();
}

}  // namespace stet::formats
