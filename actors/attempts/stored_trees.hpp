#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/subject/tree.hpp"
#include "storage/artifact_store.hpp"

/// A team's trees and files, as the artifact store has them. Whatever reads the store may block.
namespace stet::actors {

/// The digest, or with none, that of the empty tree.
std::string tree_or_empty(const std::string& digest);

/// A forest over a team's stored trees.
subject::forest stored_trees(storage::artifact_store& artifacts, const std::string& team);

/// Checks that an artifact is stored, at its stated size.
status check_size(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& digest, std::uint64_t size);

/// Checks that every file which the changes bring is stored.
status check_stored(storage::artifact_store& artifacts, const std::string& team,
                    const std::vector<subject::change>& changes);

/// Checks that all of a tree is stored.
status check_tree(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& root);

/// Checks that a tree is stored, where it differs from the `known` one, which is.
status check_edit(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& known, const std::string& root);

}  // namespace stet::actors
