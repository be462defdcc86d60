#include "services/worker/secrets/mask.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "services/worker/secrets/decoded_text.hpp"

namespace stet::worker {
namespace {

/// A shorter spelling, or line, of a secret would turn up by chance.
constexpr std::size_t shortest_spelling = 6;

/// The base64 digits that the secret alone decides, when it starts `offset` bytes into a group.
std::string base64_at(std::string_view secret, std::size_t offset) {
  const std::size_t first = (offset * 8 + 5) / 6;
  const std::size_t end = (offset + secret.size()) * 8 / 6;
  return base64(cat(std::string(offset, '\0'), secret)).substr(first, end - first);
}

/// Calls `found(start, end)` for each place in `text` that spells a secret once the escapes that
/// start with `mark` are undone. Those may in turn have hidden colours.
void find_escaped(std::string_view text, char mark, const std::vector<std::string>& spellings,
                  const std::function<void(std::size_t, std::size_t)>& found) {
  if (spellings.empty() || text.find(mark) == std::string_view::npos) return;
  const decoded_text undone(text, mark);
  const auto trace_back = [&](std::size_t start, std::size_t end) {
    found(undone.source_of(start).first, undone.source_of(end - 1).second);
  };
  for (const std::string& spelling : spellings) {
    for (std::size_t at = 0; (at = undone.text().find(spelling, at)) != std::string::npos; ++at)
      trace_back(at, at + spelling.size());
  }
  if (mark != '\x1B') find_escaped(undone.text(), '\x1B', spellings, trace_back);
}

}  // namespace

mask::mask(const std::map<std::string, std::string>& secrets) {
  for (const auto& entry : secrets) add(entry.second);
}

void mask::add(std::string_view secret) {
  secret = trim(secret);
  if (secret.empty()) return;
  spellings_.emplace_back(secret);
  add_spellings(std::string(secret));
  for (const std::string_view line : split(secret, '\n')) add_spellings(std::string(trim(line)));
  std::ranges::sort(spellings_);
  spellings_.erase(std::unique(spellings_.begin(), spellings_.end()), spellings_.end());
}

void mask::add_after(const std::string& lead, const std::string& secret) {
  if (!secret.empty()) placed_.emplace_back(lead + secret, lead.size());
}

void mask::add_spellings(const std::string& secret) {
  if (secret.size() < shortest_spelling) return;
  const std::string json = to_json(valid_utf8(secret));
  std::string in_form = secret;
  std::ranges::replace(in_form, ' ', '+');
  // Without its last NUL, this fits either byte order.
  std::string wide;
  for (const char letter : secret) wide += {letter, '\0'};
  wide.pop_back();
  std::string in_single_quotes;
  for (const char letter : secret) {
    if (letter == '\'' || letter == '\\') in_single_quotes += '\\';
    in_single_quotes += letter;
  }
  // With its quoted spellings known, it is found even where those are quoted in JSON or XML.
  spellings_.insert(spellings_.end(),
                    {secret, json.substr(1, json.size() - 2), in_single_quotes, in_form, wide,
                     base64_at(secret, 0), base64_at(secret, 1), base64_at(secret, 2)});
}

std::size_t mask::start_of_undecided() const {
  if (spellings_.empty()) return held_.size();
  // An escape takes at most 12 bytes to a letter, and colours get room of their own.
  const std::size_t reach =
      4 * kib + 12 * std::ranges::max(spellings_, {}, &std::string::size).size();
  const std::size_t line = held_.find_last_of("\r\n") + 1;
  const std::size_t from = std::max(line, held_.size() - std::min(held_.size(), reach));
  return held_.find_first_of(decoded_text::marks, from) == std::string::npos ? held_.size() : from;
}

std::string mask::feed(std::string_view piece) {
  if (spellings_.empty() && placed_.empty()) return std::string(piece);
  held_ += piece;
  covers_.resize(held_.size(), cover::none);
  for (const char mark : decoded_text::marks) {
    find_escaped(held_, mark, spellings_, [&](std::size_t start, std::size_t end) {
      std::fill_n(covers_.begin() + std::ptrdiff_t(start), end - start, cover::narrow);
      found_ = true;
    });
  }
  std::size_t settled = start_of_undecided();
  const auto cover_each = [&](std::string_view spelling, std::size_t lead) {
    const cover kind = spelling.find('\0') == std::string_view::npos ? cover::narrow : cover::wide;
    for (std::size_t at = held_.find(spelling); at != std::string::npos;
         at = held_.find(spelling, at + 1)) {
      std::fill_n(covers_.begin() + std::ptrdiff_t(at + lead), spelling.size() - lead, kind);
      found_ = true;
    }
    for (std::size_t at = held_.size() - std::min(held_.size(), spelling.size() - 1); at < settled;
         ++at) {
      if (spelling.starts_with(std::string_view(held_).substr(at))) settled = at;
    }
  };
  for (const std::string& spelling : spellings_) cover_each(spelling, 0);
  for (const auto& [spelling, lead] : placed_) cover_each(spelling, lead);
  return release(settled);
}

std::string mask::release(std::size_t count) {
  using namespace std::string_view_literals;
  // Most output has nothing to hide, and is copied at one go.
  const std::size_t plain = found_ ? 0 : count;
  std::string shown = held_.substr(0, plain);
  for (std::size_t at = plain; at < count; last_ = covers_[at++]) {
    if (covers_[at] == cover::none) {
      shown += held_[at];
    } else if (covers_[at] != last_) {
      shown += covers_[at] == cover::wide ? "*\0*\0*"sv : "***"sv;
    }
  }
  held_.erase(0, count);
  covers_.erase(covers_.begin(), covers_.begin() + std::ptrdiff_t(count));
  return shown;
}

std::string mask::finish() {
  std::string rest = release(held_.size());
  last_ = cover::none;
  return rest;
}

std::string mask::hide(std::string_view text) const {
  mask once = *this;
  std::string shown = once.feed(text);
  return shown += once.finish();
}

result<bool> mask::hide_in_file(const fs::path& file, const fs::path& copy) const {
  const os::descriptor from = STET_TRY(os::open(file, O_RDONLY));
  const os::descriptor to =
      STET_TRY(os::open(copy.empty() ? "/dev/null" : copy, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  mask once = *this;
  for (std::uint64_t offset = 0;; offset += mib) {
    const std::string piece = STET_TRY(os::read_at(from.get(), offset, mib));
    STET_TRY(os::write_all(to.get(), once.feed(piece), copy));
    if (piece.size() < mib) break;
  }
  STET_TRY(os::write_all(to.get(), once.finish(), copy));
  return once.found_;
}

}  // namespace stet::worker
