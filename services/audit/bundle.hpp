#pragma once

#include "services/audit/auditor.hpp"
#include "services/audit/signing.hpp"
#include "stet/v1/bundle.pb.h"

namespace stet::audit {

/// One signed file with a run, all below it, and all that they name. docs/log-format.md describes
/// it.
class bundle final : public archive {
 public:
  /// Checks the signature and every byte. A file that fails either is `data_loss`.
  static result<std::unique_ptr<bundle>> open(const fs::path& path);

  static bool begins_like_one(const fs::path& path);

  /// Writes what an audit has found, and gives the file's size. It leaves the whole file or none.
  static result<std::uint64_t> write(const fs::path& path, archive& source, const findings& found,
                                     const signer& key);

  const v1::Manifest& manifest() const { return manifest_; }
  const std::string& first_run() const { return manifest_.runs(0).id(); }

  /// These artifacts, to be uploaded straight from the file.
  client::parcels parcels(const std::vector<std::string>& digests) const;

  result<history> history_of(const std::string& run) override;
  result<v1::Event> event_at(const std::string& run, std::uint64_t sequence) override;
  status read(const std::vector<std::string>& digests, const client::piece_taker& take) override;

 private:
  struct extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  status read_index();

  fs::path path_;
  os::descriptor file_;
  v1::Manifest manifest_;
  std::unordered_map<std::string, extent> contents_;
  std::unordered_map<std::string, std::string> histories_;
};

}  // namespace stet::audit
