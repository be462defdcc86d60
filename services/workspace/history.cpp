#include "services/workspace/history.hpp"

#include "base/text.hpp"
#include "services/workspace/git.hpp"

namespace stet::workspace {
namespace {

bool uses_sha256(const v1::Source& source) { return source.commit().size() == 64; }

bool is_commit_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

status history::commit(const v1::Source& source, const std::string& subject,
                       const by_path<known_file>& files) {
  if (!os::exists(repository_)) {
    const bool can_borrow = !source.objects().empty() && os::exists(source.objects());
    STET_TRY(
        create_repository(repository_, {uses_sha256(source), can_borrow ? source.objects() : ""}));
  }
  const git own = git::in_private(repository_, work_tree_);
  std::string present;
  std::string removed;
  for (const std::string& path : stale_) (files.contains(path) ? present : removed) += path + '\0';
  if (!removed.empty())
    STET_TRY(own.run({"update-index", "--force-remove", "-z", "--stdin"}, removed));
  if (!present.empty())
    STET_TRY(own.run({"update-index", "--add", "--replace", "-z", "--stdin"}, present));
  stale_.clear();
  if (subject == committed_subject_) return {};

  std::vector<std::string> arguments = {"commit-tree", STET_TRY(own.line({"write-tree"})), "-m",
                                        "Subject " + subject};
  // On another machine, or once the source is gone, the subject stands as a first commit.
  if (is_commit_id(source.commit()) && own.run({"cat-file", "-e", source.commit()})) {
    arguments.insert(arguments.end(), {"-p", source.commit()});
  }
  commit_ = STET_TRY(own.line(arguments));
  committed_subject_ = subject;
  return {};
}

status history::install(const v1::Source& source, const std::string& subject,
                        const by_path<known_file>& files) {
  STET_TRY(commit(source, subject, files));
  const fs::path given = work_tree_ / ".git";
  STET_TRY(create_repository(given, {uses_sha256(source), repository_ / "objects"}));
  STET_TRY(os::write_file(given / "refs/heads/stet", commit_ + "\n"));
  const result<std::string> index = os::read_file(repository_ / "index");
  return index ? os::write_file(given / "index", *index) : status();
}

}  // namespace stet::workspace
