#include "services/worker/command_adapter.hpp"

#include "base/text.hpp"
#include "services/workspace/git.hpp"

namespace stet::worker {
namespace {

command bare_command(const job& of) {
  const v1::AttemptId& attempt = of.assignment.attempt();
  os::environment env = of.shop.terms().env;
  workspace::forget_repository(env);
  env.erase("STET_TOKEN");
  env["PATH"] =
      cat(of.shop.bin().native(), ":", env.contains("PATH") ? env["PATH"] : "/usr/bin:/bin");
  env["PWD"] = of.workspace;
  // Whatever repository Stet's own folder lies in is none of the task's business.
  env["GIT_CEILING_DIRECTORIES"] = of.workspace.parent_path();
  env["STET_RUN"] = attempt.run();
  env["STET_FILES"] = files_folder(of);
  return {.env = std::move(env),
          .folder = of.workspace,
          .deadline = of.deadline,
          .lock = of.shop.lock()};
}

result<std::string> attach_files(const job& of) {
  const std::uint64_t most = of.shop.terms().server.bounds().value;
  std::string prompt = of.brief.prompt();
  for (const std::string& path : of.brief.read()) {
    const fs::path file = STET_TRY(os::full_path(of.workspace / path));
    if (!file.native().starts_with(of.workspace.native() + "/") ||
        !workspace::stamp_of(file).is_file()) {
      return invalid("its `read` names `", path, "`, which is not a file in the workspace");
    }
    prompt += cat(prompt.empty() ? "" : "\n\n", "<file path=\"", path, "\">\n",
                  STET_TRY(os::read_file(file, most)), "\n</file>\n");
    if (prompt.size() > most)
      return over_limit("its prompt with the files of `read`", "value", most);
  }
  return prompt;
}

}  // namespace

fs::path files_folder(const job& of) { return of.scratch / "files"; }

command setup_command(const job& of) {
  command made = bare_command(of);
  made.arguments = {"sh", "-c", of.assignment.checkout().setup()};
  return made;
}

result<command> task_command(const job& of) {
  if (of.brief.command().empty()) {
    return invalid("it has no `run`: its role is `external`, and its queue is for another program");
  }
  const v1::AttemptId& attempt = of.assignment.attempt();
  const fs::path input = of.scratch / "input.json";
  const fs::path artifacts = of.scratch / "artifacts";
  STET_TRY(os::write_file(input, of.brief.input_json().empty() ? "{}" : of.brief.input_json()));
  STET_TRY(os::make_folders(artifacts));

  command made = bare_command(of);
  made.arguments.assign(of.brief.command().begin(), of.brief.command().end());
  made.input = STET_TRY(attach_files(of));
  for (const auto& setting : of.brief.env()) made.env[setting.name()] = setting.value();
  made.env["STET_TASK"] = attempt.task();
  made.env["STET_VISIT"] = cat(attempt.visit());
  made.env["STET_ATTEMPT"] = cat(attempt.attempt());
  made.env["STET_KEY"] = of.assignment.key();
  made.env["STET_NONCE"] = of.assignment.nonce();
  made.env["STET_INPUT"] = input;
  made.env["STET_ARTIFACTS"] = artifacts;
  made.env["STET_SERVER"] = of.shop.terms().server.url();
  made.env["STET_TOKEN"] = of.assignment.token();
  return made;
}

}  // namespace stet::worker
