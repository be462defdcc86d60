#include "services/worker/attempt/task_context.hpp"

#include "core/value/json.hpp"
#include "services/worker/secrets/credentials.hpp"

namespace stet::worker {
namespace {

command bare_command(const task_context& task) {
  const v1::AttemptId& attempt = task.assignment.attempt();
  os::environment env = task.work_dir.config().env;
  workspace::erase_repository_variables(env);
  for (const char* name : {"STET_AGENT", "STET_TERMINAL", "STET_SECRETS"}) env.erase(name);
  client::credentials{.authorities = task.server().caller().authorities}.write_to(env);
  for (const std::string& name : task.assignment.checkout().secrets()) env.erase(name);
  env["PATH"] =
      cat(task.work_dir.bin().native(), ":", env.contains("PATH") ? env["PATH"] : "/usr/bin:/bin");
  env["PWD"] = task.workspace;
  // Whatever repository Stet's own folder lies in is none of the task's business.
  env["GIT_CEILING_DIRECTORIES"] = task.workspace.parent_path();
  env["GIT_EDITOR"] = env["GIT_SEQUENCE_EDITOR"] = "true";
  env["STET_RUN"] = attempt.run();
  env["STET_FILES"] = files_folder(task);
  return {.env = std::move(env),
          .folder = task.workspace,
          .deadline = task.deadline,
          .lock = task.work_dir.lock(),
          .masked = mask_for(task)};
}

result<std::string> read_attachment(const task_context& task, const std::string& path,
                                    std::uint64_t most) {
  const fs::path file = STET_TRY(os::full_path(task.workspace / path));
  if (!file.native().starts_with(task.workspace.native() + "/") ||
      !workspace::stamp_of(file).is_file())
    return invalid("its `read` names `", path, "`, which is not a file in the workspace");
  return os::read_file(file, most);
}

value with_part(const value& whole, std::span<const std::string> path, const value& part) {
  if (path.empty()) return part;
  if (whole.items() != nullptr) {
    value::list items = *whole.items();
    const std::size_t at = number_in<std::size_t>(path.front()).value_or(SIZE_MAX);
    if (at < items.size()) items[at] = with_part(items[at], path.subspan(1), part);
    return items;
  }
  value::map fields = whole.fields_or_none();
  fields[path.front()] = with_part(whole[path.front()], path.subspan(1), part);
  return fields;
}

/// Puts the brief's secrets in their variables, and gives the input with the rest in place.
result<std::string> fill_secrets(const task_context& task, os::environment& env) {
  const os::environment known = secrets_of(task);
  std::string input = task.brief.input_json().empty() ? "{}" : task.brief.input_json();
  for (const v1::Brief::Secret& wanted : task.brief.secrets()) {
    const auto found = known.find(wanted.name());
    if (found == known.end()) {
      return unequipped(
          "its worker has no secret `", wanted.name(), "`; set that variable for the worker",
          task.server().local() != nullptr ? "" : cat(", and pass --secret ", wanted.name()));
    }
    if (wanted.variable().empty()) {
      const std::vector path(wanted.path().begin(), wanted.path().end());
      input = to_json(with_part(STET_TRY(parse_json(input)), path, valid_utf8(found->second)));
    } else {
      env[wanted.variable()] = found->second;
    }
  }
  return input;
}

/// So that `stet`, run by the task, can mask them in what it sends.
std::vector<std::string> variables_with_secrets(const task_context& task,
                                                const os::environment& env) {
  const os::environment secrets = secrets_of(task);
  std::vector<std::string> names;
  for (const auto& [name, content] : env) {
    if (std::ranges::count(std::views::values(secrets), content) > 0) names.push_back(name);
  }
  return names;
}

}  // namespace

os::environment secrets_of(const task_context& task, bool only_given) {
  const settings& config = task.work_dir.config();
  os::environment found;
  const auto add = [&](const std::string& name, std::size_t shortest) {
    for (const os::environment* source : {&config.secrets, &config.env}) {
      if (source->contains(name) && source->at(name).size() >= shortest)
        found.emplace(name, source->at(name));
    }
  };
  for (const std::string& name : task.assignment.checkout().secrets()) {
    if (!only_given || std::ranges::count(task.brief.secrets(), name, &v1::Brief::Secret::name) > 0)
      add(name, 1);
  }
  add(task.key_variable, shortest_key);
  return found;
}

os::environment credentials_of(const task_context& task) {
  const settings& config = task.work_dir.config();
  os::environment all = config.credentials;
  all.insert(config.secrets.begin(), config.secrets.end());
  if (const auto key = config.env.find(task.key_variable); key != config.env.end())
    all.insert(*key);
  if (const fs::path& file = config.server.caller().token_file; !file.empty()) {
    if (const auto token = os::read_file(file, 16 * kib)) all["STET_TOKEN"] = trim(*token);
  }
  return all;
}

mask mask_for(const task_context& task) {
  mask made(secrets_of(task));
  add_credentials(made, credentials_of(task));
  // It dies with the attempt, which spares every command the search for its other spellings.
  made.add_after("", task.assignment.token());
  return made;
}

result<std::string> prompt_of(const task_context& task) {
  const std::uint64_t most = task.server().bounds().value;
  std::string prompt = task.brief.prompt();
  std::uint64_t bytes = prompt.size();
  value::map files;
  for (const std::string& path : task.brief.read()) {
    const std::string content = STET_TRY(read_attachment(task, path, most));
    bytes += content.size();
    if (bytes > most) return over_limit("its prompt with the files of `read`", "value", most);
    if (task.brief.is_question()) {
      files[path] = valid_utf8(content);
    } else {
      prompt +=
          cat(prompt.empty() ? "" : "\n\n", "<file path=\"", path, "\">\n", content, "\n</file>\n");
    }
  }
  return files.empty() ? prompt
                       : to_json(with_part(STET_TRY(parse_json(prompt)),
                                           std::vector<std::string>{"files"}, files));
}

command setup_command(const task_context& task) {
  command made = bare_command(task);
  made.arguments = {"sh", "-c", task.assignment.checkout().setup()};
  made.is_setup = true;
  return made;
}

result<command> task_command(const task_context& task) {
  const v1::AttemptId& attempt = task.assignment.attempt();

  command made = bare_command(task);
  if (const auto key = task.work_dir.config().secrets.find(task.key_variable);
      key != task.work_dir.config().secrets.end())
    made.env.insert(*key);
  for (const auto& setting : task.brief.env()) made.env[setting.name()] = setting.value();
  STET_TRY(os::write_file(input_file(task), STET_TRY(fill_secrets(task, made.env)), 0600));
  if (const std::vector<std::string> names = variables_with_secrets(task, made.env); !names.empty())
    made.env["STET_SECRETS"] = join(names, " ");
  // A result from Go's cache was made by another attempt, and would be refused as stale.
  if (std::ranges::count(task.assignment.checkout().formats(), "go-test") > 0)
    made.env["GOFLAGS"] = trim(made.env["GOFLAGS"] + " -count=1");
  made.env["STET_TASK"] = attempt.task();
  made.env["STET_VISIT"] = cat(attempt.visit());
  made.env["STET_ATTEMPT"] = cat(attempt.attempt());
  made.env["STET_KEY"] = task.assignment.key();
  made.env["STET_NONCE"] = task.assignment.nonce();
  made.env["STET_INPUT"] = input_file(task);
  made.env["STET_ARTIFACTS"] = artifacts_folder(task);
  made.env["STET_SERVER"] = task.server().url_for_tasks();
  // The code under test could otherwise mail the hidden files to its author.
  made.env["STET_TOKEN"] =
      task.assignment.checkout().hidden_trees().empty() ? task.assignment.token() : "none";
  return made;
}

}  // namespace stet::worker
