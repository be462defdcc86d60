#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "core/workflow/document.hpp"
#include "core/workflow/model.hpp"

namespace stet::workflow {

/// Gives the text of a file that a document names, by its path from that document.
using file_reader = std::function<result<std::string>(const std::string& path)>;

/// A file that has been parsed, and the way to those that it names.
struct written {
  node_ptr document;
  file_reader text_of;
  /// It gives null for a file that does not parse, having added the problems itself.
  std::function<result<node_ptr>(const std::string& path)> document_of;
};

/// An amendment is a contract, or a workflow that has one. Each part is a map or a file's name.
std::vector<const node*> parts_of_amendment(const node& document);

/// Checks a workflow's keys, types and references, adding all that is wrong to `problems`.
/// The model is null unless that list ends up empty. An `amendment` replaces its contract.
std::shared_ptr<const model> read(const written& workflow, const written* amendment,
                                  std::vector<problem>& problems);

}  // namespace stet::workflow
