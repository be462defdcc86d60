#include <random>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/edit.hpp"
#include "core/subject/glob.hpp"
#include "core/subject/ignore.hpp"
#include "os/process.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using subject::entry;
using files = std::map<std::string, entry>;

entry file_of(const std::string& content) {
  return {entry::kind::file, digest_of(content), content.size()};
}
entry link_to(const std::string& target) { return {entry::kind::link, target}; }

struct tree_store {
  std::string build(const files& all) {
    std::vector<subject::change> changes;
    for (const auto& [path, at] : all) changes.push_back({.path = path, .after = at});
    std::string root = must(trees.patch(std::string(empty_digest), changes));
    for (const std::string& folder : trees.take_new_folders()) stored[digest_of(folder)] = folder;
    return root;
  }

  subject::forest fresh() {
    return subject::forest([this](const std::string& digest) {
      ++fetches;
      return stored.at(digest);
    });
  }

  std::map<std::string, std::string> stored;
  int fetches = 0;
  subject::forest trees = fresh();
};

template <class Options>
std::string random_path(std::mt19937& chance, const Options& names) {
  std::vector<std::string> parts(1 + chance() % 3);
  for (std::string& part : parts) part = names[chance() % names.size()];
  return join(parts, "/");
}

files random_files(std::mt19937& chance, const std::vector<std::string>& names, int count) {
  files all;
  for (int made = 0; made < count; ++made) {
    const std::string path = random_path(chance, names);
    std::erase_if(all, [&](const auto& other) {
      return other.first.starts_with(path + "/") || path.starts_with(other.first + "/");
    });
    all[path] = file_of(cat(chance() % 2));
  }
  return all;
}

BOOST_AUTO_TEST_SUITE(subjects_suite)

BOOST_FIXTURE_TEST_CASE(a_tree_patched_by_a_diff_is_the_other_tree, tree_store) {
  std::mt19937 chance(1);
  for (int round = 0; round < 500; ++round) {
    const std::string from = build(random_files(chance, {"a", "b", "a.b"}, 8));
    const std::string to = build(random_files(chance, {"a", "b", "a.b"}, 8));
    subject::forest other = fresh();
    BOOST_REQUIRE_EQUAL(must(other.patch(from, must(other.diff(from, to)))), to);
  }
}

BOOST_FIXTURE_TEST_CASE(comparing_reads_only_the_folders_that_differ, tree_store) {
  files all;
  for (int number = 0; number < 1000; ++number)
    all[cat("d", number % 100, "/f", number)] = file_of(cat(number));
  const std::string before = build(all);
  all["d7/f7"] = file_of("changed");
  BOOST_TEST(must(fresh().diff(before, build(all))).size() == 1U);
  BOOST_TEST(fetches == 4);
}

BOOST_AUTO_TEST_CASE(a_stored_tree_cannot_name_a_way_out) {
  BOOST_TEST(must(subject::decode(subject::encode({{"a b\n", file_of("")}}))).contains("a b\n"));
  for (const char* name : {"..", ".", ".git", "a/b", ""}) {
    BOOST_TEST(!subject::decode(subject::encode({{name, file_of("")}})), name);
  }
}

BOOST_FIXTURE_TEST_CASE(links_are_followed_through_other_links, tree_store) {
  const std::string root = build({{"d/up", link_to("..")},
                                  {"d/sibling", link_to("../f")},
                                  {"loop", link_to("loop")},
                                  {"absolute", link_to("/etc")},
                                  {"above", link_to("../x")},
                                  {"through", link_to("d/up/..")}});
  for (const char* inside : {"d/up", "d/sibling", "loop"})
    BOOST_TEST(!must(trees.leads_outside(root, inside)), inside);
  for (const char* outside : {"absolute", "above", "through"})
    BOOST_TEST(must(trees.leads_outside(root, outside)), outside);
}

BOOST_FIXTURE_TEST_CASE(a_trespass_is_named_and_mended, tree_store) {
  const std::string base =
      build({{"src", file_of("old")}, {"tests/a", file_of("a")}, {"tests/b", file_of("b")}});
  const std::string edited = build(
      {{"src", file_of("new")}, {"tests/a", file_of("weak")}, {"x/conftest.py", file_of("")}});
  const v1::Subject made =
      must(subject::hold_to_base(trees, must(subject::confine_edit(trees, edited, {}, {})), base,
                                 {"tests", "**/conftest.py"}));
  BOOST_TEST(join(made.trespass()) == "tests/a, tests/b, x/conftest.py");
  BOOST_TEST(
      made.mended() ==
      build({{"src", file_of("new")}, {"tests/a", file_of("a")}, {"tests/b", file_of("b")}}));
}

BOOST_AUTO_TEST_CASE(globs_match_whole_paths) {
  for (const char* glob : {"a/b/c.py", "**/c.py", "a/**", "a/**/b/*.p?", "*/*/[a-c].py", "**"}) {
    BOOST_TEST(subject::glob_matches(glob, "a/b/c.py"), glob);
  }
  for (const char* glob : {"*.py", "a/*", "b/**", "a/b/c.py/**", ""})
    BOOST_TEST(!subject::glob_matches(glob, "a/b/c.py"), glob);
}

BOOST_AUTO_TEST_CASE(ignore_rules_agree_with_git) {
  const std::vector<std::string> globs = {"a", "b", "*", "**", "*.o", "?", "[ab]"};
  std::mt19937 chance(1);
  const os::scratch_folder scratch = must(os::scratch_folder::make());
  std::set<std::string> kept;
  for (int round = 0; round < 150; ++round) {
    const std::string folder = cat(round, "/");
    std::string text;
    for (int line = 0; line < 3; ++line) {
      text += chance() % 4 == 0 ? "!" : "";
      text += chance() % 4 == 0 ? "/" : "";
      text += random_path(chance, globs);
      text += chance() % 4 == 0 ? "/\n" : "\n";
    }
    subject::ignore_rules rules;
    rules.add(text, folder);
    for (const auto& file : random_files(chance, {"a", "b", "c.o"}, 10)) {
      const std::string path = folder + file.first;
      must(os::make_folders((scratch.path() / path).parent_path()));
      must(os::write_file(scratch.path() / path, ""));
      bool ignored = rules.ignores(path, false);
      for (auto slash = path.find('/', folder.size()); slash != std::string::npos;
           slash = path.find('/', slash + 1)) {
        ignored = ignored || rules.ignores(path.substr(0, slash), true);
      }
      if (!ignored) kept.insert(path);
    }
    must(os::write_file(scratch.path() / folder / ".gitignore", text));
  }
  const os::captured listed =
      must(os::capture({.arguments = {"sh", "-c",
                                      "git init -q && git ls-files -o "
                                      "--exclude-per-directory=.gitignore | grep -v gitignore"},
                        .folder = scratch.path()}));
  BOOST_TEST(join(kept, "\n") == trim(listed.output));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
