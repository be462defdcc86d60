#include "services/cli/start/preflight.hpp"

#include "core/analysis/check.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/worker/adapters/adapter.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::cli {
namespace {

using role_in_use = std::pair<const workflow::role*, const workflow::task_settings*>;

/// Each role once, and none whose tasks this worker would never be given.
std::vector<role_in_use> roles_in_use(const workflow::model& flow, const v1::Worker& serves) {
  std::vector<role_in_use> all;
  const auto add = [&](const workflow::role& role, const workflow::task_settings& settings) {
    if ((role.is_model() || role.is_terminal()) &&
        lacking(settings.capabilities, serves.offers()).empty() &&
        std::ranges::count(all, &role, &role_in_use::first) == 0)
      all.emplace_back(&role, &settings);
  };
  for (const workflow::task* task : flow.all_tasks()) {
    add(*task->role, task->settings);
    if (!task->plans) continue;
    for (const std::string& name : task->plans->roles)
      add(flow.roles.at(name), flow.roles.at(name).defaults);
  }
  return all;
}

status check_role(const role_in_use& used, const worker::settings& terms) {
  const auto& [role, settings] = used;
  os::environment env = terms.env;
  env.insert(terms.secrets.begin(), terms.secrets.end());
  for (const auto& [name, secret] : settings->secrets) {
    if (env.contains(secret)) env[name] = env[secret];
  }
  // What these hold is known only once the task is queued.
  for (const std::string& name : workflow::names_in(settings->env)) env.emplace(name, "set");
  const worker::adapter* adapter = worker::adapter_for(role->use);
  return adapter != nullptr ? adapter->check(role->with, env) : status();
}

status check_agents(const formats::loaded_workflow& loaded, const worker::settings& terms) {
  std::vector<const workflow::model*> family = {loaded.model.get()};
  for (const auto& [path, child] : loaded.children) family.push_back(child.get());
  std::set<std::string> faults;
  for (const workflow::model* flow : family) {
    for (const role_in_use& used : roles_in_use(*flow, terms.serves)) {
      if (const status ready = check_role(used, terms); !ready)
        faults.insert(
            cat("the role `", used.first->name, "` cannot work: ", ready.failure().message));
    }
  }
  return faults.empty() ? status() : fail(errc::failed_precondition, join(faults, "\n"));
}

}  // namespace

void warn_of_findings(const formats::loaded_workflow& loaded) {
  constexpr std::size_t most = 5;
  const analysis::findings all = analysis::check(*loaded.model, loaded.children);
  for (const analysis::finding& each : std::views::take(all, most)) {
    print_progress(plain_line(cat("stet: warning: ", loaded.texts.at(each.at.file).name, ":",
                                  each.at.line, ":", each.at.column, ": ", each.message)) +
                   "\n");
  }
  if (all.size() > most) print_warning("`stet check` shows ", all.size() - most, " more");
}

status preflight(const client::client& api, const follow_options& options,
                 const formats::loaded_workflow& loaded) {
  warn_of_findings(loaded);
  if (api.server().local() == nullptr && !options.work) return {};
  const worker::settings terms = STET_TRY(worker_settings(api.server(), options));
  STET_TRY(check_agents(loaded, terms));
  if (const status hides = loaded.model->hidden.empty() ? status() : worker::check_can_hide();
      !hides)
    return fail(errc::failed_precondition, hides.failure().message);
  for (const std::string& name : loaded.model->secrets) {
    if (!terms.secrets.contains(name) && !terms.env.contains(name))
      print_warning("this worker has no secret `", name,
                    "`, so it cannot run a task that names it");
  }
  return {};
}

}  // namespace stet::cli
