#include "services/cli/commands/git/verification_request.hpp"

#include "core/subject/glob.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/checked_out_commits.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {
namespace {

/// The nearest folder with a stet.yaml, from `inside` upwards.
result<fs::path> find_workflow_folder(const fs::path& root, fs::path inside,
                                      const std::string& base) {
  for (; !os::exists(root / inside / "stet.yaml"); inside = inside.parent_path()) {
    if (inside.empty())
      return invalid("`", plain_line(base),
                     "` has no stet.yaml, and a branch cannot set its own terms; commit one there, "
                     "from `stet init`");
  }
  return inside;
}

}  // namespace

result<v1::StartRequest> prepare_verification(client::client& api, start_options options,
                                              const workspace::repository& home,
                                              const verification_plan& plan) {
  auto commits = STET_TRY(checked_out_commits::of(home));
  const fs::path terms = STET_TRY(commits.folder_of(plan.terms));
  const fs::path beside =
      STET_TRY(find_workflow_folder(terms, fs::path(home.prefix()).parent_path(), plan.terms_name));
  options.file = terms / beside / "stet.yaml";
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return invalid("mend the stet.yaml of `", plain_line(plan.terms_name), "`");
  const workflow::model& flow = *loaded->model;
  const fs::path named = (beside / flow.workspace.value_or("")).lexically_normal();
  if (!flow.workspace || named.is_absolute() || named.native().starts_with(".."))
    return invalid("the stet.yaml of `", plain_line(plan.terms_name),
                   "` needs a `workspace` inside the repository, such as `.`");
  const fs::path inside = subject::tidy_path(named.native());
  for (const auto& [name, content] : plan.inputs) {
    if (flow.input_schemas.contains(name) && options.inputs_file.empty())
      options.inputs.insert(options.inputs.begin(), cat(name, "=", to_text(content)));
  }

  v1::StartRequest request = STET_TRY(begin_request(api, options, flow));
  // Git has never had hidden tests, so they lie beside the user's own copy of the workflow.
  const workspace::hidden_folders hidden =
      STET_TRY(workspace::send_hidden(api, home.top() / beside, flow));
  const fs::path folder = STET_TRY(os::full_path(home.top() / inside));
  // The commit with the terms is on disk already, so the others are sent as differences from it.
  STET_TRY(commits.send(api, plan.terms, inside));
  if (plan.proposal.empty()) {
    STET_TRY(workspace::send_base(api, folder, flow, hidden, request));
    request.set_proposal(request.base());
  } else {
    // It finds what the tasks can borrow.
    if (os::exists(folder))
      STET_TRY(workspace::scan_workspace(api, folder, flow, hidden, *request.mutable_source()));
    request.set_proposal(STET_TRY(commits.send(api, plan.proposal, inside)));
  }
  request.set_base(STET_TRY(commits.send(api, plan.base, inside)));
  request.mutable_source()->set_commit(plan.base);
  std::tie(*request.mutable_definition_digest(), *request.mutable_files()) =
      STET_TRY(send_all(api, terms / beside, *loaded, hidden));
  return request;
}

}  // namespace stet::cli
