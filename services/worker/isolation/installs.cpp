#include "services/worker/isolation/installs.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "core/value/pattern.hpp"
#include "services/workspace/scan.hpp"

namespace stet::worker {
namespace {

std::string variable(const os::environment& env, const std::string& name) {
  return env.contains(name) ? env.at(name) : "";
}

void add_from_path(const fs::path& programs, std::vector<fs::path>& found) {
  const fs::path prefix = programs.parent_path();
  // The system's package manager keeps its records elsewhere, and they would no longer be true.
  if (prefix == "/" || prefix == "/usr") return;
  if (programs.filename() == "shims" || is_python_environment(prefix)) {
    found.push_back(prefix);
  } else if (programs.filename() == "bin") {
    found.insert(found.end(), {programs, prefix / "lib"});
  }
}

std::string cargo_settings(const os::environment& env) {
  const fs::path cargo =
      env.contains("CARGO_HOME") ? fs::path(env.at("CARGO_HOME")) : home_in(env) / ".cargo";
  return os::read_or_empty(cargo / "config.toml", mib);
}

void add_stale_builds(const fs::path& target, const std::string& folder, int depth_left,
                      std::vector<std::string>& found) {
  const bool is_profile = os::exists(target / folder / ".fingerprint");
  for (const std::string& name : os::list_or_empty(target / folder)) {
    if (is_profile && !workspace::is_cargo_cache(target / folder / name))
      found.push_back(folder + name);
    if (!is_profile && depth_left > 0)
      add_stale_builds(target, cat(folder, name, "/"), depth_left - 1, found);
  }
}

/// `mvn install` writes there. The rest of the repository is downloads, which are worth sharing.
fs::path own_maven_group(const fs::path& home, const fs::path& checkout) {
  static const pattern others(
      R"((?s)<(parent|dependency|plugin)>.*?</(parent|dependency|plugin)>)");
  static const pattern group(R"(<groupId>\s*(\w[\w.-]*)\s*<)");
  const std::string pom = os::read_or_empty(checkout / "pom.xml", mib);
  const std::string own = others.replace_all(pom, "");
  std::string name(group.is_in(own) ? group.group_in(own) : group.group_in(pom));
  std::ranges::replace(name, '.', '/');
  return name.empty() ? "" : home / ".m2/repository" / name;
}

}  // namespace

fs::path home_in(const os::environment& env) {
  const result<fs::path> full = os::full_path(variable(env, "HOME"));
  return full && variable(env, "HOME").starts_with('/') ? *full : fs::path();
}

fs::path shared_cargo_target(const os::environment& env) {
  static const pattern setting(R"((?m)^\s*(?:build\.)?target-dir\s*=\s*["']([^"']+))");
  for (const char* name : {"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"}) {
    if (env.contains(name)) return env.at(name);
  }
  const std::string settings = cargo_settings(env);
  return setting.group_in(settings);
}

bool cargo_uses_sccache(const os::environment& env) {
  static const pattern setting(R"((?m)^\s*(?:build\.)?rustc-wrapper\s*=.*sccache)");
  for (const char* name : {"RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"}) {
    if (env.contains(name)) return env.at(name).ends_with("sccache");
  }
  return setting.is_in(cargo_settings(env));
}

std::vector<std::string> find_stale_builds(const fs::path& folder) {
  std::vector<std::string> found;
  // Vite would rename its cache, which an overlay refuses to a user who is not root.
  if (folder.filename() == "node_modules") return {".vite"};
  if (os::exists(folder / ".rustc_info.json") || folder.filename() == "target")
    add_stale_builds(folder, "", 2, found);
  return found;
}

bool is_python_environment(const fs::path& folder) {
  return os::exists(folder / "pyvenv.cfg") || os::exists(folder / "conda-meta");
}

std::set<fs::path> tool_folders(const os::environment& env) {
  const fs::path home = home_in(env);
  std::vector<fs::path> named = {home / "go", home / "snap"};
  for (const std::string& name : os::list_or_empty(home)) {
    if (name.starts_with('.')) named.push_back(home / name);
  }
  for (const char* outer : {".cache", ".config", ".local/share"}) {
    for (const std::string& name : os::list_or_empty(home / outer)) {
      if (!os::link_target(home / outer / name).empty()) named.push_back(home / outer / name);
    }
  }
  for (const auto& [name, content] : env) {
    if (name.ends_with("PWD") || !content.starts_with('/')) continue;
    named.emplace_back(name == "GOPATH" ? split(content, ':').front() : content);
  }
  std::set<fs::path> folders;
  for (const fs::path& each : named) {
    std::error_code ignored;
    if (!each.is_absolute() || !fs::is_directory(each, ignored)) continue;
    if (const auto full = os::full_path(each); full && !os::is_within(home, *full))
      folders.insert(*full);
  }
  return folders;
}

std::set<fs::path> find_install_folders(const os::environment& env, const fs::path& checkout) {
  std::vector<fs::path> found = {variable(env, "VIRTUAL_ENV"), variable(env, "CONDA_PREFIX")};
  const std::string path = variable(env, "PATH");
  for (const fs::path each : split(path, ':'))
    add_from_path(each.has_filename() ? each : each.parent_path(), found);
  const fs::path home = home_in(env);
  // A tool makes these when it first needs them, and an overlay needs them beforehand.
  for (const fs::path& each : {home / ".local/lib", home / ".local/bin", shared_cargo_target(env),
                               own_maven_group(home, checkout)}) {
    if (each.is_absolute() && os::exists(home) && os::make_folders(each)) found.push_back(each);
  }
  std::set<fs::path> folders;
  for (const fs::path& each : found) {
    if (!each.is_absolute() || ::access((each / ".").c_str(), W_OK) != 0) continue;
    if (const result<fs::path> full = os::full_path(each)) folders.insert(*full);
  }
  // A folder sorts just before all that is in it.
  fs::path outer;
  std::erase_if(folders, [&](const fs::path& each) {
    if (!outer.empty() && os::is_within(each, outer)) return true;
    outer = each;
    return false;
  });
  return folders;
}

}  // namespace stet::worker
