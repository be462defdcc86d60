#pragma once

#include <span>

#include "base/lru_cache.hpp"
#include "core/offline_stream.hpp"
#include "core/subject/tree.hpp"
#include "formats/evidence_builder.hpp"
#include "services/audit/archive.hpp"

namespace stet::audit {

/// The events of one commit, from one of them on.
class commit {
 public:
  commit(const history& events, std::size_t first);

  std::size_t size() const { return entries_.size(); }
  /// An empty event past the end.
  const v1::Event& operator[](std::size_t place) const {
    return place < size() ? entries_[place].event() : v1::Event::default_instance();
  }
  commit from(std::size_t place) const { return commit(entries_.subspan(std::min(place, size()))); }
  /// The first event of a type, or an empty one.
  const v1::Event& find(v1::Event::TypeCase type) const;
  const v1::Cause& cause() const { return (*this)[0].cause(); }
  /// The event that has the command's sender.
  const v1::Event& senders_event() const { return (*this)[cause().sender_at()]; }

 private:
  explicit commit(std::span<const v1::LogResponse::Entry> entries) : entries_(entries) {}

  std::span<const v1::LogResponse::Entry> entries_;
};

/// An archive, with what has been read from it lately. Most runs share their workflow, and much of
/// their base, with many others.
class archive_cache {
 public:
  explicit archive_cache(archive& from) : source_(from) {}

  archive& source() const { return source_; }
  result<std::string> fetch(const std::string& digest);
  result<v1::Definition> definition(const std::string& digest);
  result<workflow::model_ptr> workflow(const std::string& digest);

 private:
  archive& source_;
  lru_cache<std::string> fetched_{4 * mib};
  lru_cache<workflow::model_ptr> loaded_{64 * mib};
};

/// A stream as it is brought back from its events, with the reports and trees that they name.
class past_stream : public aggregates::offline_stream {
 public:
  past_stream(archive_cache& cache, const v1::Event& first, const limits& bounds);

  /// Applies an event. One that a fork has inherited is applied as it once was in its source.
  void replay_event(const v1::Event& event);
  /// Gives the stream the state that a fork begins with, which has no mail or terminals.
  void inherit(const history& events, std::size_t count);
  /// The stream in which an event happened.
  const stream::key& enter(const v1::Event& event);
  const aggregates::any_state& any() const { return state_; }
  /// Has `decide` take a recorded commit's command again, with all else that its cause records.
  result<aggregates::decision> decide_again(const aggregates::command& command,
                                            const commit& recorded);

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
  /// Gives evidence the tree of its reports, or its standard output, as the engine kept those.
  status note_reports(const evidence::source& source,
                      const std::vector<formats::stored_report>& reports,
                      const v1::Evidence& recorded, v1::Evidence& made);
  result<std::optional<v1::Payload>> recall_baseline(const v1::Comparison& recorded,
                                                     v1::Evidence& made);

  archive& source_;
  subject::forest trees_;
};

/// Whether a failure lies in what was stored, and not in the way to it.
bool is_damage(const error& failure);

/// The evidence that was recorded for the result with which these events begin.
std::vector<v1::Evidence> evidence_of(const commit& recorded);

}  // namespace stet::audit
