#include "core/change/store.hpp"

namespace stet::change {

result<std::string> store::fetch(const std::string& digest) const {
  const std::string* own = packing_.find(digest);
  return own != nullptr ? *own : fetch_(digest);
}

result<value> store::open(const v1::Payload& payload) const {
  return open_payload(payload, [this](const std::string& digest) { return fetch(digest); });
}

result<std::optional<std::string>> store::content_of(
    const std::optional<subject::entry>& file) const {
  if (!file || file->size == 0 || file->type == subject::entry::kind::link) return std::string();
  if (file->size > 8 * mib) return std::nullopt;
  return STET_TRY(fetch(file->content));
}

subject::entry store::add_file(std::string content) {
  const v1::Artifact added = packing_.set_aside(std::move(content));
  return {.content = added.digest(), .size = added.size()};
}

result<std::string> store::add_tree(const std::string& root,
                                    const std::vector<subject::change>& changes) {
  std::string made = STET_TRY(trees_.patch(root, changes));
  for (std::string& folder : trees_.take_new_folders()) packing_.set_aside(std::move(folder));
  return made;
}

}  // namespace stet::change
