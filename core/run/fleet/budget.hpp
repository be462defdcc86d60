#pragma once

#include "core/run/transaction.hpp"

/// The limits on tasks, money and tokens, over a run and all its descendants (docs/fleets.md).
namespace stet::run {

/// Whether the run may have so many more tasks now. If not, it has ended, or has asked its parent.
bool make_room(transaction& txn, std::uint64_t tasks);
/// How many tasks a child can be granted beyond its need, so that it seldom has to ask.
std::uint64_t spare_tasks(const transaction& txn);
/// What is left under the tightest of the limits and budgets that hold here.
workflow::budget budget_left(const transaction& txn);
/// One attempt's, or one child's, part of the money that is left.
std::optional<double> share_of_money(const transaction& txn);
/// An attempt's share of the money, within what the team has left of the month.
std::optional<double> cap_for_attempt(transaction& txn);
/// Ends the run if its team, with all its runs, has spent the month's ceiling.
bool ends_at_month_ceiling(transaction& txn);
/// Records what an attempt cost. Returns why the run cannot go on, if a limit needs a cost that is
/// unknown.
std::optional<std::string> record_usage(transaction& txn, const std::string& task, v1::Usage usage);
/// Ends the run, or raises `over_budget`, if there is cause, and tells whether there was.
bool check_spending(transaction& txn);

}  // namespace stet::run
