#include "services/worker/adapters/chat.hpp"

#include "os/await.hpp"
#include "os/http_client.hpp"
#include "os/system.hpp"

namespace stet::worker {
namespace {

value message(const char* role, std::string content) {
  return value::map{{"role", role}, {"content", std::move(content)}};
}

result<os::http_reply> send(const adapter_context& context, os::http_call call) {
  call.most_bytes = context.task.server().bounds().value;
  call.is_wanted = [&context] {
    return !context.stop.tripped() && os::uptime() < context.task.deadline;
  };
  call.direct = call.url.find("://127.") != std::string::npos ||
                call.url.find("://localhost") != std::string::npos;
  os::http_client client;
  return os::await<os::http_reply>(
      [&](auto done) { client.send(std::move(call), std::move(done)); });
}

outcome failure_of(const os::http_reply& reply) {
  const result<value> body = parse_json(reply.body);
  const value error = body ? (*body)["error"] : value();
  const std::string kinds = cat(to_text(error["type"]), " ", to_text(error["code"]), " ",
                                to_text(error["details"]["error_code"]));
  const std::string detail = error["message"].is_null() ? valid_utf8(clip(reply.body, 300))
                                                        : cat(clip(to_text(error["message"]), 400),
                                                              " (", trim(kinds), ")");
  outcome made{.ended = provider_fault(reply.status, detail), .retry_after = reply.retry_after};
  const auto header = [&](const char* name) {
    return reply.headers.contains(name) ? reply.headers.at(name) : "";
  };
  if (const auto ms = number_in<std::uint32_t>(header("retry-after-ms")))
    made.retry_after = std::chrono::milliseconds(*ms);
  if (header("x-should-retry") == "true") made.ended.ending = v1::ENDING_LOST;
  if (header("x-should-retry") == "false" && made.ended.ending == v1::ENDING_LOST)
    made.ended.ending = v1::ENDING_UNFIT;
  return made;
}

}  // namespace

std::string chat_adapter::own_url(const value& settings, const os::environment& env) const {
  std::string url = base_url_of(settings, describe().url_variable, env);
  while (url.ends_with('/')) url.pop_back();
  return url;
}

// A server of one's own often takes no key.
status chat_adapter::check(const value& settings, const os::environment& env) const {
  if (!own_url(settings, env).empty() && settings["key_env"].is_null()) return {};
  return require_key(key_variable(settings), env);
}

result<outcome> chat_adapter::run(const adapter_context& context) const {
  const task_context& task = context.task;
  os::environment env = STET_TRY(task_command(task)).env;
  STET_TRY(check(task.settings, env));
  const std::string url = own_url(task.settings, env);
  request query{
      task.settings, plain_line(env[task.key_variable]), url.empty(), {}, object_schema_of(task)};
  if (!context.session.empty())
    query.messages = STET_TRY(parse_json(STET_TRY(os::read_file(context.session)))).items_or_none();
  query.messages.push_back(message("user", STET_TRY(model_prompt(task))));

  os::http_call call{.url = (url.empty() ? describe().url : url) + describe().path,
                     .headers = {"Content-Type: application/json"}};
  value::map body = compose(query, call.headers);
  for (const auto& [name, setting] : task.settings["params"].fields_or_none()) body[name] = setting;
  call.body = to_json(body);
  const mask masked = mask_for(task);
  STET_TRY(context.record.add(masked.hide(call.body) + "\n"));
  STET_TRY(context.transcript.add(cat("(asking ", to_text(task.settings["model"]), ")\n")));
  const result<os::http_reply> reply = send(context, std::move(call));
  if (!reply && context.stop.tripped()) return outcome{{v1::ENDING_INTERRUPTED}};
  if (!reply)
    return outcome{os::uptime() >= task.deadline ? exit_report{v1::ENDING_TIMED_OUT}
                                                 : provider_fault(0, reply.failure().message)};

  const result<value> parsed = parse_json(reply->body);
  STET_TRY(context.record.add(
      masked.hide(to_json(parsed ? *parsed : value(valid_utf8(reply->body)))) + "\n"));
  if (reply->status != 200) return failure_of(*reply);
  if (!parsed || !(*parsed)["error"].is_null())
    return outcome{transient_fault("its model's provider answered 200, with no answer: " +
                                   valid_utf8(clip(reply->body, 300)))};
  answer got = read(*parsed);
  got.usage.set_model(to_text((*parsed)["model"]));
  STET_TRY(context.transcript.add(masked.hide(got.text) + "\n"));
  outcome made{
      .ended = got.fault, .usage = got.usage, .session_file = agent_folder(task) / "messages.json"};
  query.messages.push_back(message("assistant", got.text));
  STET_TRY(os::write_file(made.session_file, to_json(query.messages)));
  STET_TRY(write_answer(context, got.text));
  return made;
}

}  // namespace stet::worker
