#include "services/workspace/upload.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "os/system.hpp"
#include "services/workspace/git.hpp"
#include "services/workspace/stamp_cache.hpp"

namespace stet::workspace {
namespace {

bool lies_in_repository(const fs::path& folder) {
  return os::exists(folder / ".git") ||
         (folder.has_relative_path() && lies_in_repository(folder.parent_path()));
}

void add_outer_rules(v1::Source& source, const fs::path& file, const std::string& prefix) {
  const std::string rules = os::read_or_empty(file, mib);
  auto lines = split(rules, '\n');
  std::erase_if(lines, [](std::string_view line) { return line.empty() || line.starts_with('#'); });
  if (lines.empty()) return;
  v1::Source::OuterIgnores& outer = *source.add_outer_ignores();
  outer.set_prefix(prefix);
  outer.set_rules(join(lines, "\n"));
}

/// The rules that git applies in every repository.
void add_users_rules(const git& user, v1::Source& source, const fs::path& top,
                     const std::string& prefix) {
  const result<std::string> named = user.line({"config", "--path", "core.excludesFile"});
  const fs::path settings =
      os::env("XDG_CONFIG_HOME").value_or(os::env("HOME").value_or("") + "/.config");
  add_outer_rules(source, named ? top / *named : settings / "git/ignore", prefix);
}

/// Asks git which files it tracks here, and what else it knows of the folder.
status consult_git(const fs::path& folder, v1::Source& source, inclusion_rules& rules) {
  const git user = git::of_user(folder);
  const auto as_no_repository = [&] {
    add_users_rules(user, source, folder, "");
    return status();
  };
  if (!lies_in_repository(folder)) return as_no_repository();
  const result<std::string> listed = user.run({"ls-files", "-z", "--recurse-submodules"});
  if (!listed && listed.failure().message.find("not a git repository") != std::string::npos)
    return as_no_repository();
  if (!listed) return listed.failure();
  for (const std::string_view path : split(*listed, '\0')) {
    if (!path.empty()) rules.tracked.emplace(path);
  }
  const std::string prefix = STET_TRY(user.line({"rev-parse", "--show-prefix"}));
  // A folder of which the repository tracks nothing is no part of it, and may even be ignored
  // whole.
  const bool is_apart = !prefix.empty() && rules.tracked.empty();
  if (is_apart && user.run({"check-ignore", "--quiet", "."})) return as_no_repository();
  const fs::path common =
      STET_TRY(os::full_path(folder / STET_TRY(user.line({"rev-parse", "--git-common-dir"}))));
  fs::path above = STET_TRY(user.line({"rev-parse", "--show-toplevel"}));
  add_users_rules(user, source, above, prefix);
  add_outer_rules(source, common / "info/exclude", prefix);
  for (std::string_view rest = prefix; !rest.empty(); rest.remove_prefix(rest.find('/') + 1)) {
    add_outer_rules(source, above / ".gitignore", std::string(rest));
    above /= rest.substr(0, rest.find('/'));
  }
  source.set_repository(!is_apart);
  if (is_apart) return {};
  source.set_prefix(prefix);
  // The repository's commits are of another tree than a folder inside it, so its tasks get none.
  if (prefix.empty()) source.set_objects(common / "objects");
  if (const auto head = user.line({"rev-parse", "--quiet", "--verify", "HEAD^{commit}"})) {
    source.set_commit(*head);
  }
  return {};
}

result<snapshot> scan(client::client& api, const fs::path& folder, inclusion_rules rules,
                      const fs::path& stamps = {}) {
  const stamp_cache cache(stamps, folder);
  by_path<known_file> scanned;
  subject::forest trees = client::remote_trees(api);
  snapshot made =
      STET_TRY(take_snapshot(folder, std::string(empty_digest), scanned, std::move(rules), trees,
                             api.server().bounds(), cache.files()));
  best_effort(cache.update(std::move(scanned)));
  return made;
}

result<snapshot> store(client::client& api, result<snapshot> scanned) {
  // A spare checkout reads no stored file, so nothing else would notice damage while it can be
  // mended.
  if (scanned) STET_TRY(client::upload(api, scanned->parcels, true));
  return scanned;
}

result<snapshot> send(client::client& api, const fs::path& folder, inclusion_rules rules) {
  return store(api, scan(api, folder, std::move(rules)));
}

bool is_borrowed(const std::vector<std::string>& globs, std::string_view path) {
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return subject::glob_matches(glob, path); });
}

status add_borrowed(const std::vector<std::string>& globs, const std::vector<std::string>& ignored,
                    v1::Source& source) {
  constexpr int most_borrowed = 200;
  for (std::string_view path : ignored) {
    // An environment may have a .gitignore of its own, which covers all in it.
    if (path.ends_with("/.gitignore")) path.remove_suffix(std::string_view(".gitignore").size());
    if (path.ends_with('/')) path.remove_suffix(1);
    if (is_borrowed(globs, path)) source.add_borrowed(std::string(path));
  }
  if (source.borrowed_size() <= most_borrowed) return {};
  return invalid("the workspace's `borrow` matches over ", most_borrowed,
                 " ignored paths; ignore and borrow their folder instead");
}

bool is_hidden(const hidden_folders& all, const fs::path& path) {
  return std::ranges::any_of(
      all, [&](const v1::HiddenFolder& each) { return os::is_within(path, each.folder()); });
}

