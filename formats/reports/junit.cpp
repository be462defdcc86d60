#include <set>

#include "core/value/pattern.hpp"
#include "formats/reports/xml.hpp"

namespace stet::formats {
namespace {

bool is_failure(const pugi::xml_node& element) {
  return is(element, "failure") || is(element, "error");
}

/// XML forbids the escape character, so each runner has a spelling for it.
std::string without_colours(std::string_view written) {
  static const pattern by_number(R"((?:#x1B|&#27;)\[)");
  static const pattern by_name(R"(\[NON-XML-CHAR-0x1B\]\[)");
  const std::string text = by_number.replace_all(std::string(trim(written)), "\x1B[");
  return plain(by_name.replace_all(text, "\x1B["));
}

/// Both ends of a trace: Java and Jest put the cause first, and Python last.
std::string ends_of(std::string_view written) {
  constexpr std::size_t lines_an_end = 8;
  constexpr std::size_t bytes_an_end = 600;
  constexpr std::size_t most_read = 16 * kib;
  const std::string text = without_colours(
      written.size() <= 2 * most_read
          ? written
          : cat(written.substr(0, most_read), "\n", written.substr(written.size() - most_read)));
  std::size_t cut = 0;
  for (std::size_t line = 0; line < lines_an_end && cut < text.size(); ++line)
    cut = std::min(text.find('\n', cut + 1), text.size());
  const std::string_view rest = std::string_view(text).substr(std::min(cut + 1, text.size()));
  const std::string end = last_lines(rest, lines_an_end, bytes_an_end);
  return cat(clip(text.substr(0, cut), bytes_an_end),
             end.empty()               ? ""
             : trim(end) == trim(rest) ? "\n"
                                       : "\n…\n",
             end);
}

/// ctest says nothing in the failure itself.
std::string message_of(const pugi::xml_node& failure) {
  std::string summary =
      clip(without_colours(clip(failure.attribute("message").value(), 4 * kib)), 600);
  const bool is_mute =
      trim(failure.text().get()).empty() && (summary.empty() || summary == "Failed");
  std::string trace =
      ends_of((is_mute ? failure.parent().child("system-out") : failure).text().get());
  if (summary.empty() || trace.starts_with(summary)) return trace;
  return trace.empty() ? summary : cat(summary, "\n", trace);
}

std::string name_of(const pugi::xml_node& test) {
  const std::string_view group = test.attribute("classname").value();
  const std::string_view name = test.attribute("name").as_string("(unnamed)");
  return group.empty() || group == name ? std::string(name) : cat(group, ".", name);
}

bool is_node_file(const pugi::xml_node& test) {
  return std::string_view(test.attribute("classname").value()) == "test" &&
         names_node_file(test.attribute("name").value());
}

/// Runners report some failures as a case that is gone once they are mended, and `keep_cases` must
/// not ask for that.
status count_failure(report& input, const pugi::xml_node& test, const pugi::xml_node& failure) {
  const std::string name = name_of(test);
  const std::string message = message_of(failure);
  const bool is_pytest_module = message.starts_with("collection failure");
  const bool is_pytest_teardown =
      message.starts_with("failed on teardown") && name_of(test.previous_sibling()) == name;
  const bool is_jest_file = name.starts_with("Test suite failed to run");
  const std::string_view own = test.attribute("name").value();
  const bool is_go_package = own == "TestMain";
  const bool is_mocha_hook = (own.starts_with("\"before ") || own.starts_with("\"after ")) &&
                             own.find("\" hook") != std::string_view::npos;
  const bool is_vitest_file =
      own == test.attribute("classname").value() && own == test.parent().attribute("name").value();
  if (is_pytest_module) input.reading.tests.unloaded.push_back(name_from(name));
  const bool is_stand_in = is_pytest_module || is_pytest_teardown || is_jest_file ||
                           is_go_package || is_mocha_hook || is_vitest_file || is_node_file(test);
  return input.add_failure(name, message, is_stand_in);
}

bool is_marked_failed(const report& input, const pugi::xml_node& test) {
  static const pattern any_spelling("(?i)^(fail(ed|ure)?|error(ed)?)$");
  const std::string_view mark = test.attribute("status").value();
  if (mark.empty() || !input.rules.strict_reports) return mark == "fail" || mark == "failed";
  return any_spelling.is_in(mark);
}

status count_case(report& input, const pugi::xml_node& test) {
  const std::string_view mark = test.attribute("status").value();
  // A case can be marked in several ways at once, and the worst counts.
  const pugi::xml_node failure = test.find_child(is_failure);
  // Node reports a test that is known to be unfinished with both marks.
  const bool is_todo = std::string_view(test.child("skipped").attribute("type").value()) == "todo";
  if ((!failure.empty() && !is_todo) || is_marked_failed(input, test))
    return count_failure(input, test, failure);
  const std::string_view result = test.attribute("result").value();
  if (!test.child("skipped").empty() || mark == "disabled" || mark == "notrun" ||
      mark == "skipped" || result == "skipped") {
    input.add_skip(name_of(test));
    return {};
  }
  if (is_node_file(test)) return {};
  return input.add_pass(name_of(test),
                        !test.child("flakyFailure").empty() || !test.child("flakyError").empty());
}

bool tells_of_failure(const report& input, const pugi::xml_node& element) {
  return is_failure(element) || is(element, "flakyFailure") || is(element, "flakyError") ||
         is_marked_failed(input, element);
}

/// Some runners count a crash or a failed hook in a suite's totals, and give it no case. `failing`
/// has the elements that hold a failure.
status check_totals(report& input, const pugi::xml_node& suite,
                    const std::set<pugi::xml_node>& failing) {
  for (const char* total : {"errors", "failures"}) {
    const std::string_view count = trim(suite.attribute(total).value());
    if (count.find_first_not_of("0.") != std::string_view::npos && !failing.contains(suite))
      return input.add_stray(cat("the suite `", name_from(suite.attribute("name").value()),
                                 "` has ", total, "=\"", clip(count, 40),
                                 "\", and none of its cases failed"));
  }
  return {};
}

status check_all_totals(report& input, const pugi::xml_document& document) {
  std::set<pugi::xml_node> failing;
  STET_TRY(each_element(document, [&](pugi::xml_node element) {
    if (!tells_of_failure(input, element)) return status();
    while (!element.empty() && failing.insert(element).second) element = element.parent();
    return status();
  }));
  return each_element(document, [&](const pugi::xml_node& element) {
    const bool is_suite = is(element, "testsuite") || is(element, "testsuites");
    return is_suite ? check_totals(input, element, failing) : status();
  });
}

}  // namespace

status read_junit(report& input) {
  pugi::xml_document document;
  STET_TRY(load_xml(input, document));
  const pugi::xml_node root = document.document_element();
  if (!is(root, "testsuites") && !is(root, "testsuite")) {
    return invalid("it is not a JUnit report: its root is <", name_from(clip(root.name(), 60)),
                   ">, not <testsuites> or <testsuite>");
  }
  if (input.rules.strict_reports) STET_TRY(check_all_totals(input, document));
  return each_element(document, [&](const pugi::xml_node& element) {
    if (is(element, "testcase")) return count_case(input, element);
    return is_failure(element) && !is(element.parent(), "testcase")
               ? input.add_stray(message_of(element))
               : status();
  });
}

}  // namespace stet::formats
