#pragma once

#include "events/event_log.hpp"
#include "tests/simulator/lifeline.hpp"

namespace stet::simulator {

/// Like Kafka, it takes a record from anyone, at whatever offset comes next.
class broker {
 public:
  using listener =
      std::function<void(std::uint32_t partition, std::uint64_t offset, const v1::Record&)>;

  broker(std::uint32_t partitions, listener told);

  const v1::LogLayout& layout() const { return layout_; }
  events::offsets ends() const;
  std::uint64_t land(std::uint32_t partition, const v1::Record& record);
  const v1::Record& at(std::uint32_t partition, std::uint64_t offset) const {
    return records_[partition][offset];
  }

 private:
  v1::LogLayout layout_;
  const listener told_;
  std::vector<std::vector<v1::Record>> records_;
};

/// The log as one engine sees it, across the network.
class log_link final : public events::event_log {
 public:
  log_link(stage& on, broker& to, std::shared_ptr<lifeline> line)
      : stage_(on), broker_(to), line_(std::move(line)) {}

  /// An engine that is starting blocks, so until this is called it is answered at once.
  void finish_starting() { is_starting_ = false; }

  const v1::LogLayout& layout() const override { return broker_.layout(); }
  void begin_epoch(std::uint32_t partition, const std::string& node,
                   reply<std::uint64_t> done) override;
  void append(std::vector<events::placed_record> records, reply<void> done) override;
  void find_ends(reply<events::offsets> done) override;
  result<std::unique_ptr<events::log_reader>> read_from(const events::offsets& first) override;
  void close() override { line_->cut(); }

 private:
  stage& stage_;
  broker& broker_;
  const std::shared_ptr<lifeline> line_;
  bool is_starting_ = true;
};

}  // namespace stet::simulator
