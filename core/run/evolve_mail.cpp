#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/address.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/applier.hpp"

namespace stet::run {
namespace {

using entry = v1::Obligation;

constexpr std::size_t most_dead_letters = 1000;
/// A person is never held back by verdicts, and would otherwise owe them for ever.
constexpr duration persons_verdict = std::chrono::days(1);

std::string mail_notice(const std::string& id) { return "mail " + id; }
std::string overdue_notice(const std::string& id) { return "overdue " + id; }

}  // namespace

v1::Question& applier::post_notice(const std::string& name, v1::Question::Kind kind,
                                   const std::string& address, const std::string& summary) {
  v1::Question& notice = *run_.notices.edit(name).mutable_question() = {};
  notice.set_id(question_id(head_.id(), event_.sequence()));
  notice.set_kind(kind);
  notice.set_run(operations::run_in(address));
  notice.set_workflow(run_.origin->workflow());
  notice.set_agent(address);
  notice.set_summary(summary);
  notice.set_asked_us(event_.time_us());
  notice.add_options()->set_name("dismiss");
  return notice;
}

std::optional<v1::Mail> applier::take_unread(const std::string& address, const std::string& id) {
  for (const auto& row : run_.unread.starting_with(operations::rows_of(address))) {
    if (row->mail().id() != id) continue;
    v1::Mail mail = row->mail();
    run_.unread.erase(std::string(row->name()));
    return mail;
  }
  return std::nullopt;
}

v1::Obligation* applier::edit_entry(const std::string& holder, entry::Side side,
                                    const std::string& id) {
  const std::string name = operations::rows_of(holder, side) + id;
  return run_.ledger.find(name) != nullptr ? run_.ledger.edit(name).mutable_obligation() : nullptr;
}

void applier::open_entry(const v1::Mail& request, entry::Side side) {
  const entry made = operations::entry_for(request, side);
  *run_.ledger.edit(operations::row_name(made)).mutable_obligation() = made;
}

void applier::close_entry(const entry& closed) {
  run_.ledger.erase(operations::row_name(closed));
  if (closed.side() == entry::SIDE_REQUESTER) {
    run_.notices.erase(overdue_notice(closed.id()));
  } else {
    take_unread(closed.to(), closed.id());
    run_.notices.erase(mail_notice(closed.id()));
  }
}

void applier::on(const v1::MailSent& sent) {
  const v1::Mail& mail = sent.mail();
  run_.dead.erase(mail.id());
  *write_to(operations::stream_for(mail.to())).mutable_mail() = mail;
  if (mail.kind() == v1::Mail::KIND_REQUEST) open_entry(mail, entry::SIDE_REQUESTER);
  if (entry* owed = edit_entry(mail.from(), entry::SIDE_REPLIER, mail.request())) {
    owed->set_stage(entry::STAGE_ANSWERING);
    // A request that has been answered must not then expire.
    take_unread(mail.from(), mail.request());
  }
}

void applier::on(const v1::MailArrived& arrived) {
  const v1::Mail& mail = arrived.mail();
  v1::MailRow& row = run_.unread.edit(operations::rows_of(mail.to()) + sortable(event_.sequence()));
  *row.mutable_mail() = mail;
  row.set_for_person(arrived.for_person());
  memos_.push_back({cat(thread_memos, mail.thread(), '\0', sortable(mail.sent_us(), 18), mail.id()),
                    mail.SerializeAsString()});
  if (mail.from() == operations::operator_address)
    memos_.push_back({heard_key(mail.to(), mail.thread()), "1"});
  const bool is_request = mail.kind() == v1::Mail::KIND_REQUEST;
  if (is_request) open_entry(mail, entry::SIDE_REPLIER);
  if (entry* awaited = edit_entry(mail.to(), entry::SIDE_REQUESTER, mail.request())) {
    awaited->set_stage(entry::STAGE_FILLED);
    awaited->clear_overdue();
    awaited->set_due_us(arrived.for_person() ? later(event_.time_us(), persons_verdict) : 0);
    run_.notices.erase(overdue_notice(mail.request()));
  }
  if (!arrived.for_person()) return;
  const std::string& text = mail.body().text();
  v1::Question& notice =
      post_notice(mail_notice(mail.id()), v1::Question::KIND_MAIL, mail.to(),
                  cat(word(mail.kind()), " from ", mail.from(), ": ",
                      text.empty() ? "(a long text)" : plain_line(clip(text, 200))));
  notice.set_role(operations::role_in(mail.to()));
  notice.set_mail(mail.id());
  *notice.mutable_prompt() = mail.body();
  if (is_request) notice.mutable_options(0)->set_name("reply");
}

void applier::on(const v1::MailRead& read) {
  v1::PopMailResponse popped;
  for (const std::string& id : read.ids()) {
    const v1::Mail& mail = *popped.add_mail() = take_unread(read.agent(), id).value_or(v1::Mail());
    if (mail.kind() != v1::Mail::KIND_REQUEST) run_.notices.erase(mail_notice(id));
  }
  popped.set_left(run_.unread.starting_with(operations::rows_of(read.agent())).size());
  memos_.push_back({popped_key(event_.by(), event_.request_id()), popped.SerializeAsString()});
}

void applier::on(const v1::MailExpired& expired) {
  const std::optional<v1::Mail> mail = take_unread(expired.agent(), expired.id());
  if (!mail || !operations::can_die_unread(*mail)) return;
  close_entry(operations::entry_for(*mail, entry::SIDE_REPLIER));
  v1::DeadLetter& letter = *write_to(operations::stream_for(mail->from())).mutable_returned();
  *letter.mutable_mail() = *mail;
  letter.set_cause(v1::DeadLetter::CAUSE_EXPIRED);
  letter.set_reason(expired.reason());
}

void applier::on(const v1::MailDied& died) {
  const v1::Mail& mail = died.letter().mail();
  *run_.dead.edit(mail.id()).mutable_letter() = died.letter();
  v1::DeadLetter death = died.letter();
  death.clear_mail();
  memos_.push_back({operations::death_key(mail.id()), death.SerializeAsString()});
  close_entry(operations::entry_for(mail, entry::SIDE_REQUESTER));
  if (entry* owed = edit_entry(mail.from(), entry::SIDE_REPLIER, mail.request()))
    owed->set_stage(entry::STAGE_OPEN);
  if (run_.dead.size() <= most_dead_letters) return;
  const auto oldest = std::ranges::min_element(
      run_.dead, {}, [](const auto& row) { return row->letter().died_us(); });
  run_.dead.erase(std::string((*oldest)->name()));
}

void applier::on(const v1::RequestOverdue& overdue) {
  for (const auto& row : table(run_.ledger)) {
    const entry& open = row->obligation();
    if (open.id() != overdue.id() || open.side() != entry::SIDE_REQUESTER) continue;
    run_.ledger.edit(row->name()).mutable_obligation()->set_overdue(true);
    post_notice(overdue_notice(open.id()), v1::Question::KIND_OVERDUE, open.from(),
                cat(open.to(), " has not answered the request ", open.id(), " of ", open.from()))
        .set_mail(open.id());
  }
}

void applier::on(const v1::ObligationClosed& closed) {
  const entry& gone = closed.obligation();
  close_entry(gone);
  if (closed.tells())
    *write_to(operations::stream_for(operations::counterpart_of(gone))).mutable_closed() = closed;
}

void applier::on(const v1::QuestionAnswered& answered) {
  withdraw(&v1::Question::id, answered.question());
  for (const auto& row : table(run_.notices)) {
    if (row->question().id() == answered.question()) run_.notices.erase(row->name());
  }
}

}  // namespace stet::run
