#include "core/value/payload.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet {

v1::Payload packer::pack(const value& whole) {
  v1::Payload payload;
  if (whole.is_null()) return payload;
  const bool is_text = whole.string() != nullptr;
  std::string bytes = to_text(whole);
  if (fits(bytes.size())) {
    *(is_text ? payload.mutable_text() : payload.mutable_json()) = std::move(bytes);
  } else {
    *(is_text ? payload.mutable_text_artifact() : payload.mutable_json_artifact()) =
        set_aside(std::move(bytes));
  }
  return payload;
}

v1::Artifact packer::set_aside(std::string bytes) {
  v1::Artifact artifact;
  artifact.set_digest(digest_of(bytes));
  artifact.set_size(bytes.size());
  bytes_aside_ += bytes.size();
  artifacts_.emplace(artifact.digest(), std::move(bytes));
  return artifact;
}

const std::string* packer::find(const std::string& digest) const {
  const auto found = artifacts_.find(digest);
  return found == artifacts_.end() ? nullptr : &found->second;
}

std::vector<std::string> packer::take_artifacts() {
  std::vector<std::string> contents;
  for (auto& entry : std::exchange(artifacts_, {})) contents.push_back(std::move(entry.second));
  return contents;
}

const v1::Artifact* artifact_of(const v1::Payload& payload) {
  switch (payload.form_case()) {
    case v1::Payload::kJsonArtifact: return &payload.json_artifact();
    case v1::Payload::kTextArtifact: return &payload.text_artifact();
    case v1::Payload::kStdoutArtifact: return &payload.stdout_artifact();
    default: return nullptr;
  }
}

result<value> unpack(const v1::Payload& payload, std::string_view stored) {
  switch (payload.form_case()) {
    case v1::Payload::kJson: return parse_json(payload.json());
    case v1::Payload::kText: return payload.text();
    case v1::Payload::kJsonArtifact: return parse_json(stored);
    case v1::Payload::kTextArtifact: return valid_utf8(stored);
    case v1::Payload::kStdoutArtifact: return output_text(stored);
    case v1::Payload::FORM_NOT_SET: break;
  }
  return value();
}

std::string output_text(std::string_view printed) {
  if (printed.ends_with('\n')) printed.remove_suffix(1);
  return valid_utf8(printed);
}

std::string_view bytes_of(const v1::Blob& blob) {
  return blob.has_text() ? blob.text() : blob.data();
}

std::uint64_t size_of(const v1::Blob& blob) {
  return blob.has_artifact() ? blob.artifact().size() : bytes_of(blob).size();
}

}  // namespace stet
