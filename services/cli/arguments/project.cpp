#include "services/cli/arguments/project.hpp"

#include "base/text.hpp"

namespace stet::cli {
namespace {

/// The folders from here up to the nearest stet.yaml, or the root of the repository.
result<std::vector<fs::path>> folders_upwards() {
  std::vector<fs::path> all = {STET_TRY(os::full_path("."))};
  while (all.back().has_relative_path() && !os::exists(all.back() / ".git") &&
         !os::exists(all.back() / "stet.yaml"))
    all.push_back(all.back().parent_path());
  return all;
}

}  // namespace

result<std::string> find_project_workflow() {
  const std::vector<fs::path> folders = STET_TRY(folders_upwards());
  for (const fs::path& each : folders) {
    if (os::exists(each / "stet.yaml"))
      return (each / "stet.yaml").lexically_relative(folders.front()).native();
  }
  return invalid("this project has no stet.yaml; write one with `stet init --agent AGENT`");
}

result<std::string> resolve_run(client::client& api, const std::string& id) {
  constexpr int most_pages = 50;
  if (!id.empty()) return id;
  const std::vector<fs::path> folders = STET_TRY(folders_upwards());
  v1::ListRequest request;
  request.set_without_children(true);
  for (int pages = 0; pages < most_pages; ++pages) {
    request.set_page_size(pages == 0 ? 20 : 1000);
    const auto page = STET_TRY(api.call<v1::ListResponse>(request));
    for (const v1::Run& run : page.runs()) {
      // A merge queue starts these by itself.
      if (run.is_verification() && run.id().starts_with("land-")) continue;
      if (std::ranges::count(folders, fs::path(run.folder())) > 0) return run.id();
    }
    if (page.next_page().empty()) break;
    request.set_page(page.next_page());
  }
  return fail(errc::not_found,
              "no run has been started on this folder lately; name one from `stet list`");
}

}  // namespace stet::cli
