#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "storage/artifact_store.hpp"

namespace stet::storage {
namespace {

/// Syncing the whole file system is cheaper than syncing more files than this one by one.
constexpr std::size_t most_single_syncs = 24;

/// Files, which get their names only once their content is on disk.
class folder_store final : public artifact_store {
 public:
  explicit folder_store(fs::path root)
      : artifact_store(root / ".incoming"), root_(std::move(root)) {}

  using artifact_store::prepare_incoming;

  result<std::uint64_t> size(const std::string& team, const std::string& digest) override {
    if (digest == empty_digest) return 0;
    std::error_code problem;
    const std::uint64_t found = fs::file_size(STET_TRY(path_of(team, digest)), problem);
    // `open` says what is wrong.
    return problem ? os::size_of(STET_TRY(open(team, digest)).get()) : found;
  }

  result<std::string> read(const std::string& team, const std::string& digest, std::uint64_t offset,
                           std::uint64_t most) override {
    if (digest == empty_digest) return "";
    return as_unavailable(os::read_at(STET_TRY(open(team, digest)).get(), offset, most));
  }

  result<std::vector<std::string>> write(const std::string& team,
                                         const std::vector<std::string>& contents) override {
    return as_unavailable(write_all(team, contents));
  }

  status for_each(std::size_t count, const std::function<status(std::size_t)>& use) override {
    constexpr std::size_t worth_a_thread = 1000;
    if (count < worth_a_thread) return artifact_store::for_each(count, use);
    std::future<status> upper_half = std::async(std::launch::async, [&] {
      return artifact_store::for_each(count - count / 2,
                                      [&](std::size_t at) { return use(count / 2 + at); });
    });
    STET_TRY(artifact_store::for_each(count / 2, use));
    return upper_half.get();
  }

  status withdraw(const std::string& team, const std::string& digest,
                  const fs::path& file) override {
    return os::rename(STET_TRY(path_of(team, digest)), file);
  }

  status take_file(const std::string& team, const std::string& digest,
                   const fs::path& file) override {
    return publish({{STET_TRY(path_of(team, digest)), file}});
  }

 private:
  result<std::vector<std::string>> write_all(const std::string& team,
                                             const std::vector<std::string>& contents) const {
    STET_TRY(os::open(incoming(), O_PATH));  // A mount that has gone must not be made anew.
    const auto staging = STET_TRY(os::scratch_folder::make(incoming()));
    std::vector<std::string> digests;
    std::map<fs::path, fs::path> moves;
    for (const std::string& content : contents) {
      const fs::path target = STET_TRY(path_of(team, digests.emplace_back(digest_of(content))));
      if (content.empty() || moves.contains(target)) continue;
      if (const auto there = os::read_file(target, content.size() + 1); there && *there == content)
        continue;
      moves[target] = staging.path() / cat(moves.size());
      STET_TRY(os::write_file(moves[target], content, 0400));
    }
    STET_TRY(publish(moves));
    return digests;
  }

  result<fs::path> path_of(const std::string& team, const std::string& digest) const {
    return fs::path(cat(root_.native(), "/", STET_TRY(object_name(team, digest))));
  }

  result<os::descriptor> open(const std::string& team, const std::string& digest) const {
    result<os::descriptor> file = os::open(STET_TRY(path_of(team, digest)), O_RDONLY);
    // Without its own folder it is a mount that has gone, and not an artifact that is missing.
    if (!file && file.failure().code == errc::not_found && os::exists(incoming()))
      return not_stored(digest);
    return as_unavailable(std::move(file));
  }

  /// `moves` maps each final name to the file that takes it.
  status publish(const std::map<fs::path, fs::path>& moves) const {
    std::set<fs::path> files;
    std::set<fs::path> folders;
    for (const auto& [target, file] : moves) {
      files.insert(file);
      for (fs::path at = target.parent_path(); folders.insert(at).second && !os::exists(at);) {
        at = at.parent_path();
      }
    }
    STET_TRY(sync(files));
    for (const fs::path& folder : folders) STET_TRY(os::make_folders(folder));
    for (const auto& [target, file] : moves) STET_TRY(os::rename(file, target));
    return sync(folders);
  }

  status sync(const std::set<fs::path>& paths) const {
    if (paths.size() <= most_single_syncs) {
      for (const fs::path& path : paths) STET_TRY(os::sync(path));
      return {};
    }
    const os::descriptor root = STET_TRY(os::open(root_, O_RDONLY));
    if (::syncfs(root.get()) != 0) return os::system_error("sync", root_);
    return {};
  }

  const fs::path root_;
};

}  // namespace

result<std::unique_ptr<artifact_store>> open_folder_store(const fs::path& folder) {
  if (!os::exists(folder)) STET_TRY(os::make_private_folder(folder));
  auto store = std::make_unique<folder_store>(folder);
  STET_TRY(store->prepare_incoming());
  STET_TRY(os::sync(folder.parent_path()));
  return store;
}

}  // namespace stet::storage
