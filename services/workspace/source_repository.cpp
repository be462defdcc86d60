#include "services/workspace/source_repository.hpp"

#include "base/text.hpp"

namespace stet::workspace {
namespace {

/// Left out are those that name the user's own work tree and hooks, or hold a login.
constexpr const char* carried_settings =
    R"(^((user|author|committer|filter|submodule)\.|core\.(autocrlf|eol)$|lfs\.(url|storage)$|url\..*\.insteadof$|)"
    R"(remote\..*\.(url|pushurl|fetch|promisor|partialclonefilter)$))";

}  // namespace

source_repository source_repository::read(const v1::Source& source) {
  const fs::path folder = fs::path(source.objects()).parent_path();
  source_repository made{.shallow = os::read_or_empty(folder / "shallow"),
                         .excludes = os::read_or_empty(folder / "info/exclude", mib)};
  const result<std::string> refs = git::in_private(folder, folder)
                                       .run({"for-each-ref", "--format=%(objectname) %(refname)",
                                             "refs/heads", "refs/remotes", "refs/tags"});
  for (const std::string_view line : refs ? split(*refs, '\n') : std::vector<std::string_view>()) {
    // The task's own branch has that name.
    if (!line.empty() && cat(line, "/").find(" refs/heads/stet/") == std::string::npos)
      made.refs += cat(line, "\n");
  }
  // The user's global settings may hold only for that folder.
  made.settings = read_settings(git::of_user(source.folder()), {"--get-regexp", carried_settings});
  for (auto& [name, content] : made.settings) {
    if (name.starts_with("remote.") && name.ends_with("url") && content.starts_with("../"))
      content = (fs::path(source.folder()) / content).lexically_normal();
    if (name == "lfs.storage") content = (folder / content).lexically_normal();
  }
  // The last value counts, and git refuses to set a name that has several.
  for (auto each = made.settings.begin(); each != made.settings.end();) {
    const bool is_overridden = !each->first.starts_with("remote.") &&
                               !each->first.starts_with("submodule.") &&
                               !each->first.starts_with("url.") &&
                               std::ranges::count(each + 1, made.settings.end(), each->first,
                                                  &git_settings::value_type::first) > 0;
    each = is_overridden ? made.settings.erase(each) : each + 1;
  }
  return made;
}

bool source_repository::converts_line_ends() const {
  return std::ranges::any_of(settings, [](const auto& each) {
    return each.first == "core.autocrlf" && each.second != "false";
  });
}

git_settings source_repository::settings_for(bool may_push) const {
  git_settings given;
  for (const auto& [name, content] : settings) {
    if (may_push) {
      given.emplace_back(name, content);
    } else if (name.starts_with("url.")) {
      given.emplace_back("url." + without_login(name.substr(4)), content);
    } else if (!name.ends_with(".pushurl")) {
      given.emplace_back(name, without_login(content));
    }
    if (!may_push && name.starts_with("remote.") && name.ends_with(".url"))
      given.emplace_back(name.substr(0, name.size() - 3) + "pushurl",
                         "(a task needs an `effect` to push)");
  }
  return given;
}

}  // namespace stet::workspace
