#pragma once

#include <memory>
#include <string>

#include "base/limits.hpp"
#include "core/workflow/read.hpp"
#include "stet/v1/common.pb.h"

namespace stet::formats {

using workflow_ptr = std::shared_ptr<const workflow::model>;

struct loaded_workflow {
  workflow_ptr model;
  /// The workflow file and all that it took from `files`, ready to be pinned.
  v1::Definition definition;
};

/// Reads and checks a workflow file. Errors call it `path`; the definition keeps only its name.
/// What is wrong also goes into `problems`, for a caller that wants it in parts.
result<loaded_workflow> load_workflow(const std::string& path, const std::string& text,
                                      const workflow::file_reader& files, const limits& bounds,
                                      std::vector<workflow::problem>& problems);

/// The same for a definition, which must hold every file that it names.
result<workflow_ptr> load_definition(const v1::Definition& definition, const limits& bounds);

}  // namespace stet::formats
