// `stet mail send`, `pop`, `reply`, `verdict`, `redeliver` and `drop`, which move mail.

#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"

namespace stet::cli {
namespace {

struct mail_options : common_options {
  std::string id;
  std::string text;
  std::string to;
  std::string as;
  bool reply_required = false;
  std::string within;
  std::string expires;
  std::string thread;
  std::uint32_t most = 0;
  std::string verdict;
  std::string reason;
};

result<int> print_delivery(const mail_options& options, const v1::Delivery& delivery) {
  const bool is_dead = delivery.status() == v1::Delivery::STATUS_DEAD;
  if (is_dead)
    print_progress(cat("stet: ", delivery.id(), " is a dead letter (", word(delivery.cause()),
                       "): ", plain_line(delivery.reason()), "\n"));
  if (options.json || !is_dead)
    print_result(
        options,
        {{"id", delivery.id()},
         {"status", word(delivery.status())},
         {"cause", or_null(word(delivery.cause()))},
         {"reason", or_null(delivery.reason())}},
        cat(delivery.id(), delivery.status() == v1::Delivery::STATUS_DELIVERED ? " is delivered"
                                                                               : " is on its way"));
  return is_dead ? 1 : 0;
}

result<int> send(const mail_options& options, client::client& api, v1::SendMailRequest request) {
  request.set_request_id(os::random_hex());
  request.set_text(STET_TRY(read_text_argument(options.text)));
  if (!options.as.empty()) request.set_as(valid_utf8(options.as));
  return print_delivery(options, STET_TRY(api.call<v1::SendMailResponse>(request)).delivery());
}

result<int> settle(const mail_options& options, v1::SettleMailRequest::Move move,
                   const std::string& outcome) {
  auto request = new_request<v1::SettleMailRequest>();
  request.set_id(valid_utf8(options.id));
  request.set_move(move);
  request.set_reason(valid_utf8(options.reason));
  STET_TRY(STET_TRY(connect_as_agent(options)).call<v1::SettleMailResponse>(request));
  return print_result(options, {{"id", request.id()}, {"status", outcome}},
                      cat(request.id(), " is ", outcome));
}

result<int> mail_send_command(const mail_options& options) {
  v1::SendMailRequest request;
  request.set_to(valid_utf8(options.to));
  request.set_reply_required(options.reply_required);
  request.set_thread(valid_utf8(options.thread));
  request.set_due_after_ms(STET_TRY(read_duration_flag("--within", options.within)));
  request.set_expires_after_ms(STET_TRY(read_duration_flag("--expires", options.expires)));
  client::client api = STET_TRY(connect_as_agent(options));
  return send(options, api, std::move(request));
}

result<int> mail_reply_command(const mail_options& options) {
  v1::SendMailRequest request;
  request.set_reply_to(valid_utf8(options.id));
  client::client api = STET_TRY(connect_as_agent(options));
  if (api.server().caller().token.empty()) {
    // A person answers in whichever role was asked.
    for (const v1::Question& each : STET_TRY(read_inbox(api))) {
      if (each.kind() == v1::Question::KIND_MAIL && each.mail() == options.id)
        request.set_as(each.agent());
    }
  }
  return send(options, api, std::move(request));
}

result<int> mail_pop_command(const mail_options& options) {
  auto request = new_request<v1::PopMailRequest>();
  request.set_as(valid_utf8(options.as));
  request.set_most(options.most);
  const auto popped =
      STET_TRY(STET_TRY(connect_as_agent(options)).call<v1::PopMailResponse>(request));
  for (const v1::Mail& each : popped.mail())
    print_mail(options, each, {{"left", popped.left()}}, !options.as.empty());
  if (popped.mail().empty()) print_hint(options, "No mail.");
  if (popped.left() > 0) print_hint(options, popped.left(), " more to read with `stet mail pop`.");
  return popped.mail().empty() ? 1 : 0;
}

result<int> mail_verdict_command(const mail_options& options) {
  if (options.verdict == "pass") return settle(options, v1::SettleMailRequest::MOVE_PASS, "passed");
  if (options.verdict == "fail") return settle(options, v1::SettleMailRequest::MOVE_FAIL, "failed");
  return invalid("a verdict is `pass` or `fail`");
}

result<int> mail_drop_command(const mail_options& options) {
  return settle(options, v1::SettleMailRequest::MOVE_DROP, "dropped");
}

result<int> mail_redeliver_command(const mail_options& options) {
  auto request = new_request<v1::RedeliverMailRequest>();
  request.set_id(valid_utf8(options.id));
  request.set_to(valid_utf8(options.to));
  return print_delivery(
      options,
      STET_TRY(STET_TRY(connect_as_agent(options)).call<v1::RedeliverMailResponse>(request))
          .delivery());
}

subcommand<mail_options> add_on_mail(const syntax& mail, const char* name, const char* purpose,
                                     handler<mail_options> run) {
  const auto made = mail.add(name, purpose, run);
  made.text("ID", "", made->id, "The message's id, such as @alice:7").required();
  return made;
}

void add_sender(const subcommand<mail_options>& command) {
  command.text("--as", "RUN/ROLE", command->as, "For a person, a human role to act as");
}

}  // namespace

void add_mail(const syntax& mail) {
  const auto send =
      mail.add("send", "Send mail along an edge; exit 1 if it is a dead letter", mail_send_command);
  send.text("TEXT", "", send->text, "The message, or - for standard input").required();
  send.text("--to", "WHO", send->to, "A role, a standing agent, RUN/ROLE or `operator`").required();
  const argument asks = send.flag("--reply-required", send->reply_required,
                                  "Open a request, which only a reply fills");
  send.text("--within", "TIME", send->within, "When the request is overdue (1h)").needs(asks);
  send.text("--expires", "TIME", send->expires, "How long it may lie unread (1d)");
  send.text("--thread", "ID", send->thread, "The thread that it goes on with");
  add_sender(send);

  const auto pop =
      mail.add("pop", "Take the oldest unread message; exit 1 if there is none", mail_pop_command);
  pop.number("--most", pop->most, 100, "Up to this many");
  add_sender(pop);

  const auto reply = add_on_mail(mail, "reply", "Fill a request", mail_reply_command);
  reply.text("TEXT", "", reply->text, "The reply, or - for standard input").required();
  add_sender(reply);

  const auto verdict = add_on_mail(mail, "verdict", "Judge the reply to a request of your own",
                                   mail_verdict_command);
  verdict.text("VERDICT", "", verdict->verdict, "pass or fail").required();
  add_reason(verdict, false);
  const auto redeliver =
      add_on_mail(mail, "redeliver", "Send a dead letter again", mail_redeliver_command);
  redeliver.text("--to", "WHO", redeliver->to, "Another recipient");
  add_reason(add_on_mail(mail, "drop", "Forget a dead letter, or withdraw an open request",
                         mail_drop_command),
             false);
}

}  // namespace stet::cli
