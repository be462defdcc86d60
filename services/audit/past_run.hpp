#pragma once

#include <span>

#include "base/lru_cache.hpp"
#include "core/run/offline.hpp"
#include "core/subject/tree.hpp"
#include "services/audit/archive.hpp"

namespace stet::audit {

/// An archive, with what has been read from it lately. Most runs share their workflow, and much of
/// their base, with many others.
class library {
 public:
  explicit library(archive& from) : from_(from) {}

  archive& shelf() const { return from_; }
  result<std::string> fetch(const std::string& digest);
  result<v1::Definition> definition(const std::string& digest);
  result<workflow::model_ptr> workflow(const std::string& digest);

 private:
  archive& from_;
  lru_cache<std::string> fetched_{4 * mib};
  lru_cache<workflow::model_ptr> loaded_{64 * mib};
};

/// A run as it is brought back from its events, with the reports and trees that they name.
class past_run : public run::offline_run {
 public:
  past_run(library& books, const v1::Event& first, const limits& bounds);

  /// What a fork has inherited is applied as it once was in its source.
  void relive(const v1::Event& event, bool is_before_fork);

  /// Reads an attempt's stored reports again, for the sources that the workflow now has. What they
  /// do not show is taken from `recorded`: which run was the baseline, and what only the worker
  /// saw.
  result<std::vector<v1::Evidence>> read_again(const v1::TaskFinished& finished,
                                               std::span<const v1::Evidence> recorded);

  /// Holds the tree that an attempt left against its role's `paths` and the contract's `protect`.
  result<v1::Subject> examine_edit(const std::string& task, const std::string& edited);

  /// The events of other runs that its evidence was compared with, and the runs that were not
  /// there.
  std::vector<v1::Event> baselines;
  std::set<std::string> absent_baselines;

 private:
  result<std::optional<v1::Payload>> recall_baseline(const v1::Comparison& recorded,
                                                     v1::Evidence& made);

  archive& shelf_;
  subject::forest trees_;
};

/// Whether a failure lies in what was stored, and not in the way to it.
bool is_damage(const error& failure);

/// The evidence that was recorded for the result at this place of a history.
std::vector<v1::Evidence> evidence_of(const history& events, std::size_t at);

}  // namespace stet::audit
