// `stet mail list`, `owed`, `dead` and `watch`, which only look.

#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/remote/agents.hpp"

namespace stet::cli {
namespace {

struct mailbox_options : common_options {
  std::string agent;
  std::string thread;
  std::uint64_t after = 0;
};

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

result<int> mail_list_command(const mailbox_options& options) {
  v1::ListMailRequest request;
  request.set_agent(valid_utf8(options.agent));
  request.set_thread(valid_utf8(options.thread));
  client::client api = STET_TRY(connect_as_agent(options));
  // Mail that expired, and was redelivered, has arrived twice.
  std::set<std::pair<std::string, std::string>> shown;
  do {
    const auto page = STET_TRY(api.call<v1::ListMailResponse>(request));
    for (const v1::Mail& each : page.mail()) {
      if (shown.emplace(each.id(), each.to()).second) print_mail(options, each);
    }
    request.set_page(page.next_page());
  } while (!request.page().empty());
  if (shown.empty()) print_hint(options, "No mail.");
  return 0;
}

result<int> mail_owed_command(const mailbox_options& options) {
  client::client api = STET_TRY(connect_as_agent(options));
  std::vector<row> rows = {heading({"REQUEST", "WHO", "OWES", "TO", "DUE"})};
  for (const v1::Obligation& each : STET_TRY(read_ledgers(api, options.agent))) {
    if (options.json) print_json(record_of(each));
    const time_us now = os::now();
    const cell due = each.due_us() <= now ? cell{age_of(each.due_us()) + " ago", tone::wary}
                                          : cell{"in " + age_of(2 * now - each.due_us())};
    rows.push_back(
        each.stage() == v1::Obligation::STAGE_FILLED
            ? row{{each.id(), tone::bold}, {each.from()}, {"a verdict"}, {each.to()}}
            : row{{each.id(), tone::bold}, {each.to()}, {"a reply"}, {each.from()}, due});
  }
  return print_table(options, rows, "Nothing is owed.");
}

result<int> mail_dead_command(const mailbox_options& options) {
  client::client api = STET_TRY(connect_as_agent(options));
  std::vector<row> rows = {heading({"MAIL", "FROM", "TO", "CAUSE", "DIED", "TEXT"})};
  for (const v1::DeadLetter& each : STET_TRY(list_dead_letters(api))) {
    const v1::Mail& mail = each.mail();
    value::map record = {{"cause", word(each.cause())},
                         {"reason", each.reason()},
                         {"died", time_or_null(each.died_us())},
                         {"answer_with", {}}};
    record.merge(record_of(mail));
    if (options.json) print_json(record);
    rows.push_back({{mail.id(), tone::bold},
                    {mail.from()},
                    {mail.to()},
                    {word(each.cause()), tone::wary},
                    {age_of(each.died_us()) + " ago"},
                    {clip(mail.body().text(), 60), tone::dim}});
  }
  print_table(options, rows, "No dead letters.");
  if (rows.size() > 1)
    print_hint(
        options,
        "Send one again with `stet mail redeliver ID`, or forget it with `stet mail drop ID`.");
  return 0;
}

result<int> mail_watch_command(const mailbox_options& options) {
  client::client api(STET_TRY(server_for_agent(options)),
                     client::client::until(os::interruption()));
  v1::WatchMailRequest request;
  request.set_agent(valid_utf8(options.agent));
  request.set_after(options.after);
  request.set_wait_ms(30'000);
  while (true) {
    const auto news = api.call<v1::WatchMailResponse>(request);
    if (!news) return os::interruption().tripped() ? result<int>(0) : news.failure();
    for (const auto& each : news->arrivals())
      print_mail(options, each.mail(), {{"cursor", each.cursor()}});
    if (news->closed()) return 0;
    request.set_after(news->cursor());
    // In a burst, many to a call.
    os::interruption().wait(std::chrono::milliseconds(20));
  }
}

}  // namespace

void add_mailbox(const syntax& mail) {
  const auto list =
      add_on_agent(mail, "list", "Show unread mail, and leave it unread", mail_list_command, false);
  list.text("--thread", "ID", list->thread, "All that has arrived in a thread instead")
      .excludes("AGENT");
  add_on_agent(mail, "owed", "List open requests, and verdicts that are owed", mail_owed_command,
               false);
  mail.add("dead", "List dead letters, with their causes", mail_dead_command);
  const auto watch =
      add_on_agent(mail, "watch", "Print all that arrives in a mailbox, from its start on",
                   mail_watch_command, false);
  watch.whole_number("--after", watch->after, "Only what came after this cursor");
}

}  // namespace stet::cli
