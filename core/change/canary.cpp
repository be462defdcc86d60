#include "core/change/canary.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

constexpr std::size_t most_hosts = 3;

/// The file with a failing case added, or nothing if Stet cannot write one there.
std::string with_failing_case(std::string_view path, const std::string& text,
                              const std::string& name) {
  static const pattern script(R"(\.[cm]?[jt]sx?$)");
  static const pattern java_case(R"((@(?:\w+\.)*Test)\b)");
  static const pattern script_case(R"((?m)^\s*(it|test)\s*\()");
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  if (path.ends_with(".py") && has("def test"))
    return cat(text, "\n\n\ndef test_", name, "():\n    raise AssertionError\n");
  if (path.ends_with("_test.go") && has("*testing.T"))
    return cat(text, "\nfunc Test", name, "(t *testing.T) { t.Fatal() }\n");
  if (path.ends_with(".rs") && has("#[test]"))
    return cat(text, "\n#[test]\n#[allow(non_snake_case)]\nfn ", name, "() { panic!() }\n");
  if (const std::size_t end = text.rfind('}');
      path.ends_with(".java") && java_case.is_in(text) && end != std::string::npos)
    return cat(text.substr(0, end), "  ", java_case.group_in(text), "\n  public void test", name,
               "() {\n    throw new AssertionError();\n  }\n", text.substr(end));
  if (const std::string_view call = script_case.group_in(text); script.is_in(path) && !call.empty())
    return cat(text, "\n;", call, "('", name, "', () => { throw new Error() })\n");
  return "";
}

result<std::vector<std::string>> canary_hosts(store& files, const edit& made,
                                              const evidence::change_terms& terms,
                                              const std::vector<std::string>& words) {
  static const pattern source(R"(\.(py|go|rs|java|[cm]?[jt]sx?)$)");
  std::vector<std::string> hosts;
  std::vector<std::string> others;
  const auto look_in = [&](const std::vector<subject::change>& some, bool is_touched) -> status {
    std::size_t reads_left = 500;
    for (const auto& [path, before, after] : some) {
      if (hosts.size() == most_hosts || reads_left == 0) break;
      if (!source.is_in(path) || !(path.ends_with(".rs") || subject::covered_by(terms.tests, path)))
        continue;
      --reads_left;
      const std::string text = STET_TRY(files.content_of(after)).value_or("");
      const auto is_there = [&](const std::string& word) {
        return text.find(word) != std::string::npos;
      };
      if (!with_failing_case(path, text, "").empty())
        (is_touched || std::ranges::any_of(words, is_there) ? hosts : others).push_back(path);
    }
    return {};
  };
  STET_TRY(look_in(made.files, true));
  if (hosts.empty())
    STET_TRY(look_in(STET_TRY(files.trees().diff(std::string(empty_digest), made.subject)), false));
  others.resize(std::min(others.size(), most_hosts));
  return hosts.empty() ? others : hosts;
}

}  // namespace

// It differs from one subject to the next, so a report that is made beforehand cannot have it.
std::string canary_word(const std::string& subject) {
  return "Case" + hex(sha256(subject).substr(0, 4));
}

result<std::string> with_canary(store& files, const std::string& tree, const edit& made,
                                const evidence::change_terms& terms,
                                const std::vector<std::string>& words) {
  const std::vector<std::string> hosts = STET_TRY(canary_hosts(files, made, terms, words));
  std::vector<subject::change> planted;
  for (const std::string& path : hosts) {
    const std::optional<subject::entry> host = STET_TRY(files.trees().find(tree, path));
    std::string text = with_failing_case(path, STET_TRY(files.content_of(host)).value_or(""),
                                         cat(canary_word(made.subject), planted.size()));
    if (!text.empty()) planted.push_back({.path = path, .after = files.add_file(std::move(text))});
  }
  return files.add_tree(tree, planted);
}

}  // namespace stet::change
