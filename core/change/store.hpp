#pragma once

#include "core/subject/tree.hpp"
#include "core/value/payload.hpp"

namespace stet::change {

/// Reads stored trees, files and values, and makes new ones, which go into the packer.
class store {
 public:
  store(subject::forest::fetcher fetch, packer& packing)
      : fetch_(std::move(fetch)), packing_(packing), trees_(fetch_) {}

  subject::forest& trees() { return trees_; }
  v1::Payload pack(const value& whole) { return packing_.pack(whole); }
  result<value> open(const v1::Payload& payload) const;

  /// A file's content. Empty for a link, and for a side that lacks the file. None for a file that
  /// is too large to read.
  result<std::optional<std::string>> content_of(const std::optional<subject::entry>& file) const;
  subject::entry add_file(std::string content);
  result<std::string> add_tree(const std::string& root,
                               const std::vector<subject::change>& changes);

 private:
  result<std::string> fetch(const std::string& digest) const;

  const subject::forest::fetcher fetch_;
  packer& packing_;
  subject::forest trees_;
};

}  // namespace stet::change
