#include "services/workspace/patch.hpp"

#include <future>

#include "base/text.hpp"
#include "services/workspace/git.hpp"

namespace stet::workspace {
namespace {

/// Whether the text has no controls but tabs and line ends of either kind.
bool is_safe(std::string_view text) {
  return plain(text).size() + std::ranges::count(text, '\r') == text.size() &&
         std::ranges::count(plain(text), '\n') == std::ranges::count(text, '\n') && is_utf8(text);
}

/// A scratch repository with both sides of the changes as trees.
class comparison {
 public:
  explicit comparison(fs::path folder) : folder_(std::move(folder)) {}

  status stage(client::client& api, const std::vector<subject::change>& changes) {
    STET_TRY(create_repository(folder_ / "git", {}));
    // The files' own .gitattributes must not convert or hide anything.
    STET_TRY(set_attributes("!diff"));
    const auto tree_of = [&](auto side, const std::string& name) -> result<std::string> {
      client::client own_api = api.with(api.server());
      STET_TRY(write_side(own_api, folder_ / name, changes, side));
      const git own = git::in_private(folder_ / "git", folder_ / name)
                          .with("GIT_INDEX_FILE", folder_ / (name + ".index"));
      // These objects are read once, so compressing them would only cost time.
      STET_TRY(own.with("GIT_CONFIG_COUNT", "1")
                   .with("GIT_CONFIG_KEY_0", "core.compression")
                   .with("GIT_CONFIG_VALUE_0", "0")
                   .run({"add", "--all", "--force"}));
      return own.line({"write-tree"});
    };
    auto before = std::async(std::launch::async, tree_of, &subject::change::before, "before");
    after_ = STET_TRY(tree_of(&subject::change::after, "after"));
    before_ = STET_TRY(before.get());
    return {};
  }

  status set_attributes(std::string_view diff) const {
    return os::write_file(folder_ / "git/info/attributes",
                          cat("* -text -filter -ident -working-tree-encoding ", diff, "\n"));
  }

  result<std::string> diff(bool with_binary) const {
    return git::in_private(folder_ / "git", folder_)
        .run({"diff-tree", "--patch", with_binary ? "--binary" : "--no-color", before_, after_});
  }

 private:
  fs::path folder_;
  std::string before_;
  std::string after_;
};

/// A patch's parts, one for each file. No line of content starts as a part does.
std::vector<std::string_view> parts_of(std::string_view patch) {
  std::vector<std::string_view> parts;
  while (!patch.empty()) {
    const auto next = patch.find("\ndiff --git ");
    parts.push_back(patch.substr(0, next == std::string_view::npos ? next : next + 1));
    patch.remove_prefix(parts.back().size());
  }
  return parts;
}

}  // namespace

status write_side(client::client& api, const fs::path& folder, std::vector<subject::change> changes,
                  std::optional<subject::entry> subject::change::* side) {
  for (subject::change& each : changes) each.after = std::optional(each.*side);
  STET_TRY(os::make_folders(folder));
  return client::download(api, folder, changes);
}

result<std::string> make_patch(client::client& api, const std::vector<subject::change>& changes,
                               patch_style style) {
  if (changes.empty()) return "";
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make());
  comparison sides(scratch.path());
  STET_TRY(sides.stage(api, changes));
  std::string patch = STET_TRY(sides.diff(style != patch_style::readable));
  if (style != patch_style::safe || is_safe(patch)) return patch;

  STET_TRY(sides.set_attributes("-diff"));
  const std::string all_binary = STET_TRY(sides.diff(true));
  const auto as_text = parts_of(patch);
  const auto as_binary = parts_of(all_binary);
  std::string mixed;
  for (std::size_t at = 0; at < as_text.size(); ++at) {
    // Only a link has no binary form.
    const std::string_view part = is_safe(as_text[at]) ? as_text[at] : as_binary.at(at);
    mixed += is_safe(part) ? std::string(part) : plain(part);
  }
  return mixed;
}

}  // namespace stet::workspace
