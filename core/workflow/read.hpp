#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/workflow/document.hpp"
#include "core/workflow/model.hpp"

namespace stet::workflow {

/// Gives the text of a file that the workflow names, by its path from the workflow file.
using file_reader = std::function<result<std::string>(const std::string& path)>;

/// Checks a document's keys, types and references, adding all that is wrong to `problems`.
/// The model is null unless that list ends up empty.
std::shared_ptr<const model> read(const node& document, const file_reader& files,
                                  std::vector<problem>& problems);

}  // namespace stet::workflow
