#pragma once

#include "storage/artifact_store.hpp"
#include "storage/database.hpp"
#include "tests/simulator/stage.hpp"

namespace stet::simulator {

/// What a node's projections lie on. As with RocksDB, a crash may lose the latest writes, but never
/// part of one.
class disk {
 public:
  /// It must not outlive the disk.
  std::unique_ptr<storage::database> open();

  std::size_t writes() const { return undo_.size(); }
  void lose_latest(std::size_t count);

 private:
  class opened;
  using change = std::pair<std::string, std::optional<std::string>>;

  /// Gives the change that undoes it.
  change make(change wanted);

  std::map<std::string, std::string, std::less<>> rows_;
  std::vector<std::vector<change>> undo_;
};

/// The store that all nodes share, which in a storm is sometimes away.
class shelf final : public storage::artifact_store {
 public:
  explicit shelf(stage& on);

  /// For workers, whose uploads are not simulated.
  std::string add(const std::string& content);

  result<std::uint64_t> size(const std::string& owner, const std::string& digest) override;
  result<std::string> read(const std::string& owner, const std::string& digest,
                           std::uint64_t offset, std::uint64_t most) override;
  result<std::vector<std::string>> write(const std::string& owner,
                                         const std::vector<std::string>& contents) override;
  status withdraw(const std::string& owner, const std::string& digest,
                  const fs::path& file) override;
  status take_file(const std::string& owner, const std::string& digest,
                   const fs::path& file) override;

 private:
  status reach();

  stage& stage_;
  std::map<std::string, std::string> contents_;
};

}  // namespace stet::simulator
