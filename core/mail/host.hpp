#pragma once

#include "core/inbox/notices.hpp"
#include "core/mail/address.hpp"
#include "core/mail/obligations.hpp"
#include "core/stream/refusals.hpp"

/// Mail has no stream of its own. A mailbox lies in its *host*: the stream of a standing agent, or
/// that of a run, which has one for each role. The rules in this folder hold for both.
namespace stet::mail {

/// The part of a host's state that holds its mailboxes. obligations.hpp names the rows.
struct state : inbox::state {
  /// By address: each agent that has had a terminal, or has reported its state.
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

/// What the rules of mail and of terminals may read of a host. For a standing agent only `rows` is
/// set. It points into the state, and so is valid only until the stream's next event.
struct host {
  const state& rows;
  const v1::PlaceRow* place = nullptr;
  const table<v1::TaskRow>* tasks = nullptr;
  /// The run's workflow. Without it, `find_role` finds none.
  const workflow::model* flow = nullptr;

  bool is_run() const { return place != nullptr; }
  bool ended() const { return is_run() && place->has_end(); }
  /// Whether that attempt is its task's latest, and is still running.
  bool is_running(const v1::AttemptId& attempt) const;
  /// The run's role of that name, or null.
  const workflow::role* find_role(const std::string& name) const;

  /// Whether the address is one of this stream's. A role has a mailbox even before it has begun.
  bool has_mailbox(const std::string& address) const;
  error no_such_agent(const std::string& address) const;
  /// Whether the mailbox is the operator's, or a human role's.
  bool is_person(const std::string& address) const;
  /// Those whom the owner of this mailbox may exchange mail with, by its `talk`.
  std::vector<std::string> contacts_of(const std::string& address) const;
  /// The address of the task or agent that calls. Refuses one whose attempt or incarnation is over.
  result<std::string> address_of_token(const stream::caller& caller) const;
};

/// A decision in the making on either kind of host.
class transaction : public stream::transaction {
 public:
  using stream::transaction::transaction;
  virtual mail::host host() const = 0;
  const state& rows() const { return host().rows; }
};

}  // namespace stet::mail
