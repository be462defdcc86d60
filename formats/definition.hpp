#pragma once

#include <string>
#include <vector>

#include "base/limits.hpp"
#include "base/result.hpp"
#include "core/workflow/read/workflow.hpp"
#include "formats/problems.hpp"
#include "stet/v1/teams.pb.h"

namespace stet::formats {

using workflow_ptr = workflow::model_ptr;

/// A workflow or an amendment, and the way to the files that it names.
struct input_file {
  /// What errors call the file. The definition keeps only its last part.
  std::string path;
  std::string text;
  workflow::file_reader beside;
};

struct loaded_workflow {
  workflow_ptr model;
  /// The workflows that it can start, at any depth, by their paths from it.
  workflow::by_name<workflow_ptr> children;
  /// The files that were given and all that they named, ready to be pinned.
  v1::Definition definition;
  /// The files that places are in.
  std::vector<named_text> texts;
};

/// Reads and checks a workflow, and those of its children. What is wrong also goes
/// into `problems`, for a caller that wants it in parts.
result<loaded_workflow> load_workflow(const input_file& workflow, const limits& bounds,
                                      std::vector<workflow::problem>& problems);

/// An amendment and the files of contracts that it names, unchecked but for its syntax.
result<v1::Definition> gather_amendment(const input_file& amendment, const limits& bounds);

/// The definition with its contract replaced by the first of these files, if the two fit.
result<v1::Definition> amend(
    v1::Definition original,
    const google::protobuf::RepeatedPtrField<v1::Definition::File>& amendment,
    const limits& bounds);

/// Reads and checks the policy of a team, with the contracts that it names.
result<v1::PolicyApplied> load_policy(const input_file& policy, const std::string& team,
                                      const limits& bounds);
result<v1::PolicyApplied> load_policy(
    const google::protobuf::RepeatedPtrField<v1::Definition::File>& files, const std::string& team,
    const limits& bounds);

/// The definition of a child whose workflow is `file`. What was changed for its parent does not
/// pass to it.
v1::Definition definition_of_child(v1::Definition parent, const std::string& file);

/// A definition passed the limits when it was pinned; lowering them since must not strand its runs.
inline constexpr limits loosest{.workflow = gib, .nesting = 512};

/// Loads a new definition, which must hold every file that it names and pass today's checks.
result<workflow_ptr> load_definition(const v1::Definition& definition, const limits& bounds);

/// Loads the definition of an existing run. What today's checks find is left in the model's
/// `refusal`. It fails only if a file cannot be read, or a name refers to nothing.
result<workflow_ptr> load_stored_definition(const v1::Definition& definition);

/// About the most memory that its workflow takes, for a cache to go by.
inline std::uint64_t bytes_when_loaded(const v1::Definition& definition) {
  return 16 * kib + 32 * definition.ByteSizeLong();
}

}  // namespace stet::formats
