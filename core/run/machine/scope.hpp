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
      : txn_(txn), run_(txn.run()), only_(only) {}

  result<found> find(const expression::path& names) override;

 private:
  result<value> simple(const std::string& name);
  using current = std::map<std::string, const v1::Evidence*>;

  /// The evidence that has facts to read; with `compared`, only that which has a comparison.
  result<current> evidence_for(const expression::path& names, bool compared) const;
  result<found> facts(const expression::path& names);
  result<found> comparison(const expression::path& names);
  result<value> change();
  value rerun() const;
  result<found> task(const std::string& name, const std::string* field);

  transaction& txn_;
  const state& run_;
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
