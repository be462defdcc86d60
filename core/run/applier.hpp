#pragma once

#include <algorithm>

#include "core/run/evolve.hpp"

namespace stet::run {

/// `evolve`'s own parts: what each event does to a state.
class applier {
 public:
  applier(state& run, const v1::Event& event, std::vector<memo>& memos)
      : run_(run), event_(event), memos_(memos), head_(run.head.edit()) {}

  void apply();

 private:
  // evolve.cpp: the run's life, and its way through the matrix.
  void apply_type();
  void leave_receipt();
  void set(const google::protobuf::RepeatedPtrField<v1::Variable>& variables);
  void on(const v1::RunStarted& started);
  void on(const v1::RunEnded& ended);
  void on(const v1::RunErased& erased);
  void on(const v1::RunPaused& paused);
  void on(const v1::RunResumed& resumed);
  void on(const v1::CancelRequested& cancel);
  void on(const v1::Transitioned& move);
  void enter(const v1::Transitioned& move);
  void on(const v1::WaitBegan& wait);
  void on(const v1::ErrorRaised& raised);
  void on(const v1::AnswerRefused& refused);
  void on(const v1::QuestionAsked& asked);

  // evolve_forks.cpp
  void inherit();
  void on(const v1::RunForked& forked);
  void put_back(const std::string& task);

  // evolve_doubts.cpp: effects that may have happened in another run.
  void add_doubt(const v1::Doubt& raised);
  void take_over_doubt(const std::string& task);
  void drop_doubts_settled_by(const std::string& task);
  void on(const v1::ChildStopped& stopped);

  // evolve_proof.cpp
  void adopt(const v1::Subject& subject);
  void on(const v1::SubjectChanged& changed);
  void note_editor(const std::string& principal);
  void end_approvals();
  void on(const v1::EvidenceRecorded& recorded);
  void on(const v1::ClaimFailed& failed);
  void on(const v1::Judged& judged);
  void on(const v1::ClaimWaived& waived);
  void on(const v1::ContractAmended& amended);
  using names = google::protobuf::RepeatedPtrField<std::string>;
  void forget(const names& claims, const names& evidence);

  // evolve_tasks.cpp
  /// The task's row for this visit. Only its latest result and its plan outlive a visit.
  v1::TaskRow& row_for(const std::string& task, std::uint32_t visit);
  void requeue(v1::TaskRow& row) const;
  void on(const v1::TaskQueued& queued);
  void on(const v1::TaskRequeued& requeued);
  void on(const v1::AttemptStarted& started);
  void on(const v1::AttemptAbandoned& abandoned);
  void on(const v1::TaskFinished& finished);
  void on(const v1::FanBegan& began);
  void on(const v1::PlanAdopted& adopted);
  void forget_plan(v1::TaskRow& planner);
  void fold_into_fan(const v1::TaskRow& element, std::uint64_t index);
  /// With `even_busy`, also those that a worker or a child has in hand.
  void cancel_tasks(bool even_busy, const std::string& prefix = "");

  // evolve_letters.cpp: what passes between streams.
  v1::Letter& write_to(const std::string& run, const std::string& task = "");
  v1::Letter& write_to_parent();
  void steer_children(v1::Letter::Steer how);
  void part_with_child(const v1::TaskRow& row, const v1::TaskFinished& finished);
  void report_end(const v1::RunEnded& ended);
  void on(const v1::ChildStarted& started);
  void on(const v1::Spent& spent);
  void on(const v1::TasksWanted& wanted);
  void on(const v1::TasksGranted& granted);
  void on(const v1::LettersDelivered& delivered);
  void note_idea(const v1::Idea& idea);
  void send_ideas(const std::vector<std::string>& ids, const std::string& to, bool answers_request);
  void send_all_ideas();
  void on(const v1::IdeasRequested& requested);
  void on(const v1::IdeasReceived& received);

  // evolve_mail.cpp
  v1::Question& post_notice(const std::string& name, v1::Question::Kind kind,
                            const std::string& address, const std::string& summary);
  std::optional<v1::Mail> take_unread(const std::string& address, const std::string& id);
  /// Null if that ledger has no such entry.
  v1::Obligation* edit_entry(const std::string& holder, v1::Obligation::Side side,
                             const std::string& id);
  void open_entry(const v1::Mail& request, v1::Obligation::Side side);
  void close_entry(const v1::Obligation& closed);
  void on(const v1::MailSent& sent);
  void on(const v1::MailArrived& arrived);
  void on(const v1::MailRead& read);
  void on(const v1::MailExpired& expired);
  void on(const v1::MailDied& died);
  void on(const v1::RequestOverdue& overdue);
  void on(const v1::ObligationClosed& closed);
  void on(const v1::QuestionAnswered& answered);

  // evolve_agents.cpp
  void set_latest(v1::AgentRow& agent, v1::AgentObserved latest);
  void on(const v1::AgentStarted& started);
  void on(const v1::AgentStopRequested& stop);
  void on(const v1::AgentEnded& ended);
  void on(const v1::PromptQueued& queued);
  void on(const v1::PromptMoved& moved);

  // evolve_track.cpp
  v1::TrackRow& track_of(const std::string& agent, const std::string& model);
  void note_spending(const v1::Spent& spent);
  void note_in_accounts(const v1::Spent& spent);
  void note_claim(const v1::Performer& doer);
  void judge_claims(const v1::Judgment& judged);
  void report_work(const v1::RunEnded& ended);
  void on(const v1::WorkRecorded& work);
  void on(const v1::ReviewDrawn& draw);
  void on(const v1::ReviewGiven& review);

  // evolve_team.cpp
  void on(const v1::PolicyApplied& applied);
  void on(const v1::TokenIssued& issued);
  void on(const v1::TokenRevoked& revoked);
  void on(const v1::WorkflowPublished& published);
  void on(const v1::ScheduleSet& set);
  void on(const v1::ScheduleFired& fired);
  void on(const v1::WebhookCalled& called);

  /// Takes the questions whose `field` is `wanted` out of the inbox.
  template <class Field, class Wanted>
  void withdraw(Field field, const Wanted& wanted) {
    if (run_.place->questions().empty()) return;
    auto& open = *run_.place.edit().mutable_questions();
    open.erase(std::ranges::remove(open, wanted, field).begin(), open.end());
  }

  template <class Item>
  static void keep_latest(google::protobuf::RepeatedPtrField<Item>& list, const Item& item) {
    constexpr int most = 20;
    *list.Add() = item;
    if (list.size() > most) list.DeleteSubrange(0, 1);
  }

  state& run_;
  const v1::Event& event_;
  std::vector<memo>& memos_;
  v1::HeadRow& head_;
};

}  // namespace stet::run
