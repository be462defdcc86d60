#include "core/change/edit/lines.hpp"

#include <span>

#include "base/text.hpp"
#include "core/value/pattern.hpp"

namespace stet::change {
namespace {

using line_span = std::span<const std::string_view>;

/// Myers's algorithm. Round `d` has the furthest line of `before` that `d` edits reach on each
/// diagonal, from -d to d in steps of 2.
class line_matcher {
 public:
  line_matcher(line_span before, line_span after) : before_(before), after_(after) {}

  /// The lines of `after` that a shortest edit adds, or none if that is too long to look for.
  std::optional<std::vector<std::size_t>> added() {
    constexpr std::ptrdiff_t most_edits = 2000;
    for (std::ptrdiff_t edits = 0; edits <= most_edits; ++edits) {
      rounds_.emplace_back();
      for (std::ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        std::ptrdiff_t at = edits == 0              ? 0
                            : adds(edits, diagonal) ? reach(edits - 1, diagonal + 1)
                                                    : reach(edits - 1, diagonal - 1) + 1;
        while (at < std::ssize(before_) && at - diagonal < std::ssize(after_) &&
               before_[at] == after_[at - diagonal])
          ++at;
        rounds_.back().push_back(at);
        if (at == std::ssize(before_) && at - diagonal == std::ssize(after_))
          return retrace(edits, diagonal);
      }
    }
    return std::nullopt;
  }

 private:
  std::ptrdiff_t reach(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    return rounds_[edits][(diagonal + edits) / 2];
  }

  bool adds(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    return diagonal == -edits ||
           (diagonal != edits && reach(edits - 1, diagonal - 1) < reach(edits - 1, diagonal + 1));
  }

  std::vector<std::size_t> retrace(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    std::vector<std::size_t> lines;
    for (; edits > 0; --edits) {
      const bool is_added = adds(edits, diagonal);
      diagonal += is_added ? 1 : -1;
      if (is_added) lines.push_back(reach(edits - 1, diagonal) - diagonal);
    }
    return lines;
  }

  line_span before_;
  line_span after_;
  std::vector<std::vector<std::ptrdiff_t>> rounds_;
};

/// Empty for a line that expects nothing.
std::string key_of_line(std::string_view line) {
  static const pattern idle(
      R"(^\W*$|^\s*(//|/\*|\* |#($|[ !#]|include)|(import|package|use|using) |from \S+ import |\} from )"
      R"(|(const|let|var) .*require\(|(\w+ )?"[\w./-]+"\s*$))");
  static const pattern layout(R"([\s"'`]+|[,;]\s*$)");
  return idle.is_in(line) ? "" : layout.replace_all(std::string(line), "");
}

}  // namespace

bool is_binary(std::string_view content) {
  return content.substr(0, 8000).find('\0') != std::string_view::npos;
}

std::vector<bool> changed_lines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after) {
  const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  std::size_t tail = 0;
  while (head + tail < std::min(before.size(), after.size()) &&
         before[before.size() - 1 - tail] == after[after.size() - 1 - tail])
    ++tail;
  const line_span middle = line_span(after).subspan(head, after.size() - head - tail);
  const auto added =
      line_matcher(line_span(before).subspan(head, before.size() - head - tail), middle).added();
  std::vector<bool> changed(after.size());
  if (!added) std::fill_n(changed.begin() + std::ptrdiff_t(head), middle.size(), true);
  for (const std::size_t at : added.value_or(std::vector<std::size_t>())) changed[head + at] = true;
  return changed;
}

void test_lines::add(const std::string& path, std::string_view before, std::string_view after) {
  static const pattern long_import(
      R"((?m)^[ \t]*((pub )?use [\w\s:{},*]*;|from \S+ import \([\w\s,]*\)|import (type )?\{[\w\s,$]*\}.*))");
  const std::string old_text = long_import.replace_all(std::string(before), "");
  const std::string new_text = long_import.replace_all(std::string(after), "");
  const std::vector<std::string_view> old_lines = split(old_text, '\n');
  const std::vector<std::string_view> new_lines = split(new_text, '\n');
  const std::vector<bool> removed = changed_lines(new_lines, old_lines);
  const std::vector<bool> added = changed_lines(old_lines, new_lines);
  for (std::size_t at = 0; at < old_lines.size(); ++at) {
    if (std::string key = removed[at] ? key_of_line(old_lines[at]) : ""; !key.empty())
      old_.push_back({std::move(key), plain_line(cat(path, ": ", clip(trim(old_lines[at]), 160)))});
  }
  for (std::size_t at = 0; at < new_lines.size(); ++at) {
    if (added[at]) ++new_[key_of_line(new_lines[at])];
  }
}

void test_lines::add_whole(const std::string& path) { old_.push_back({"\n", plain_line(path)}); }

std::vector<std::string> test_lines::gone() const {
  constexpr std::size_t most = 1000;
  std::map<std::string, std::size_t> left = new_;
  std::vector<std::string> all;
  for (const line& each : old_) {
    if (std::size_t& count = left[each.key]; count > 0) {
      --count;
    } else if (all.size() < most) {
      all.push_back(each.shown);
    }
  }
  return all;
}

}  // namespace stet::change
