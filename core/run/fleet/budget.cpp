#include "core/run/fleet/budget.hpp"

#include <cmath>

#include "base/text.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/matrix.hpp"
#include "core/team/policy.hpp"

namespace stet::run {
namespace {

/// No count is believed beyond this, so that no sum of them can overflow.
constexpr std::uint64_t most_tokens = 1'000'000'000'000;
/// Sums of prices are not exact, and three of $0.10 must reach $0.30.
constexpr double usd_tolerance = 1e-9;

std::uint64_t most_tasks(const transaction& txn) {
  return std::min(txn.flow().limits.tasks,
                  txn.run().is_child() ? txn.run().head->granted() : UINT64_MAX);
}

template <class Amount>
void tighten(std::optional<Amount>& left, Amount ceiling, Amount spent) {
  const Amount room = ceiling - std::min(ceiling, spent);
  left = std::min(left.value_or(room), room);
}

double cost_of(const v1::Usage& used, const workflow::price_list& price) {
  const double written =
      0.25 * double(used.cache_write_tokens()) + double(used.hour_cache_write_tokens());
  return ((double(used.input_tokens() - used.cached_input_tokens()) + written) * price.input +
          double(used.cached_input_tokens()) * price.cached_input +
          double(used.output_tokens()) * price.output) /
         1e6;
}

/// How many attempts and children may be spending at once.
std::uint64_t spenders_in(const transaction& txn) {
  constexpr std::uint64_t usual_width = 100;
  std::uint64_t count = 0;
  for (const auto& row : txn.run().tasks) {
    if (!is_unfinished(*row) || workflow::index_in(row->name())) continue;
    const workflow::task& task = txn.flow().task_for(row->name());
    if (task.child.empty() && task.role->kind != workflow::role_kind::agent) continue;
    const v1::Fan& fan = row->fan();
    const std::uint64_t width = task.edits ? 1 : fan.parallel() != 0 ? fan.parallel() : usual_width;
    count += row->has_fan()
                 ? std::min(width, fan.count() - fan.succeeded() - fan.failed() - fan.skipped())
                 : 1;
  }
  return std::max<std::uint64_t>(count, 1);
}

}  // namespace

bool make_room(transaction& txn, std::uint64_t tasks) {
  const std::uint64_t need = txn.run().head->tasks() + tasks;
  if (need <= most_tasks(txn)) return true;
  if (const std::uint64_t most = txn.flow().limits.tasks; need > most) {
    end_run(txn, v1::OUTCOME_EXHAUSTED,
            cat("the run has had its ", counted(most, "task"), " (`limits.tasks`)"));
  } else if (txn.run().head->wanted() < need) {
    v1::TasksWanted wanted;
    wanted.set_total(need);
    txn.record(std::move(wanted));
  }
  return false;
}

// Near a limit there is none, so that no task is stranded in a child while another needs it.
std::uint64_t spare_tasks(const transaction& txn) {
  return std::min<std::uint64_t>((most_tasks(txn) - txn.run().head->tasks()) / 10'000, 8);
}

workflow::budget budget_left(const transaction& txn) {
  const v1::Spend& spent = txn.run().head->spent();
  const workflow::budget& limit = txn.flow().limits.spend;
  workflow::budget left;
  if (limit.usd) tighten(left.usd, *limit.usd, spent.usd());
  if (limit.tokens) tighten(left.tokens, *limit.tokens, spent.tokens());
  const v1::Ceiling& ceiling = txn.run().origin->terms().ceiling();
  if (ceiling.has_usd()) tighten(left.usd, ceiling.usd(), spent.usd());
  if (ceiling.has_tokens()) tighten(left.tokens, ceiling.tokens(), spent.tokens());
  for (const auto& entry : txn.run().place->path()) {
    if (entry.has_usd_ceiling()) tighten(left.usd, entry.usd_ceiling(), spent.usd());
    if (entry.has_token_ceiling()) tighten(left.tokens, entry.token_ceiling(), spent.tokens());
  }
  if (const v1::Lineage& above = txn.run().origin->lineage(); above.has_usd_cap())
    tighten(left.usd, above.usd_cap(), 0.0);
  return left;
}

std::optional<double> share_of_money(const transaction& txn) {
  const std::optional<double> left = budget_left(txn).usd;
  return left ? std::optional(*left / double(spenders_in(txn))) : std::nullopt;
}

std::optional<double> cap_for_attempt(transaction& txn) {
  std::optional<double> cap = share_of_money(txn);
  if (const v1::Ceiling& month = txn.policy(&v1::Policy::has_month_ceiling).month_ceiling();
      month.has_usd())
    tighten(cap, month.usd(), txn.spent_this_month().usd());
  return cap;
}

bool ends_at_month_ceiling(transaction& txn) {
  if (!txn.policy(&v1::Policy::has_month_ceiling).has_month_ceiling() ||
      team::check_month(txn.policy(), txn.spent_this_month()))
    return false;
  v1::CeilingReached reached;
  *reached.mutable_month() = txn.spent_this_month();
  txn.record(std::move(reached));
  return check_spending(txn);
}

std::optional<std::string> record_usage(transaction& txn, const std::string& task,
                                        v1::Usage usage) {
  usage.set_input_tokens(std::min(usage.input_tokens(), most_tokens));
  usage.set_cached_input_tokens(std::min(usage.cached_input_tokens(), usage.input_tokens()));
  usage.set_cache_write_tokens(std::min(usage.cache_write_tokens(), usage.input_tokens()));
  usage.set_hour_cache_write_tokens(
      std::min(usage.hour_cache_write_tokens(), usage.input_tokens()));
  usage.set_output_tokens(std::min(usage.output_tokens(), most_tokens));
  usage.set_model(plain_line(clip(usage.model(), 200)));
  if (std::isnan(usage.usd()) || usage.usd() < 0 || usage.usd() > double(most_tokens))
    usage.clear_usd();

  // A role's own price comes first, since an agent can only guess at that of a model it does not
  // know.
  const workflow::task* named = txn.flow().find_task(task);
  const workflow::price_list* price =
      named != nullptr && named->role->price ? &*named->role->price : nullptr;
  v1::Spent spent;
  spent.set_task(clip(task, 200));
  const std::uint64_t tokens = usage.input_tokens() + usage.output_tokens();
  spent.mutable_spend()->set_tokens(tokens);
  spent.mutable_spend()->set_usd(price != nullptr && tokens > 0 ? cost_of(usage, *price)
                                                                : usage.usd());
  const bool is_unpriced = tokens > 0 && price == nullptr && !usage.has_usd();
  const bool is_uncounted =
      tokens == 0 && !usage.has_usd() && named != nullptr && named->role->is_model();
  *spent.mutable_usage() = std::move(usage);
  txn.record_as_sender(std::move(spent), named != nullptr ? named->role->name : "");
  const workflow::budget left = budget_left(txn);
  if (is_uncounted && (left.usd || left.tokens))
    return cat("the model of `", task, "` reported no usage, under a `",
               left.usd ? "usd" : "tokens", "` limit; use a server that does, or drop the limit");
  if (!is_unpriced || !left.usd) return std::nullopt;
  return cat("`", task, "` used ", counted(tokens, "token"),
             " and reported no cost, under a `usd` limit; give its role `with.price`");
}

bool check_spending(transaction& txn) {
  if (txn.run().head->at_ceiling()) {
    end_run(txn, v1::OUTCOME_EXHAUSTED,
            "its team has spent all that the policy allows this month (`spend.month`)");
    return true;
  }
  const v1::Spend spent = txn.run().head->spent();
  if (spent.usd() == 0 && spent.tokens() == 0) return false;
  const auto describe = [&](bool is_money) {
    return is_money ? dollars(spent.usd()) : counted(spent.tokens(), "token");
  };
  const workflow::budget& limit = txn.flow().limits.spend;
  if (const bool money = limit.usd && spent.usd() + usd_tolerance >= *limit.usd;
      money || spent.tokens() >= limit.tokens.value_or(UINT64_MAX)) {
    end_run(
        txn, v1::OUTCOME_EXHAUSTED,
        cat("the run has spent ", describe(money), " (`limits.", money ? "usd" : "tokens", "`)"));
    return true;
  }
  const v1::Ceiling& ceiling = txn.run().origin->terms().ceiling();
  if (const bool money = ceiling.has_usd() && spent.usd() + usd_tolerance >= ceiling.usd();
      money || (ceiling.has_tokens() && spent.tokens() >= ceiling.tokens())) {
    end_run(txn, v1::OUTCOME_EXHAUSTED,
            cat("the run has spent ", describe(money),
                ", all that its team's policy left it (`spend`)"));
    return true;
  }
  for (const auto& entry : txn.run().place->path()) {
    const bool money =
        entry.has_usd_ceiling() && spent.usd() + usd_tolerance >= entry.usd_ceiling();
    const bool tokens = entry.has_token_ceiling() && spent.tokens() >= entry.token_ceiling();
    if (!money && !tokens) continue;
    const workflow::state& row = txn.flow().states.at(entry.state());
    raise(txn, {"over_budget", &row,
                cat("`", row.name, "` used up its ",
                    money ? dollars(row.budget.usd.value_or(0))
                          : counted(row.budget.tokens.value_or(0), "token"),
                    " (`budget`)")});
    return true;
  }
  return false;
}

}  // namespace stet::run
