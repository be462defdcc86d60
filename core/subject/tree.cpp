#include "core/subject/tree.hpp"

#include <algorithm>
#include <deque>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::subject {
namespace {

// Folders can share their content, so a small store can describe an endless tree.
constexpr std::size_t longest_path = 4000;
constexpr std::size_t most_changes = 5'000'000;
constexpr int most_links = 40;

const std::string empty_tree(empty_digest);

bool is_folder(const entry* item) { return item != nullptr && item->type == entry::kind::folder; }

std::optional<entry> leaf(const entry* item) {
  return item == nullptr || is_folder(item) ? std::nullopt : std::optional(*item);
}

const entry* named(const folder& entries, const std::string& name) {
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : &found->second;
}

bool is_sound(std::string_view name, const entry& made) {
  if (name.empty() || name == "." || name == ".." || name == ".git") return false;
  if (name.find('/') != std::string_view::npos) return false;
  switch (made.type) {
    case entry::kind::link: return !made.content.empty();
    case entry::kind::folder: return is_digest(made.content) && made.content != empty_digest;
    case entry::kind::file:
    case entry::kind::executable: return is_digest(made.content);
  }
  return false;
}

}  // namespace

std::string encode(const folder& entries) {
  std::string bytes;
  for (const auto& [name, at] : entries) {
    bytes += cat(static_cast<char>(at.type), at.size, '\0', name, '\0', at.content, '\0');
  }
  return bytes;
}

result<folder> decode(std::string_view bytes) {
  const error damaged = invalid("a stored tree is damaged, or the digest names something else");
  const auto parts = split(bytes, '\0');
  if (parts.size() % 3 != 1 || !parts.back().empty()) return damaged;
  folder entries;
  for (std::size_t at = 0; at + 1 < parts.size(); at += 3) {
    if (parts[at].empty()) return damaged;
    const auto size = number_in<std::uint64_t>(parts[at].substr(1));
    const std::string_view name = parts[at + 1];
    entry made{static_cast<entry::kind>(parts[at][0]), std::string(parts[at + 2]),
               size.value_or(0)};
    const bool in_order = entries.empty() || entries.rbegin()->first < name;
    if (!size || !in_order || !is_sound(name, made)) return damaged;
    entries.emplace_hint(entries.end(), name, std::move(made));
  }
  return entries;
}

result<const folder*> forest::open(const std::string& digest) {
  if (const auto found = known_.find(digest); found != known_.end()) return &found->second;
  folder entries;
  if (digest != empty_digest) entries = STET_TRY(decode(STET_TRY(fetch_(digest))));
  return &known_.emplace(digest, std::move(entries)).first->second;
}

result<std::vector<change>> forest::diff(const std::string& from, const std::string& to) {
  const entry before{entry::kind::folder, from};
  const entry after{entry::kind::folder, to};
  std::vector<change> found;
  STET_TRY(compare(&before, &after, "", found));
  std::ranges::sort(found, {}, &change::path);
  return found;
}

status forest::compare(const entry* before, const entry* after, const std::string& path,
                       std::vector<change>& found) {
  if (before != nullptr && after != nullptr && *before == *after) return {};
  if (path.size() > longest_path || found.size() >= most_changes) {
    return invalid("the tree has a path over ", longest_path, " bytes or over ", most_changes,
                   " files; leave some out with .gitignore");
  }
  if (leaf(before) || leaf(after)) found.push_back({path, leaf(before), leaf(after)});
  if (!is_folder(before) && !is_folder(after)) return {};

  const folder& old = *STET_TRY(open(is_folder(before) ? before->content : empty_tree));
  const folder& fresh = *STET_TRY(open(is_folder(after) ? after->content : empty_tree));
  const std::string prefix = path.empty() ? "" : path + "/";
  for (const auto& [name, at] : old)
    STET_TRY(compare(&at, named(fresh, name), prefix + name, found));
  for (const auto& [name, at] : fresh) {
    if (!old.contains(name)) STET_TRY(compare(nullptr, &at, prefix + name, found));
  }
  return {};
}

result<std::string> forest::patch(const std::string& root, const std::vector<change>& changes) {
  std::vector<edit> edits;
  edits.reserve(changes.size());
  for (const change& each : changes) {
    if (each.path.size() > longest_path) return invalid("a path is over ", longest_path, " bytes");
    edits.push_back({each.path, &each.after});
  }
  return apply(root, edits);
}

result<std::string> forest::apply(const std::string& digest, const std::vector<edit>& edits) {
  folder entries = *STET_TRY(open(digest));
  std::map<std::string, std::vector<edit>> below;
  for (const edit& each : edits) {
    const auto slash = each.path.find('/');
    const std::string name(each.path.substr(0, slash));
    if (slash != std::string_view::npos) {
      below[name].push_back({each.path.substr(slash + 1), each.after});
    } else if (const auto& after = *each.after) {
      entries[name] = *after;
    } else if (!is_folder(named(entries, name))) {
      entries.erase(name);
    }
  }
  for (const auto& [name, inner] : below) {
    const entry* present = named(entries, name);
    const std::string made =
        STET_TRY(apply(is_folder(present) ? present->content : empty_tree, inner));
    if (made != empty_digest) {
      entries[name] = {entry::kind::folder, made};
    } else if (is_folder(present)) {
      entries.erase(name);
    }
  }
  std::string bytes = encode(entries);
  std::string made = digest_of(bytes);
  if (made != digest) made_.push_back(std::move(bytes));
  known_.emplace(made, std::move(entries));
  return made;
}

result<std::optional<entry>> forest::find(const std::string& root, std::string_view path) {
  const entry top{entry::kind::folder, root};
  const entry* at = &top;
  for (const std::string_view name : split(path, '/')) {
    if (!is_folder(at)) return std::nullopt;
    at = named(*STET_TRY(open(at->content)), std::string(name));
  }
  return at == nullptr ? std::nullopt : std::optional(*at);
}

result<bool> forest::leads_outside(const std::string& root, std::string_view path) {
  const auto first = split(path, '/');
  std::deque<std::string> ahead(first.begin(), first.end());
  std::vector<std::string> here;
  for (int links = 0; !ahead.empty() && links <= most_links;) {
    const std::string name = std::move(ahead.front());
    ahead.pop_front();
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      if (here.empty()) return true;
      here.pop_back();
      continue;
    }
    here.push_back(name);
    const std::optional<entry> at = STET_TRY(find(root, join(here, "/")));
    if (!at || at->type != entry::kind::link) continue;
    if (at->content.starts_with('/')) return true;
    here.pop_back();
    const auto target = split(at->content, '/');
    ahead.insert(ahead.begin(), target.begin(), target.end());
    ++links;
  }
  return false;
}

}  // namespace stet::subject
