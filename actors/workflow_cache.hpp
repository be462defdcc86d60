#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "events/artifact_store.hpp"
#include "formats/definition.hpp"

namespace stet::actors {

/// Workflows by the digest of their definition, so that a fleet of runs shares one reading.
class workflow_cache {
 public:
  workflow_cache(events::artifact_store& artifacts, const limits& bounds)
      : artifacts_(artifacts), bounds_(bounds) {}

  /// Null unless it is in memory. Never blocks.
  formats::workflow_ptr peek(const std::string& team, const std::string& digest);

  result<formats::workflow_ptr> load(const std::string& team, const std::string& digest);

  /// Checks a definition and stores it, and gives its digest.
  result<std::string> pin(const std::string& team, const v1::Definition& definition);

  /// The digest of the definition for a child whose workflow is `file`.
  result<std::string> pin_child(const std::string& team, const std::string& parent,
                                const std::string& file);

  result<v1::Definition> fetch(const std::string& team, const std::string& digest) const;

 private:
  void keep(const std::string& team, const std::string& digest, formats::workflow_ptr flow);

  events::artifact_store& artifacts_;
  const limits& bounds_;
  std::mutex mutex_;
  std::unordered_map<std::string, formats::workflow_ptr> known_;
  std::unordered_map<std::string, std::string> children_;
};

}  // namespace stet::actors
