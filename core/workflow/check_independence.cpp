#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

/// Traces what editing roles say, from their tasks' output through any variables that are set from
/// it.
class hearsay {
 public:
  explicit hearsay(const reader& in) : flow_(in.made) {
    for (const auto& [name, each] : flow_.tasks) {
      if (each.role != nullptr && each.role->edits)
        speakers_[{"tasks", name}] = speakers_[{"tasks"}] = each.role;
    }
    std::map<const void*, std::string> variables;
    for (const auto& [name, first] : flow_.vars) variables[&first] = name;
    // Each round taints another variable, or is the last.
    for (std::size_t known = 0; known != speakers_.size();) {
      known = speakers_.size();
      for (const reference& use : in.references) {
        const role* speaker = variables.contains(use.owner) ? speaker_of(use) : nullptr;
        if (speaker != nullptr)
          speakers_[{"vars", variables[use.owner]}] = speakers_[{"vars"}] = speaker;
      }
    }
  }

  /// The editing role whose words the reference may read, or null.
  const role* speaker_of(const reference& use) const {
    expression::path names = use.names;
    if (names.front() == "tasks" && names.size() > 2 && names[2] == "status") return nullptr;
    names.resize(std::min<std::size_t>(names.size(), 2));
    const auto found = speakers_.find(names);
    return found == speakers_.end() ? nullptr : found->second;
  }

 private:
  const model& flow_;
  std::map<expression::path, const role*> speakers_;
};

}  // namespace

// What an author says must not steer the task that checks the author's work.
void check_independence(reader& in) {
  std::map<const void*, const task*> witnesses;
  for (const auto& [name, each] : in.made.tasks) {
    if (!each.evidence.empty() && each.role != nullptr)
      witnesses[&each] = witnesses[each.role] = &each;
  }
  const hearsay said(in);
  for (const reference& use : in.references) {
    const role* speaker = witnesses.contains(use.owner) ? said.speaker_of(use) : nullptr;
    if (speaker == nullptr) continue;
    in.complain(use.at, "`", witnesses[use.owner]->name,
                "` is a source of evidence, so it cannot read what "
                "the editing role `",
                speaker->name, "` says; have it read the workspace");
  }
}

}  // namespace stet::workflow
