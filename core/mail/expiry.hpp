#pragma once

#include "core/mail/host.hpp"

/// When mail expires, and when a request is overdue or lapses (docs/mail.md).
namespace stet::mail {

/// When some mail or obligation of the stream is next due, or zero.
time_us next_expiry(const host& host);
/// Expires mail, and marks or closes requests, whose time has come or whose run has ended.
void expire_due(transaction& txn);

/// The earlier of two times, of which zero is none.
inline time_us earlier(time_us one, time_us other) {
  return one == 0 || other == 0 ? one + other : std::min(one, other);
}

/// Whether `time` has come and the batch has room. What a full batch leaves over is due in the
/// next.
inline bool is_due(const transaction& txn, time_us time) {
  return time != 0 && time <= txn.now() && !txn.is_full();
}

}  // namespace stet::mail
