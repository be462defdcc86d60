#include "services/api/routing/private_texts.hpp"

namespace stet::api {

status reveal_all(const actors::node& node, const std::string& team,
                  google::protobuf::Message& whole) {
  // The first pass only finds them, so that a store which is far away can read many at once.
  std::map<std::string, std::string> contents;
  stream::each_text(whole, [&](const std::string& text) {
    stream::revealed(text, [&](const std::string& digest) { return contents[digest]; });
  });
  std::vector<decltype(contents)::value_type*> wanted;
  wanted.reserve(contents.size());
  for (auto& entry : contents) wanted.push_back(&entry);
  STET_TRY(node.artifacts.for_each(wanted.size(), [&](std::size_t index) -> status {
    wanted[index]->second = STET_TRY(node.withheld(team, wanted[index]->first));
    return {};
  }));
  return stream::reveal(whole, [&](const std::string& digest) { return contents[digest]; });
}

}  // namespace stet::api
