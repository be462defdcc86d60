// The sender's side of mail: what it may send, and what it does about what it has sent.

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/operating.hpp"
#include "core/run/roster.hpp"
#include "core/run/rules.hpp"
#include "core/team/policy.hpp"
#include "core/team/rights.hpp"

namespace stet::run {
namespace {

using entry = v1::Obligation;

constexpr std::size_t most_on_their_way = 10'000;

std::uint64_t length_ms(std::uint64_t asked_ms, duration usual) {
  constexpr std::uint64_t century_ms = 100ULL * 365 * 24 * 3600 * 1000;
  return asked_ms != 0 ? std::min(asked_ms, century_ms) : usual / std::chrono::milliseconds(1);
}

/// Within a run, a role's name comes before a standing agent's, which can be had with an `@`.
result<std::string> resolve(const draft& to, const std::string& name) {
  if (to.flow().roles.contains(name)) return operations::address_of(to.with().key.id, name);
  std::string address = name.substr(name.starts_with('@') ? 1 : 0);
  STET_TRY(operations::check_address(address));
  return address;
}

status check_may_ask(const draft& to, const std::string& from) {
  const limits& bounds = to.with().bounds;
  const auto own = to.run().ledger.starting_with(operations::rows_of(from, entry::SIDE_REQUESTER));
  std::vector<std::string> unjudged;
  for (const auto& row : own) {
    if (row->obligation().stage() == entry::STAGE_FILLED)
      unjudged.push_back(row->obligation().id());
  }
  if (own.size() - unjudged.size() >= bounds.mailbox)
    return fail(errc::failed_precondition, "`", from, "` has ", bounds.mailbox,
                " open requests (the limit `mailbox`); withdraw some with `stet mail drop`");
  if (unjudged.size() <= bounds.verdicts || is_person(to, from)) return {};
  return fail(errc::failed_precondition, "`", from, "` owes a verdict on the replies to ",
              first_few(unjudged, 5), ", which holds back new requests (the limit `verdicts`); ",
              "give one with `stet mail verdict ", unjudged.front(), " pass`, or `fail`");
}

result<entry> request_to_fill(const draft& to, const std::string& from, const std::string& id) {
  const v1::ObligationRow* row =
      to.run().ledger.find(operations::rows_of(from, entry::SIDE_REPLIER) + id);
  if (row != nullptr && row->obligation().stage() == entry::STAGE_OPEN) return row->obligation();
  return fail(errc::failed_precondition, "`", from, "` owes no reply to `",
              plain_line(clip(id, 200)),
              row != nullptr ? "`: one is on its way already"
                             : "`: it is filled or closed, or is no request to it; `stet mail "
                               "owed` shows those that are open");
}

status post(draft& to, v1::Mail mail) {
  if (to.run().ended() && mail.kind() != v1::Mail::KIND_NOTE)
    return fail(errc::failed_precondition, "the run `", to.with().key.id,
                "` has ended, and can have no part in a request; send a note");
  if (to.run().outbox.size() >= most_on_their_way)
    return fail(errc::unavailable, "too much mail is still on its way; try again shortly");
  if (mail.kind() == v1::Mail::KIND_REQUEST) STET_TRY(check_may_ask(to, mail.from()));
  mail.set_sent_us(to.now());
  const std::string role = operations::role_in(mail.from());
  v1::MailSent sent;
  *sent.mutable_mail() = std::move(mail);
  to.record_asked(std::move(sent), role);
  return {};
}

/// A person may act on anybody's mail.
status check_is_sender(const draft& to, const caller& by, const std::string& sender) {
  if (by.is_person() || STET_TRY(address_of_token(to.run(), by)) == sender) return {};
  return fail(errc::permission_denied, "only `", sender, "`, who sent it, or a person may do that");
}

const entry* find_request(const state& run, const std::string& id) {
  const auto found = std::ranges::find_if(run.ledger, [&](const auto& row) {
    return row->obligation().id() == id && row->obligation().side() == entry::SIDE_REQUESTER;
  });
  return found != run.ledger.end() ? &(*found)->obligation() : nullptr;
}

}  // namespace

bool is_person(const draft& to, const std::string& address) {
  const auto role = to.flow().roles.find(operations::role_in(address));
  return role != to.flow().roles.end() ? role->second.is_person()
                                       : address == operations::operator_address;
}

result<std::string> identify(const draft& to, const caller& by, const std::string& as) {
  if (by.is_person() && as.empty()) return std::string(operations::operator_address);
  if (by.is_person() && is_person(to, as)) {
    if (as == operations::operator_address ||
        authority::may_act_as(to.asked().by, to.flow().roles.at(operations::role_in(as))))
      return as;
    return fail(
        errc::permission_denied, "`", to.asked().by.name(), "` may not act as `", as,
        "`, which needs the permission `approve` with that role, and a place among its `members`");
  }
  if (as.empty()) return address_of_token(to.run(), by);
  return fail(errc::permission_denied,
              "a sender is who its token says, and only a person may name ",
              "another: a human role, as RUN/ROLE; to look at a mailbox use `stet mail list`");
}

bool is_for_the_policy(const draft& to, const std::string& own, const std::string& other) {
  return to.policy().sets_edges() && own != operations::operator_address &&
         other != operations::operator_address &&
         (operations::role_in(own).empty() || operations::role_in(other).empty());
}

bool has_edge(const draft& to, const std::string& own, const std::string& other) {
  if (is_for_the_policy(to, own, other)) return team::joins(to.policy(), own, other);
  const bool is_standing = operations::role_in(own).empty();
  return own == operations::operator_address ||
         (is_standing && other == operations::operator_address) ||
         std::ranges::count(contacts_of(to.run(), to.flow(), own), other) > 0;
}

status on(draft& to, const operate<v1::SendMailRequest>& asked) {
  const v1::SendMailRequest& request = asked.request;
  const limits& bounds = to.with().bounds;
  if (trim(request.text()).empty()) return invalid("the message is empty; give its text");
  if (request.text().size() > bounds.mail) return over_limit("the message", "mail", bounds.mail);
  v1::Mail mail;
  mail.set_id(question_id(to.with().key.id, to.run().head->sequence() + 1));
  mail.set_from(STET_TRY(identify(to, asked.by, request.as())));
  if (request.has_reply_to()) {
    if (request.reply_required()) return invalid("a reply cannot itself require one; send anew");
    const entry filled = STET_TRY(request_to_fill(to, mail.from(), request.reply_to()));
    mail.set_kind(v1::Mail::KIND_REPLY);
    mail.set_to(filled.from());
    mail.set_request(filled.id());
    mail.set_thread(filled.thread());
    mail.set_has_edge(true);
  } else {
    const std::string& thread = request.thread();
    mail.set_kind(request.reply_required() ? v1::Mail::KIND_REQUEST : v1::Mail::KIND_NOTE);
    mail.set_to(STET_TRY(resolve(to, request.to())));
    mail.set_thread(thread.empty() ? mail.id() : thread);
    // A person needs no edge, and may be answered.
    const bool answers_person =
        mail.to() == operations::operator_address && to.recall(heard_key(mail.from(), thread));
    mail.set_has_edge(answers_person || has_edge(to, mail.from(), mail.to()));
    mail.set_expires_after_ms(length_ms(request.expires_after_ms(), bounds.expiry));
    if (request.reply_required())
      mail.set_due_after_ms(length_ms(request.due_after_ms(), bounds.overdue));
  }
  *mail.mutable_body() = to.packing().pack(request.text());
  return post(to, std::move(mail));
}

status on(draft& to, const operate<v1::RedeliverMailRequest>& asked) {
  const v1::DeadLetterRow* row = to.run().dead.find(asked.request.id());
  if (row == nullptr)
    return fail(errc::not_found, "there is no dead letter `", asked.request.id(),
                "`; `stet mail dead` shows them");
  v1::Mail mail = row->letter().mail();
  STET_TRY(check_is_sender(to, asked.by, mail.from()));
  if (mail.kind() == v1::Mail::KIND_REPLY) {
    if (!asked.request.to().empty()) return invalid("a reply can go only to its requester");
    STET_TRY(request_to_fill(to, mail.from(), mail.request()));
  } else {
    if (!asked.request.to().empty()) mail.set_to(STET_TRY(resolve(to, asked.request.to())));
    mail.set_has_edge(asked.by.is_person() || has_edge(to, mail.from(), mail.to()));
  }
  return post(to, std::move(mail));
}

status on(draft& to, const operate<v1::SettleMailRequest>& asked) {
  using move = v1::SettleMailRequest;
  using how = v1::ObligationClosed;
  const move& request = asked.request;
  const bool drops = request.move() == move::MOVE_DROP;
  if (!drops && request.move() != move::MOVE_PASS && request.move() != move::MOVE_FAIL)
    return invalid("give a `move`: MOVE_PASS, MOVE_FAIL or MOVE_DROP");
  if (const v1::DeadLetterRow* dead = to.run().dead.find(request.id()); dead != nullptr && drops) {
    STET_TRY(check_is_sender(to, asked.by, dead->letter().mail().from()));
    v1::DeadLetterDropped dropped;
    dropped.set_id(request.id());
    to.record_asked(std::move(dropped));
    return {};
  }
  const entry* open = find_request(to.run(), request.id());
  if (open == nullptr)
    return fail(errc::not_found, "`", request.id(),
                drops ? "` is no dead letter and no open request; `stet mail dead` and "
                      : "` is no request that awaits a verdict; ",
                "`stet mail owed` show", drops ? "" : "s", " those");
  STET_TRY(check_is_sender(to, asked.by, open->from()));
  if (drops == (open->stage() == entry::STAGE_FILLED))
    return fail(errc::failed_precondition, "the request `", request.id(),
                drops ? "` is filled; give its reply a verdict with `stet mail verdict`"
                      : "` has no reply yet; wait for one, or withdraw it with `stet mail drop`");
  const bool passes = request.move() == move::MOVE_PASS;
  to.record_asked(closing(*open,
                          drops    ? how::HOW_WITHDRAWN
                          : passes ? how::HOW_PASSED
                                   : how::HOW_FAILED,
                          request.reason(), !passes),
                  asked.by.is_person() ? "" : operations::role_in(open->from()));
  return {};
}

}  // namespace stet::run
