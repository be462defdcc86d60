#include "core/mail/sending.hpp"

#include "base/text.hpp"
#include "core/authority/sender.hpp"
#include "core/mail/evolve_mail.hpp"
#include "core/stream/cause.hpp"
#include "core/team/policy.hpp"

namespace stet::mail {
namespace {

constexpr std::size_t most_on_their_way = 10'000;

std::uint64_t length_ms(std::uint64_t asked_ms, duration usual) {
  constexpr std::uint64_t century_ms = 100ULL * 365 * 24 * 3600 * 1000;
  return asked_ms != 0 ? std::min(asked_ms, century_ms) : usual / std::chrono::milliseconds(1);
}

/// Within a run, a role's name comes before a standing agent's, which can be had with an `@`.
result<std::string> resolve(const transaction& txn, const std::string& name) {
  if (txn.host().find_role(name) != nullptr) return address_of(txn.key().id, name);
  std::string address = name.substr(name.starts_with('@') ? 1 : 0);
  STET_TRY(check_address(address));
  return address;
}

status check_may_ask(const transaction& txn, const std::string& sender) {
  const limits& bounds = txn.bounds();
  const auto own = txn.rows().ledger.starting_with(rows_of(sender, v1::Obligation::SIDE_REQUESTER));
  std::vector<std::string> unjudged;
  for (const auto& row : own) {
    if (row->obligation().stage() == v1::Obligation::STAGE_FILLED)
      unjudged.push_back(row->obligation().id());
  }
  if (own.size() - unjudged.size() >= bounds.mailbox)
    return fail(errc::failed_precondition, "`", sender, "` has ", bounds.mailbox,
                " open requests (the limit `mailbox`); withdraw some with `stet mail drop`");
  if (unjudged.size() <= bounds.verdicts || txn.host().is_person(sender)) return {};
  return fail(errc::failed_precondition, "`", sender, "` owes a verdict on the replies to ",
              first_few(unjudged, 5), ", which holds back new requests (the limit `verdicts`); ",
              "give one with `stet mail verdict ", unjudged.front(), " pass`, or `fail`");
}

result<v1::Obligation> request_to_fill(const transaction& txn, const std::string& sender,
                                       const std::string& id) {
  const v1::ObligationRow* row =
      txn.rows().ledger.find(rows_of(sender, v1::Obligation::SIDE_REPLIER) + id);
  if (row != nullptr && row->obligation().stage() == v1::Obligation::STAGE_OPEN)
    return row->obligation();
  return fail(errc::failed_precondition, "`", sender, "` owes no reply to `",
              plain_line(clip(id, 200)),
              row != nullptr ? "`: one is on its way already"
                             : "`: it is filled or closed, or is no request to it; `stet mail "
                               "owed` shows those that are open");
}

status post(transaction& txn, v1::Mail mail) {
  if (txn.host().ended() && mail.kind() != v1::Mail::KIND_NOTE)
    return fail(errc::failed_precondition, "the run `", txn.key().id,
                "` has ended, and can have no part in a request; send a note");
  if (txn.rows().outbox.size() >= most_on_their_way)
    return fail(errc::unavailable, "too much mail is still on its way; try again shortly");
  if (mail.kind() == v1::Mail::KIND_REQUEST) STET_TRY(check_may_ask(txn, mail.from()));
  mail.set_sent_us(txn.now());
  const std::string role = role_in(mail.from());
  v1::MailSent sent;
  *sent.mutable_mail() = std::move(mail);
  txn.record_as_sender(std::move(sent), role);
  return {};
}

/// A person may act on anybody's mail.
status check_is_sender(const transaction& txn, const std::string& sender) {
  const stream::caller& caller = txn.envelope().caller;
  if (caller.is_person() || STET_TRY(txn.host().address_of_token(caller)) == sender) return {};
  return fail(errc::permission_denied, "only `", sender, "`, who sent it, or a person may do that");
}

const v1::Obligation* find_request(const state& run, const std::string& id) {
  const auto found = std::ranges::find_if(run.ledger, [&](const auto& row) {
    return row->obligation().id() == id &&
           row->obligation().side() == v1::Obligation::SIDE_REQUESTER;
  });
  return found != run.ledger.end() ? &(*found)->obligation() : nullptr;
}

}  // namespace

result<std::string> identify(const transaction& txn, const std::string& acts_as) {
  const stream::caller& caller = txn.envelope().caller;
  if (caller.is_person() && acts_as.empty()) return std::string(operator_address);
  if (caller.is_person() && txn.host().is_person(acts_as)) {
    if (acts_as == operator_address ||
        authority::may_act_as(txn.sender(), *txn.host().find_role(role_in(acts_as))))
      return acts_as;
    return fail(
        errc::permission_denied, "`", txn.sender().name(), "` may not act as `", acts_as,
        "`, which needs the permission `approve` with that role, and a place among its `members`");
  }
  if (acts_as.empty()) return txn.host().address_of_token(caller);
  return fail(errc::permission_denied,
              "a sender is who its token says, and only a person may name ",
              "another: a human role, as RUN/ROLE; to look at a mailbox use `stet mail list`");
}

bool is_for_the_policy(const transaction& txn, const std::string& own, const std::string& other) {
  return txn.policy(&v1::Policy::sets_edges).sets_edges() && own != operator_address &&
         other != operator_address && (role_in(own).empty() || role_in(other).empty());
}

bool has_edge(const transaction& txn, const std::string& own, const std::string& other) {
  if (is_for_the_policy(txn, own, other)) return team::joins(txn.policy(), own, other);
  const bool is_standing = role_in(own).empty();
  return own == operator_address || (is_standing && other == operator_address) ||
         std::ranges::count(txn.host().contacts_of(own), other) > 0;
}

status send_mail(transaction& txn, const v1::SendMailRequest& request) {
  *txn.logged_command().mutable_send_mail() = stream::as_logged(request);
  const limits& bounds = txn.bounds();
  if (trim(request.text()).empty()) return invalid("the message is empty; give its text");
  if (request.text().size() > bounds.mail) return over_limit("the message", "mail", bounds.mail);
  v1::Mail mail;
  mail.set_id(txn.next_id());
  mail.set_from(STET_TRY(identify(txn, request.as())));
  if (request.has_reply_to()) {
    if (request.reply_required()) return invalid("a reply cannot itself require one; send anew");
    const v1::Obligation filled = STET_TRY(request_to_fill(txn, mail.from(), request.reply_to()));
    mail.set_kind(v1::Mail::KIND_REPLY);
    mail.set_to(filled.from());
    mail.set_request(filled.id());
    mail.set_thread(filled.thread());
    mail.set_has_edge(true);
  } else {
    const std::string& thread = request.thread();
    mail.set_kind(request.reply_required() ? v1::Mail::KIND_REQUEST : v1::Mail::KIND_NOTE);
    mail.set_to(STET_TRY(resolve(txn, request.to())));
    mail.set_thread(thread.empty() ? mail.id() : thread);
    // A person needs no edge, and may be answered.
    const bool answers_person =
        mail.to() == operator_address && txn.look_up(heard_key(mail.from(), thread));
    mail.set_has_edge(answers_person || has_edge(txn, mail.from(), mail.to()));
    mail.set_expires_after_ms(length_ms(request.expires_after_ms(), bounds.expiry));
    if (request.reply_required())
      mail.set_due_after_ms(length_ms(request.due_after_ms(), bounds.overdue));
  }
  *mail.mutable_body() = txn.packing().pack(request.text());
  return post(txn, std::move(mail));
}

status redeliver_mail(transaction& txn, const v1::RedeliverMailRequest& request) {
  *txn.logged_command().mutable_redeliver_mail() = stream::as_logged(request);
  const v1::DeadLetterRow* row = txn.rows().dead.find(request.id());
  if (row == nullptr)
    return fail(errc::not_found, "there is no dead letter `", request.id(),
                "`; `stet mail dead` shows them");
  v1::Mail mail = row->letter().mail();
  STET_TRY(check_is_sender(txn, mail.from()));
  if (mail.kind() == v1::Mail::KIND_REPLY) {
    if (!request.to().empty()) return invalid("a reply can go only to its requester");
    STET_TRY(request_to_fill(txn, mail.from(), mail.request()));
  } else {
    if (!request.to().empty()) mail.set_to(STET_TRY(resolve(txn, request.to())));
    mail.set_has_edge(txn.envelope().caller.is_person() || has_edge(txn, mail.from(), mail.to()));
  }
  return post(txn, std::move(mail));
}

status settle_mail(transaction& txn, const v1::SettleMailRequest& request) {
  *txn.logged_command().mutable_settle_mail() = stream::as_logged(request);
  using move = v1::SettleMailRequest;
  using how = v1::ObligationClosed;

  const bool drops = request.move() == move::MOVE_DROP;
  if (!drops && request.move() != move::MOVE_PASS && request.move() != move::MOVE_FAIL)
    return invalid("give a `move`: MOVE_PASS, MOVE_FAIL or MOVE_DROP");
  if (const v1::DeadLetterRow* dead = txn.rows().dead.find(request.id());
      dead != nullptr && drops) {
    STET_TRY(check_is_sender(txn, dead->letter().mail().from()));
    v1::DeadLetterDropped dropped;
    dropped.set_id(request.id());
    txn.record_as_sender(std::move(dropped));
    return {};
  }
  const v1::Obligation* open = find_request(txn.rows(), request.id());
  if (open == nullptr)
    return fail(errc::not_found, "`", request.id(),
                drops ? "` is no dead letter and no open request; `stet mail dead` and "
                      : "` is no request that awaits a verdict; ",
                "`stet mail owed` show", drops ? "" : "s", " those");
  STET_TRY(check_is_sender(txn, open->from()));
  if (drops == (open->stage() == v1::Obligation::STAGE_FILLED))
    return fail(errc::failed_precondition, "the request `", request.id(),
                drops ? "` is filled; give its reply a verdict with `stet mail verdict`"
                      : "` has no reply yet; wait for one, or withdraw it with `stet mail drop`");
  const bool passes = request.move() == move::MOVE_PASS;
  txn.record_as_sender(closing(*open,
                               drops    ? how::HOW_WITHDRAWN
                               : passes ? how::HOW_PASSED
                                        : how::HOW_FAILED,
                               request.reason(), !passes),
                       txn.envelope().caller.is_person() ? "" : role_in(open->from()));
  return {};
}

}  // namespace stet::mail
