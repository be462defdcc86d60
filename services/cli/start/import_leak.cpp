#include "base/text.hpp"
#include "os/system.hpp"
#include "services/cli/start/preflight.hpp"
#include "services/workspace/scan.hpp"

namespace stet::cli {
namespace {

/// The Python environments in use: an active one, and whichever holds the first `python3` on PATH.
std::vector<fs::path> python_prefixes() {
  std::vector<fs::path> prefixes;
  if (const auto active = os::env("VIRTUAL_ENV")) prefixes.emplace_back(*active);
  const std::string path = os::env("PATH").value_or("");
  for (const fs::path folder : split(path, ':')) {
    if (!os::exists(folder / "python3")) continue;
    prefixes.push_back(folder.parent_path());
    break;
  }
  return prefixes;
}

bool mentions_folder(const std::string& text, const fs::path& folder) {
  return std::ranges::any_of(std::string_view("/\n:'\""), [&](char next) {
    return (text + "\n").find(folder.native() + next) != std::string::npos;
  });
}

}  // namespace

std::optional<std::string> find_import_leak(const fs::path& workspace) {
  for (const char* variable : {"PYTHONPATH", "NODE_PATH"}) {
    if (mentions_folder(os::env(variable).value_or(""), workspace)) return variable;
  }
  for (const fs::path& prefix : python_prefixes()) {
    for (const char* glob :
         {"lib/python*/site-packages/*.pth", "lib/python*/site-packages/__editable__*.py"}) {
      const auto files = workspace::find_files(prefix, glob);
      for (const workspace::folder_item& file :
           files ? *files : std::vector<workspace::folder_item>()) {
        const result<std::string> text = os::read_file(prefix / file.path, mib);
        if (text && mentions_folder(*text, workspace))
          return cat("the editable install ", (prefix / file.path).native());
      }
    }
  }
  return std::nullopt;
}

}  // namespace stet::cli
