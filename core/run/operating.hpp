#pragma once

#include "core/run/draft.hpp"

/// The rules of the operating layer. They hold for a run's roles and for a standing agent alike.
namespace stet::run {

/// A sender waits this long to hear what became of its mail, and a little more. Whatever dies later
/// is told to it by a notice.
inline constexpr duration senders_patience = std::chrono::seconds(10);

// mail_sending.cpp
status on(draft& to, const operate<v1::SendMailRequest>& asked);
status on(draft& to, const operate<v1::RedeliverMailRequest>& asked);
status on(draft& to, const operate<v1::SettleMailRequest>& asked);
/// The address that a caller acts as.
result<std::string> identify(const draft& to, const caller& by, const std::string& as);
bool is_person(const draft& to, const std::string& address);
/// Whether the team's policy says who may talk, since one of the two is a standing agent.
bool is_for_the_policy(const draft& to, const std::string& own, const std::string& other);
/// Whether this stream lets `own` and `other` exchange mail.
bool has_edge(const draft& to, const std::string& own, const std::string& other);

// mail_receiving.cpp
status on(draft& to, const operate<v1::PopMailRequest>& asked);
status receive_mail(draft& to, const v1::Mail& mail);
/// The other side has closed its entry.
void receive_closing(draft& to, const v1::ObligationClosed& closed);
/// Mail that this stream sent has arrived, or been refused.
void conclude_mail(draft& to, const v1::Mail& mail, const std::string& refusal);
void receive_dead_letter(draft& to, const v1::DeadLetter& letter);
v1::ObligationClosed closing(const v1::Obligation& open, v1::ObligationClosed::How how,
                             const std::string& reason, bool tells);

// agents.cpp
status on(draft& to, const operate<v1::StartAgentRequest>& asked);
status on(draft& to, const operate<v1::StopAgentRequest>& asked);
status on(draft& to, const operate<v1::ReportAgentRequest>& asked);
status on(draft& to, const operate<v1::WitnessRequest>& asked);
status on(draft& to, const operate<v1::PromptAgentRequest>& asked);
status on(draft& to, const operate<v1::ScreenRequest>& asked);
status on(draft& to, const miss_agent& asked);
status on(draft& to, const disown_agent& asked);

// track.cpp
status on(draft& to, const operate<v1::SetReviewsRequest>& asked);
v1::Performer performer_of(const draft& to, const workflow::task& task,
                           const std::vector<v1::Label>& labels);
void record_work(draft& to, const v1::WorkRecorded& work);

// administration.cpp
status on(draft& to, const administer& asked);

// upkeep.cpp
/// Does what the time, or the end of the run, calls for.
void keep_up(draft& to);
/// The entry of the inbox with this id that no state asks, or null; and a person's answer to it.
const v1::NoticeRow* find_notice(const state& run, const std::string& question);
status answer_notice(draft& to, const v1::Question& notice, const respond& asked);

}  // namespace stet::run
