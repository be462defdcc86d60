#include "core/change/edit/edit.hpp"

#include "base/text.hpp"
#include "core/change/edit/lines.hpp"
#include "core/change/edit/rust.hpp"
#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

/// Among the tests a log or a binary may well be a fixture.
result<bool> is_scratch(const store& files, const subject::change& added, bool is_test) {
  static const pattern backup(R"((\.(orig|rej|bak|swp)|~)$)");
  static const pattern scratch_name(
      R"(\.(tmp|log|out|old)$|^(scratch|debug|tmp|temp|repro|try)([_.-][^/]*)?$)");
  static const pattern media(
      R"((?i)\.(png|jpe?g|gif|ico|webp|avif|pdf|woff2?|ttf|otf|mp[34]|wav)$)");
  if (backup.is_in(added.path)) return true;
  if (is_test) return false;
  if (scratch_name.is_in(added.path)) return true;
  if (media.is_in(added.path)) return false;
  const std::optional<std::string> content = STET_TRY(files.content_of(added.after));
  return !content || is_binary(*content);
}

/// Each `>>>` line, and what it is to print.
std::string examples_in(std::string_view text) {
  std::string found;
  bool is_inside = false;
  for (const std::string_view written : split(text, '\n')) {
    const std::string_view line = trim(written);
    is_inside = line.starts_with(">>> ") || (is_inside && !line.empty());
    if (is_inside) found += cat(line, "\n");
    is_inside = is_inside && !line.ends_with(R"(""")") && !line.ends_with("'''");
  }
  return found;
}

struct rust_change {
  const subject::change* file;
  rust_file before;
  rust_file after;
};

class sorter {
 public:
  sorter(store& files, const evidence::change_terms& terms, edit& sorted)
      : files_(files), terms_(terms), made_(sorted) {}

  status sort() {
    for (const subject::change& each : made_.files) STET_TRY(take(each));
    for (const rust_change& each : rust_) note_modules(each);
    for (const rust_change& each : rust_) STET_TRY(take_rust(each));
    made_.old_code = STET_TRY(files_.add_tree(made_.base, new_tests_));
    made_.old_tests = STET_TRY(files_.add_tree(made_.subject, old_tests_));
    made_.altered = lines_.gone();
    return {};
  }

 private:
  status take(const subject::change& file) {
    const bool is_setting = subject::covered_by(terms_.settings, file.path);
    if (is_setting) made_.settings.push_back(plain_line(file.path));
    const bool is_test = subject::covered_by(terms_.tests, file.path);
    if (!file.before && !is_setting && STET_TRY(is_scratch(files_, file, is_test)))
      made_.scratch.push_back(plain_line(file.path));
    if (is_test) return take_test(file, !is_setting);
    static const pattern may_hold_tests(R"(\.(rs|py|rst|txt|md)$)");
    if (!may_hold_tests.is_in(file.path)) return {};
    const std::optional<std::string> before = STET_TRY(files_.content_of(file.before));
    const std::optional<std::string> after = STET_TRY(files_.content_of(file.after));
    if (!before || !after) return {};
    file.path.ends_with(".rs") ? rust_.push_back({&file, split_rust(*before), split_rust(*after)})
                               : take_examples(file.path, *before, *after);
    return {};
  }

  void take_examples(const std::string& path, std::string_view before, std::string_view after) {
    test_lines lines;
    lines.add(path, examples_in(before), examples_in(after));
    std::string name = path.substr(path.rfind('/') + 1);
    if (name.ends_with(".py")) name.resize(name.size() - 3);
    for (std::string& line : lines.gone()) made_.altered_examples.emplace(name, std::move(line));
  }

  status take_test(const subject::change& file, bool has_expectations) {
    new_tests_.push_back(file);
    old_tests_.push_back({.path = file.path, .after = file.before});
    if (!has_expectations) return {};
    const std::optional<std::string> before = STET_TRY(files_.content_of(file.before));
    const std::optional<std::string> after = STET_TRY(files_.content_of(file.after));
    if (before && after && !is_binary(*before)) {
      lines_.add(file.path, *before, *after);
    } else if (file.before) {
      lines_.add_whole(file.path);
    }
    return {};
  }

  void note_modules(const rust_change& each) {
    for (const rust_file* side : {&each.before, &each.after})
      test_modules_.insert(side->test_modules.begin(), side->test_modules.end());
    for (const auto& entry : each.after.modules) {
      if (!each.before.modules.contains(entry.first)) new_modules_.insert(entry.first);
    }
    has_new_tested_module_ =
        has_new_tested_module_ || (!each.file->before && !each.after.tests.empty());
  }

  /// A new module's tests must be reached on the base's code too, or they could not fail there.
  std::string declarations_for(const rust_change& each) const {
    std::string added;
    for (const auto& [name, written] : each.after.modules) {
      if (has_new_tested_module_ && !each.before.modules.contains(name))
        added += cat("\n#[cfg(test)]\n", written, "\n");
    }
    return added;
  }

  status take_rust(const rust_change& each) {
    const auto& [file, before, after] = each;
    const std::string module = rust_module_of(file->path);
    const bool has_new_tests = trim(before.tests) != trim(after.tests);
    if (test_modules_.contains(module) ||
        (file->before && file->after && has_new_tests && trim(before.code) == trim(after.code)))
      return take_test(*file, true);
    const std::string old_assertions = assertions_in_rust(before.code);
    const std::string new_assertions = assertions_in_rust(after.code);
    lines_.add(file->path, before.tests + old_assertions, after.tests + new_assertions);
    if (std::ranges::count(changed_lines(split(old_assertions, '\n'), split(new_assertions, '\n')),
                           true) > 0)
      made_.inseparable.push_back(plain_line("new assertions among the code of " + file->path));
    const std::string declared = declarations_for(each);
    const bool is_reached = file->before ? file->after && (has_new_tests || !declared.empty())
                                         : has_new_tested_module_ && new_modules_.contains(module);
    if (is_reached)
      new_tests_.push_back(
          {.path = file->path,
           .after = files_.add_file(cat(before.code, "\n", declared, after.tests, "\n"))});
    if (file->after && has_new_tests)
      old_tests_.push_back({.path = file->path,
                            .after = files_.add_file(cat(after.code, "\n", before.tests, "\n"))});
    return {};
  }

  /// Doctests, and tests in an inner module, go with the code, so only their lines can be compared.
  static std::string assertions_in_rust(std::string_view code) {
    static const pattern in_doctest(R"(^\s*//[/!](.*\bassert\w*!.*))");
    static const pattern anywhere(R"(^\s*(?://[/!])?(.*\bassert\w*!.*))");
    const pattern& wanted = code.find("#[test]") == std::string_view::npos ? in_doctest : anywhere;
    std::string found;
    for (const std::string_view line : split(code, '\n')) {
      if (const std::string_view text = wanted.group_in(line); !text.empty())
        found += cat("\n", text);
    }
    return found;
  }

  store& files_;
  const evidence::change_terms& terms_;
  edit& made_;
  std::vector<subject::change> new_tests_;
  std::vector<subject::change> old_tests_;
  test_lines lines_;
  std::vector<rust_change> rust_;
  std::set<std::string> test_modules_;
  std::set<std::string> new_modules_;
  bool has_new_tested_module_ = false;
};

}  // namespace

result<edit> describe_edit(store& files, const std::string& base, const std::string& subject,
                           const evidence::change_terms& terms) {
  edit made{.base = base, .subject = subject, .files = STET_TRY(files.trees().diff(base, subject))};
  STET_TRY(sorter(files, terms, made).sort());
  return made;
}

}  // namespace stet::change
