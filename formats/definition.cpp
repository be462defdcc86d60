#include "formats/definition.hpp"

#include <algorithm>
#include <deque>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/team/policy.hpp"
#include "core/value/json.hpp"
#include "formats/yaml.hpp"

namespace stet::formats {
namespace {

using pinned_files = google::protobuf::RepeatedPtrField<v1::Definition::File>;

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// One name for each file, however it is reached, so that a workflow can name itself.
std::string path_from(const std::string& folder, const std::string& name) {
  if (name.starts_with('/')) return name;
  std::vector<std::string_view> steps;
  const std::string whole = folder + name;
  for (const std::string_view step : split(whole, '/')) {
    if (step == ".." && !steps.empty() && steps.back() != "..") {
      steps.pop_back();
    } else if (step != "." && !step.empty()) {
      steps.push_back(step);
    }
  }
  return (whole.starts_with('/') ? "/" : "") + join(steps, "/");
}

/// The first of a definition's files, for as long as they live. They must not be empty.
input_file first_of(const pinned_files& files) {
  const auto find = [&files](const std::string& name) -> result<std::string> {
    const auto found = std::ranges::find(files, name, &v1::Definition::File::path);
    if (found == files.end()) return invalid("the definition lacks the file ", name, "; add it");
    return found->text();
  };
  return {files[0].path(), files[0].text(), find};
}

class loader {
 public:
  loader(const limits& bounds, std::vector<workflow::problem>& problems)
      : bounds_(bounds), problems_(problems) {}

  /// Parses a file. It, and each file that it comes to name, goes into `pinned`.
  workflow::parsed_file open(const input_file& first, pinned_files& pinned) {
    const std::string name = valid_utf8(first.path.substr(folder_of(first.path).size()));
    pin(pinned, name, first.text);
    return open(first, pinned, name);
  }

  /// The same for a file that is pinned already, under `path`.
  workflow::parsed_file open(const input_file& first, pinned_files& pinned,
                             const std::string& path) {
    const std::string folder = folder_of(path);
    const auto pinned_name = [folder](const std::string& name) {
      return folder.empty() ? name : path_from(folder, name);
    };
    const auto text_of = [=, this, &first, &pinned](const std::string& name) {
      return take(first, pinned, pinned_name(name));
    };
    const auto document_of = [=, this,
                              &first](const std::string& name) -> result<workflow::node_ptr> {
      return parse(shown_name(first, pinned_name(name)), STET_TRY(text_of(name)));
    };
    const auto locate = [=, this, &first, &pinned](const std::string& name) -> result<std::string> {
      STET_TRY(take(first, pinned, path_from(folder, name)));
      return path_from(folder, name);
    };
    const std::string& text = std::ranges::find(pinned, path, &v1::Definition::File::path)->text();
    return {parse(shown_name(first, path), text), text_of, document_of, locate,
            std::bind_front(path_from, folder)};
  }

  /// The nodes live as long as the loader, since the checker comes back to them.
  workflow::node_ptr parse(const std::string& name, const std::string& text) {
    shown_.push_back({name, text});
    return documents_.emplace_back(read_yaml(text, bounds_, problems_, shown_.size() - 1));
  }

  /// Whether every file that was named has been found and parsed to its end.
  bool has_read_all() const {
    return files_lacking_ == 0 && std::ranges::count(documents_, workflow::node_ptr()) == 0;
  }

  std::vector<named_text> take_texts() { return std::move(shown_); }
  error describe() { return describe_problems(shown_, problems_); }

 private:
  static std::string shown_name(const input_file& first, const std::string& path) {
    return path.starts_with('/') ? path : folder_of(first.path) + path;
  }

  void pin(pinned_files& pinned, const std::string& name, const std::string& text) {
    v1::Definition::File& file = *pinned.Add();
    file.set_path(name);
    file.set_text(text);
    bytes_ += text.size();
  }

  result<std::string> take(const input_file& first, pinned_files& pinned, const std::string& name) {
    ++files_lacking_;
    const auto known = std::ranges::find(pinned, name, &v1::Definition::File::path);
    std::string text = known != pinned.end() ? known->text() : STET_TRY(first.beside(name));
    // Each use of a file takes memory anew.
    if (known != pinned.end()) bytes_ += text.size();
    if (bytes_ + (known != pinned.end() ? 0 : text.size()) > bounds_.workflow)
      return over_limit("with this file, the workflow", "workflow", bounds_.workflow);
    if (!is_utf8(text)) return invalid(name, " is not UTF-8 text; save it as UTF-8");
    if (known == pinned.end()) pin(pinned, name, text);
    --files_lacking_;
    return text;
  }

