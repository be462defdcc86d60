#include "core/run/proof/pairings.hpp"

namespace stet::run {

const v1::Pairing* next_pairing(const state& run, const workflow::task& task) {
  const evidence::source* source = task.proof();
  if (source == nullptr) return nullptr;
  const v1::EvidenceRow& row = run.evidence[source->name];
  const v1::Evidence& latest = row.evidence();
  const bool is_current = !row.outdated() && latest.task() == task.name &&
                          latest.visit() == run.visit() &&
                          latest.subject() == run.place->subject().digest();
  return is_current && latest.proof().has_next() ? &latest.proof().next() : nullptr;
}

}  // namespace stet::run
