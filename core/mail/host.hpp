#pragma once

#include "core/inbox/notices.hpp"
#include "core/mail/address.hpp"
#include "core/mail/ledger.hpp"
#include "core/stream/refusals.hpp"

/// Mail is no aggregate: a standing agent has a mailbox, and so does each role of a run. The rules
/// here hold for both.
namespace stet::mail {

/// The part of a stream that has mailboxes. ledger.hpp has how its rows are named.
struct state : inbox::state {
  /// The owners of mailboxes that have a terminal, or have reported.
  table<v1::AgentRow> agents;
  table<v1::MailRow> unread;
  table<v1::ObligationRow> ledger;
  table<v1::DeadLetterRow> dead;

  static void each_part(auto visit) {
    inbox::state::each_part(visit);
    visit('g', &state::agents);
    visit('m', &state::unread);
    visit('w', &state::ledger);
    visit('d', &state::dead);
  }
};

/// Whether that attempt is the task's latest, and is still running.
bool is_running(const v1::TaskRow& task, const v1::AttemptId& attempt);

/// A view of a stream that has mailboxes, for the rules of mail and of terminals. A standing agent
/// has only `rows`. It is valid until the stream's next event.
struct host {
  const state& rows;
  const v1::PlaceRow* place = nullptr;
  const table<v1::TaskRow>* tasks = nullptr;
  /// May be null for a caller that asks nothing about roles.
  const workflow::model* flow = nullptr;

  bool is_run() const { return place != nullptr; }
  bool ended() const { return is_run() && place->has_end(); }
  bool is_running(const v1::AttemptId& attempt) const {
    return is_run() && mail::is_running((*tasks)[attempt.task()], attempt);
  }
  /// The run's role of that name, or null.
  const workflow::role* find_role(const std::string& name) const;

  /// Whether the address is one of this stream's. A role has a mailbox even before it has begun.
  bool has_mailbox(const std::string& address) const;
  error no_such_agent(const std::string& address) const;
  /// Whether the mailbox is the operator's, or a human role's.
  bool is_person(const std::string& address) const;
  /// The addresses that this stream has declared an edge to, from one of its own.
  std::vector<std::string> contacts_of(const std::string& address) const;
  /// The address that a token stands for, as long as that token lives.
  result<std::string> address_of_token(const stream::caller& caller) const;
};

class transaction : public stream::transaction {
 public:
  using stream::transaction::transaction;
  virtual mail::host host() const = 0;
  const state& rows() const { return host().rows; }
};

}  // namespace stet::mail
