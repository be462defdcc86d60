#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/lru_cache.hpp"
#include "formats/definition.hpp"
#include "storage/artifact_store.hpp"

namespace stet::actors {

/// Workflows by the digest of their definition, so that a fleet of runs shares one reading.
class workflow_cache {
 public:
  workflow_cache(storage::artifact_store& artifacts, const limits& bounds)
      : artifacts_(artifacts), bounds_(bounds) {}

  /// A workflow that a new run may use, if it is in memory, and otherwise null. Never blocks.
  formats::workflow_ptr peek(const std::string& team, const std::string& digest);

  /// A workflow for a new use, which must pass today's checks.
  result<formats::workflow_ptr> load(const std::string& team, const std::string& digest);

  /// The workflow of an existing run, whatever today's checks find.
  result<formats::workflow_ptr> load_stored(const std::string& team, const std::string& digest);

  /// Checks a definition and stores it, and gives its digest.
  result<std::string> pin(const std::string& team, const v1::Definition& definition);

  /// The digest of the definition for a child whose workflow is `file`.
  result<std::string> pin_child(const std::string& team, const std::string& parent,
                                const std::string& file);

  result<v1::Definition> fetch(const std::string& team, const std::string& digest) const;

  /// Gives back the memory that is not needed. Call it about once a second, from one thread.
  void tidy();

  /// Empties the cache for a sweep, since a workflow that is here is taken to be stored.
  void forget_all();

 private:
  formats::workflow_ptr find(const std::string& team, const std::string& digest);
  void keep(const std::string& team, const std::string& digest, formats::workflow_ptr flow,
            const v1::Definition& source);

  storage::artifact_store& artifacts_;
  const limits& bounds_;
  std::mutex mutex_;
  lru_cache<formats::workflow_ptr> known_{64 * mib};
  /// So that the runs which are awake share even one that has no room in `known_`.
  std::unordered_map<std::string, std::weak_ptr<const workflow::model>> in_use_;
  lru_cache<std::string> children_{mib};
};

}  // namespace stet::actors
