#include <unistd.h>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/address.hpp"
#include "core/operations/agent_state.hpp"
#include "core/operations/ledger.hpp"
#include "os/system.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"

namespace stet::cli {
namespace {

result<client::client> connect(const options& given) {
  return client::client(STET_TRY(server_for_agent(given)));
}

/// Its text is indented, so that no line of it can pass for Stet's own.
void print_mail(const options& given, const v1::Mail& mail, value::map more = {}) {
  static const palette paint(STDOUT_FILENO);
  std::string answer = operations::answer_with(mail);
  // A person answers a note to a human role in that role.
  if (!given.as.empty() && mail.kind() == v1::Mail::KIND_NOTE)
    answer.insert(answer.find(" --to"), " --as " + mail.to());
  more["answer_with"] = or_null(answer);
  more.merge(record_of(mail));
  print_result(
      given, more,
      cat(paint(tone::bold, mail.id()), ": ", word(mail.kind()),
          mail.request().empty() ? "" : " to " + mail.request(), " from ", mail.from(), "\n",
          indent(trim(plain(mail.body().text())), "  "),
          answer.empty() ? ""
                         : cat(mail.kind() == v1::Mail::KIND_REPLY ? "Judge it (or `fail`) with: "
                                                                   : "Answer with: ",
                               plain_line(answer), "\n")));
}

result<int> tell_delivery(const options& given, const v1::Delivery& delivery) {
  const bool is_dead = delivery.status() == v1::Delivery::STATUS_DEAD;
  if (is_dead)
    print_progress(cat("stet: ", delivery.id(), " is a dead letter (", word(delivery.cause()),
                       "): ", plain_line(delivery.reason()), "\n"));
  if (given.json || !is_dead)
    print_result(
        given,
        {{"id", delivery.id()},
         {"status", word(delivery.status())},
         {"cause", or_null(word(delivery.cause()))},
         {"reason", or_null(delivery.reason())}},
        cat(delivery.id(), delivery.status() == v1::Delivery::STATUS_DELIVERED ? " is delivered"
                                                                               : " is on its way"));
  return is_dead ? 1 : 0;
}

result<int> send(const options& given, client::client& api, v1::SendMailRequest request) {
  request.set_request_id(os::random_hex());
  request.set_text(STET_TRY(text_of(given)));
  if (!given.as.empty()) request.set_as(valid_utf8(given.as));
  return tell_delivery(given, STET_TRY(api.call<v1::SendMailResponse>(request)).delivery());
}

result<int> settle(const options& given, v1::SettleMailRequest::Move move, const std::string& how) {
  v1::SettleMailRequest request;
  request.set_request_id(os::random_hex());
  request.set_id(valid_utf8(given.request));
  request.set_move(move);
  request.set_reason(valid_utf8(given.reason));
  STET_TRY(STET_TRY(connect(given)).call<v1::SettleMailResponse>(request));
  print_result(given, {{"id", request.id()}, {"status", how}}, cat(request.id(), " is ", how));
  return 0;
}

void print_rows(const options& given, const std::vector<row>& rows, std::string_view if_none) {
  if (!given.json)
    rows.size() > 1 ? print(table_of(rows, palette(STDOUT_FILENO))) : print_progress(if_none);
}

/// For a person with none named, every agent's and the operator's. A request is in two ledgers, and
/// is given once, as its requester has it if that is among them.
result<std::vector<v1::Obligation>> read_ledgers(client::client& api, const std::string& named) {
  const bool is_all = named.empty() && api.server().caller().token.empty();
  std::vector<v1::Agent> agents = is_all ? STET_TRY(list_agents(api)) : std::vector<v1::Agent>();
  agents.push_back(STET_TRY(get_agent(api, named)));
  std::map<std::string, v1::Obligation> by_id;
  for (const v1::Agent& agent : agents) {
    for (const v1::Obligation& each : agent.ledger()) {
      if (!by_id.contains(each.id()) || each.side() == v1::Obligation::SIDE_REQUESTER)
        by_id[each.id()] = each;
    }
  }
  std::vector<v1::Obligation> all;
  std::ranges::move(std::views::values(by_id), std::back_inserter(all));
  std::ranges::stable_sort(all, {}, [](const v1::Obligation& each) {
    return std::pair(each.stage() == v1::Obligation::STAGE_FILLED, each.due_us());
  });
  return all;
}

}  // namespace

result<int> mail_send_command(const options& given) {
  v1::SendMailRequest request;
  request.set_to(valid_utf8(given.to));
  request.set_reply_required(given.reply_required);
  request.set_thread(valid_utf8(given.thread));
  request.set_due_after_ms(STET_TRY(milliseconds_in(given.within, "--within")));
  request.set_expires_after_ms(STET_TRY(milliseconds_in(given.expires, "--expires")));
  client::client api = STET_TRY(connect(given));
  return send(given, api, std::move(request));
}

result<int> mail_reply_command(const options& given) {
  v1::SendMailRequest request;
  request.set_reply_to(valid_utf8(given.request));
  client::client api = STET_TRY(connect(given));
  if (api.server().caller().token.empty()) {
    // A person answers in whichever role was asked.
    std::string cursor;
    for (const v1::Question& each : STET_TRY(read_inbox(api, cursor))) {
      if (each.kind() == v1::Question::KIND_MAIL && each.mail() == given.request)
        request.set_as(each.agent());
    }
  }
  return send(given, api, std::move(request));
}

result<int> mail_pop_command(const options& given) {
  v1::PopMailRequest request;
  request.set_request_id(os::random_hex());
  request.set_as(valid_utf8(given.as));
  request.set_most(given.limit);
  const auto popped = STET_TRY(STET_TRY(connect(given)).call<v1::PopMailResponse>(request));
  for (const v1::Mail& each : popped.mail()) print_mail(given, each, {{"left", popped.left()}});
  if (!given.json && popped.mail().empty()) print_progress("No mail.\n");
  if (!given.json && popped.left() > 0)
    print_progress(cat(popped.left(), " more to read with `stet mail pop`.\n"));
  return popped.mail().empty() ? 1 : 0;
}

result<int> mail_verdict_command(const options& given) {
  if (given.event == "pass") return settle(given, v1::SettleMailRequest::MOVE_PASS, "passed");
  if (given.event == "fail") return settle(given, v1::SettleMailRequest::MOVE_FAIL, "failed");
  return invalid("a verdict is `pass` or `fail`");
}

result<int> mail_drop_command(const options& given) {
  return settle(given, v1::SettleMailRequest::MOVE_DROP, "dropped");
}

result<int> mail_redeliver_command(const options& given) {
  v1::RedeliverMailRequest request;
  request.set_request_id(os::random_hex());
  request.set_id(valid_utf8(given.request));
  request.set_to(valid_utf8(given.to));
  return tell_delivery(
      given,
      STET_TRY(STET_TRY(connect(given)).call<v1::RedeliverMailResponse>(request)).delivery());
}

result<int> mail_list_command(const options& given) {
  v1::ListMailRequest request;
  request.set_agent(valid_utf8(given.agent));
  request.set_thread(valid_utf8(given.thread));
  client::client api = STET_TRY(connect(given));
  // Mail that expired, and was redelivered, has arrived twice.
  std::set<std::pair<std::string, std::string>> shown;
  do {
    const auto page = STET_TRY(api.call<v1::ListMailResponse>(request));
    for (const v1::Mail& each : page.mail()) {
      if (shown.emplace(each.id(), each.to()).second) print_mail(given, each);
    }
    request.set_page(page.next_page());
  } while (!request.page().empty());
  if (shown.empty() && !given.json) print_progress("No mail.\n");
  return 0;
}

result<int> mail_owed_command(const options& given) {
  client::client api = STET_TRY(connect(given));
  std::vector<row> rows = {heading({"REQUEST", "WHO", "OWES", "TO", "DUE"})};
  for (const v1::Obligation& each : STET_TRY(read_ledgers(api, given.agent))) {
    if (given.json) print_json(record_of(each));
    const time_us now = os::now();
    const cell due = each.due_us() <= now ? cell{age_of(each.due_us()) + " ago", tone::wary}
                                          : cell{"in " + age_of(2 * now - each.due_us())};
    rows.push_back(
        each.stage() == v1::Obligation::STAGE_FILLED
            ? row{{each.id(), tone::bold}, {each.from()}, {"a verdict"}, {each.to()}}
            : row{{each.id(), tone::bold}, {each.to()}, {"a reply"}, {each.from()}, due});
  }
  print_rows(given, rows, "Nothing is owed.\n");
  return 0;
}

result<int> mail_dead_command(const options& given) {
  client::client api = STET_TRY(connect(given));
  std::vector<row> rows = {heading({"MAIL", "FROM", "TO", "CAUSE", "DIED", "TEXT"})};
  for (const v1::DeadLetter& each : STET_TRY(list_dead_letters(api))) {
    const v1::Mail& mail = each.mail();
    value::map record = {{"cause", word(each.cause())},
                         {"reason", each.reason()},
                         {"died", time_or_null(each.died_us())},
                         {"answer_with", {}}};
    record.merge(record_of(mail));
    if (given.json) print_json(record);
    rows.push_back({{mail.id(), tone::bold},
                    {mail.from()},
                    {mail.to()},
                    {word(each.cause()), tone::wary},
                    {age_of(each.died_us()) + " ago"},
                    {clip(mail.body().text(), 60), tone::dim}});
  }
  print_rows(given, rows, "No dead letters.\n");
  if (!given.json && rows.size() > 1)
    print_progress(
        "Send one again with `stet mail redeliver ID`, or forget it with `stet mail drop ID`.\n");
  return 0;
}

result<int> mail_watch_command(const options& given) {
  client::client api(STET_TRY(server_for_agent(given)), client::client::until(os::interruption()));
  v1::WatchMailRequest request;
  request.set_agent(valid_utf8(given.agent));
  request.set_after(given.after);
  request.set_wait_ms(30'000);
  while (true) {
    const auto news = api.call<v1::WatchMailResponse>(request);
    if (!news) return os::interruption().tripped() ? result<int>(0) : news.failure();
    for (const auto& each : news->arrivals())
      print_mail(given, each.mail(), {{"cursor", each.cursor()}});
    if (news->closed()) return 0;
    request.set_after(news->cursor());
    // In a burst, many to a call.
    os::interruption().wait(std::chrono::milliseconds(20));
  }
}

}  // namespace stet::cli
