#include "services/workspace/git_history.hpp"

#include "base/text.hpp"

namespace stet::workspace {
namespace {

bool uses_sha256(const v1::Source& source) { return source.commit().size() == 64; }

bool is_commit_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

// Git touches any object that it would write and finds in a borrowed folder. So files and trees go
// into a folder that borrows nothing, and the user's repository is only ever read.
git git_history::writer() const {
  return git::in_private(repository_, work_tree_)
      .with("GIT_OBJECT_DIRECTORY", repository_ / "written");
}

status git_history::create(const v1::Source& source) {
  repository_layout layout{uses_sha256(source), {repository_ / "written"}};
  if (!source.objects().empty() && os::exists(source.objects()))
    layout.alternates.emplace_back(source.objects());
  STET_TRY(os::make_folders(layout.alternates.front()));
  STET_TRY(create_repository(repository_, layout));

  // On another machine, or once the source is gone, the subject stands as a first commit.
  const git reader = git::in_private(repository_, work_tree_);
  if (!is_commit_id(source.commit()) || !reader.run({"cat-file", "-e", source.commit()})) return {};
  parent_ = source.commit();
  // Builds take their version from the nearest tag.
  const auto tags = reader.with("GIT_DIR", fs::path(source.objects()).parent_path())
                        .run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  if (tags) tags_ = *tags;

  // Only the files that the parent lacks need to be stored.
  STET_TRY(update_index({"--add", "--info-only"}, stale_));
  const std::string differing = STET_TRY(
      reader.run({"diff-index", "--cached", "--name-only", "--diff-filter=d", "-z", parent_}));
  const auto paths = split(differing, '\0');
  stale_ = path_set(paths.begin(), paths.end() - 1);
  return update_index({"--force-remove"}, stale_);
}

status git_history::update_index(std::vector<std::string> flags, const path_set& paths) const {
  if (paths.empty()) return {};
  flags.insert(flags.begin(), "update-index");
  flags.insert(flags.end(), {"-z", "--stdin"});
  STET_TRY(writer().run(std::move(flags), join(paths, {"\0", 1}) + '\0'));
  return {};
}

status git_history::commit(const std::string& subject, const by_path<known_file>& files) {
  path_set present;
  path_set removed;
  for (const std::string& path : std::exchange(stale_, {}))
    (files.contains(path) ? present : removed).insert(path);
  STET_TRY(update_index({"--force-remove"}, removed));
  STET_TRY(update_index({"--add", "--replace"}, present));
  if (subject == committed_subject_) return {};

  const std::string tree = STET_TRY(writer().line({"write-tree", "--missing-ok"}));
  std::vector<std::string> arguments = {"commit-tree", tree, "-m", "Subject " + subject};
  if (!parent_.empty()) arguments.insert(arguments.end(), {"-p", parent_});
  commit_ = STET_TRY(git::in_private(repository_, work_tree_).line(arguments));
  committed_subject_ = subject;
  return {};
}

status git_history::install(const v1::Source& source, const std::string& subject,
                            const by_path<known_file>& files) {
  if (!os::exists(repository_)) STET_TRY(create(source));
  STET_TRY(commit(subject, files));
  const fs::path given = work_tree_ / ".git";
  STET_TRY(create_repository(given, {uses_sha256(source), {repository_ / "objects"}}));
  STET_TRY(os::write_file(given / "refs/heads/stet", commit_ + "\n"));
  if (!tags_.empty()) STET_TRY(os::write_file(given / "packed-refs", tags_));
  const result<std::string> index = os::read_file(repository_ / "index");
  return index ? os::write_file(given / "index", *index) : status();
}

}  // namespace stet::workspace
