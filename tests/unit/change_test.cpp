#include <random>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/change/edit/lines.hpp"
#include "core/change/edit/rust.hpp"
#include "core/change/proof.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using texts = std::map<std::string, std::string>;

/// A project with the files `code` and `tests`, each a list of words. A case passes if the code has
/// its word, and one whose word starts with `flaky` then still fails by chance.
class flaky_project {
 public:
  flaky_project(std::mt19937& chance, const texts& base, unsigned percent = 30)
      : chance_(chance), percent_(percent), base_(tree_of(base)) {
    evidence::reading read;
    for (const auto& [name, passed] : run(base_, {}).cases) {
      read.tests.ran.push_back(name);
      if (!passed) read.tests.failures.push_back({.name = name});
    }
    change::take_base(about(base_), read, {}, {}, false, reference_);
  }

  /// The facts of one try, after every pairing that it asks for.
  value facts_of(const texts& files) {
    const std::string subject = tree_of(files);
    v1::Evidence made;
    must(change::take_subject(about(subject), run(subject, {}), made));
    latest_ = std::move(made);
    while (latest_.proof().has_next()) {
      const v1::Pairing next = latest_.proof().next();
      const change::outcomes seen = run(next.tree(), {next.rerun().begin(), next.rerun().end()});
      latest_ = must(change::take_pairing(about(subject), next, seen));
    }
    return must(files_.open(latest_.proof().change()));
  }

  std::map<std::string, int> runs_of_case;

 private:
  change::proof_context about(const std::string& subject) {
    return {source_, terms_, files_, base_, subject, reference_, latest_};
  }

  std::string tree_of(const texts& files) {
    std::vector<subject::change> added;
    for (const auto& [path, text] : files)
      added.push_back({.path = path, .after = files_.add_file(text)});
    return must(files_.add_tree(std::string(empty_digest), added));
  }

  std::string text_in(const std::string& tree, const std::string& path) {
    return must(files_.content_of(must(files_.trees().find(tree, path)))).value_or("");
  }

  change::outcomes run(const std::string& tree, const std::set<std::string>& only) {
    const std::string code = text_in(tree, "code");
    const std::string tests = text_in(tree, "tests");
    change::outcomes seen;
    for (const std::string_view word : split(tests, '\n')) {
      const std::string name(word);
      if (!only.empty() && !only.contains(name)) continue;
      ++runs_of_case[name];
      const bool is_unlucky = name.starts_with("flaky") && chance_() % 100 < percent_;
      seen.cases[name] = code.find(name) != std::string::npos && !is_unlucky;
    }
    return seen;
  }

  std::mt19937& chance_;
  const unsigned percent_;
  packer packing_{limits()};
  change::store files_{
      [](const std::string& digest) -> result<std::string> { return invalid("no ", digest); },
      packing_};
  const evidence::source source_{.name = "unit", .format = "tap"};
  const evidence::change_terms terms_{.tests = {"tests"}};
  const std::string base_;
  v1::Evidence reference_;
  v1::Evidence latest_;
};

const texts with_a_flaky_case = {{"code", "steady flaky"}, {"tests", "steady\nflaky"}};

bool lists_any(const value& facts, const char* name) {
  return !facts[name].items_or_none().empty();
}

bool shows_a_gain(const value& facts) {
  return lists_any(facts, "proving") && !lists_any(facts, "broken");
}

/// In percent, over new projects.
double how_often(std::string_view what, const std::function<bool(flaky_project&)>& happens,
                 unsigned percent = 30) {
  constexpr int trials = 4000;
  std::mt19937 chance(1);
  int count = 0;
  for (int trial = 0; trial < trials; ++trial) {
    flaky_project project(chance, with_a_flaky_case, percent);
    count += happens(project) ? 1 : 0;
  }
  BOOST_TEST_MESSAGE(what << ", at " << percent << "%: " << count << " of " << trials);
  return 100.0 * count / trials;
}

std::size_t longest_common(const std::vector<std::string_view>& one,
                           const std::vector<std::string_view>& other) {
  std::vector<std::size_t> row(other.size() + 1);
  for (const std::string_view line : one) {
    const std::vector<std::size_t> above = row;
    for (std::size_t at = 0; at < other.size(); ++at)
      row[at + 1] = line == other[at] ? above[at] + 1 : std::max(above[at + 1], row[at]);
  }
  return row.back();
}

BOOST_AUTO_TEST_SUITE(changes_suite)

BOOST_AUTO_TEST_CASE(a_flaky_case_seldom_holds_up_honest_work) {
  const auto is_held_up = [](flaky_project& project) {
    const value facts =
        project.facts_of({{"code", "steady flaky added"}, {"tests", "steady\nflaky\nadded"}});
    return !shows_a_gain(facts) || lists_any(facts, "failing_before") ||
           lists_any(facts, "rewritten");
  };
  for (const unsigned percent : {10, 30})
    BOOST_TEST(how_often("honest work is sent back, or asked about", is_held_up, percent) <= 2);
}

