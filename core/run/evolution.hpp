#pragma once

#include "core/run/decide.hpp"

/// What the files named evolve_* share. Each of them applies some of a run's events to its state.
namespace stet::run {

using evolution = stream::evolution<state>;
using names = google::protobuf::RepeatedPtrField<std::string>;

STET_RUN_EVENTS(STET_DECLARE_APPLY)

inline ideas::evolution ideas_in(const evolution& step) { return {step, step.state.ideas}; }
void set_variables(const evolution& step,
                   const google::protobuf::RepeatedPtrField<v1::Variable>& variables);

/// The task's row for this visit. Only its latest result and its plan outlive a visit.
v1::TaskRow& row_for(const evolution& step, const std::string& task, std::uint32_t visit);
/// Cancels the unfinished tasks whose names start with `prefix`. With `even_busy`, also those that
/// a worker or a child is running.
void cancel_tasks(const evolution& step, bool even_busy, const std::string& prefix = "");
void fold_element(const evolution& step, const v1::TaskRow& element, std::uint64_t index);
void forget_plan(const evolution& step, v1::TaskRow& planner);

void add_doubt(const evolution& step, const v1::Doubt& raised);
void take_over_doubt(const evolution& step, const std::string& task);
void drop_doubts_settled_by(const evolution& step, const std::string& task);

void steer_children(const evolution& step, v1::Letter::Steer order);
void detach_child(const evolution& step, const v1::TaskRow& row, const v1::TaskFinished& finished);
void report_end(const evolution& step, const v1::RunEnded& ended);

void adopt_subject(const evolution& step, const v1::Subject& subject);
void note_author(const evolution& step, const std::string& principal);
void forget_amended(const evolution& step, const names& claims, const names& evidence);

void note_spending(const evolution& step, const v1::Spent& spent);
void note_in_accounts(const evolution& step, const v1::Spent& spent);
void note_claim(const evolution& step, const v1::Performer& doer);
void judge_claims(const evolution& step, const v1::Judgment& judged);
void report_work(const evolution& step, const v1::RunEnded& ended);

/// Takes the questions whose `field` is `wanted` out of the inbox.
void withdraw_questions(const evolution& step, auto field, const auto& wanted) {
  if (step.state.place->questions().empty()) return;
  auto& open = *step.state.place.edit().mutable_questions();
  open.erase(std::ranges::remove(open, wanted, field).begin(), open.end());
}

template <class Item>
void keep_latest(google::protobuf::RepeatedPtrField<Item>& list, const Item& item) {
  constexpr int most = 20;
  *list.Add() = item;
  if (list.size() > most) list.DeleteSubrange(0, 1);
}

}  // namespace stet::run
