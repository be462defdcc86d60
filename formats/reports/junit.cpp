#include <pugixml.hpp>

#include "base/text.hpp"
#include "formats/reports/reports.hpp"

namespace stet::formats {
namespace {

constexpr std::size_t message_bytes = 1200;

bool is(const pugi::xml_node& element, std::string_view name) { return element.name() == name; }
bool is_failure(const pugi::xml_node& element) {
  return is(element, "failure") || is(element, "error");
}

/// The failure's own summary, and the end of its text, where a traceback says the most.
std::string message_of(const pugi::xml_node& failure) {
  const std::string_view written = trim(failure.attribute("message").value());
  std::string summary = plain(clip(written, message_bytes / 2));
  const std::string trace =
      last_lines(failure.text().get(), 12, message_bytes - summary.size() / 2);
  if (summary.empty() || trace.empty() || trace == summary)
    return summary.empty() ? trace : summary;
  return cat(summary, "\n", trace);
}

std::string name_of(const pugi::xml_node& test) {
  const std::string_view group = test.attribute("classname").value();
  const std::string_view name = test.attribute("name").as_string("(unnamed)");
  const bool stands_alone = group.empty() || group == name;
  return plain_line(clip(stands_alone ? name : cat(group, ".", name), 500));
}

void count_case(const pugi::xml_node& test, evidence::test_results& tests) {
  const std::string_view status = test.attribute("status").value();
  // A case can be marked in several ways at once, and the worst counts.
  const pugi::xml_node failure = test.find_child(is_failure);
  // Node reports a test that is known to be unfinished with both marks.
  const bool is_todo = std::string_view(test.child("skipped").attribute("type").value()) == "todo";
  if ((!failure.empty() && !is_todo) || status == "fail" || status == "failed") {
    tests.failures.push_back({name_of(test), message_of(failure)});
  } else if (!test.child("skipped").empty() || status == "disabled" || status == "notrun" ||
             status == "skipped") {
    ++tests.skipped;
  } else {
    ++tests.passed;
    if (!test.child("flakyFailure").empty() || !test.child("flakyError").empty()) ++tests.flaky;
  }
}

class counter final : public pugi::xml_tree_walker {
 public:
  explicit counter(evidence::test_results& tests) : tests_(tests) {}

  bool for_each(pugi::xml_node& element) override {
    if (is(element, "testcase")) count_case(element, tests_);
    if (is_failure(element) && !is(element.parent(), "testcase")) {
      tests_.strays.push_back(plain_line(clip(message_of(element), 200)));
    }
    return true;
  }

 private:
  evidence::test_results& tests_;
};

}  // namespace

status read_junit(std::string& bytes, const limits& /*bounds*/, evidence::reading& into) {
  // The parser would take a NUL for the end, and pass over any failure after it.
  const bool is_wide =
      bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.find('\0') < 2;
  if (!is_wide && bytes.find('\0') != std::string::npos)
    return invalid("it holds a NUL byte, at ", bytes.find('\0'));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(bytes.data(), bytes.size());
  if (!parsed) {
    return invalid("it is cut short or is not XML (", parsed.description(), ", at byte ",
                   parsed.offset, ")");
  }
  const pugi::xml_node root = document.document_element();
  if (!is(root, "testsuites") && !is(root, "testsuite")) {
    return invalid("it is not a JUnit report: its root is <", plain_line(clip(root.name(), 60)),
                   ">, not <testsuites> or <testsuite>");
  }
  counter counting(into.tests ? *into.tests : into.tests.emplace());
  document.traverse(counting);
  return {};
}

}  // namespace stet::formats
