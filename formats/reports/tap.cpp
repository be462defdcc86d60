#include <cctype>
#include <set>

#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

constexpr std::size_t subtest_indent = 4;

bool starts_with_word(std::string_view text, std::string_view word) {
  return std::ranges::equal(text.substr(0, word.size()), word, [](unsigned char left, char right) {
    return std::tolower(left) == right;
  });
}

/// Takes the digits off the front of a text.
std::optional<std::uint64_t> take_number(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (digits.empty() ||
      (digits.size() < text.size() && !trim(text.substr(digits.size(), 1)).empty() &&
       text[digits.size()] != '#'))
    return std::nullopt;
  text = trim(text.substr(digits.size()));
  return number_in<std::uint64_t>(digits).value_or(UINT64_MAX);
}

struct point {
  bool ok = false;
  std::optional<std::uint64_t> number;
  std::string name;
  /// It has a SKIP or a TODO directive.
  bool set_aside = false;
};

std::optional<point> point_in(std::string_view line) {
  point made{.ok = line.starts_with("ok")};
  if (!made.ok && !line.starts_with("not ok")) return std::nullopt;
  line.remove_prefix(made.ok ? 2 : 6);
  if (!line.empty() && line[0] != ' ' && line[0] != '\t') return std::nullopt;
  line = trim(line);
  made.number = take_number(line);
  if (line.starts_with("- ")) line.remove_prefix(2);
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '#' && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t')) {
      const std::string_view comment = trim(line.substr(at + 1, 20));
      made.set_aside = starts_with_word(comment, "skip") || starts_with_word(comment, "todo");
      // A time differs from run to run, and is no part of the name.
      if (made.set_aside || comment.starts_with("time=")) break;
    }
    const bool escapes =
        line[at] == '\\' && at + 1 < line.size() && (line[at + 1] == '#' || line[at + 1] == '\\');
    made.name += line[escapes ? ++at : at];
  }
  made.name = trim(made.name).empty() ? "(unnamed)" : name_from(made.name);
  return made;
}

/// A case is a point with no subtests. Its parents' points come after it, and give it its full
/// name.
class parser {
 public:
  explicit parser(report& input) : input_(input) {}

