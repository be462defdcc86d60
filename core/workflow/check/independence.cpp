#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

/// Traces what editing roles say, from their tasks' output and their events' data through any
/// variables that are set from those.
class taint_analysis {
 public:
  explicit taint_analysis(const document_reader& reader) : flow_(reader.flow) {
    for (const auto& [name, each] : flow_.tasks) {
      // A child run, or a plan, may have editing roles of its own.
      if (each.edits || !each.child.empty() || each.plans) {
        taints_[{"tasks", name}] = taints_[{"tasks"}] =
            each.edits ? author(*each.role)
                       : cat(each.plans ? "the plan of `" : "the child run of `", name, "`");
      }
      if (each.edits) taints_[{"ideas"}] = taints_[{"taken"}] = author(*each.role);
    }
    for (const auto& entry : flow_.states) note_senders(entry.second);
    std::map<const void*, std::string> variables;
    for (const auto& [name, first] : flow_.vars) variables[&first] = name;
    // Each round taints another variable, or is the last.
    for (std::size_t known = 0; known != taints_.size();) {
      known = taints_.size();
      for (const reference& use : reader.references) {
        const std::string taint = variables.contains(use.owner) ? taint_of(use) : "";
        if (!taint.empty()) taints_[{"vars", variables[use.owner]}] = taints_[{"vars"}] = taint;
      }
    }
  }

  /// Whose words the reference may read; empty if no author's.
  std::string taint_of(const reference& use) const {
    expression::path names = use.names;
    if (names.front() == "tasks" && names.size() > 2 && names[2] == "status") return "";
    names.resize(std::min<std::size_t>(
        names.size(), names.front() == "tasks" || names.front() == "vars" ? 2 : 1));
    const auto found = taints_.find(names);
    return found == taints_.end() ? "" : found->second;
  }

 private:
  static std::string author(const role& actor) {
    return cat("the editing role `", actor.name, "`");
  }

  void note_senders(const state& row) {
    if (row.decider && row.decider->role->edits)
      taints_[{"brief"}] = taints_[{"event"}] = author(*row.decider->role);
    for (const auto& cell : row.on) {
      for (const route& way : cell.second) {
        for (const std::string& name : way.by) {
          const auto sender = flow_.roles.find(name);
          if (sender != flow_.roles.end() && sender->second.edits)
            taints_[{"event"}] = author(sender->second);
        }
      }
    }
  }

  const model& flow_;
  std::map<expression::path, std::string> taints_;
};

/// The sources of evidence, and the tasks whose files reach them, each with the source it serves.
std::map<const void*, const task*> find_producers(const model& flow) {
  std::map<const void*, const task*> found;
  std::vector<std::pair<const task*, const task*>> open;
  for (const auto& [name, each] : flow.tasks) {
    if (!each.evidence.empty()) open.emplace_back(&each, &each);
  }
  for (std::size_t next = 0; next < open.size(); ++next) {
    const auto [each, source] = open[next];
    if (each->role == nullptr || each->role->edits || !found.emplace(each, source).second) continue;
    found.emplace(each->role, source);
    for (const std::string& name : each->gets) {
      if (const auto giver = flow.tasks.find(name); giver != flow.tasks.end())
        open.emplace_back(&giver->second, source);
    }
  }
  return found;
}

void check_gets(document_reader& reader, const node& name, const task* producer) {
  if (!reader.refers(name, "task", keys_of(reader.flow.tasks))) return;
  const task& giver = reader.flow.tasks.at(name.text);
  if (giver.keep.empty() && giver.evidence.empty()) {
    reader.complain(name.at, "`", giver.name,
                    "` keeps no file and makes no report; give it `keep`");
  } else if (giver.sees_hidden()) {
    reader.complain(name.at, "`", giver.name,
                    "` sees hidden files, which its own may quote; no task can get them");
  } else if (producer != nullptr && giver.role != nullptr && giver.role->edits) {
    reader.complain(name.at, "`", producer->name,
                    "` is a source of evidence, so it cannot get files from the editing role `",
                    giver.role->name, "`; have another role make them from the workspace");
  }
}

/// Only Stet's own worker can hide files, and only from a command that ends with its task.
void check_hidden(document_reader& reader) {
  for (const auto& [name, source] : reader.flow.contract.sources) {
    for (const std::string& each : source.tasks) {
      const task* producer = reader.flow.find_task(each);
      if (producer == nullptr || !producer->sees_hidden()) continue;
      if (source.hidden.empty()) {
        reader.complain(reader.flow.evidence_at.at(name), "`", each,
                        "` sees hidden files, which this report could quote; give `", name,
                        "` the same `hidden`, or a task of its own");
      } else if (producer->role != nullptr && producer->role->use != "command") {
        reader.complain(reader.flow.evidence_at.at(name),
                        "hidden files are for a plain command, and `", each,
                        "` has `use: ", producer->role->use, "`; give it a runner's role");
      }
    }
  }
}

}  // namespace

// What an author says must not steer the task that checks the author's work.
void check_independence(document_reader& reader) {
  check_hidden(reader);
  std::map<const void*, const task*> producers = find_producers(reader.flow);
  for (const auto& [taker, name] : reader.gotten)
    check_gets(reader, *name, producers.contains(taker) ? producers[taker] : nullptr);
  const taint_analysis taints(reader);
  for (const reference& use : reader.references) {
    const std::string taint = producers.contains(use.owner) ? taints.taint_of(use) : "";
    if (taint.empty()) continue;
    reader.complain(use.at, "`", producers[use.owner]->name,
                    "` is a source of evidence, so it cannot read what ", taint,
                    " says; have it read the workspace");
  }
}

}  // namespace stet::workflow
