#include <algorithm>

#include "core/evidence/families.hpp"
#include "core/value/json.hpp"

namespace stet::evidence {
namespace {

/// Where each event that the journey names first comes in one cycle.
struct sighting {
  std::size_t order = 0;
  std::optional<double> ms;
};
using cycle = std::map<std::string_view, sighting>;

class walk {
 public:
  walk(const journey& terms, examination& exam) : terms_(terms), exam_(exam) {
    named_.insert(terms.milestones.begin(), terms.milestones.end());
    for (const auto& [name, between] : terms.metrics) named_.insert({between.from, between.to});
  }

  void follow(const std::deque<truth_event>& events) {
    for (std::size_t order = 0; const truth_event& each : events) note(each, order++);
    const std::uint64_t measured = std::ranges::count_if(
        cycles_, [&](const auto& entry) { return entry.first > terms_.warmup; });
    value::map facts = {{"cycles", measured},
                        {"counts", value::map(counts_.begin(), counts_.end())}};
    const status whole = events.empty()
                             ? invalid(
                                   "it has no truth event; the application must print a JSON "
                                   "object a line, with `event`, `cycle`, `ms` and `nonce`")
                             : check_cycles(measured);
    if (whole) {
      facts["metrics"] = summarize(exam_.metrics);
    } else {
      exam_.metrics.clear();
      exam_.add("journey_broken", v1::OWNER_AUTHOR, whole.failure().message);
    }
    exam_.facts = std::move(facts);
  }

 private:
  void note(const truth_event& event, std::size_t order) {
    if (event.cycle == 0 || event.cycle > terms_.warmup) ++counts_[event.name];
    const bool is_named = named_.contains(event.name);
    // A journey that is made once need not number its cycle.
    const std::uint64_t number = event.cycle == 0 && is_named ? 1 : event.cycle;
    if (number == 0) return;
    cycle& within = cycles_[number];
    if (is_named) within.try_emplace(event.name, order, event.ms);
  }

  status check_cycles(std::uint64_t measured) {
    for (std::uint64_t expected = 1; const auto& [number, seen] : cycles_) {
      if (number != expected++)
        return invalid("cycle ", expected - 1, " has no event, though cycle ", number, " has");
      if (const status sound = check(seen, number > terms_.warmup); !sound)
        return invalid("cycle ", number, " ", sound.failure().message);
    }
    if (measured >= terms_.cycles || terms_ == journey()) return {};
    return invalid("it has ", counted(cycles_.size(), "cycle"), ", and needs ", terms_.cycles,
                   terms_.warmup == 0 ? "" : cat(" after ", terms_.warmup, " of warm-up"));
  }

  status check(const cycle& seen, bool is_measured) {
    for (std::size_t at = 0; at < terms_.milestones.size(); ++at)
      STET_TRY(check_order(seen, at == 0 ? "" : terms_.milestones[at - 1], terms_.milestones[at]));
    for (const auto& [name, between] : terms_.metrics) {
      STET_TRY(check_order(seen, between.from, between.to));
      const std::optional<double> start = between.from.empty() ? 0.0 : seen.at(between.from).ms;
      const std::optional<double> end = seen.at(between.to).ms;
      if (!start || !end)
        return invalid("has no `ms` on `", start ? between.to : between.from,
                       "`, which the metric `", name, "` needs");
      if (is_measured) exam_.metrics[name].push_back(*end - *start);
    }
    return {};
  }

  /// `earlier` may be empty. Both the lines and their times must agree on the order.
  static status check_order(const cycle& seen, const std::string& earlier,
                            const std::string& later) {
    if (!earlier.empty() && !seen.contains(earlier)) return invalid("lacks `", earlier, "`");
    if (!seen.contains(later))
      return invalid("lacks `", later, "`", earlier.empty() ? "" : cat(" after `", earlier, "`"));
    if (earlier.empty()) return {};
    const sighting& first = seen.at(earlier);
    const sighting& second = seen.at(later);
    if (first.order < second.order && (!first.ms || !second.ms || *first.ms <= *second.ms))
      return {};
    return invalid("has `", later, "` before `", earlier, "`",
                   first.order < second.order ? ", by their `ms`" : "");
  }

  const journey& terms_;
  examination& exam_;
  std::set<std::string_view> named_;
  std::map<std::string, std::uint64_t> counts_;
  std::map<std::uint64_t, cycle> cycles_;
};

void check_nonces(const reading& read, const circumstances& attempt, examination& exam) {
  for (const auto& [nonce, line] : read.nonces) {
    // With no attempt to hold them to, the events need only agree with each other.
    if (!nonce.empty() && nonce == attempt.nonce.value_or(read.nonces.begin()->first)) continue;
    exam.add("stale", nonce.empty() ? v1::OWNER_CONTRACT : v1::OWNER_AUTHOR, "the event on line ",
             line,
             nonce.empty() ? " carries no nonce"
                           : cat(" carries the nonce ", show(nonce), " of another attempt"),
             "; each must carry this attempt's $STET_NONCE");
    return;
  }
}

}  // namespace

void examine_journey(const journey& terms, const reading& read, const circumstances& attempt,
                     examination& exam) {
  check_nonces(read, attempt, exam);
  walk(terms, exam).follow(read.events);
}

}  // namespace stet::evidence
