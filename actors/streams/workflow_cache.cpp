#include "actors/streams/workflow_cache.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::actors {

formats::workflow_ptr workflow_cache::peek(const std::string& team, const std::string& digest) {
  formats::workflow_ptr flow = find(team, digest);
  return flow && !flow->refusal ? flow : nullptr;
}

formats::workflow_ptr workflow_cache::find(const std::string& team, const std::string& digest) {
  const std::string key = cat(team, "/", digest);
  const std::lock_guard lock(mutex_);
  if (const formats::workflow_ptr* found = known_.find(key)) return *found;
  const auto held = in_use_.find(key);
  return held == in_use_.end() ? nullptr : held->second.lock();
}

void workflow_cache::keep(const std::string& team, const std::string& digest,
                          formats::workflow_ptr flow, const v1::Definition& source) {
  const std::string key = cat(team, "/", digest);
  const std::lock_guard lock(mutex_);
  in_use_[key] = flow;
  known_.keep(key, std::move(flow), formats::bytes_when_loaded(source));
}

void workflow_cache::tidy() {
  const std::lock_guard lock(mutex_);
  known_.trim();
  std::erase_if(in_use_, [](const auto& entry) { return entry.second.expired(); });
}

void workflow_cache::forget_all() {
  const std::lock_guard lock(mutex_);
  known_.clear();
  in_use_.clear();
  children_.clear();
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
  formats::workflow_ptr flow = STET_TRY(load_stored(team, digest));
  if (flow->refusal) return *flow->refusal;
  return flow;
}

result<formats::workflow_ptr> workflow_cache::load_stored(const std::string& team,
                                                          const std::string& digest) {
  if (auto flow = find(team, digest)) return flow;
  const v1::Definition definition = STET_TRY(fetch(team, digest));
  formats::workflow_ptr flow = STET_TRY(formats::load_stored_definition(definition));
  keep(team, digest, flow, definition);
  return flow;
}

result<std::string> workflow_cache::pin_child(const std::string& team, const std::string& parent,
                                              const std::string& file) {
  const std::string key = cat(team, "/", parent, file);
  if (const std::lock_guard lock(mutex_); const std::string* known = children_.find(key))
    return *known;
  const std::string bytes =
      formats::definition_of_child(STET_TRY(fetch(team, parent)), file).SerializeAsString();
  std::string digest = STET_TRY(artifacts_.put(team, {bytes})).front();
  const std::lock_guard lock(mutex_);
  children_.keep(key, digest, digest.size());
  return digest;
}

result<std::string> workflow_cache::pin(const std::string& team, const v1::Definition& definition) {
  const std::string bytes = definition.SerializeAsString();
  std::string digest = digest_of(bytes);
  // What the store has may be damaged, and this is the chance to mend it.
  if (peek(team, digest) && artifacts_.fetch(team, digest)) return digest;
  formats::workflow_ptr flow = STET_TRY(formats::load_definition(definition, bounds_));
  STET_TRY(artifacts_.put(team, {bytes}));
  keep(team, digest, std::move(flow), definition);
  return digest;
}

}  // namespace stet::actors
