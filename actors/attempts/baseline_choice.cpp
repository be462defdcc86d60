#include "actors/attempts/baseline_choice.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "core/run/proof/baselines.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t most_candidates = 10'000;
constexpr std::size_t most_pins = 100;
constexpr int most_listed = 50;

void leave_out(v1::Comparison& comparison, const std::string& run, const std::string& reason) {
  v1::Comparison::LeftOut& entry = *comparison.add_left_out();
  entry.set_run(run);
  entry.set_reason(clip(reason, 300));
}

}  // namespace

result<std::optional<v1::Payload>> choose_baseline(const node& host, const std::string& team,
                                                   const run::state& run,
                                                   const v1::AttemptStarted& attempt,
                                                   v1::Evidence& made) {
  const std::string& contract = run.contract();
  std::vector<projections::past_run> candidates =
      STET_TRY(host.views.pins(team, contract, most_pins)).entries;
  const std::size_t pinned = candidates.size();
  std::ranges::move(STET_TRY(host.views.history(team, contract, "", most_candidates)).entries,
                    std::back_inserter(candidates));

  v1::Comparison& account = *made.mutable_comparison();
  std::optional<v1::Payload> chosen;
  std::map<std::string, std::size_t> unlisted;
  for (std::size_t at = 0; at < candidates.size() && !chosen; ++at) {
    const auto& [id, outcome] = candidates[at];
    if (std::ranges::count(std::span(candidates).first(std::min(at, pinned)), id,
                           &projections::past_run::id) > 0)
      continue;
    std::string reason = at < pinned ? "" : run::why_untrusted(outcome);
    if (reason.empty()) {
      const run::state state = STET_TRY(host.views.state_of({team, id}));
      reason = run::why_left_out(state, made);
      if (reason.empty()) reason = run::why_foreign(state, run, attempt, made);
      if (reason.empty()) {
        account.set_baseline(at < pinned ? v1::Comparison::BASELINE_PINNED
                                         : v1::Comparison::BASELINE_TRUSTED);
        account.set_run(id);
        account.set_sequence(state.evidence[made.name()].sequence());
        chosen = state.evidence[made.name()].evidence().samples();
        continue;
      }
    }
    if (account.left_out_size() < most_listed) {
      leave_out(account, id, reason);
    } else {
      ++unlisted[reason.substr(0, reason.find(':'))];
    }
  }
  for (const auto& [reason, count] : unlisted)
    leave_out(account, "", cat(counted(count, "older run"), ", of each of which: ", reason));
  return chosen;
}

}  // namespace stet::actors
