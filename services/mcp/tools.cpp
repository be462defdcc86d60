#include "services/mcp/tools.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "formats/yaml.hpp"
#include "services/client/client.hpp"
#include "services/protocol/embedded.hpp"
#include "services/protocol/tokens.hpp"

namespace stet::mcp {
namespace {

/// What a tool gives fills a model's context.
constexpr std::size_t longest_text = 48 * kib;
constexpr std::size_t longest_list = 100;

status await_end_or_question(const upstream& stet_server, value::map& arguments,
                             const os::latch& abandoned) {
  const auto seconds = arguments.extract("seconds");
  const time_us end =
      later(os::uptime(), duration(std::int64_t(1e6 * (seconds ? seconds.mapped().number() : 30))));
  client::client api(STET_TRY(stet_server.endpoint()), {.abort = &abandoned});
  v1::WatchRequest request;
  request.set_run(to_text(arguments["run"]));
  do {
    const v1::Run run = STET_TRY(api.call<v1::WatchResponse>(request)).run();
    if (run.outcome() != v1::OUTCOME_UNSPECIFIED || !run.questions().empty()) break;
    request.set_after(run.sequence());
    request.set_wait_ms(std::clamp<time_us>((end - os::uptime()) / 1000, 0, 30'000));
  } while (os::uptime() < end && !abandoned.wait(std::chrono::milliseconds(20)));
  return {};
}

result<std::vector<std::string>> command_line_for(const value& tool, value::map arguments) {
  std::vector<std::string> words;
  std::vector<std::string> last = {"--"};
  std::ranges::transform(tool["command"].items_or_none(), std::back_inserter(words), to_text);
  if (tool["gives"] != value("text")) words.emplace_back("--json");
  for (const value& name : tool["positional"].items_or_none()) {
    const auto argument = arguments.extract(to_text(name));
    if (!argument) continue;
    const value::list* several = argument.mapped().items();
    for (const value& each : several != nullptr ? *several : value::list{argument.mapped()}) {
      // A text may be longer than an argument can be.
      last.push_back(name == value("text") ? "-" : to_text(each));
    }
  }
  for (const auto& [key, argument] : arguments) {
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    if (argument == value(false) || argument == value("")) continue;
    words.push_back(cat("--", name,
                        argument == value(true) ? ""
                        : name == "inputs"      ? "=/dev/stdin"
                                                : "=" + to_text(argument)));
  }
  if (last.size() > 1) words.insert(words.end(), last.begin(), last.end());
  if (join(words).find('\0') != std::string::npos)
    return invalid("an argument has a NUL in it; leave that out");
  return words;
}

result<value> read_output(const value& tool, std::string_view printed) {
  if (tool["gives"] == value("object")) return parse_json(printed);
  if (tool["gives"] == value("text")) {
    if (printed.size() <= longest_text) return value::map{{"text", valid_utf8(printed)}};
    return value::map{
        {"text", valid_utf8(cat(printed.substr(0, longest_text / 2), "\n[",
                                format_size(printed.size() - longest_text), " left out]\n",
                                printed.substr(printed.size() - longest_text / 2)))}};
  }
  value::list lines;
  std::size_t left_out = 0;
  for (const std::string_view line : split(printed, '\n')) {
    if (line.empty()) continue;
    if (lines.size() < longest_list)
      lines.push_back(STET_TRY(parse_json(line)));
    else
      ++left_out;
  }
  value::map all = {{to_text(tool["gives"]), lines}};
  if (left_out > 0) all["left_out"] = left_out;
  return all;
}

value::list as_content(std::string text) {
  return {value::map{{"type", "text"}, {"text", std::move(text)}}};
}

}  // namespace

result<tool_set> tool_set::load(upstream stet_server) {
  constexpr std::string_view file = "services/mcp/tools.yaml";
  tool_set made(std::move(stet_server));
  const bool is_task = tokens::is_of_a_task(os::env("STET_TOKEN").value_or(""));
  if (is_task) made.own_run_ = valid_utf8(os::env("STET_RUN").value_or(""));
  const value all = STET_TRY(formats::read_yaml_value(file, embedded_files().at(file), {}));
  std::ranges::copy_if(all.items_or_none(), std::back_inserter(made.tools_),
                       [&](const value& tool) {
                         return tool[is_task ? "for_tasks" : "for_people"] != value(false);
                       });
  return made;
}

value tool_set::schema_of(const value& tool) const {
  value::list required = tool["required"].items_or_none();
  if (!own_run_.empty()) std::erase(required, value("run"));
  return value::map{{"type", "object"},
                    {"properties", tool["properties"]},
                    {"required", required},
                    {"additionalProperties", false}};
}

value::list tool_set::describe() const {
  value::list all;
  for (const value& tool : tools_) {
    all.emplace_back(
        value::map{{"name", tool["name"]},
                   {"description", tool["description"]},
                   {"inputSchema", schema_of(tool)},
                   {"annotations", value::map{{"readOnlyHint", tool["changes"].is_null()}}}});
  }
  return all;
}

const value* tool_set::find(const value& name) const {
  const auto found =
      std::ranges::find(tools_, name, [](const value& tool) { return tool["name"]; });
  return found != tools_.end() ? &*found : nullptr;
}

result<value> tool_set::carry_out(const value& tool, const value& arguments,
                                  const os::latch& abandoned) const {
  STET_TRY(schema::validate(schema_of(tool), arguments, "arguments"));
  value::map all = arguments.fields_or_none();
  for (const auto& each : tool["defaults"].fields_or_none()) all.insert(each);
  if (!own_run_.empty() && !tool["properties"]["run"].is_null()) all.emplace("run", own_run_);
  if (tool["waits"] == value(true)) STET_TRY(await_end_or_question(upstream_, all, abandoned));
  os::launch command = os::own_program(STET_TRY(command_line_for(tool, std::move(all))));
  if (!upstream_.team.empty()) command.env["STET_TEAM"] = upstream_.team;
  if (!upstream_.url.empty()) command.env["STET_SERVER"] = upstream_.url;
  const os::captured ran = STET_TRY(os::capture(
      std::move(command),
      arguments["inputs"].is_null() ? to_text(arguments["text"]) : to_json(arguments["inputs"])));
  // With --json every failure prints something, and only an empty mailbox does not.
  const bool found_none = ran.exit_code == 1 && ran.output.empty() && ran.errors.empty();
  if (ran.exit_code != 0 && !found_none && tool["also_exits"] != value(ran.exit_code))
    return invalid(clip(trim(plain(ran.errors)), longest_text));
  return read_output(tool, ran.output);
}

value tool_set::call(const value& tool, const value& arguments, const os::latch& abandoned) const {
  const result<value> output =
      carry_out(tool, arguments.is_null() ? value(value::map()) : arguments, abandoned);
  if (!output)
    return value::map{{"content", as_content(valid_utf8(output.failure().message))},
                      {"isError", true}};
  return value::map{
      {"content",
       as_content(to_text(tool["gives"] == value("text") ? (*output)["text"] : *output))},
      {"structuredContent", *output},
      {"isError", false}};
}

}  // namespace stet::mcp
