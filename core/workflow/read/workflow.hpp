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
struct parsed_file {
  node_ptr document;
  file_reader text_of;
  /// Parses a named file. Gives null if it does not parse, having added the problems itself.
  std::function<result<node_ptr>(const std::string& path)> document_of;
  /// Gives a child workflow's path from the first file, or an error if it is absent.
  std::function<result<std::string>(const std::string& path)> locate;
  /// Gives any path as from the first file, whether or not it exists.
  std::function<std::string(const std::string& path)> path_of;
};

/// What a workflow is read with, beside its own file.
struct additions {
  /// Replaces the contract, unless it is null.
  const parsed_file* amendment = nullptr;
  /// Plans, by the name of the task that made each.
  by_name<node_ptr> plans;
  /// A fork's limits, in place of the file's.
  std::vector<std::string> limits;
  /// A parent run limits money, so each model needs a price.
  bool must_be_priced = false;
  /// The workflow passed the checks of its day, and yields its model whatever today's find.
  bool is_stored = false;
};

/// An amendment is a contract, or a workflow that has one. Each part is a map or a file's name.
std::vector<const node*> parts_of_amendment(const node& document);

/// Checks a workflow's keys, types and references, adding all that is wrong to `problems`.
/// The model is null if there is any; for a stored workflow, only if a name in it refers to
/// nothing.
std::shared_ptr<model> read(const parsed_file& workflow, const additions& more,
                            std::vector<problem>& problems);

/// Checks that a task gives a child's workflow the inputs that it declares.
void check_call(const call& made, const model& child, std::vector<problem>& problems);

}  // namespace stet::workflow