  const limits& bounds_;
  std::vector<workflow::problem>& problems_;
  std::vector<named_text> shown_;
  std::vector<workflow::node_ptr> documents_;
  std::uint64_t bytes_ = 0;
  std::size_t files_lacking_ = 0;
};

using family = workflow::by_name<std::shared_ptr<workflow::model>>;

/// Reads the first file, and every workflow that can be reached from it. What is `added` is for the
/// one at `entry`. A workflow that yields no model is null.
family read_family(loader& files, const input_file& first, pinned_files& pinned,
                   const std::string& entry, const workflow::additions& added,
                   std::vector<workflow::problem>& problems) {
  family all;
  const workflow::parsed_file own = files.open(first, pinned);
  std::deque<std::pair<std::string, bool>> unread = {{pinned[0].path(), false}};
  std::set<std::string> priced;
  for (; !unread.empty(); unread.pop_front()) {
    const auto [path, must_be_priced] = unread.front();
    // A `usd` limit may cover a file only on the second way to it, so it is read once more.
    const bool is_newly_covered = must_be_priced && priced.insert(path).second;
    if (all.contains(path) && !(is_newly_covered && problems.empty() && !added.is_stored)) continue;
    const bool is_own = path == pinned[0].path();
    const workflow::parsed_file file = is_own ? own : files.open(first, pinned, path);
    workflow::additions more =
        path == entry || (entry.empty() && is_own) ? added : workflow::additions();
    more.must_be_priced = must_be_priced;
    more.is_stored = added.is_stored;
    const auto made = all[path] = file.document ? workflow::read(file, more, problems) : nullptr;
    if (!made) continue;
    made->entry = path;
    for (const workflow::call& each : made->calls)
      unread.emplace_back(each.file, must_be_priced || made->limits_money());
  }
  return all;
}

void gather_requirements(const family& all, const std::string& file, std::set<std::string>& seen,
                         std::set<workflow::requirement>& required) {
  if (!seen.insert(file).second) return;
  for (const workflow::task* task : all.at(file)->all_tasks()) {
    if (task->optional) continue;
    if (!task->child.empty()) gather_requirements(all, task->child, seen, required);
    if (!task->settings.capabilities.empty())
      required.insert({task->role->queue, task->role->external, task->settings.capabilities});
  }
}

void check_can_hide(const workflow::model& flow, std::vector<workflow::problem>& problems) {
  for (const auto& [name, role] : flow.roles) {
    if (role.external || (role.edits && role.is_terminal()))
      problems.push_back({flow.initial->at,
                          cat("no file can be hidden from the role `", name, "`, which has `use: ",
                              role.use, "`; give it another `use`, or leave `hidden` out")});
  }
}

bool has_effects(const family& all, const std::string& file, std::set<std::string>& seen) {
  return seen.insert(file).second &&
         std::ranges::any_of(std::views::values(all.at(file)->tasks),
                             [&](const workflow::task& each) {
                               return each.is_unrepeatable() ||
                                      (!each.child.empty() && has_effects(all, each.child, seen));
                             });
}

/// Each withholds the others' secrets too, since one worker may serve them all.
void check_family(const family& all, std::vector<workflow::problem>& problems) {
  std::set<std::string> secrets;
  std::set<std::string> model_keys;
  std::set<std::string> queues;
  workflow::by_name<v1::HiddenFolder> hidden;
  for (const auto& each : std::views::values(all)) {
    hidden.insert(each->hidden.begin(), each->hidden.end());
    secrets.insert(each->secrets.begin(), each->secrets.end());
    // A plan can give a task to a role that has none.
    for (const workflow::role& role : std::views::values(each->roles)) {
      if (!role.is_person()) queues.insert(role.queue);
      if (const std::string* key = role.with["key_env"].string()) model_keys.insert(*key);
    }
    for (const workflow::call& made : each->calls)
      workflow::check_call(made, *all.at(made.file), problems);
    for (workflow::task& task : std::views::values(each->tasks)) {
      std::set<std::string> seen;
      if (task.child.empty()) continue;
      gather_requirements(all, task.child, seen, task.required_below);
      task.has_effects_below = has_effects(all, task.child, seen = {});
    }
  }
  for (const auto& each : std::views::values(all)) {
    each->secrets = secrets;
    each->model_keys = model_keys;
    each->queues = queues;
    each->hidden = hidden;
    if (!hidden.empty()) check_can_hide(*each, problems);
  }
}

/// All that a workflow, and those that it can start, are made of.
void gather_parts(const family& all, const pinned_files& pinned, const std::string& file,
                  value::map& by_file) {
  if (by_file.contains(file)) return;
  const workflow::model& flow = *all.at(file);
  value::list parts = {flow.contract.digest};
  for (const v1::Definition::File& each : pinned) {
    if (each.path() == file) parts.emplace_back(digest_of(each.text()) + each.tree());
  }
  for (const workflow::role& each : std::views::values(flow.roles)) parts.push_back(each.written);
  for (const workflow::task& each : std::views::values(flow.tasks)) parts.push_back(each.written);
  by_file[file] = parts;
  for (const workflow::call& each : flow.calls) gather_parts(all, pinned, each.file, by_file);
}

/// To a fork, a task has changed if its child's workflow has.
void write_in_children(const family& all, const pinned_files& pinned) {
  std::map<std::string, value::map> parts;
  for (const auto& flow : std::views::values(all)) {
    for (const workflow::call& each : flow->calls)
      gather_parts(all, pinned, each.file, parts[each.file]);
  }
  std::map<std::string, std::string> digests;
  for (const auto& [file, each] : parts) digests[file] = digest_of(to_json(each));
  for (const auto& flow : std::views::values(all)) {
    for (workflow::task& task : std::views::values(flow->tasks)) {
      if (task.child.empty()) continue;
      task.child_digest = digests[task.child];
      task.written = value::list{task.written, task.child_digest};
    }
  }
}

enum class strictness : std::uint8_t {
  /// A user's own file: even a number that would lose its spelling is a problem.
  source,
  /// A definition that a client sends: any problem refuses it.
  submitted,
  /// A definition that was accepted once: its problems only set the models' `refusal`.
  stored,
};

struct load_request {
  const input_file& first;
  const input_file* amendment = nullptr;
  std::string entry;
  value::map plans;
  std::vector<std::string> limits;
  /// Gets the files that places are in.
  std::vector<named_text>* texts = nullptr;
  strictness checks = strictness::submitted;
};

result<family> load(const load_request& request, const limits& bounds, v1::Definition& definition,
                    std::vector<workflow::problem>& problems) {
  loader files(bounds, problems);
  std::optional<workflow::parsed_file> contract;
  if (request.amendment != nullptr)
    contract = files.open(*request.amendment, *definition.mutable_amendment());
  workflow::additions added{.amendment = contract ? &*contract : nullptr,
                            .limits = request.limits,
                            .is_stored = request.checks == strictness::stored};
  for (const auto& [task, plan] : request.plans)
    added.plans[task] = files.parse(task, to_json(plan));
  family all;
  const auto is_usable = [&] {
    return problems.empty() ||
           (added.is_stored && files.has_read_all() &&
            std::ranges::none_of(all, [](const auto& entry) { return entry.second == nullptr; }));
  };
  if (is_usable())
    all = read_family(files, request.first, *definition.mutable_files(), request.entry, added,
                      problems);
  if (is_usable()) check_family(all, problems);
  for (const auto& flow : std::views::values(all)) {
    if (flow && request.checks == strictness::source)
      problems.insert(problems.end(), flow->misspelt.begin(), flow->misspelt.end());
  }
  if (!is_usable()) return files.describe();
  if (!problems.empty()) {
    const error refusal = files.describe();
    for (const auto& flow : std::views::values(all)) flow->refusal = refusal;
  }
  if (request.texts != nullptr) *request.texts = files.take_texts();
  return all;
}

result<std::shared_ptr<workflow::model>> load_pinned(const v1::Definition& definition,
                                                     const limits& bounds, const value::map& plans,
                                                     strictness checks,
                                                     std::vector<workflow::problem>& problems) {
  if (definition.files().empty())
    return invalid("the definition has no files; the workflow file comes first");
  std::optional<input_file> amendment;
  if (!definition.amendment().empty()) amendment = first_of(definition.amendment());
  const input_file first = first_of(definition.files());
  const load_request request{.first = first,
                             .amendment = amendment ? &*amendment : nullptr,
                             .entry = definition.entry(),
                             .plans = plans,
                             .limits = {definition.limits().begin(), definition.limits().end()},
                             .checks = checks};
  v1::Definition again;
  const family all = STET_TRY(load(request, bounds, again, problems));
  write_in_children(all, definition.files());
  for (const auto& flow : std::views::values(all)) {
    for (const v1::HiddenFolder& sent : definition.hidden()) {
      if (flow->hidden.contains(sent.path())) flow->hidden[sent.path()] = sent;
    }
  }
  if (definition.entry().empty()) return all.at(again.files(0).path());
  const auto found = all.find(definition.entry());
  if (found == all.end()) return invalid("the definition's `entry` is no workflow that it runs");
  const auto pinned =
      std::ranges::find(definition.files(), definition.entry(), &v1::Definition::File::path);
  if (pinned != definition.files().end()) found->second->files_tree = pinned->tree();
  return found->second;
}

std::vector<std::string> messages_of(const std::vector<workflow::problem>& problems) {
  std::vector<std::string> messages(problems.size());
  std::ranges::transform(problems, messages.begin(), &workflow::problem::message);
  return messages;
}

/// Reads a definition again for each change to its run's plans.
struct plan_loader {
  std::shared_ptr<const v1::Definition> definition;
  limits bounds;

