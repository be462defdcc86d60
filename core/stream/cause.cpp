#include "core/stream/cause.hpp"

#include "base/text.hpp"
#include "core/stream/withheld.hpp"

namespace stet::stream {
namespace {

/// What a cause means by a limit that it does not name, whatever the defaults become.
constexpr std::string_view usual_limits =
    "batch=900KiB,cancel=10s,expiry=1d,inline=16KiB,mail=256KiB,mailbox=1000,nesting=64,overdue=1h,"
    "value=16MiB,verdicts=3";

bool has_text(v1::Command& command) {
  bool found = false;
  each_text(command, [&](const std::string& /*text*/) { found = true; });
  return found;
}

}  // namespace

bool works_without_sender(const v1::Command& command) {
  return command.has_claim() || command.has_lack() || command.has_delivered() ||
         command.has_overflow();
}

void log_command(v1::Command& command, packer& packing, v1::Cause& cause) {
  constexpr std::size_t longest_in_place = 2 * kib;
  std::string bytes = command.SerializeAsString();
  if (bytes.size() > longest_in_place || (!packing.fits(bytes.size()) && has_text(command))) {
    *cause.mutable_command_artifact() = packing.set_aside(std::move(bytes));
  } else if (!bytes.empty()) {
    cause.set_command(std::move(bytes));
  }
}

void log_letter(transaction& txn, const v1::Letter& letter) {
  const v1::Event& event = txn.senders_event();
  v1::Letter& logged = *txn.logged_command().mutable_receive() = letter;
  logged.clear_name();
  logged.clear_to();
  if (letter.has_report()) logged.mutable_report()->Clear();
  if (letter.has_work()) logged.mutable_work()->Clear();
  if (letter.has_mail()) logged.mutable_mail()->clear_body();
  if (letter.has_mail() && event.has_mail_arrived()) logged.mutable_mail()->Clear();
  if (letter.has_returned()) logged.mutable_returned()->mutable_mail()->clear_body();
  for (int at = 0; at < event.ideas_received().ideas_size(); ++at) {
    v1::Idea& idea = *logged.mutable_ideas()->mutable_ideas(at);
    if (idea.votes() == event.ideas_received().ideas(at).votes()) idea.Clear();
  }
}

void log_delivery(transaction& txn, const delivered& command) {
  v1::Command::Delivered& logged = *txn.logged_command().mutable_delivered();
  for (const auto& [name, refusal] : command.letters) {
    if (refusal.empty()) continue;
    v1::Command::Delivered::Refusal& entry = *logged.add_refusals();
    entry.set_letter(name);
    entry.set_reason(valid_utf8(refusal));
  }
}

void log_limits(const limits& bounds, v1::Cause& cause) {
  static const limits usual = *parse_limits(usual_limits);
  const auto log = [&]<class Amount>(const char* name, Amount limits::* limit) {
    if (bounds.*limit == usual.*limit) return;
    std::string& text = *cause.mutable_limits() +=
        cat(cause.limits().empty() ? "" : ",", name, "=");
    if constexpr (std::is_same_v<Amount, duration>) {
      text += cat(bounds.*limit / std::chrono::milliseconds(1), "ms");
    } else {
      text += cat(bounds.*limit);
    }
  };
  log("batch", &limits::batch);
  log("cancel", &limits::cancel);
  log("expiry", &limits::expiry);
  log("inline", &limits::inline_value);
  log("mail", &limits::mail);
  log("mailbox", &limits::mailbox);
  log("nesting", &limits::nesting);
  log("overdue", &limits::overdue);
  log("value", &limits::value);
  log("verdicts", &limits::verdicts);
}

result<limits> logged_limits(const v1::Cause& cause) {
  return parse_limits(cat(usual_limits, ",", cause.limits()));
}

std::string rules_in(v1::Policy policy) {
  policy.clear_webhooks();
  policy.clear_retention_ms();
  // Of members, the rules ask only whether all who start runs may waive and amend.
  std::set<std::pair<bool, bool>> seen;
  for (const v1::Policy::Member& each : std::exchange(*policy.mutable_members(), {})) {
    const v1::Rights& own = each.rights();
    if (!own.operates() || (own.waives() && own.amends()) ||
        !seen.emplace(own.waives(), own.amends()).second)
      continue;
    v1::Rights& kept = *policy.add_members()->mutable_rights();
    kept.set_operates(true);
    kept.set_waives(own.waives());
    kept.set_amends(own.amends());
  }
  return policy.SerializeAsString();
}

void log_policy(const v1::PolicyApplied& applied, packer& packing, v1::Cause& cause) {
  if (applied.has_rules()) {
    *cause.mutable_policy() = applied.rules();
  } else if (std::string rules = rules_in(applied.policy()); !rules.empty()) {
    // The first release stored none with a policy.
    *cause.mutable_policy() = packing.set_aside(std::move(rules));
  }
}

}  // namespace stet::stream
