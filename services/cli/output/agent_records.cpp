#include "services/cli/output/agent_records.hpp"

#include <set>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/agent/sightings.hpp"
#include "core/mail/obligations.hpp"
#include "os/system.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/agents.hpp"

namespace stet::cli {
namespace {

using agent::debt;
using sight = v1::Sighting;

value list_debts(const v1::Agent& agent, debt kind) {
  value::list all;
  for (const v1::Obligation& each : agent::debts(agent, kind)) all.emplace_back(record_of(each));
  return all;
}

}  // namespace

value::map record_of(const v1::Agent& agent) {
  const v1::Terminal& terminal = agent.terminal();
  return {{"name", agent.address()},
          {"state", word(agent.seen().state())},
          {"source", word(agent.seen().source())},
          {"since", time_or_null(agent.seen().since_us())},
          {"detail", or_null(agent.seen().detail())},
          {"lane", word(agent.lane())},
          {"stale", or_null(agent.stale())},
          {"alive", agent.alive()},
          {"incarnation", agent.incarnation()},
          {"turn", agent.turn()},
          {"run", or_null(run_id_of(agent))},
          {"task", or_null(agent.attempt().task())},
          {"host", or_null(terminal.host())},
          {"folder", or_null(terminal.folder())},
          {"command", list_of(terminal.command())},
          {"talk", list_of(terminal.talk())},
          {"queues", list_of(terminal.queues())},
          {"conversation", or_null(agent.conversation())},
          {"unread", agent.unread()},
          {"dead_letters", agent.dead_letters()},
          {"owes", list_debts(agent, debt::reply_owed)},
          {"awaits", list_debts(agent, debt::reply_awaited)},
          {"verdicts_owed", list_debts(agent, debt::verdict_owed)}};
}

value::map record_of(const v1::Mail& mail) {
  return {{"id", mail.id()},
          {"kind", word(mail.kind())},
          {"thread", mail.thread()},
          {"from", mail.from()},
          {"to", mail.to()},
          {"text", mail.body().text()},
          {"request", or_null(mail.request())},
          {"sent", time_or_null(mail.sent_us())},
          {"answer_with", or_null(mail::answer_with(mail))}};
}

value::map record_of(const v1::Obligation& entry) {
  const bool is_filled = entry.stage() == v1::Obligation::STAGE_FILLED;
  return {{"id", entry.id()},
          {"from", entry.from()},
          {"to", entry.to()},
          {"thread", entry.thread()},
          {"stage", is_filled ? "filled" : "open"},
          {"due", time_or_null(is_filled ? 0 : entry.due_us())},
          {"overdue", !is_filled && (entry.overdue() || entry.due_us() <= os::now())}};
}

std::string age_of(time_us time) {
  const std::int64_t seconds = std::max<time_us>(os::now() - time, 0) / 1'000'000;
  for (const auto& [length, unit] :
       {std::pair(86'400, "d"), std::pair(3600, "h"), std::pair(60, "m")}) {
    if (seconds >= length) return cat(seconds / length, unit);
  }
  return cat(seconds, "s");
}

cell operating_of(const v1::Agent& agent) {
  const sight& seen = agent.seen();
  const bool is_stale = !agent.stale().empty();
  return {cat(is_stale ? "stale, " : "", word(seen.state()), " ", age_of(seen.since_us()), " (",
              word(seen.source()), ")"),
          is_stale || seen.state() == sight::STATE_BLOCKED ? tone::bad
          : seen.state() == sight::STATE_DONE              ? tone::good
          : seen.state() == sight::STATE_WORKING           ? tone::none
                                                           : tone::dim};
}

cell mail_of(const v1::Agent& agent) {
  std::vector<std::string> parts;
  for (const auto& [kind, verb] :
       {std::pair(debt::reply_owed, "owes "), std::pair(debt::reply_awaited, "awaits ")}) {
    std::set<std::string> others;
    for (const v1::Obligation& each : agent::debts(agent, kind))
      others.insert(mail::counterpart_of(each));
    if (!others.empty()) parts.push_back(verb + first_few(others, 2));
  }
  if (has_overdue(agent)) parts.emplace_back("overdue");
  if (const std::size_t verdicts = agent::debts(agent, debt::verdict_owed).size(); verdicts > 0)
    parts.push_back("owes " + counted(verdicts, "verdict"));
  if (agent.unread() > 0) parts.push_back(cat(agent.unread(), " unread"));
  if (agent.dead_letters() > 0) parts.push_back(counted(agent.dead_letters(), "dead letter"));
  return {join(parts, "; "),
          has_overdue(agent) || agent.dead_letters() > 0 ? tone::wary : tone::none};
}

std::vector<row> agent_rows(const std::vector<v1::Agent>& agents) {
  std::vector<row> rows = {heading({"AGENT", "OPERATING", "LANE", "MAIL", "DETAIL"})};
  for (const v1::Agent& each : agents)
    rows.push_back({{each.address(), tone::bold},
                    operating_of(each),
                    {word(each.lane())},
                    mail_of(each),
                    {each.stale().empty() ? each.seen().detail() : each.stale(), tone::dim}});
  return rows;
}

void print_mail(const common_options& options, const v1::Mail& mail, value::map more,
                bool as_role) {
  static const palette paint(STDOUT_FILENO);
  std::string answer = mail::answer_with(mail);
  // A person answers a note to a human role in that role.
  if (as_role && mail.kind() == v1::Mail::KIND_NOTE)
    answer.insert(answer.find(" --to"), " --as " + mail.to());
  more["answer_with"] = or_null(answer);
  more.merge(record_of(mail));
  print_result(
      options, more,
      cat(paint(tone::bold, mail.id()), ": ", word(mail.kind()),
          mail.request().empty() ? "" : " to " + mail.request(), " from ", mail.from(), "\n",
          indent(trim(plain(mail.body().text())), "  "),
          answer.empty() ? ""
                         : cat(mail.kind() == v1::Mail::KIND_REPLY ? "Judge it (or `fail`) with: "
                                                                   : "Answer with: ",
                               plain_line(answer), "\n")));
}

}  // namespace stet::cli
