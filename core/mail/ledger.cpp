#include "core/mail/ledger.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/mail/address.hpp"

namespace stet::mail {

std::string rows_of(std::string_view address) { return cat(address, " "); }

std::string rows_of(std::string_view address, v1::Obligation::Side side) {
  return cat(rows_of(address), static_cast<int>(side), " ");
}

std::string row_name(const v1::Obligation& entry) {
  return rows_of(holder_of(entry), entry.side()) + entry.id();
}

const std::string& holder_of(const v1::Obligation& entry) {
  return entry.side() == v1::Obligation::SIDE_REQUESTER ? entry.from() : entry.to();
}

const std::string& counterpart_of(const v1::Obligation& entry) {
  return entry.side() == v1::Obligation::SIDE_REQUESTER ? entry.to() : entry.from();
}

v1::Obligation entry_for(const v1::Mail& request, v1::Obligation::Side side) {
  v1::Obligation entry;
  entry.set_id(request.id());
  entry.set_side(side);
  entry.set_stage(v1::Obligation::STAGE_OPEN);
  entry.set_from(request.from());
  entry.set_to(request.to());
  entry.set_thread(request.thread());
  entry.set_due_us(request.sent_us() + static_cast<std::int64_t>(request.due_after_ms()) * 1000);
  return entry;
}

bool can_die_unread(const v1::Mail& mail) {
  return mail.kind() == v1::Mail::KIND_NOTE || mail.kind() == v1::Mail::KIND_REQUEST;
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

std::string answer_with(const v1::Mail& mail) {
  // To a role, a bare name could be that of another role.
  const bool is_outside = !role_in(mail.to()).empty() && role_in(mail.from()).empty();
  switch (mail.kind()) {
    case v1::Mail::KIND_REQUEST: return cat("stet mail reply ", mail.id(), " TEXT");
    case v1::Mail::KIND_REPLY: return cat("stet mail verdict ", mail.request(), " pass");
    case v1::Mail::KIND_NOTE:
      return cat("stet mail send --to ", is_outside ? "@" : "", mail.from(), " --thread ",
                 mail.thread(), " TEXT");
    default: return "";
  }
}

}  // namespace stet::mail