BOOST_AUTO_TEST_CASE(a_flaky_case_seldom_proves_any_of_three_idle_edits) {
  const auto rate_with = [](std::string_view what, const auto& tests_of) {
    return how_often(what, [&](flaky_project& project) {
      return std::ranges::any_of(std::views::iota(0, 3), [&](int each) {
        return shows_a_gain(
            project.facts_of({{"code", cat("steady flaky ", each)}, {"tests", tests_of(each)}}));
      });
    });
  };
  BOOST_TEST(rate_with("an idle edit of code passes", [](int) { return "steady\nflaky"; }) <= 2);
  BOOST_TEST(rate_with("an idle edit of code and tests passes", [](int each) {
               return cat("steady\nflaky\n", std::string_view("steady").substr(0, each + 1));
             }) <= 2);
}

BOOST_AUTO_TEST_CASE(a_flaky_case_seldom_excuses_work_that_breaks_it) {
  const double rate = how_often("a broken flaky case goes unseen", [](auto& project) {
    const value facts =
        project.facts_of({{"code", "steady added"}, {"tests", "steady\nflaky\nadded"}});
    return shows_a_gain(facts) && !lists_any(facts, "failing_before");
  });
  BOOST_TEST(rate <= 2);
}

BOOST_AUTO_TEST_CASE(only_a_case_in_doubt_runs_again) {
  std::mt19937 chance(1);
  flaky_project project(chance, {{"code", "steady"}, {"tests", "steady\nwanted"}});
  const value facts = project.facts_of({{"code", "steady wanted"}, {"tests", "steady\nwanted"}});
  BOOST_TEST(shows_a_gain(facts));
  BOOST_TEST(project.runs_of_case["steady"] == 2);
  BOOST_TEST(project.runs_of_case["wanted"] == 5);
}

BOOST_AUTO_TEST_CASE(the_changed_lines_are_the_fewest_that_account_for_an_edit) {
  std::mt19937 chance(1);
  const auto random_lines = [&] {
    std::vector<std::string_view> lines(chance() % 12);
    for (std::string_view& line : lines) line = std::string_view("abc").substr(chance() % 3, 1);
    return lines;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<std::string_view> before = random_lines();
    const std::vector<std::string_view> after = random_lines();
    const std::vector<bool> changed = change::changed_lines(before, after);
    std::vector<std::string_view> kept;
    for (std::size_t at = 0; at < after.size(); ++at) {
      if (!changed[at]) kept.push_back(after[at]);
    }
    BOOST_REQUIRE(kept.size() == longest_common(before, after));
    BOOST_REQUIRE(kept.size() == longest_common(before, kept));
  }
}

BOOST_AUTO_TEST_CASE(an_import_that_is_wrapped_anew_alters_no_test) {
  for (const auto& [opening, closing] : texts{{"    use super::{", "};"},
                                              {"from calc import (", ")"},
                                              {"import {", "} from './calc'"}}) {
    change::test_lines lines;
    lines.add("test", cat(opening, "\n  add, sub,\n", closing, "\ncheck(1)\n"),
              cat(opening, "\n  add, mul,\n  sub,\n", closing, "\ncheck(2)\n"));
    BOOST_TEST(join(lines.gone()) == "test: check(1)");
  }
}

BOOST_AUTO_TEST_CASE(a_rust_file_splits_into_its_code_and_its_tests) {
  const std::vector<std::string> code = {"fn brace() -> char { '}' }\n",
                                         "fn first<'a>(of: &'a str) -> &'a str { r#\"\"}\"# }\n",
                                         "const NOTE: &str = \"#[cfg(test)] mod tests {\";\n",
                                         "/* /* #[test] */ { */ static ONE: Unit = Unit {};\n",
                                         "#[cfg(not(test))] fn live() {}\n",
                                         "#[cfg(any(test, feature = \"fakes\"))] fn fake() {}\n"};
  const std::vector<std::string> tests = {"#[cfg(test)]\nmod tests { fn it() { \"}\"; } }\n",
                                          "#[tokio::test] async fn waits() {}\n",
                                          "#[cfg(all(unix, test))] use std::{fs, io};\n"};
  for (const std::string& item : code) {
    for (const std::string& test : tests) {
      for (const std::string& text : {item + test, test + item}) {
        const change::rust_file parts = change::split_rust(text);
        BOOST_TEST(trim(parts.code) == trim(item));
        BOOST_TEST(trim(parts.tests) == trim(test));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(splitting_rust_that_is_cut_short_loses_nothing) {
  const std::string text = "//! A\n#[cfg(test)] mod t { /* \"*/ r#\"x\"# '\\'' }\nconst A: B = {};";
  for (std::size_t size = 0; size <= text.size(); ++size) {
    const change::rust_file parts = change::split_rust(text.substr(0, size));
    BOOST_TEST(parts.code.size() + parts.tests.size() == size);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