  void attach(workflow::model& flow, const value::map& adopted) const {
    flow.with_plans = [self = *this, adopted](const value::map& plans) {
      return self.load_plans(plans, adopted);
    };
    flow.with_stored_plans = [self = *this](const value::map& plans) {
      return self.load_plans(plans, plans);
    };
  }

  /// Refuses only for problems that the workflow and its `adopted` plans do not have by themselves.
  result<workflow_ptr> load_plans(const value::map& plans, value::map adopted) const {
    std::vector<workflow::problem> problems;
    const auto made = load_pinned(*definition, bounds, plans, strictness::stored, problems);
    std::erase_if(adopted, [&](const auto& entry) {
      return !plans.contains(entry.first) || plans.at(entry.first) != entry.second;
    });
    std::vector<workflow::problem> earlier;
    if (!problems.empty())
      best_effort(load_pinned(*definition, bounds, adopted, strictness::stored, earlier));
    // A planner is told what is wrong, and has no use for a place in a file.
    const std::vector<std::string> added = lacking(messages_of(problems), messages_of(earlier));
    if (!added.empty()) return invalid(join(std::views::take(added, 5), ". And "));
    if (!made) return made.failure();
    attach(**made, plans);
    return workflow_ptr(*made);
  }
};

result<workflow_ptr> load_unplanned(const v1::Definition& definition, const limits& bounds,
                                    strictness checks) {
  std::vector<workflow::problem> problems;
  const auto made = STET_TRY(load_pinned(definition, bounds, {}, checks, problems));
  if (std::ranges::any_of(made->tasks,
                          [](const auto& entry) { return entry.second.plans.has_value(); }))
    plan_loader{std::make_shared<const v1::Definition>(definition), bounds}.attach(*made, {});
  return workflow_ptr(made);
}

}  // namespace

result<loaded_workflow> load_workflow(const input_file& workflow, const limits& bounds,
                                      std::vector<workflow::problem>& problems) {
  loaded_workflow made;
  const family all =
      STET_TRY(load({.first = workflow, .texts = &made.texts, .checks = strictness::source}, bounds,
                    made.definition, problems));
  made.model = all.at(made.definition.files(0).path());
  for (const auto& each : std::views::values(all)) {
    for (const workflow::call& use : each->calls) made.children[use.file] = all.at(use.file);
  }
  return made;
}

result<v1::Definition> gather_amendment(const input_file& amendment, const limits& bounds) {
  v1::Definition made;
  std::vector<workflow::problem> problems;
  loader files(bounds, problems);
  const workflow::parsed_file own = files.open(amendment, *made.mutable_files());
  if (!problems.empty()) return files.describe();
  for (const workflow::node* part : workflow::parts_of_amendment(*own.document)) {
    if (part->is_scalar()) STET_TRY(own.text_of(part->text));
  }
  // The server's messages should lead to the file.
  made.mutable_files(0)->set_path(valid_utf8(amendment.path));
  return made;
}

result<v1::Definition> amend(v1::Definition original, const pinned_files& amendment,
                             const limits& bounds) {
  const input_file first = first_of(original.files());
  const input_file contract = first_of(amendment);
  v1::Definition again;
  std::vector<workflow::problem> problems;
  STET_TRY(load({first, &contract, original.entry()}, bounds, again, problems));
  *original.mutable_amendment() = again.amendment();
  return original;
}

result<v1::PolicyApplied> load_policy(const input_file& policy, const std::string& team,
                                      const limits& bounds) {
  v1::PolicyApplied made;
  std::vector<workflow::problem> problems;
  loader files(bounds, problems);
  const workflow::parsed_file own = files.open(policy, *made.mutable_files());
  if (own.document) *made.mutable_policy() = team::read_policy(own, team, problems);
  if (!problems.empty()) return files.describe();
  return made;
}

result<v1::PolicyApplied> load_policy(const pinned_files& files, const std::string& team,
                                      const limits& bounds) {
  if (files.empty()) return invalid("give the policy, as the first of `files`");
  return load_policy(first_of(files), team, bounds);
}

v1::Definition definition_of_child(v1::Definition parent, const std::string& file) {
  parent.set_entry(file);
  parent.clear_amendment();
  parent.clear_limits();
  return parent;
}

result<workflow_ptr> load_definition(const v1::Definition& definition, const limits& bounds) {
  return load_unplanned(definition, bounds, strictness::submitted);
}

result<workflow_ptr> load_stored_definition(const v1::Definition& definition) {
  return load_unplanned(definition, loosest, strictness::stored);
}

}  // namespace stet::formats
