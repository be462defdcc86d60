#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/subject/tree.hpp"
#include "storage/artifact_store.hpp"

/// A team's trees and files, as the artifact store has them. Whatever reads the store may block.
namespace stet::actors {

/// A forest over a team's stored trees.
subject::forest stored_trees(storage::artifact_store& artifacts, const std::string& team);

/// Checks that an artifact is stored, at its stated size.
status check_size(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& digest, std::uint64_t size);

/// The same for every file that the changes bring.
status check_stored(storage::artifact_store& artifacts, const std::string& team,
                    const std::vector<subject::change>& changes);

/// And for all of a tree.
status check_tree(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& root);

/// The same for a tree that was made from one which is known to be stored.
status check_edit(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& known, const std::string& root);

}  // namespace stet::actors
