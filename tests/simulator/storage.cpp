#include "tests/simulator/storage.hpp"

#include <ranges>

#include "base/digest.hpp"

namespace stet::simulator {

class disk::opened final : public storage::database {
 public:
  explicit opened(disk& on) : on_(on) {}

  status write(const storage::batch& changes) override {
    std::vector<change>& undo = on_.undo_.emplace_back();
    changes.each([&](std::string_view key, std::optional<std::string_view> content) {
      undo.push_back(on_.make(change(key, content)));
    });
    return {};
  }

  result<std::optional<std::string>> get(std::string_view key) const override {
    const auto found = on_.rows_.find(key);
    return found == on_.rows_.end() ? std::nullopt : std::optional(found->second);
  }

  status scan(std::string_view prefix, std::string_view from, const visitor& visit) const override {
    for (auto at = on_.rows_.lower_bound(cat(prefix, from));
         at != on_.rows_.end() && at->first.starts_with(prefix); ++at) {
      if (!STET_TRY(visit(std::string_view(at->first).substr(prefix.size()), at->second))) break;
    }
    return {};
  }

  result<std::optional<std::string>> last_key(std::string_view prefix) const override {
    for (const std::string& key : std::views::reverse(std::views::keys(on_.rows_))) {
      if (key.starts_with(prefix)) return key.substr(prefix.size());
    }
    return std::nullopt;
  }

 private:
  disk& on_;
};

std::unique_ptr<storage::database> disk::open() { return std::make_unique<opened>(*this); }

disk::change disk::make(change wanted) {
  change undo{wanted.first, std::nullopt};
  if (auto old = rows_.extract(wanted.first)) undo.second = std::move(old.mapped());
  if (wanted.second) rows_.emplace(std::move(wanted.first), *std::move(wanted.second));
  return undo;
}

void disk::lose_latest(std::size_t count) {
  for (; count > 0; --count, undo_.pop_back()) {
    for (change& each : std::views::reverse(undo_.back())) make(std::move(each));
  }
}

shelf::shelf(stage& on) : artifact_store(""), stage_(on) { add(""); }

std::string shelf::add(const std::string& content) {
  return contents_.emplace(digest_of(content), content).first->first;
}

status shelf::reach() {
  return stage_.strikes(100, "store away") ? fail(errc::unavailable, "the store is away")
                                           : status();
}

result<std::uint64_t> shelf::size(const std::string& owner, const std::string& digest) {
  return STET_TRY(read(owner, digest, 0, UINT64_MAX)).size();
}

result<std::string> shelf::read(const std::string& /*owner*/, const std::string& digest,
                                std::uint64_t offset, std::uint64_t most) {
  STET_TRY(reach());
  const auto found = contents_.find(digest);
  if (found == contents_.end()) return not_stored(digest);
  return found->second.substr(offset, most);
}

result<std::vector<std::string>> shelf::write(const std::string& /*owner*/,
                                              const std::vector<std::string>& contents) {
  STET_TRY(reach());
  std::vector<std::string> digests;
  digests.reserve(contents.size());
  for (const std::string& each : contents) digests.push_back(add(each));
  return digests;
}

status shelf::withdraw(const std::string& /*owner*/, const std::string& /*digest*/,
                       const fs::path& /*file*/) {
  return fail(errc::unimplemented, "erasure is not simulated");
}

status shelf::take_file(const std::string& /*owner*/, const std::string& /*digest*/,
                        const fs::path& /*file*/) {
  return fail(errc::unimplemented, "uploads are not simulated");
}

}  // namespace stet::simulator
