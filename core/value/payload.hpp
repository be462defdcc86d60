#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "core/value/value.hpp"
#include "stet/v1/common.pb.h"

namespace stet {

/// Puts values into events. Large ones become artifacts, which the owner must store before the
/// events that name them.
class packer {
 public:
  explicit packer(const limits& bounds) : inline_bytes_(bounds.inline_value) {}

  v1::Payload pack(const value& whole);
  v1::Artifact set_aside(std::string bytes);
  bool fits(std::size_t bytes) const { return bytes <= (is_private_ ? 0 : inline_bytes_); }
  /// Makes every later value an artifact, however small.
  void keep_private() { is_private_ = true; }
  bool is_private() const { return is_private_; }

  /// The content of what was set aside under that digest, or null.
  const std::string* find(const std::string& digest) const;
  std::size_t bytes_aside() const { return bytes_aside_; }
  std::vector<std::string> take_artifacts();

 private:
  std::uint64_t inline_bytes_;
  bool is_private_ = false;
  std::map<std::string, std::string> artifacts_;
  std::size_t bytes_aside_ = 0;
};

/// The artifact that holds a payload's value, or null if the value is in place.
const v1::Artifact* artifact_of(const v1::Payload& payload);

/// The value of a payload. `stored` is the content of its artifact, if it has one.
result<value> unpack(const v1::Payload& payload, std::string_view stored = {});

/// `unpack`, with `fetch(digest)` to give the content of the artifact, if there is one.
template <class Fetch>
result<value> open_payload(const v1::Payload& payload, const Fetch& fetch) {
  const v1::Artifact* large = artifact_of(payload);
  if (large == nullptr) return unpack(payload);
  const std::string stored = STET_TRY(fetch(large->digest()));
  return unpack(payload, stored);
}

/// What a command printed, as the text output of its task.
std::string output_text(std::string_view printed);

/// The bytes of a blob that holds them in place.
std::string_view bytes_of(const v1::Blob& blob);
std::uint64_t size_of(const v1::Blob& blob);

}  // namespace stet
