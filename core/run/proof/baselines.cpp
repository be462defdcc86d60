#include "core/run/proof/baselines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/stream/withheld.hpp"

namespace stet::run {
namespace {

std::string why_unhealthy(const v1::Evidence& made) {
  if (made.name().empty()) return "it has no such evidence";
  if (!made.findings().empty())
    return cat("its evidence is unhealthy (", made.findings(0).code(),
               "): ", made.findings(0).message());
  if (made.unexplained_exit() != 0)
    return cat("its command exited with code ", made.unexplained_exit());
  return made.has_samples() ? "" : "it has no measurements";
}

std::string label_of(const v1::Evidence& made, const std::string& name) {
  const auto found = std::ranges::find(made.cohort(), name, &v1::Label::name);
  return found == made.cohort().end() ? "" : found->value();
}

std::string quoted_label(const std::string& label) {
  return label.empty() ? "unset" : cat("`", label, "`");
}

}  // namespace

std::string why_unfit(const v1::Evidence& candidate, const v1::Evidence& current) {
  if (std::string reason = why_unhealthy(candidate); !reason.empty()) return reason;
  for (const v1::Label& label : current.cohort()) {
    const std::string theirs = label_of(candidate, label.name());
    if (!stream::is_or_stands_for(theirs, label.value()))
      return cat("it is of another cohort: its `", label.name(), "` is ", quoted_label(theirs),
                 ", not ", quoted_label(label.value()));
  }
  return "";
}

std::string why_untrusted(v1::Outcome outcome) {
  return outcome == v1::OUTCOME_ACCEPTED ? "" : cat("it ended ", word(outcome));
}

std::string why_foreign(const state& candidate, const state& run, const v1::AttemptStarted& attempt,
                        const v1::Evidence& current) {
  if (candidate.origin->workflow() != run.origin->workflow())
    return cat("it is of another workflow: `", candidate.origin->workflow(), "`");
  if (!current.cohort().empty()) return "";
  const auto& theirs =
      candidate.tasks[candidate.evidence[current.name()].evidence().task()].attempt().labels();
  for (const v1::Label& ours : attempt.labels()) {
    const auto same = std::ranges::find(theirs, ours.name(), &v1::Label::name);
    const bool is_of_the_machine =
        ours.name() == "os" || ours.name() == "arch" || ours.name() == "cpu";
    if (is_of_the_machine && same != theirs.end() && same->value() != ours.value())
      return cat("it is of another kind of machine: its `", ours.name(), "` is `", same->value(),
                 "`, not `", ours.value(), "`");
  }
  return "";
}

std::string why_left_out(const state& candidate, const v1::Evidence& current) {
  const v1::EvidenceRow& row = candidate.evidence[current.name()];
  if (candidate.place->erased()) return "it has been erased";
  if (candidate.place->pinned_us() == 0) {
    if (!waivers_of(candidate).empty()) return "it was accepted with a waiver";
    if (row.retried() || row.evidence().attempt() > 1)
      return "its evidence was not healthy at the first attempt";
    if (row.has_evidence() && row.evidence().subject() != candidate.place->subject().digest())
      return "its evidence is not about the subject that was accepted";
  }
  return row.outdated() ? "its evidence was made under an earlier contract"
                        : why_unfit(row.evidence(), current);
}

status pin_run(transaction& txn, const pin& command) {
  const state& run = txn.run();
  if (!run.ended())
    return fail(errc::failed_precondition, "the run has not ended; wait for it with `stet wait ",
                run.head->id(), "`");
  if (!command.pinned && run.place->pinned_us() == 0)
    return fail(errc::failed_precondition, "the run is not pinned");
  std::string unfit = "its contract compares nothing with `baseline: trusted`";
  for (const auto& [name, source] : txn.flow().contract.sources) {
    if (unfit.empty() || !source.compare || source.compare->against_base) continue;
    unfit = why_unhealthy(run.evidence[name].evidence());
  }
  if (run.place->erased()) unfit = "it has been erased";
  if (command.pinned && !unfit.empty())
    return fail(errc::failed_precondition, "the run cannot be a baseline: ", unfit);
  v1::PinChanged changed;
  changed.set_pinned(command.pinned);
  changed.set_reason(clip(command.reason, 2000));
  txn.record_as_sender(std::move(changed));
  return {};
}

}  // namespace stet::run
