#pragma once

#include "core/aggregates.hpp"
#include "core/run/transaction.hpp"

namespace stet::aggregates {

/// A stream that is held in memory with all its facts, for the real rules to be tried on with no
/// engine: by the audit, by `stet test`, and before a fork is made.
class offline_stream {
 public:
  using fetcher = std::function<result<std::string>(const std::string& digest)>;

  offline_stream(stream::key key, const limits& bounds, fetcher fetch);

  /// Empty unless the stream is a run.
  const run::state& state() const { return state_.run(); }
  const limits& bounds() const { return bounds_; }
  const workflow::model& flow() const { return *flow_; }
  void go_by(workflow::model_ptr flow) { flow_ = std::move(flow); }

  /// An artifact's content, from the fetcher or from what a decision here has made.
  result<std::string> fetch(const std::string& digest) const;
  result<value> open(const v1::Payload& payload) const;
  void store(std::vector<std::string> contents);

  void apply(const v1::Event& event);
  /// Applies a decision's events. Nothing is delivered, so their letters are dropped.
  void apply(decision& made);

  /// Neither `decide` changes the stream, and they fail only if an artifact cannot be fetched. This
  /// one decides with no team.
  result<decision> decide(const command& command, time_us now);
  result<decision> decide(const any_action& action, const stream::context& context);
  /// What one of a run's own rules would do, on what the log has recorded.
  result<decision> try_rule(const v1::Actor& sender, time_us now, const std::string& entropy,
                            const std::function<status(run::transaction&)>& rule);

 protected:
  stream::key key_;
  any_state state_;
  stream::lookups known_;

 private:
  result<decision> until_known(const std::function<decision()>& attempt);
  /// Looks up what a decision lacks, and gives whether it lacked anything.
  result<bool> supply(stream::outcome& made);

  const limits& bounds_;
  const fetcher fetch_;
  workflow::model_ptr flow_;
  std::unordered_map<std::string, std::string> stored_;
};

}  // namespace stet::aggregates
