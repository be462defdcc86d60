#pragma once

#include "core/run/transaction.hpp"

/// What the names in a run's expressions stand for (docs/workflow.md).
namespace stet::run {

/// The names that a run's expressions read. It opens only the values that are asked for.
class run_scope final : public expression::scope {
 public:
  /// With `only`, `evidence` has just those names, about whatever subject, and cannot be read whole
  /// unless that is all of it.
  explicit run_scope(transaction& txn, const std::set<std::string>* only = nullptr)
      : txn_(txn), only_(only) {}

  result<found> find(const expression::path& names) override;

 private:
  transaction& txn_;
  const std::set<std::string>* only_;
};

/// What `healthy` reads: one piece of evidence, before it is recorded, and the input.
class health_scope final : public expression::scope {
 public:
  health_scope(transaction& txn, const v1::Evidence& made) : txn_(txn), made_(made) {}

  result<found> find(const expression::path& names) override;

 private:
  transaction& txn_;
  const v1::Evidence& made_;
};

}  // namespace stet::run
