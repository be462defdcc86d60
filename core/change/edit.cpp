#include "core/change/edit.hpp"

#include "base/text.hpp"
#include "core/change/lines.hpp"
#include "core/change/rust.hpp"
#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

/// Among the tests a log or a binary may well be a fixture.
result<bool> is_scratch(const store& files, const subject::change& added, bool is_test) {
  static const pattern backup(R"((\.(orig|rej|bak|swp)|~)$)");
  static const pattern leavings(
      R"(\.(tmp|log|out|old)$|^(scratch|debug|tmp|temp|repro|try)([_.-][^/]*)?$)");
  static const pattern media(
      R"((?i)\.(png|jpe?g|gif|ico|webp|avif|pdf|woff2?|ttf|otf|mp[34]|wav)$)");
  if (backup.is_in(added.path)) return true;
  if (is_test) return false;
  if (leavings.is_in(added.path)) return true;
  if (media.is_in(added.path)) return false;
  const std::optional<std::string> content = STET_TRY(files.content_of(added.after));
  return !content || is_binary(*content);
}

struct rust_change {
  const subject::change* file;
  rust_file before;
  rust_file after;
};

class sorter {
 public:
  sorter(store& files, const evidence::change_terms& terms, edit& into)
      : files_(files), terms_(terms), made_(into) {}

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
    if (!file.path.ends_with(".rs")) return {};
    const std::optional<std::string> before = STET_TRY(files_.content_of(file.before));
    const std::optional<std::string> after = STET_TRY(files_.content_of(file.after));
    if (before && after) rust_.push_back({&file, split_rust(*before), split_rust(*after)});
    return {};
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
    lines_.add(file->path, before.tests + assertions_in_rust(before.code),
               after.tests + assertions_in_rust(after.code));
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
    for (const std::string_view line : split(code, '\n')) found += cat("\n", wanted.group_in(line));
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
