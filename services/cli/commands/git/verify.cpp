// `stet verify`: a branch or the working tree, judged by its base's workflow with no agent.

#include <fcntl.h>

#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/verification_request.hpp"
#include "services/cli/commands/inspection/record.hpp"

namespace stet::cli {
namespace {

struct verify_options : start_options {
  std::string revision;
  std::string base;
  std::string summary;
};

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

result<int> verify_command(const verify_options& options) {
  const auto home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
  const std::string tip = STET_TRY(home.commit_named(options.base));
  const std::string head =
      STET_TRY(home.commit_named(options.revision.empty() ? "HEAD" : options.revision));
  const std::string parting = STET_TRY(home.merge_base(tip, head));
  // The terms are today's, so that a branch gains nothing by starting from an old commit.
  const verification_plan plan{tip,
                               options.base,
                               parting,
                               options.revision.empty() ? "" : head,
                               {{"request", STET_TRY(request_for(home, parting, head))}}};
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run =
      STET_TRY(start_run(api, [&] { return prepare_verification(api, options, home, plan); }));
  const int code = STET_TRY(follow_or_detach(api, options, run, 0, involvement_of(api, options)));
  if (!options.detach) STET_TRY(write_summary(api, options, run.id()));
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
  const argument summary = verify.text("--summary", "FILE", verify->summary,
                                       "Add the run's record to this file ($GITHUB_STEP_SUMMARY)");
  verify.flag("--detach", verify->detach, "Print the run's id and return at once")
      .excludes(summary);
  add_input_flags(verify, *verify);
  verify.text("--id", "ID", verify->id, "The run's id; the same request again attaches to it");
  verify.flag("--work", verify->work, "On a shared server, also be the run's worker");
  add_worker_flags(verify, *verify);
}

}  // namespace stet::cli
