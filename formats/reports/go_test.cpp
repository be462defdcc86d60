#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

/// Keeps the start of an output, where Go puts the failed check or the panic.
void gather(std::string& output, std::string_view piece) {
  constexpr std::size_t most_bytes = 1200;
  const std::string_view content = trim(piece);
  if (output.size() >= most_bytes || content.starts_with("=== ") || content.starts_with("--- "))
    return;
  output += clip(piece, most_bytes);
}

class follower {
 public:
  explicit follower(report& input) : input_(input) {}

  status read(std::string_view line) {
    if (!line.starts_with('{')) {
      // Older versions print what does not compile as plain text.
      gather(build_output_, cat(line, "\n"));
      if (!line.starts_with("FAIL")) return {};
      const std::string_view path = trim(line.substr(4));
      note_failed_package(path.substr(0, path.find(' ')), build_output_);
      return input_.add_stray(cat(line, ": ", build_output_));
    }
    const value event = STET_TRY(parse_json(line, input_.bounds));
    const std::string action = to_text(event["Action"]);
    if (action.empty()) return {};
    has_event_ = true;
    if (action == "build-output") gather(build_output_, to_text(event["Output"]));
    if (action == "build-fail") {
      failed_build_ = std::exchange(build_output_, "");
      return input_.add_stray("the build failed: " + failed_build_);
    }
    if (event.field("ImportPath") != nullptr) return {};
    const auto [entry, is_new] = open_.try_emplace(to_text(event["Package"]));
    if (is_new) STET_TRY(input_.make_room(2048 + entry->first.size()));
    if (event.field("Test") != nullptr) return on_test(entry->first, entry->second, action, event);
    if (action == "output") on_output(entry->first, entry->second, to_text(event["Output"]));
    if (action != "pass" && action != "fail" && action != "skip") return {};
    const auto ended = open_.extract(entry);
    return conclude(ended.key(), ended.mapped(), action == "fail");
  }

  status finish() const {
    if (!has_event_ && input_.reading.strays.empty())
      return invalid("it has no event of `go test`; pass -json");
    if (open_.empty()) return {};
    return invalid("it is cut short: the package ", name_from(open_.begin()->first),
                   " has no result");
  }

 private:
  struct package {
    /// The tests that have begun and not ended, with their output.
    std::map<std::string, std::string> running;
    std::string output;
    bool has_failure = false;
  };

  static std::string full_name(const std::string& path, const std::string& test) {
    return path.empty() ? test : cat(path, ".", test);
  }

  status on_test(const std::string& path, package& suite, const std::string& action,
                 const value& event) {
    const std::string test = to_text(event["Test"]);
    if (action == "run") {
      suite.running.try_emplace(test);
      return input_.make_room(128 + test.size());
    }
    const auto running = suite.running.find(test);
    if (action == "output" && running != suite.running.end()) {
      const std::size_t before = running->second.size();
      gather(running->second, to_text(event["Output"]));
      return input_.make_room(running->second.size() - before);
    }
    if (action != "pass" && action != "fail" && action != "skip") return {};
    const std::string output =
        running == suite.running.end() ? "" : std::move(suite.running.extract(running).mapped());
    suite.has_failure = suite.has_failure || action == "fail";
    if (action == "fail") return input_.add_failure(full_name(path, test), trim(output));
    if (action == "pass") return input_.add_pass(full_name(path, test));
    input_.add_skip(full_name(path, test));
    return {};
  }

  void on_output(const std::string& path, package& suite, const std::string& text) {
    gather(suite.output, text);
    if (!text.starts_with("ok ") || text.find("\t(cached)") == std::string::npos ||
        !input_.reading.stale.empty())
      return;
    input_.reading.stale.push_back(
        cat("the results of ", name_from(path), " come from Go's cache; pass -count=1"));
  }

  status conclude(const std::string& path, package& suite, bool failed) {
    for (const auto& [test, output] : suite.running) {
      // A benchmark that passes gets no event to say so.
      if (test.starts_with("Benchmark")) continue;
      suite.has_failure = true;
      STET_TRY(input_.add_failure(full_name(path, test), trim(cat("it never ended\n", output))));
    }
    if (!failed || suite.has_failure) return {};
    const bool is_unbuilt = suite.output.find(" failed]") != std::string::npos;
    note_failed_package(path, is_unbuilt ? failed_build_ + suite.output : suite.output);
    return input_.add_stray(cat(path, " failed: ", suite.output));
  }

  void note_failed_package(std::string_view path, std::string_view output) {
    constexpr std::size_t most_messages = 500;
    auto& all = input_.reading.tests.failed_packages;
    if (!path.empty())
      all.push_back({name_from(path), all.size() < most_messages ? plain(trim(output)) : "", true});
  }

  report& input_;
  std::map<std::string, package> open_;
  std::string build_output_;
  std::string failed_build_;
  bool has_event_ = false;
};

}  // namespace

status read_go_test(report& input) {
  follower stream(input);
  STET_TRY(input.each_line(
      [&](std::string_view line, std::uint64_t /*number*/) { return stream.read(line); }));
  return stream.finish();
}

}  // namespace stet::formats
