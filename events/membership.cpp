#include "events/membership.hpp"

#include <numeric>
#include <utility>

namespace stet::events {
namespace {

class sole_member final : public membership {
 public:
  explicit sole_member(std::uint32_t partitions) : untold_(partitions) {
    std::iota(untold_.begin(), untold_.end(), 0U);
  }

  status poll(listener& told) override {
    if (!untold_.empty()) told.on_assigned(std::exchange(untold_, {}));
    return {};
  }

 private:
  std::vector<std::uint32_t> untold_;
};

}  // namespace

std::unique_ptr<membership> sole_membership(const v1::LogLayout& log) {
  return std::make_unique<sole_member>(log.partitions());
}

}  // namespace stet::events
