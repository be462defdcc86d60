#include "actors/attempts/stored_trees.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::actors {

std::string tree_or_empty(const std::string& digest) {
  return digest.empty() ? std::string(empty_digest) : digest;
}

subject::forest stored_trees(storage::artifact_store& artifacts, const std::string& team) {
  return subject::forest([&artifacts, team](const std::string& digest) -> result<std::string> {
    constexpr std::uint64_t largest_folder = 256 * mib;
    if (STET_TRY(artifacts.size(team, digest)) > largest_folder)
      return invalid(digest, " is no tree");
    return artifacts.fetch(team, digest);
  });
}

status check_size(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& digest, std::uint64_t size) {
  if (STET_TRY(artifacts.size(team, digest)) == size) return {};
  STET_TRY(artifacts.verify(team, digest));
  return invalid("the artifact ", digest, " is not of the stated size");
}

status check_stored(storage::artifact_store& artifacts, const std::string& team,
                    const std::vector<subject::change>& changes) {
  return artifacts.for_each(changes.size(), [&](std::size_t index) -> status {
    const auto& entry = changes[index].after;
    if (!entry || entry->type == subject::entry::kind::link) return {};
    return check_size(artifacts, team, entry->content, entry->size);
  });
}

status check_edit(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& known, const std::string& root) {
  return check_stored(artifacts, team, STET_TRY(stored_trees(artifacts, team).diff(known, root)));
}

status check_tree(storage::artifact_store& artifacts, const std::string& team,
                  const std::string& root) {
  return check_edit(artifacts, team, std::string(empty_digest), root);
}

}  // namespace stet::actors
