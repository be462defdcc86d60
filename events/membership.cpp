#include "events/membership.hpp"

#include <numeric>

namespace stet::events {
namespace {

class sole_member final : public membership {
 public:
  explicit sole_member(std::uint32_t partitions) : unannounced_(partitions) {
    std::iota(unannounced_.begin(), unannounced_.end(), 0U);
  }

  status poll(listener& observer) override {
    if (!unannounced_.empty()) observer.on_assigned(std::exchange(unannounced_, {}));
    return {};
  }

 private:
  std::vector<std::uint32_t> unannounced_;
};

}  // namespace

std::unique_ptr<membership> sole_membership(const v1::LogLayout& log) {
  return std::make_unique<sole_member>(log.partitions());
}

}  // namespace stet::events
