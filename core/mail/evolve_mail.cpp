#include "core/mail/evolve_mail.hpp"

#include "base/text.hpp"
#include "base/words.hpp"

namespace stet::mail {
namespace {

constexpr std::size_t most_dead_letters = 1000;

/// A person is never held back by verdicts, and would otherwise owe them for ever.
constexpr duration persons_verdict = std::chrono::days(1);

std::string mail_notice(const std::string& id) { return "mail " + id; }

std::string overdue_notice(const std::string& id) { return "overdue " + id; }

std::optional<v1::Mail> take_unread(const evolution& step, const std::string& address,
                                    const std::string& id) {
  for (const auto& row : step.state.unread.starting_with(rows_of(address))) {
    if (row->mail().id() != id) continue;
    v1::Mail mail = row->mail();
    step.state.unread.erase(std::string(row->name()));
    return mail;
  }
  return std::nullopt;
}

v1::Obligation* edit_entry(const evolution& step, const std::string& holder,
                           v1::Obligation::Side side, const std::string& id) {
  const std::string name = rows_of(holder, side) + id;
  return step.state.ledger.find(name) != nullptr ? step.state.ledger.edit(name).mutable_obligation()
                                                 : nullptr;
}

void open_entry(const evolution& step, const v1::Mail& request, v1::Obligation::Side side) {
  const v1::Obligation made = entry_for(request, side);
  *step.state.ledger.edit(row_name(made)).mutable_obligation() = made;
}

void close_entry(const evolution& step, const v1::Obligation& closed) {
  step.state.ledger.erase(row_name(closed));
  if (closed.side() == v1::Obligation::SIDE_REQUESTER) {
    step.state.notices.erase(overdue_notice(closed.id()));
  } else {
    take_unread(step, closed.to(), closed.id());
    step.state.notices.erase(mail_notice(closed.id()));
  }
}

}  // namespace

void apply_event(const evolution& step) {
  switch (step.event.type_case()) {
    STET_MAIL_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

std::string popped_key(const v1::Actor& sender, std::string_view request_id) {
  return cat("p", sender.name(), " ", request_id);
}

std::string heard_key(std::string_view address, std::string_view thread) {
  return cat("h", address, " ", thread);
}

v1::Question& post_notice(const evolution& step, const std::string& name, v1::Question::Kind kind,
                          const std::string& address, const std::string& summary) {
  v1::Question& notice = inbox::post_notice(step, name, kind, summary);
  notice.set_run(run_in(address));
  notice.set_agent(address);
  return notice;
}

void apply_mail_sent(const evolution& step, const v1::MailSent& sent) {
  const v1::Mail& mail = sent.mail();
  step.state.dead.erase(mail.id());
  *stream::write_letter(step, stream_for(mail.to())).mutable_mail() = mail;
  if (mail.kind() == v1::Mail::KIND_REQUEST) open_entry(step, mail, v1::Obligation::SIDE_REQUESTER);
  if (v1::Obligation* owed =
          edit_entry(step, mail.from(), v1::Obligation::SIDE_REPLIER, mail.request())) {
    owed->set_stage(v1::Obligation::STAGE_ANSWERING);
    // A request that has been answered must not then expire.
    take_unread(step, mail.from(), mail.request());
  }
}

void apply_mail_arrived(const evolution& step, const v1::MailArrived& arrived) {
  const v1::Mail& mail = arrived.mail();
  v1::MailRow& row =
      step.state.unread.edit(rows_of(mail.to()) + stream::sortable(step.event.sequence()));
  *row.mutable_mail() = mail;
  row.set_for_person(arrived.for_person());
  step.entries.push_back({cat(mail.thread(), '\0', stream::sortable(mail.sent_us(), 18), mail.id()),
                          mail.SerializeAsString(), stream::index::threads});
  if (mail.from() == operator_address)
    step.entries.push_back({heard_key(mail.to(), mail.thread()), "1"});
  const bool is_request = mail.kind() == v1::Mail::KIND_REQUEST;
  if (is_request) open_entry(step, mail, v1::Obligation::SIDE_REPLIER);
  if (v1::Obligation* awaited =
          edit_entry(step, mail.to(), v1::Obligation::SIDE_REQUESTER, mail.request())) {
    awaited->set_stage(v1::Obligation::STAGE_FILLED);
    awaited->clear_overdue();
    awaited->set_due_us(arrived.for_person() ? later(step.event.time_us(), persons_verdict) : 0);
    step.state.notices.erase(overdue_notice(mail.request()));
  }
  if (!arrived.for_person()) return;
  const std::string& text = mail.body().text();
  v1::Question& notice =
      post_notice(step, mail_notice(mail.id()), v1::Question::KIND_MAIL, mail.to(),
                  cat(word(mail.kind()), " from ", mail.from(), ": ",
                      text.empty() ? "(a long text)" : plain_line(clip(text, 200))));
  notice.set_role(role_in(mail.to()));
  notice.set_mail(mail.id());
  *notice.mutable_prompt() = mail.body();
  if (is_request) notice.mutable_options(0)->set_name("reply");
}

void apply_mail_read(const evolution& step, const v1::MailRead& read) {
  v1::PopMailResponse popped;
  for (const std::string& id : read.ids()) {
    const v1::Mail& mail = *popped.add_mail() =
        take_unread(step, read.agent(), id).value_or(v1::Mail());
    if (mail.kind() != v1::Mail::KIND_REQUEST) step.state.notices.erase(mail_notice(id));
  }
  popped.set_left(step.state.unread.starting_with(rows_of(read.agent())).size());
  step.entries.push_back(
      {popped_key(step.event.by(), step.event.request_id()), popped.SerializeAsString()});
}

void apply_mail_expired(const evolution& step, const v1::MailExpired& expired) {
  const std::optional<v1::Mail> mail = take_unread(step, expired.agent(), expired.id());
  if (!mail || !can_die_unread(*mail)) return;
  close_entry(step, entry_for(*mail, v1::Obligation::SIDE_REPLIER));
  v1::DeadLetter& letter = *stream::write_letter(step, stream_for(mail->from())).mutable_returned();
  *letter.mutable_mail() = *mail;
  letter.set_cause(v1::DeadLetter::CAUSE_EXPIRED);
  letter.set_reason(expired.reason());
}

void apply_mail_died(const evolution& step, const v1::MailDied& died) {
  const v1::Mail& mail = died.letter().mail();
  *step.state.dead.edit(mail.id()).mutable_letter() = died.letter();
  v1::DeadLetter death = died.letter();
  death.clear_mail();
  step.entries.push_back({death_key(mail.id()), death.SerializeAsString()});
  close_entry(step, entry_for(mail, v1::Obligation::SIDE_REQUESTER));
  if (v1::Obligation* owed =
          edit_entry(step, mail.from(), v1::Obligation::SIDE_REPLIER, mail.request()))
    owed->set_stage(v1::Obligation::STAGE_OPEN);
  if (step.state.dead.size() <= most_dead_letters) return;
  const auto oldest = std::ranges::min_element(
      step.state.dead, {}, [](const auto& row) { return row->letter().died_us(); });
  step.state.dead.erase(std::string((*oldest)->name()));
}

void apply_request_overdue(const evolution& step, const v1::RequestOverdue& overdue) {
  for (const auto& row : table(step.state.ledger)) {
    const v1::Obligation& open = row->obligation();
    if (open.id() != overdue.id() || open.side() != v1::Obligation::SIDE_REQUESTER) continue;
    step.state.ledger.edit(row->name()).mutable_obligation()->set_overdue(true);
    post_notice(step, overdue_notice(open.id()), v1::Question::KIND_OVERDUE, open.from(),
                cat(open.to(), " has not answered the request ", open.id(), " of ", open.from()))
        .set_mail(open.id());
  }
}

void apply_obligation_closed(const evolution& step, const v1::ObligationClosed& closed) {
  const v1::Obligation& gone = closed.obligation();
  close_entry(step, gone);
  if (closed.tells())
    *stream::write_letter(step, stream_for(counterpart_of(gone))).mutable_closed() = closed;
}

void apply_dead_letter_dropped(const evolution& step, const v1::DeadLetterDropped& dropped) {
  step.state.dead.erase(dropped.id());
}

// Its receipt is all that it leaves.
void apply_mail_refused(const evolution& /*step*/, const v1::MailRefused& /*refused*/) {}

}  // namespace stet::mail
