#include "core/evidence/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "core/evidence/statistics.hpp"

namespace stet::evidence {
namespace {

constexpr std::size_t fewest_samples = 5;
/// The chance of a false `worse` that all the metrics of one comparison share.
constexpr double false_alarms = 0.005;
/// `unchanged` needs the ratio known this closely, at 95% one-sided, or else to the tolerance.
constexpr double widest_margin = 0.15;
constexpr double errors_in_margin = 1.645;

/// In the order in which they decide the whole.
enum class movement : std::uint8_t { worse, unknown, better, unchanged };

struct verdict {
  movement moved = movement::unknown;
  /// Why it is unknown.
  std::string reason;
};

std::string name_of(movement moved) {
  return moved == movement::worse ? "worse" : moved == movement::better ? "better" : "unchanged";
}

verdict weigh(const sample& before, const sample& after, double tolerance, double level,
              bool higher_is_better) {
  if (std::min(before.size(), after.size()) < fewest_samples) {
    return {.reason = cat("it has ", counted(after.size(), "sample"), " and the baseline ",
                          before.size(), "; each needs ", fewest_samples)};
  }
  verdict too_noisy{.reason =
                        "its samples are too noisy to tell; take more, or on a quieter machine"};
  const double scale = std::abs(before.median());
  const double shift = after.median() - before.median();
  // The slack keeps a shift of exactly the tolerance within it, whatever the rounding.
  if (std::abs(shift) <= (tolerance + 1e-9) * scale) {
    const double margin =
        errors_in_margin * std::hypot(before.median_error(), after.median_error());
    return margin <= std::max(widest_margin, tolerance) * scale ? verdict{movement::unchanged}
                                                                : too_noisy;
  }
  const sample& upper = shift > 0 ? after : before;
  const sample& lower = shift > 0 ? before : after;
  // Samples that do not overlap say all that they can, so five a side suffice for any number of
  // metrics.
  const bool apart = upper.percentile(0) > lower.percentile(100);
  if (!apart && upper.chance_above(lower) > level) return too_noisy;
  return {(shift > 0) == higher_is_better ? movement::better : movement::worse};
}

class comparer {
 public:
  comparer(const comparison_terms& terms, std::size_t metrics)
      : terms_(terms), level_(false_alarms / double(metrics)) {}

  void add(const std::string& name, const sample& before, const sample& after) {
    value::map facts = {{"before", before.median()}, {"after", after.median()}};
    if (const double ratio = after.median() / before.median(); std::isfinite(ratio))
      facts["ratio"] = ratio;
    note(name,
         weigh(before, after, terms_.tolerance, level_, terms_.higher_is_better.contains(name)),
         std::move(facts),
         cat(" (", rounded(before.median()), " → ", rounded(after.median()), " ms)"));
  }

  void note(const std::string& name, const verdict& found, value::map facts = {},
            const std::string& figures = "") {
    const bool known = found.moved != movement::unknown;
    facts[known ? "result" : "reason"] = known ? name_of(found.moved) : found.reason;
    metrics_[name] = std::move(facts);
    lines_.emplace(found.moved,
                   cat("`", clip(name, 100), "`", known ? " is " + name_of(found.moved) : "",
                       figures, known ? "" : ": ", found.reason));
  }

  comparison conclude() && {
    const movement worst = lines_.begin()->first;
    const std::string summary = first_few(std::views::values(lines_), 5);
    value::map facts = {{"metrics", std::move(metrics_)}};
    if (worst == movement::unknown) {
      facts["reason"] = lines_.begin()->second;
      return {facts, "no result: " + summary};
    }
    const std::string result =
        worst == movement::worse && lines_.contains(movement::better) ? "mixed" : name_of(worst);
    facts["result"] = result;
    return {facts, cat(result, ": ", summary)};
  }

 private:
  const comparison_terms& terms_;
  double level_;
  value::map metrics_;
  std::multimap<movement, std::string> lines_;
};

}  // namespace

// A metric that the baseline lacks is new, and has nothing to be held against.
comparison compare(const comparison_terms& terms, const samples& baseline, const samples& current) {
  comparer all(terms, baseline.size());
  if (baseline.empty()) all.note("metrics", {.reason = "the baseline has none"});
  for (const std::string& name : terms.higher_is_better) {
    if (baseline.contains(name) || current.contains(name)) continue;
    all.note(name, {.reason = "`higher_is_better` names it, and there is no such metric"});
  }
  for (const auto& [name, before] : baseline) {
    if (const auto after = current.find(name); after != current.end()) {
      all.add(name, sample(before), sample(after->second));
    } else {
      all.note(name, {.reason = "the baseline measured it, and this report does not"});
    }
  }
  return std::move(all).conclude();
}

value to_value(const samples& metrics) {
  value::map all;
  for (const auto& [name, taken] : metrics) all[name] = value::list(taken.begin(), taken.end());
  return all;
}

samples samples_in(const value& stored) {
  samples all;
  for (const auto& [name, taken] : stored.fields_or_none()) {
    for (const value& each : taken.items_or_none()) all[name].push_back(double(each.number()));
  }
  return all;
}

}  // namespace stet::evidence