/// What git has of a folder can be read from its objects, and from any clone. A repository of the
/// folder's own is hidden with it.
status check_is_unknown_to_git(const fs::path& folder) {
  if (!lies_in_repository(folder.parent_path())) return {};
  const git user = git::of_user(folder.parent_path()).with("GIT_LITERAL_PATHSPECS", "1");
  const std::string name = folder.filename();
  const result<std::string> tracked = user.run({"ls-files", "--", name});
  if (!tracked && tracked.failure().message.find("not a git repository") != std::string::npos)
    return {};
  if (STET_TRY(result(tracked)).empty() &&
      STET_TRY(user.run({"log", "--all", "--reflog", "-1", "--format=%H", "--", name})).empty())
    return {};
  return invalid("the folder ", plain_line(folder.native()),
                 " cannot be hidden, since git has its files; keep hidden tests in a folder that "
                 "git has never tracked, or outside the repository");
}

}  // namespace

result<hidden_folders> send_hidden(client::client& api, const fs::path& workflow_folder,
                                   const workflow::model& flow) {
  hidden_folders all;
  for (const auto& [path, unsent] : flow.hidden) {
    const fs::path folder = STET_TRY(os::full_path(workflow_folder / path));
    if (!stamp_of(folder).is_folder())
      return invalid("there is no folder ", plain_line(folder.native()),
                     " for `hidden`; name it from the file that has that key");
    STET_TRY(check_is_unknown_to_git(folder));
    const snapshot sent = STET_TRY(
        send(api, folder, {.also_left_out = [](const folder_item& /*item*/) { return false; }}));
    const auto link = std::ranges::find_if(sent.changes, [](const subject::change& each) {
      return each.after && each.after->type == subject::entry::kind::link;
    });
    if (link != sent.changes.end())
      return invalid(plain_line((folder / link->path).native()),
                     " is a link, and what it leads to is not hidden; put the file itself there");
    if (sent.changes.empty())
      return invalid("the hidden folder ", plain_line(folder.native()),
                     " has no file; put the tests there");
    v1::HiddenFolder& made = *all.Add() = unsent;
    made.set_tree(sent.digest);
    made.set_folder(folder);
  }
  return all;
}

result<snapshot> scan_workspace(client::client& api, const fs::path& folder,
                                const workflow::model& flow, const hidden_folders& hidden,
                                v1::Source& source, path_set also_tracked) {
  source.set_folder(folder);
  inclusion_rules rules{.tracked = std::move(also_tracked)};
  STET_TRY(consult_git(folder, source, rules));
  rules.ignored = outer_rules_of(source);
  // Stet's own folder may lie inside the user's.
  const result<home> own = home::find();
  const std::string home_path = own ? own->root().lexically_relative(folder).native() : "";
  const path_set tracked = flow.borrow.empty() ? path_set() : rules.tracked;
  std::vector<std::string> unstored;
  rules.also_left_out = [&](const folder_item& item) {
    // Not every tool ignores its own folder.
    if (!item.seen.is_file() && is_borrowed(flow.borrow, item.path) &&
        !tracked.contains(item.path) && !has_below(tracked, item.path) &&
        is_tools_folder(folder / item.path)) {
      unstored.push_back(item.path);
      return true;
    }
    const auto is_report = [&](const auto& entry) {
      return subject::glob_matches(entry.second.file, item.path);
    };
    return item.path == home_path || is_hidden(hidden, folder / item.path) ||
           (!item.seen.is_folder() && std::ranges::any_of(flow.contract.sources, is_report));
  };
  // The names of files are kept only where an erasure reaches them.
  const home* local = api.server().local();
  snapshot base =
      STET_TRY(scan(api, folder, std::move(rules), local != nullptr ? local->stamps() : ""));
  unstored.insert(unstored.end(), base.ignored.begin(), base.ignored.end());
  STET_TRY(add_borrowed(flow.borrow, unstored, source));
  return base;
}

status send_base(client::client& api, const fs::path& folder, const workflow::model& flow,
                 const hidden_folders& hidden, v1::StartRequest& request) {
  if (!stamp_of(folder).is_folder()) {
    return invalid("the workspace ", plain_line(folder.native()),
                   " is not a folder; mend `workspace`, or pass --workspace");
  }
  if (is_hidden(hidden, folder))
    return invalid("the workspace lies in a hidden folder; give `hidden` a folder of its own");
  // Git may have got them since the workflow was published.
  for (const v1::HiddenFolder& each : hidden) {
    if (each.folder().starts_with(folder.native() + "/") && os::exists(each.folder()))
      STET_TRY(check_is_unknown_to_git(each.folder()));
  }
  request.set_base(
      STET_TRY(store(api, scan_workspace(api, folder, flow, hidden, *request.mutable_source())))
          .digest);
  return {};
}

result<std::string> send_folder(client::client& api, const fs::path& folder) {
  return STET_TRY(send(api, folder, {.takes_all = true})).digest;
}

result<std::string> send_files(client::client& api, const fs::path& folder,
                               const workflow::model& flow, const hidden_folders& hidden) {
  if (flow.files.empty()) return "";
  inclusion_rules rules{.also_left_out = [](const folder_item& /*item*/) { return true; }};
  for (const std::string& glob : flow.files) {
    const bool is_folder = stamp_of(folder / glob).is_folder();
    std::vector<folder_item> found = STET_TRY(find_files(folder, is_folder ? glob + "/**" : glob));
    std::erase_if(found, [&](const folder_item& item) {
      return is_hidden(hidden, folder / item.path) ||
             std::ranges::any_of(split(item.path, '/'), subject::is_cache);
    });
    if (found.empty()) {
      return invalid("no file in ", plain_line(folder.native()), " matches `", glob,
                     "` of the workflow's `files`");
    }
    for (const folder_item& item : found) rules.tracked.insert(item.path);
  }
  return STET_TRY(send(api, folder, std::move(rules))).digest;
}

}  // namespace stet::workspace
