#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

/// Traces what editing roles say, from their tasks' output and their events' data through any
/// variables that are set from those.
class hearsay {
 public:
  explicit hearsay(const reader& in) : flow_(in.made) {
    for (const auto& [name, each] : flow_.tasks) {
      // A child run, or a plan, may have editing roles of its own.
      if (each.edits || !each.child.empty() || each.plans) {
        speakers_[{"tasks", name}] = speakers_[{"tasks"}] =
            each.edits ? editor(*each.role)
                       : cat(each.plans ? "the plan of `" : "the child run of `", name, "`");
      }
      if (each.edits) speakers_[{"ideas"}] = speakers_[{"taken"}] = editor(*each.role);
    }
    for (const auto& entry : flow_.states) note_senders(entry.second);
    std::map<const void*, std::string> variables;
    for (const auto& [name, first] : flow_.vars) variables[&first] = name;
    // Each round taints another variable, or is the last.
    for (std::size_t known = 0; known != speakers_.size();) {
      known = speakers_.size();
      for (const reference& use : in.references) {
        const std::string speaker = variables.contains(use.owner) ? speaker_of(use) : "";
        if (!speaker.empty())
          speakers_[{"vars", variables[use.owner]}] = speakers_[{"vars"}] = speaker;
      }
    }
  }

  /// Whose words the reference may read; empty if no author's.
  std::string speaker_of(const reference& use) const {
    expression::path names = use.names;
    if (names.front() == "tasks" && names.size() > 2 && names[2] == "status") return "";
    names.resize(std::min<std::size_t>(
        names.size(), names.front() == "tasks" || names.front() == "vars" ? 2 : 1));
    const auto found = speakers_.find(names);
    return found == speakers_.end() ? "" : found->second;
  }

 private:
  static std::string editor(const role& of) { return cat("the editing role `", of.name, "`"); }

  void note_senders(const state& of) {
    if (of.decider && of.decider->role->edits)
      speakers_[{"brief"}] = speakers_[{"event"}] = editor(*of.decider->role);
    for (const auto& cell : of.on) {
      for (const route& way : cell.second) {
        for (const std::string& name : way.by) {
          const auto sender = flow_.roles.find(name);
          if (sender != flow_.roles.end() && sender->second.edits)
            speakers_[{"event"}] = editor(sender->second);
        }
      }
    }
  }

  const model& flow_;
  std::map<expression::path, std::string> speakers_;
};

/// The sources of evidence, and the tasks whose files reach them, each with the source it serves.
std::map<const void*, const task*> find_witnesses(const model& flow) {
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

void check_gets(reader& in, const node& name, const task* witness) {
  if (!in.refers(name, "task", names_in(in.made.tasks))) return;
  const task& giver = in.made.tasks.at(name.text);
  if (giver.keep.empty() && giver.evidence.empty()) {
    in.complain(name.at, "`", giver.name, "` keeps no file and makes no report; give it `keep`");
  } else if (giver.sees_hidden()) {
    in.complain(name.at, "`", giver.name,
                "` sees hidden files, which its own may quote; no task can get them");
  } else if (witness != nullptr && giver.role != nullptr && giver.role->edits) {
    in.complain(name.at, "`", witness->name,
                "` is a source of evidence, so it cannot get files from the editing role `",
                giver.role->name, "`; have another role make them from the workspace");
  }
}

/// Only Stet's own worker can hide files, and only from a command that ends with its task.
void check_hidden(reader& in) {
  for (const auto& [name, source] : in.made.contract.sources) {
    for (const std::string& each : source.tasks) {
      const task* witness = in.made.find_task(each);
      if (witness == nullptr || !witness->sees_hidden()) continue;
      if (source.hidden.empty()) {
        in.complain(in.made.evidence_at.at(name), "`", each,
                    "` sees hidden files, which this report could quote; give `", name,
                    "` the same `hidden`, or a task of its own");
      } else if (witness->role != nullptr && witness->role->use != "command") {
        in.complain(in.made.evidence_at.at(name), "hidden files are for a plain command, and `",
                    each, "` has `use: ", witness->role->use, "`; give it a runner's role");
      }
    }
  }
}

}  // namespace

// What an author says must not steer the task that checks the author's work.
void check_independence(reader& in) {
  check_hidden(in);
  std::map<const void*, const task*> witnesses = find_witnesses(in.made);
  for (const auto& [taker, name] : in.gotten)
    check_gets(in, *name, witnesses.contains(taker) ? witnesses[taker] : nullptr);
  const hearsay said(in);
  for (const reference& use : in.references) {
    const std::string speaker = witnesses.contains(use.owner) ? said.speaker_of(use) : "";
    if (speaker.empty()) continue;
    in.complain(use.at, "`", witnesses[use.owner]->name,
                "` is a source of evidence, so it cannot read what ", speaker,
                " says; have it read the workspace");
  }
}

}  // namespace stet::workflow
