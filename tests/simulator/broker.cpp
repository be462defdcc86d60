#include "tests/simulator/broker.hpp"

#include <set>

#include "events/fence.hpp"

namespace stet::simulator {
namespace {

constexpr duration log_patience = 1s;
/// Each fault here costs the node its engine, which would leave no time for anything else.
constexpr std::uint64_t calmer = 8;

class broker_reader final : public events::log_reader {
 public:
  broker_reader(stage& on, const broker& from, events::offsets first)
      : stage_(on), broker_(from), next_(std::move(first)) {}

  /// Each partition may lag by itself.
  status poll(duration /*patience*/, const record_handler& take) override {
    const events::offsets ends = broker_.ends();
    for (std::uint32_t partition = 0; partition < ends.size(); ++partition) {
      for (std::uint64_t& next = next_[partition];
           next < ends[partition] && !stage_.strikes(30, "reader lagged"); ++next) {
        v1::Record record = broker_.at(partition, next);
        STET_TRY(take(partition, next, record));
      }
    }
    return {};
  }

  void drop(std::uint32_t partition) override { next_[partition] = UINT64_MAX; }

 private:
  stage& stage_;
  const broker& broker_;
  events::offsets next_;
};

}  // namespace

broker::broker(std::uint32_t partitions, listener told)
    : layout_(events::new_layout(partitions)), told_(std::move(told)), records_(partitions) {
  layout_.set_id("simulated");
}

events::offsets broker::ends() const {
  events::offsets all(records_.size());
  std::ranges::transform(records_, all.begin(), std::ranges::size);
  return all;
}

std::uint64_t broker::land(std::uint32_t partition, const v1::Record& record) {
  const std::uint64_t offset = records_[partition].size();
  records_[partition].push_back(record);
  told_(partition, offset, record);
  return offset;
}

void log_link::begin_epoch(std::uint32_t partition, const std::string& node,
                           reply<std::uint64_t> done) {
  done(broker_.land(partition, events::epoch_marker(node)));
}

void log_link::append(std::vector<events::placed_record> records, reply<void> done) {
  struct shipment {
    std::vector<events::placed_record> records;
    std::function<void(status)> answer;
    std::set<std::size_t> in_place;
  };
  const auto sent =
      std::make_shared<shipment>(std::move(records), line_->expect(std::move(done), log_patience));
  const auto report = [sent](std::size_t at, std::uint64_t offset) {
    const auto& [partition, record] = sent->records[at];
    if (!events::fence::is_in_place(record.epoch(), record.sequence(), offset)) {
      sent->answer(events::fenced_off(partition));
    } else if (sent->in_place.insert(at); sent->in_place.size() == sent->records.size()) {
      sent->answer({});
    }
  };
  for (std::size_t at = 0; at < sent->records.size(); ++at) {
    stage_.carry(
        [&on = stage_, &to = broker_, sent, report, at] {
          const auto& [partition, record] = sent->records[at];
          on.carry(std::bind_front(report, at, to.land(partition, record)), calmer);
        },
        calmer);
  }
}

void log_link::find_ends(reply<events::offsets> done) {
  if (is_starting_) {
    done(broker_.ends());
    return;
  }
  stage_.carry(
      [&on = stage_, &to = broker_, answer = line_->expect(std::move(done), log_patience)] {
        on.carry(std::bind_front(answer, to.ends()), calmer);
      },
      calmer);
}

result<std::unique_ptr<events::log_reader>> log_link::read_from(const events::offsets& first) {
  return std::make_unique<broker_reader>(stage_, broker_, first);
}

}  // namespace stet::simulator
