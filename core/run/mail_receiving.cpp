// What comes to a mailbox: mail, and word of what became of its own.

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/address.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/operating.hpp"
#include "core/run/roster.hpp"

namespace stet::run {
namespace {

using entry = v1::Obligation;
using cause = v1::DeadLetter;

const entry* find_entry(const draft& to, const std::string& holder, entry::Side side,
                        const std::string& id) {
  const v1::ObligationRow* row = to.run().ledger.find(operations::rows_of(holder, side) + id);
  return row != nullptr ? &row->obligation() : nullptr;
}

bool is_full(const draft& to, const std::string& address) {
  return to.run().unread.starting_with(operations::rows_of(address)).size() >=
         to.with().bounds.mailbox;
}

bool is_gone(const draft& to, const std::string& address) {
  return to.run().ended() && !is_person(to, address);
}

std::string how_to_declare(const v1::Mail& mail) {
  const std::string from = operations::role_in(mail.from());
  const std::string to = operations::role_in(mail.to());
  if (!from.empty() && !to.empty())
    return operations::run_in(mail.from()) == operations::run_in(mail.to())
               ? cat("a workflow declares one with `talk: [[", from, ", ", to, "]]`")
               : "two runs can talk by way of a standing agent";
  if (mail.to() == operations::operator_address)
    return "a role reaches people by a human role under `talk`";
  return cat("declare one with `stet agent start ", from.empty() ? mail.from() : mail.to(),
             " --talk ", from.empty() ? mail.to() : mail.from(), "`");
}

std::optional<std::pair<cause::Cause, std::string>> find_bar(const draft& to,
                                                             const v1::Mail& mail) {
  const std::string& own = mail.to();
  if (mail.kind() == v1::Mail::KIND_REPLY) {
    const entry* awaited = find_entry(to, own, entry::SIDE_REQUESTER, mail.request());
    if (awaited == nullptr || awaited->stage() != entry::STAGE_OPEN ||
        awaited->to() != mail.from() || to.run().ended())
      return {{cause::CAUSE_REQUEST_CLOSED, cat("`", own, "` no longer awaits ", mail.request())}};
  }
  if (!has_mailbox(to.run(), to.flow(), own))
    return {{cause::CAUSE_UNKNOWN_RECIPIENT, no_such_agent(to.run(), to.flow(), own).message}};
  if (is_gone(to, own))
    return {{cause::CAUSE_UNKNOWN_RECIPIENT, cat("the run of `", own, "` has ended")}};
  if (!mail.has_edge() && is_for_the_policy(to, own, mail.from()))
    return {{cause::CAUSE_NO_EDGE,
             cat("no edge joins `", mail.from(), "` and `", own,
                 "`; an administrator adds one under `talk` in the team's policy")}};
  if (!mail.has_edge() &&
      std::ranges::count(contacts_of(to.run(), to.flow(), own), mail.from()) == 0)
    return {{cause::CAUSE_NO_EDGE,
             cat("no edge joins `", mail.from(), "` and `", own, "`; ", how_to_declare(mail))}};
  const std::uint64_t most = to.with().bounds.mailbox;
  const bool owes_too_much =
      mail.kind() == v1::Mail::KIND_REQUEST &&
      to.run().ledger.starting_with(operations::rows_of(own, entry::SIDE_REPLIER)).size() >= most;
  if (owes_too_much || is_full(to, own))
    return {
        {cause::CAUSE_MAILBOX_FULL,
         cat("`", own, "` has ", counted(most, owes_too_much ? "open request" : "unread message"),
             " (the limit `mailbox`)")}};
  return std::nullopt;
}

v1::MailArrived arrival(const draft& to, v1::Mail mail) {
  v1::MailArrived arrived;
  arrived.set_for_person(is_person(to, mail.to()));
  *arrived.mutable_mail() = std::move(mail);
  return arrived;
}

void notify(draft& to, const std::string& address, const std::string& thread,
            const std::string& text) {
  if (to.run().ended() || is_full(to, address)) return;
  v1::Mail notice;
  notice.set_id(question_id(to.with().key.id, to.run().head->sequence() + 1));
  notice.set_kind(v1::Mail::KIND_NOTICE);
  notice.set_thread(thread);
  notice.set_from(std::string(operations::own_address));
  notice.set_to(address);
  *notice.mutable_body() = to.packing().pack(to.revealed(text));
  notice.set_sent_us(to.now());
  to.record(arrival(to, std::move(notice)));
}

v1::MailDied death(const draft& to, v1::DeadLetter letter) {
  v1::MailDied died;
  letter.set_died_us(to.now());
  *died.mutable_letter() = std::move(letter);
  return died;
}

void tell_of_death(draft& to, const v1::DeadLetter& letter) {
  const v1::Mail& mail = letter.mail();
  notify(to, mail.from(), mail.thread(),
         cat("Your ", word(mail.kind()), " ", mail.id(), " to `", mail.to(), "` is a dead letter (",
             word(letter.cause()), "): ", letter.reason(),
             ". Send it again with `stet mail redeliver ", mail.id(), "`."));
}

}  // namespace

v1::ObligationClosed closing(const entry& open, v1::ObligationClosed::How how,
                             const std::string& reason, bool tells) {
  v1::ObligationClosed closed;
  *closed.mutable_obligation() = open;
  closed.set_how(how);
  closed.set_reason(clip(reason, 2000));
  closed.set_tells(tells);
  return closed;
}

status on(draft& to, const operate<v1::PopMailRequest>& asked) {
  constexpr std::uint32_t most_at_once = 100;
  v1::MailRead read;
  read.set_agent(STET_TRY(identify(to, asked.by, asked.request.as())));
  std::uint64_t bytes = 0;
  for (const auto& row :
       std::views::take(to.run().unread.starting_with(operations::rows_of(read.agent())),
                        std::clamp(asked.request.most(), 1U, most_at_once))) {
    const v1::Payload& body = row->mail().body();
    bytes += body.text().size() + body.text_artifact().size();
    if (bytes > mib && !read.ids().empty()) break;
    read.add_ids(row->mail().id());
  }
  const std::string role = operations::role_in(read.agent());
  if (!read.ids().empty()) to.record_asked(std::move(read), role);
  return {};
}

status receive_mail(draft& to, const v1::Mail& mail) {
  const auto bar = find_bar(to, mail);
  if (!bar) {
    to.record_asked(arrival(to, mail));
    return {};
  }
  v1::MailRefused refused;
  refused.set_id(mail.id());
  refused.set_cause(bar->first);
  refused.set_reason(bar->second);
  to.record_asked(refused);
  return operations::refusal_of(refused);
}

void conclude_mail(draft& to, const v1::Mail& mail, const std::string& refusal) {
  if (!refusal.empty()) {
    const v1::DeadLetter letter = operations::dead_letter(mail, refusal);
    to.record(death(to, letter));
    // A person's reply may be an answer in the inbox, which does not say what became of it.
    if (to.now() >= later(mail.sent_us(), senders_patience) ||
        (mail.kind() == v1::Mail::KIND_REPLY && is_person(to, mail.from())))
      tell_of_death(to, letter);
  } else if (const entry* owed = find_entry(to, mail.from(), entry::SIDE_REPLIER, mail.request())) {
    to.record(closing(*owed, v1::ObligationClosed::HOW_FILLED, "", false));
  }
}

void receive_dead_letter(draft& to, const v1::DeadLetter& letter) {
  to.record_asked(death(to, letter));
  tell_of_death(to, letter);
}

void receive_closing(draft& to, const v1::ObligationClosed& closed) {
  const entry& theirs = closed.obligation();
  const std::string& own = operations::counterpart_of(theirs);
  const bool is_requester = theirs.side() == entry::SIDE_REPLIER;
  const entry* open =
      find_entry(to, own, is_requester ? entry::SIDE_REQUESTER : entry::SIDE_REPLIER, theirs.id());
  const std::string why = closed.reason().empty() ? "." : ": " + closed.reason();
  if (closed.how() == v1::ObligationClosed::HOW_FAILED) {
    // An event of its own, so that the letter is known if it comes again.
    to.record_asked(closing(theirs, closed.how(), closed.reason(), false));
    notify(to, own, theirs.thread(),
           cat("`", theirs.from(), "` has failed your reply to ", theirs.id(), why));
  } else if (open != nullptr && open->to() == theirs.to() && open->due_us() == theirs.due_us() &&
             open->stage() != entry::STAGE_FILLED) {
    const bool was_read =
        std::ranges::none_of(to.run().unread.starting_with(operations::rows_of(own)),
                             [&](const auto& row) { return row->mail().id() == theirs.id(); });
    to.record_asked(closing(*open, closed.how(), closed.reason(), false));
    if (is_requester || (was_read && !is_person(to, own)))
      notify(to, own, theirs.thread(),
             cat("The request ", theirs.id(), " is ", word(closed.how()), ", with no reply", why));
  }
}

}  // namespace stet::run
