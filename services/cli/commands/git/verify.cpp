// `stet verify`: a branch or the working tree, judged by its base's workflow with no agent.

#include <fcntl.h>

#include "core/subject/glob.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/inspection/record.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/workspace/repository.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {
namespace {

struct verify_options : start_options {
  std::string revision;
  std::string base;
  std::string summary;
};

/// The commits of a repository as folders, each written once.
class checked_out_commits {
 public:
  checked_out_commits(const workspace::repository& home, fs::path scratch)
      : home_(home), scratch_(std::move(scratch)) {}

  result<fs::path> folder_of(const std::string& commit) const {
    if (!os::exists(scratch_ / commit)) STET_TRY(home_.check_out(commit, scratch_ / commit));
    return scratch_ / commit;
  }

  /// Stores what a commit has in a folder of the repository, and gives its tree.
  result<std::string> send(client::client& api, const std::string& commit,
                           const fs::path& inside) const {
    const fs::path root = STET_TRY(folder_of(commit));
    const fs::path folder = STET_TRY(os::full_path(root / inside));
    if (folder != STET_TRY(os::full_path(root)) / inside && !inside.empty())
      return invalid("the workspace ", plain_line(inside.native()), " is a link in ", commit);
    STET_TRY(os::make_folders(folder));
    return workspace::send_folder(api, folder);
  }

 private:
  const workspace::repository& home_;
  const fs::path scratch_;
};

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

result<std::string> request_for(const workspace::repository& home, const std::string& from,
                                const std::string& to) {
  const std::string titles =
      STET_TRY(home.git().run({"log", "--no-show-signature", "--reverse", "--no-merges", "-50",
                               "--format=%s", cat(from, "..", to)}));
  return trim(titles).empty() ? "The changes in the working tree" : valid_utf8(trim(titles));
}

status write_summary(client::client& api, const verify_options& options, const std::string& run) {
  const std::string file =
      options.summary.empty() ? os::env("GITHUB_STEP_SUMMARY").value_or("") : options.summary;
  if (file.empty()) return {};
  const std::string record = STET_TRY(task_record(api, STET_TRY(get_run(api, run))));
  return os::write_all(STET_TRY(os::open(file, O_WRONLY | O_CREAT | O_APPEND)).get(), record, file);
}

result<int> verify_command(const verify_options& given) {
  const auto home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
  const std::string tip = STET_TRY(home.commit_named(given.base));
  const std::string head =
      STET_TRY(home.commit_named(given.revision.empty() ? "HEAD" : given.revision));
  const std::string parting = STET_TRY(home.merge_base(tip, head));
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make());
  const checked_out_commits commits(home, scratch.path());

  // The terms are today's, so that a branch gains nothing by starting from an old commit.
  const fs::path terms = STET_TRY(commits.folder_of(tip));
  const fs::path beside =
      STET_TRY(find_workflow_folder(terms, fs::path(home.prefix()).parent_path(), given.base));
  verify_options options = given;
  options.file = terms / beside / "stet.yaml";
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  const workflow::model& flow = *loaded->model;
  const fs::path inside =
      subject::tidy_path((beside / flow.workspace.value_or("")).lexically_normal().native());
  if (!flow.workspace || fs::path(*flow.workspace).is_absolute() ||
      inside.native().starts_with(".."))
    return invalid("the stet.yaml of `", plain_line(given.base),
                   "` needs a `workspace` inside the repository, such as `.`");
  options.workspace = STET_TRY(os::full_path(home.top() / inside));
  if (flow.input_schemas.contains("request") && options.inputs_file.empty())
    options.inputs.insert(options.inputs.begin(),
                          "request=" + STET_TRY(request_for(home, parting, head)));

  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(start_run(api, [&]() -> result<v1::StartRequest> {
    v1::StartRequest request =
        STET_TRY(prepare_verification(api, options, *loaded, home.top() / beside));
    request.set_base(STET_TRY(commits.send(api, parting, inside)));
    if (!given.revision.empty()) request.set_proposal(STET_TRY(commits.send(api, head, inside)));
    request.mutable_source()->set_commit(parting);
    return request;
  }));
  STET_TRY(os::remove_tree(scratch.path()));
  const int code = STET_TRY(follow_or_detach(api, options, run, 0, involvement_of(api, options)));
  STET_TRY(write_summary(api, options, run.id()));
  return code;
}

}  // namespace

void add_verify(const syntax& stet) {
  const auto verify =
      stet.add("verify", "Judge a branch or the working tree against its base, with no agent",
               verify_command);
  verify.text("REV", "", verify->revision, "A branch or a commit (the working tree)");
  verify
      .text("--base", "REF", verify->base,
            "The branch that it is for, whose stet.yaml sets the terms")
      .required();
  verify.text("--summary", "FILE", verify->summary,
              "Add the run's record to this file ($GITHUB_STEP_SUMMARY)");
  add_input_flags(verify, *verify);
  verify.text("--id", "ID", verify->id, "The run's id; the same request again attaches to it");
  verify.flag("--work", verify->work, "On a shared server, also be the run's worker");
  add_worker_flags(verify, *verify);
}

}  // namespace stet::cli
