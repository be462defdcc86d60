#pragma once

#include "core/run/draft.hpp"

namespace stet::run {

/// A run that is held in memory with all its memos, for the real rules to be tried on with no
/// engine.
class offline_run {
 public:
  using fetcher = std::function<result<std::string>(const std::string& digest)>;

  offline_run(run::key key, const limits& bounds, fetcher fetch);

  const run::state& state() const { return state_; }
  const limits& bounds() const { return bounds_; }
  const workflow::model& flow() const { return *flow_; }
  void go_by(workflow::model_ptr flow) { flow_ = std::move(flow); }

  /// An artifact, be it one that a decision has made.
  result<std::string> fetch(const std::string& digest) const;
  result<value> open(const v1::Payload& payload) const;
  void store(std::vector<std::string> contents);

  void apply(const v1::Event& event);
  void apply(decision& made);

  /// Neither changes the run. They fail only if an artifact cannot be fetched.
  result<decision> decide(const command& asked, time_us now);
  /// What one of `decide`'s own rules would do, in the run `id`, at the bidding of `by`.
  result<decision> try_rule(const std::string& id, const v1::Actor& by, time_us now,
                            const std::function<status(draft&)>& rule);

 private:
  result<decision> until_known(const std::function<decision()>& attempt);

  const run::key key_;
  const limits& bounds_;
  const fetcher fetch_;
  workflow::model_ptr flow_;
  run::state state_;
  knowledge known_;
  std::unordered_map<std::string, std::string> stored_;
};

}  // namespace stet::run
