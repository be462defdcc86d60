#pragma once

#include <functional>
#include <unordered_set>

#include "base/result.hpp"
#include "stet/v1/events.pb.h"

namespace stet::stream {

/// An artifact that an event names. The letters are stored.
struct reference {
  enum class kind : char { file = 'f', tree = 't', definition = 'd', workflow_tree = 'w' };
  kind type;
  std::string digest;

  /// An erased run keeps its workflow, and that workflow's `files`.
  bool outlasts_erasure() const { return type == kind::definition || type == kind::workflow_tree; }
};

std::vector<reference> references_in(const v1::Event& event);
std::vector<reference> references_in(const v1::Cause& cause);

/// Gathers the artifacts that events name, with all that is in their trees and their workflows.
class artifact_closure {
 public:
  using fetcher = std::function<result<std::string>(const std::string& digest)>;

  /// It fetches folders and definitions, and no other content.
  explicit artifact_closure(fetcher fetch) : fetch_(std::move(fetch)) {}

  /// Adds all that a reference leads to. It goes on past what it cannot fetch, and returns the
  /// first such error.
  status add(const reference& named);
  status add(const v1::Event& event) { return add_all(event, false); }
  /// Adds only the workflow and its `files`, which an erased run keeps.
  status add_workflow(const v1::Event& event) { return add_all(event, true); }

  bool has(const std::string& digest) const { return known_.contains(digest); }

  /// What has been found since the last call. A folder comes after all that is in it.
  std::vector<std::string> take_new() { return std::exchange(new_, {}); }

 private:
  status add_all(const v1::Event& event, bool only_workflow);
  void add_file(const std::string& digest);
  void add_tree(const std::string& digest, std::size_t depth = 0);
  void add_definition(const std::string& digest);
  std::string open(const std::string& digest);

  fetcher fetch_;
  std::unordered_set<std::string> known_;
  /// A file may have the very bytes of a folder, so these are apart.
  std::unordered_set<std::string> opened_;
  std::vector<std::string> new_;
  status fault_;
};

}  // namespace stet::stream