  status read(std::string_view line) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    const std::string_view content = trim(line);
    if (content.empty() || take_diagnostic(line, indent)) return {};
    if (starts_with_word(content, "bail out!"))
      return invalid("the tests gave up: ", name_from(content));
    if (indent % subtest_indent != 0 || line[indent] == '\t') return {};
    const std::size_t depth = indent / subtest_indent;
    if (const std::optional<point> found = point_in(content)) return take_point(*found, depth);
    if (!content.starts_with("1..")) return {};
    std::string_view count = content.substr(3);
    const std::optional<std::uint64_t> planned = take_number(count);
    return planned ? take_plan(*planned, depth) : status();
  }

  status finish() {
    if (levels_.size() > 1) return invalid("it is cut short, inside a subtest");
    STET_TRY(check_plan(levels_.front()));
    for (const held_case& each : cases_) {
      const bool is_file =
          is_node_ && names_node_file(each.name) && each.name.find(" > ") == std::string::npos;
      if (each.set_aside) {
        input_.add_skip(each.name);
      } else if (!each.ok) {
        STET_TRY(input_.add_failure(each.name, trim(each.message), each.is_parent || is_file));
      } else if (!is_file) {
        STET_TRY(input_.add_pass(each.name));
      }
    }
    return {};
  }

 private:
  struct held_case : point {
    bool is_parent = false;
    std::string message;
  };

  struct level {
    std::size_t first_case = 0;
    std::optional<std::uint64_t> plan;
    bool plan_came_last = false;
    std::set<std::uint64_t> numbers;
  };

  /// A YAML block may hold lines that look like points. It, and comments, explain a failure.
  bool take_diagnostic(std::string_view line, std::size_t indent) {
    const std::string_view content = trim(line);
    if (yaml_indent_ && indent < *yaml_indent_) yaml_indent_.reset();
    if (!yaml_indent_ && content == "---" && indent % subtest_indent == 2) {
      yaml_indent_ = indent;
    } else if (yaml_indent_ == indent && content == "...") {
      yaml_indent_.reset();
    } else if (yaml_indent_) {
      // Node gives a suite with no test in it a point like a test's.
      if (content == "type: 'suite'" && std::exchange(just_passed_, false)) cases_.pop_back();
      if (!content.starts_with("duration_ms:")) explain(line.substr(*yaml_indent_));
    } else if (content.starts_with("# Subtest")) {
      explaining_ = false;
    } else if (content.starts_with('#')) {
      is_node_ = is_node_ || line.starts_with("# duration_ms ");
      explain(trim(content.substr(1)));
    } else {
      return false;
    }
    return true;
  }

  void explain(std::string_view text) {
    constexpr std::size_t most_bytes = 1000;
    if (explaining_ && cases_.back().message.size() < most_bytes)
      cases_.back().message += cat(clip(text, 300), "\n");
  }

  status open_down_to(std::size_t depth) {
    if (depth >= input_.bounds.nesting)
      return invalid("it nests deeper than the `nesting` limit of ", input_.bounds.nesting,
                     " levels");
    while (levels_.size() <= depth) levels_.push_back({.first_case = cases_.size()});
    explaining_ = just_passed_ = false;
    return {};
  }

  status take_plan(std::uint64_t count, std::size_t depth) {
    STET_TRY(open_down_to(depth));
    if (levels_.size() > depth + 1)
      return invalid("the subtest before it has no result of its own");
    level& at = levels_.back();
    if (at.plan) return invalid("it is a second plan; give each test program a report of its own");
    at.plan = count;
    at.plan_came_last = !at.numbers.empty();
    return {};
  }

  status take_point(const point& found, std::size_t depth) {
    STET_TRY(open_down_to(depth));
    if (levels_.size() > depth + 2)
      return invalid("the subtest before it has no result of its own");
    level& at = levels_[depth];
    if (at.plan_came_last) return invalid("it comes after the plan that ended the tests");
    const std::uint64_t number = found.number.value_or(at.numbers.size() + 1);
    if (!at.numbers.insert(number).second) return invalid("test ", number, " has come before");
    const std::size_t first_child =
        levels_.size() > depth + 1 ? levels_.back().first_case : cases_.size();
    const bool is_parent = first_child < cases_.size();
    // A subtest that died has no plan, and its parent says that it failed.
    if (levels_.size() > depth + 1 && found.ok && !found.set_aside)
      STET_TRY(check_plan(levels_.back()));
    levels_.resize(depth + 1);
    const bool child_failed = STET_TRY(adopt(first_child, found));
    if (is_parent && (found.ok || found.set_aside || child_failed)) return {};
    cases_.push_back({found, is_parent});
    explaining_ = !found.ok && !found.set_aside;
    just_passed_ = found.ok;
    return input_.make_room(sizeof(held_case) + 48 + found.name.size() + (explaining_ ? 512 : 0));
  }

  /// Gives whether any of the children counts as failed.
  result<bool> adopt(std::size_t first_child, const point& parent) {
    bool failed = false;
    for (std::size_t at = first_child; at < cases_.size(); ++at) {
      held_case& child = cases_[at];
      child.name = cat(parent.name, " > ", child.name);
      child.set_aside = child.set_aside || parent.set_aside;
      failed = failed || (!child.ok && !child.set_aside);
      STET_TRY(input_.make_room(parent.name.size()));
    }
    return failed;
  }

  static status check_plan(const level& block) {
    if (!block.plan)
      return invalid("it has no plan, such as `1..", block.numbers.size(),
                     "`, so it may be cut short");
    if (block.numbers.size() != *block.plan)
      return invalid("it plans ", counted(*block.plan, "test"), ", and has ", block.numbers.size());
    if (block.numbers.empty() ||
        (*block.numbers.begin() == 1 && *block.numbers.rbegin() == *block.plan))
      return {};
    return invalid("it has a test whose number lies outside its plan, 1..", *block.plan);
  }

  report& input_;
  std::vector<level> levels_{1};
  std::deque<held_case> cases_;
  std::optional<std::size_t> yaml_indent_;
  bool is_node_ = false;
  /// How the last point came out, if it was a case.
  bool explaining_ = false;
  bool just_passed_ = false;
};

}  // namespace

status read_tap(report& input) {
  parser stream(input);
  STET_TRY(input.each_line(
      [&](std::string_view line, std::uint64_t /*number*/) { return stream.read(line); }));
  return stream.finish();
}

}  // namespace stet::formats
