#include "core/change/coverage.hpp"

#include "core/change/edit/lines.hpp"
#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

std::string_view extension_of(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

/// The longest end of a name that is a file of the subject, if any is.
result<std::string> file_named_by(store& files, const std::string& subject, std::string name) {
  for (;; name.erase(0, name.find('/') + 1)) {
    if (subject::stays_inside(name) && STET_TRY(files.trees().find(subject, name))) return name;
    if (name.find('/') == std::string::npos) return std::string();
  }
}

/// Tools name a file from the root, from a source folder, or by its full path.
result<const evidence::covered_file*> record_for(store& files, const std::string& subject,
                                                 const evidence::reading& read,
                                                 const std::string& path) {
  if (const auto same = read.coverage.find(path); same != read.coverage.end()) return &same->second;
  const evidence::covered_file* best = nullptr;
  std::size_t least_gap = SIZE_MAX;
  for (const auto& [name, file] : read.coverage) {
    const std::size_t gap = std::max(name.size(), path.size()) - std::min(name.size(), path.size());
    if (gap >= least_gap || !(name.ends_with("/" + path) || path.ends_with("/" + name))) continue;
    if (const std::string owner = STET_TRY(file_named_by(files, subject, name));
        owner != path && (name.ends_with("/" + path) || owner == name))
      continue;
    best = &file;
    least_gap = gap;
  }
  return best;
}

/// Tools leave out a file that no test loads, and its lines must not pass for covered.
bool should_be_measured(const evidence::reading& read, const std::string& path) {
  static const pattern not_product(
      R"((^|[/._-])([Tt]est(s|ing|data)?|[Ss]pecs?|conftest)[/._-]|[a-z0-9](Tests?|Spec|IT)\.)"
      R"(|\.config\.|\.d\.ts$|(^|/)(setup\.py|docs?/))");
  return !not_product.is_in(path) && std::ranges::any_of(read.coverage, [&](const auto& entry) {
    return extension_of(entry.first) == extension_of(path);
  });
}

}  // namespace

status cover_changes(store& files, const std::string& base, const std::string& subject,
                     const evidence::reading& read, evidence::examination& exam) {
  static const pattern no_code(R"(^\W*$|^\s*(//|/\*|\*|#))");
  std::uint64_t measured = 0;
  std::uint64_t covered = 0;
  std::vector<std::string> gaps;
  const std::vector<subject::change> changes = STET_TRY(files.trees().diff(base, subject));
  std::set<std::string> removed;
  for (const subject::change& each : changes) {
    if (!each.after) removed.insert(each.before->content);
  }
  for (const auto& [path, before, after] : changes) {
    if (!after || (!before && removed.contains(after->content))) continue;
    const evidence::covered_file* record = STET_TRY(record_for(files, subject, read, path));
    if (record == nullptr && !should_be_measured(read, path)) continue;
    const std::string old_text = STET_TRY(files.content_of(before)).value_or("");
    const std::string new_text = STET_TRY(files.content_of(after)).value_or("");
    const std::vector<std::string_view> lines = split(new_text, '\n');
    const std::vector<bool> changed = changed_lines(split(old_text, '\n'), lines);
    std::vector<std::string> missed;
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (!changed[at] ||
          (record != nullptr ? !record->lines.contains(at + 1) : no_code.is_in(lines[at])))
        continue;
      ++measured;
      record != nullptr && record->lines.at(at + 1) ? void(++covered)
                                                    : missed.push_back(cat(at + 1));
    }
    if (!missed.empty()) gaps.push_back(cat(plain_line(path), ": ", first_few(missed, 10)));
  }
  value::map facts = exam.facts.fields_or_none();
  facts["changed_lines"] = measured;
  if (measured > 0) facts["changed_line_rate"] = double(covered) / double(measured);
  exam.facts = std::move(facts);
  if (!gaps.empty())
    exam.detail = cat("Changed lines that no test runs:\n- ",
                      join(std::views::take(gaps, 20), "\n- "), "\n", exam.detail);
  return {};
}

}  // namespace stet::change
