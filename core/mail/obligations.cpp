#include "core/mail/obligations.hpp"

#include "base/text.hpp"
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

v1::ObligationClosed closing(const v1::Obligation& open, v1::ObligationClosed::How ending,
                             const std::string& reason, bool tells) {
  v1::ObligationClosed closed;
  *closed.mutable_obligation() = open;
  closed.set_how(ending);
  closed.set_reason(clip(reason, 2000));
  closed.set_tells(tells);
  return closed;
}

bool can_die_unread(const v1::Mail& mail) {
  return mail.kind() == v1::Mail::KIND_NOTE || mail.kind() == v1::Mail::KIND_REQUEST;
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
