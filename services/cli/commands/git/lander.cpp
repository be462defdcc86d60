#include "services/cli/commands/git/lander.hpp"

#include "base/digest.hpp"
#include "core/run/proof/rework.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/rework_request.hpp"

namespace stet::cli {
namespace {

v1::Landing with_reason(v1::Landing landing, const std::string& more) {
  landing.set_reason(cat(landing.reason(), landing.reason().empty() ? "" : "; ", more));
  return landing;
}

}  // namespace

std::string lander::rework_id(const std::string& run) const {
  constexpr std::size_t longest_stem = 100;
  return cat(run.substr(0, std::min(run.find("-rework-"), longest_stem)), "-rework-",
             hex(sha256(queue(), run).substr(0, 4)));
}

result<lander::line> lander::line_of(const std::string& run) {
  const std::string root = STET_TRY(get_run(api_, run)).mends();
  line found{root.empty() ? run : root, run};
  for (std::uint32_t left = run::most_reworks; left > 0 && !found.next; --left) {
    result<v1::Run> next = get_run(api_, rework_id(found.last_accepted));
    if (!next && next.failure().code == errc::not_found) break;
    found.next = STET_TRY(std::move(next));
    if (found.next->outcome() == v1::OUTCOME_ACCEPTED)
      found.last_accepted = std::exchange(found.next, {})->id();
  }
  return found;
}

result<std::vector<landing>> lander::withdraw(const std::vector<std::string>& runs) {
  std::vector<std::string> names;
  for (const std::string& run : runs) {
    const line work = STET_TRY(line_of(run));
    names.push_back(work.first);
    if (work.is_open()) {
      v1::CancelRequest cancel;
      cancel.set_reason("it was withdrawn from its merge queue");
      STET_TRY(change_run<v1::CancelResponse>(api_, work.next->id(), cancel));
    } else {
      STET_TRY(driver_.withdraw(work.first));
    }
  }
  std::vector<landing> all;
  for (v1::Landing& each : STET_TRY(driver_.drive(names)))
    all.push_back({runs[all.size()], std::move(each)});
  return all;
}

result<std::vector<landing>> lander::land(const std::vector<std::string>& runs) {
  std::vector<std::string> names;
  for (const std::string& run : runs) {
    const line work = STET_TRY(line_of(run));
    names.push_back(work.first);
    // It has been returned already, and its agent is at work on it.
    if (!work.is_open()) STET_TRY(driver_.add(work.last_accepted));
  }
  std::vector<landing> all;
  // One at a time, or those that clash with each other would spend their tries on that.
  for (v1::Landing& each : STET_TRY(driver_.drive(names))) {
    const std::string& run = runs[all.size()];
    all.push_back({run, STET_TRY(mend(run, std::move(each)))});
  }
  return all;
}

/// Has a returned change reworked and queued again until it lands or cannot be mended. The server
/// bounds the number of reworks, and so this loop.
result<v1::Landing> lander::mend(const std::string& run, v1::Landing last) {
  while (last.tip().empty()) {
    line work = STET_TRY(line_of(run));
    const bool was_tried =
        work.last_accepted == (last.rework().empty() ? last.run() : last.rework());
    if (was_tried && !work.next) {
      const std::optional<std::string> fault = STET_TRY(fault_of(api_, last));
      if (!fault) break;
      if (const std::string bar = STET_TRY(start_rework(work.last_accepted, *fault)); !bar.empty())
        return with_reason(std::move(last), bar);
      work.next = STET_TRY(get_run(api_, rework_id(work.last_accepted)));
    }
    if (work.next) {
      const v1::Run rework = STET_TRY(await(*work.next));
      const v1::Spend before = STET_TRY(get_run(api_, work.last_accepted)).spent();
      spent_.set_usd(spent_.usd() + rework.spent().usd() - before.usd());
      spent_.set_tokens(spent_.tokens() + rework.spent().tokens() - before.tokens());
      last.set_rework(rework.id());
      if (rework.outcome() != v1::OUTCOME_ACCEPTED)
        return with_reason(std::move(last),
                           cat("its rework `", rework.id(), "` ",
                               rework.outcome() == v1::OUTCOME_UNSPECIFIED
                                   ? cat("waits: ", next_move(rework))
                                   : cat("is ", word(rework.outcome()), ": ", rework.reason())));
      work.last_accepted = rework.id();
    }
    STET_TRY(driver_.add(work.last_accepted));
    last = STET_TRY(driver_.drive({work.first})).front();
    // Another client has queued a fork of a rework, and sees to that.
    if (last.rework() != work.last_accepted) break;
  }
  if (last.tip().empty()) return last;
  // Of two forks of one rework, only the first lands.
  if (const line work = STET_TRY(line_of(run));
      work.first != run && work.last_accepted != last.rework()) {
    last.clear_tip();
    last.set_reason(cat("the work of `", work.first, "` has landed already, from another run"));
  }
  return last;
}

result<std::string> lander::start_rework(const std::string& run, const std::string& fault) {
  const run_change& change = *STET_TRY(driver_.change(run));
  v1::ReworkRequest asked;
  asked.set_run(run);
  asked.set_state(STET_TRY(way_back(api_, change)));
  asked.set_feedback(fault);
  if (asked.state().empty()) return "its workflow has no route back to an agent";
  if (change.origin.rework().number() >= run::most_reworks)
    return cat("it has been mended ", run::most_reworks, " times");
  if (rules_.may_spend && !rules_.may_spend(spent_)) return "the budget is used up";
  const result<v1::Run> started = start_run(api_, [&]() -> result<v1::StartRequest> {
    v1::StartRequest request =
        STET_TRY(prepare_rework(api_, options_, home_, target_, change, asked));
    request.set_id(rework_id(run));
    return request;
  });
  // Another client may have begun it, from another commit.
  if (!started && started.failure().code != errc::already_exists) return started.failure();
  return "";
}

result<v1::Run> lander::await(v1::Run rework) {
  if (rework.outcome() != v1::OUTCOME_UNSPECIFIED) return rework;
  print_hint(options_, "The agent mends the work, in run ", rework.id());
  const involvement mode = involvement_of(api_, options_);
  if (rules_.waits_for_people) return follow(api_.server(), options_, rework, 0, mode);
  if (mode == involvement::work) STET_TRY(spawn_background_worker(options_, rework.id()));
  while (is_at_work(rework)) {
    if (os::interruption().wait(100ms))
      return fail(errc::unavailable,
                  "interrupted; the rework goes on, and the same command lands it");
    rework = STET_TRY(get_run(api_, rework.id()));
  }
  return rework;
}

}  // namespace stet::cli
