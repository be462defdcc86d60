#include "actors/workflow_cache.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t most_kept = 256;

}  // namespace

formats::workflow_ptr workflow_cache::peek(const std::string& team, const std::string& digest) {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(cat(team, "/", digest));
  return found == known_.end() ? nullptr : found->second;
}

void workflow_cache::keep(const std::string& team, const std::string& digest,
                          formats::workflow_ptr flow) {
  const std::lock_guard lock(mutex_);
  if (known_.size() >= most_kept) known_.erase(known_.begin());
  known_.emplace(cat(team, "/", digest), std::move(flow));
}

result<v1::Definition> workflow_cache::fetch(const std::string& team,
                                             const std::string& digest) const {
  v1::Definition definition;
  if (STET_TRY(artifacts_.size(team, digest)) > formats::loosest.workflow ||
      !definition.ParseFromString(STET_TRY(artifacts_.fetch(team, digest)))) {
    return invalid("the artifact ", digest, " is not a workflow's definition");
  }
  return definition;
}

result<formats::workflow_ptr> workflow_cache::load(const std::string& team,
                                                   const std::string& digest) {
  if (auto flow = peek(team, digest)) return flow;
  formats::workflow_ptr flow =
      STET_TRY(formats::load_definition(STET_TRY(fetch(team, digest)), formats::loosest));
  keep(team, digest, flow);
  return flow;
}

result<std::string> workflow_cache::pin_child(const std::string& team, const std::string& parent,
                                              const std::string& file) {
  const std::string key = cat(team, "/", parent, file);
  if (const std::lock_guard lock(mutex_); children_.contains(key)) return children_.at(key);
  const std::string bytes =
      formats::definition_of_child(STET_TRY(fetch(team, parent)), file).SerializeAsString();
  STET_TRY(artifacts_.put(team, {bytes}));
  const std::lock_guard lock(mutex_);
  if (children_.size() >= most_kept) children_.erase(children_.begin());
  return children_[key] = digest_of(bytes);
}

result<std::string> workflow_cache::pin(const std::string& team, const v1::Definition& definition) {
  const std::string bytes = definition.SerializeAsString();
  std::string digest = digest_of(bytes);
  if (peek(team, digest)) return digest;
  formats::workflow_ptr flow = STET_TRY(formats::load_definition(definition, bounds_));
  STET_TRY(artifacts_.put(team, {bytes}));
  keep(team, digest, std::move(flow));
  return digest;
}

}  // namespace stet::actors
