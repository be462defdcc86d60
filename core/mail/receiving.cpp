#include "core/mail/receiving.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/mail/sending.hpp"
#include "core/stream/cause.hpp"

namespace stet::mail {
namespace {

using cause = v1::DeadLetter;

const v1::Obligation* find_entry(const transaction& txn, const std::string& holder,
                                 v1::Obligation::Side side, const std::string& id) {
  const v1::ObligationRow* row = txn.rows().ledger.find(rows_of(holder, side) + id);
  return row != nullptr ? &row->obligation() : nullptr;
}

bool is_full(const transaction& txn, const std::string& address) {
  return txn.rows().unread.starting_with(rows_of(address)).size() >= txn.bounds().mailbox;
}

std::string how_to_declare(const v1::Mail& mail) {
  const std::string from = role_in(mail.from());
  const std::string to = role_in(mail.to());
  if (!from.empty() && !to.empty())
    return run_in(mail.from()) == run_in(mail.to())
               ? cat("a workflow declares one with `talk: [[", from, ", ", to, "]]`")
               : "two runs can talk by way of a standing agent";
  if (mail.to() == operator_address) return "a role reaches people by a human role under `talk`";
  return cat("declare one with `stet agent start ", from.empty() ? mail.from() : mail.to(),
             " --talk ", from.empty() ? mail.to() : mail.from(), "`");
}

std::optional<std::pair<cause::Cause, std::string>> find_bar(const transaction& txn,
                                                             const v1::Mail& mail) {
  const std::string& own = mail.to();
  if (mail.kind() == v1::Mail::KIND_REPLY) {
    const v1::Obligation* awaited =
        find_entry(txn, own, v1::Obligation::SIDE_REQUESTER, mail.request());
    if (awaited == nullptr || awaited->stage() != v1::Obligation::STAGE_OPEN ||
        awaited->to() != mail.from() || txn.host().ended())
      return {{cause::CAUSE_REQUEST_CLOSED, cat("`", own, "` no longer awaits ", mail.request())}};
  }
  if (!txn.host().has_mailbox(own))
    return {{cause::CAUSE_UNKNOWN_RECIPIENT, txn.host().no_such_agent(own).message}};
  if (txn.host().ended() && !txn.host().is_person(own))
    return {{cause::CAUSE_UNKNOWN_RECIPIENT, cat("the run of `", own, "` has ended")}};
  if (!mail.has_edge() && is_for_the_policy(txn, own, mail.from()))
    return {{cause::CAUSE_NO_EDGE,
             cat("no edge joins `", mail.from(), "` and `", own,
                 "`; an administrator adds one under `talk` in the team's policy")}};
  if (!mail.has_edge() && std::ranges::count(txn.host().contacts_of(own), mail.from()) == 0)
    return {{cause::CAUSE_NO_EDGE,
             cat("no edge joins `", mail.from(), "` and `", own, "`; ", how_to_declare(mail))}};
  const std::uint64_t most = txn.bounds().mailbox;
  const bool owes_too_much =
      mail.kind() == v1::Mail::KIND_REQUEST &&
      txn.rows().ledger.starting_with(rows_of(own, v1::Obligation::SIDE_REPLIER)).size() >= most;
  if (owes_too_much || is_full(txn, own))
    return {
        {cause::CAUSE_MAILBOX_FULL,
         cat("`", own, "` has ", counted(most, owes_too_much ? "open request" : "unread message"),
             " (the limit `mailbox`)")}};
  return std::nullopt;
}

v1::MailArrived arrival(const transaction& txn, v1::Mail mail) {
  v1::MailArrived arrived;
  arrived.set_for_person(txn.host().is_person(mail.to()));
  *arrived.mutable_mail() = std::move(mail);
  return arrived;
}

void notify(transaction& txn, const std::string& address, const std::string& thread,
            const std::string& text) {
  if (txn.host().ended() || is_full(txn, address)) return;
  v1::Mail notice;
  notice.set_id(txn.next_id());
  notice.set_kind(v1::Mail::KIND_NOTICE);
  notice.set_thread(thread);
  notice.set_from(std::string(own_address));
  notice.set_to(address);
  *notice.mutable_body() = txn.packing().pack(txn.revealed(text));
  notice.set_sent_us(txn.now());
  txn.record(arrival(txn, std::move(notice)));
}

v1::DeadLetter dead_letter(const v1::Mail& mail, std::string_view refusal) {
  v1::DeadLetter letter;
  *letter.mutable_mail() = mail;
  // A run that does not exist has no stream to give a cause.
  letter.set_cause(v1::DeadLetter::CAUSE_UNKNOWN_RECIPIENT);
  for (int number = 1; number <= v1::DeadLetter::Cause_MAX; ++number) {
    const std::string start = word(v1::DeadLetter::Cause(number)) + ": ";
    if (!refusal.starts_with(start)) continue;
    letter.set_cause(v1::DeadLetter::Cause(number));
    refusal.remove_prefix(start.size());
  }
  letter.set_reason(std::string(refusal));
  return letter;
}

v1::MailDied death(const transaction& txn, v1::DeadLetter letter) {
  v1::MailDied died;
  letter.set_died_us(txn.now());
  *died.mutable_letter() = std::move(letter);
  return died;
}

void tell_of_death(transaction& txn, const v1::DeadLetter& letter) {
  const v1::Mail& mail = letter.mail();
  notify(txn, mail.from(), mail.thread(),
         cat("Your ", word(mail.kind()), " ", mail.id(), " to `", mail.to(), "` is a dead letter (",
             word(letter.cause()), "): ", letter.reason(),
             ". Send it again with `stet mail redeliver ", mail.id(), "`."));
}

status receive_mail(transaction& txn, const v1::Mail& mail) {
  const auto bar = find_bar(txn, mail);
  if (!bar) {
    txn.record_as_sender(arrival(txn, mail));
    return {};
  }
  v1::MailRefused refused;
  refused.set_id(mail.id());
  refused.set_cause(bar->first);
  refused.set_reason(bar->second);
  txn.record_as_sender(refused);
  return stream::refusal_of(refused);
}

void receive_dead_letter(transaction& txn, const v1::DeadLetter& letter) {
  txn.record_as_sender(death(txn, letter));
  tell_of_death(txn, letter);
}

void receive_closing(transaction& txn, const v1::ObligationClosed& closed) {
  const v1::Obligation& theirs = closed.obligation();
  const std::string& own = counterpart_of(theirs);
  const bool is_requester = theirs.side() == v1::Obligation::SIDE_REPLIER;
  const v1::Obligation* open = find_entry(
      txn, own, is_requester ? v1::Obligation::SIDE_REQUESTER : v1::Obligation::SIDE_REPLIER,
      theirs.id());
  const std::string why = closed.reason().empty() ? "." : ": " + closed.reason();
  if (closed.how() == v1::ObligationClosed::HOW_FAILED) {
    // An event of its own, so that the letter is known if it comes again.
    txn.record_as_sender(closing(theirs, closed.how(), closed.reason(), false));
    notify(txn, own, theirs.thread(),
           cat("`", theirs.from(), "` has failed your reply to ", theirs.id(), why));
  } else if (open != nullptr && open->to() == theirs.to() && open->due_us() == theirs.due_us() &&
             open->stage() != v1::Obligation::STAGE_FILLED) {
    const bool was_read =
        std::ranges::none_of(txn.rows().unread.starting_with(rows_of(own)),
                             [&](const auto& row) { return row->mail().id() == theirs.id(); });
    txn.record_as_sender(closing(*open, closed.how(), closed.reason(), false));
    if (is_requester || (was_read && !txn.host().is_person(own)))
      notify(txn, own, theirs.thread(),
             cat("The request ", theirs.id(), " is ", word(closed.how()), ", with no reply", why));
  }
}

}  // namespace

status pop_mail(transaction& txn, const v1::PopMailRequest& request) {
  *txn.logged_command().mutable_pop_mail() = stream::as_logged(request);
  constexpr std::uint32_t most_at_once = 100;
  v1::MailRead read;
  read.set_agent(STET_TRY(identify(txn, request.as())));
  std::uint64_t bytes = 0;
  for (const auto& row : std::views::take(txn.rows().unread.starting_with(rows_of(read.agent())),
                                          std::clamp(request.most(), 1U, most_at_once))) {
    const v1::Payload& body = row->mail().body();
    bytes += body.text().size() + body.text_artifact().size();
    if (bytes > mib && !read.ids().empty()) break;
    read.add_ids(row->mail().id());
  }
  const std::string role = role_in(read.agent());
  if (!read.ids().empty()) txn.record_as_sender(std::move(read), role);
  return {};
}

void conclude_mail(transaction& txn, const v1::Mail& mail, const std::string& refusal) {
  if (!refusal.empty()) {
    const v1::DeadLetter letter = dead_letter(mail, refusal);
    txn.record(death(txn, letter));
    // A person's reply may be an answer in the inbox, which does not say what became of it.
    if (txn.now() >= later(mail.sent_us(), senders_patience) ||
        (mail.kind() == v1::Mail::KIND_REPLY && txn.host().is_person(mail.from())))
      tell_of_death(txn, letter);
  } else if (const v1::Obligation* owed =
                 find_entry(txn, mail.from(), v1::Obligation::SIDE_REPLIER, mail.request())) {
    txn.record(closing(*owed, v1::ObligationClosed::HOW_FILLED, "", false));
  }
}

status receive_letter(transaction& txn, const v1::Letter& letter) {
  if (letter.has_returned()) receive_dead_letter(txn, letter.returned());
  if (letter.has_closed()) receive_closing(txn, letter.closed());
  return letter.has_mail() ? receive_mail(txn, letter.mail()) : status();
}

status answer_notice(transaction& txn, const inbox::respond& answer) {
  const v1::Question* found = inbox::find_notice(txn.rows(), answer.question);
  if (found == nullptr) return inbox::not_open(answer.question);
  // The answer takes it out of the stream.
  const v1::Question notice = *found;
  STET_TRY(inbox::check_answer(txn.sender(), notice, answer, txn.host().find_role(notice.role())));
  if (answer.event == "reply") {
    if (trim(answer.reason).empty()) return invalid("give the reply's text, with --reason");
    v1::SendMailRequest reply;
    reply.set_as(notice.agent());
    reply.set_reply_to(notice.mail());
    reply.set_text(answer.reason);
    return send_mail(txn, reply);
  }
  if (notice.kind() == v1::Question::KIND_MAIL) {
    v1::MailRead read;
    read.set_agent(notice.agent());
    read.add_ids(notice.mail());
    txn.record_as_sender(std::move(read), notice.role());
  } else {
    inbox::record_answer(txn, answer);
  }
  inbox::log_answer(txn, answer);
  return {};
}

}  // namespace stet::mail
