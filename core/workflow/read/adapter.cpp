#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

bool is_program(const role& actor) { return actor.use == "claude-code" || actor.use == "codex"; }

price_list read_price(document_reader& reader, const node& yaml) {
  const section keys(reader, yaml, "`price`", {"input", "output", "cached_input"});
  const double input = reader.amount(keys.need("input", "3"), true).value_or(0);
  return {.input = input,
          .cached_input = reader.amount(keys["cached_input"], true).value_or(input),
          .output = reader.amount(keys.need("output", "15"), true).value_or(0)};
}

section settings_of(document_reader& reader, const node& yaml, const role& actor) {
  if (actor.is_terminal()) return {reader, yaml, "`with`", {"like", "model"}};
  if (!actor.is_model()) return {reader, yaml, "`with`", {"price"}};
  if (is_program(actor))
    return {reader, yaml, "`with`", {"model", "base_url", "key_env", "price", "args", "program"}};
  return {
      reader, yaml, "`with`", {"model", "base_url", "key_env", "price", "max_tokens", "params"}};
}

void read_with(document_reader& reader, const node& yaml, role& made) {
  const section keys = settings_of(reader, yaml, made);
  value::map settings;
  if (made.is_model() && !is_program(made)) keys.need("model", "the-name-of-a-model");
  for (const char* key : {"model", "base_url", "key_env", "program", "like"}) {
    if (keys[key] == nullptr) continue;
    settings[key] = reader.text(keys[key]);
    if (keys[key]->text.find("${{") != std::string::npos)
      reader.complain(keys[key]->at,
                      "`with` is fixed, and takes no `${{ }}`; write the value itself");
  }
  if (const node* url = keys["base_url"]) {
    reader.expect(url->text.starts_with("http://") || url->text.starts_with("https://"), *url,
                  "a URL such as http://localhost:8080/v1");
  }
  if (const node* variable = keys["key_env"])
    reader.expect(expression::is_identifier(variable->text), *variable,
                  "the name of a variable, never the key itself");
  value::list arguments;
  for (const node* each : items_of(keys["args"])) arguments.emplace_back(reader.text(each));
  if (!arguments.empty()) settings["args"] = arguments;
  if (const auto most = reader.count(keys["max_tokens"])) settings["max_tokens"] = *most;
  if (const node* more = keys["params"];
      more != nullptr && reader.expect(more->is_map(), *more, "a map, such as {temperature: 0}"))
    settings["params"] = more->data;
  if (const node* price = keys["price"]) {
    made.price = read_price(reader, *price);
    settings["price"] = price->data;
  }
  made.with = settings;
}

}  // namespace

void read_adapter(document_reader& reader, const section& keys, role& made) {
  if (reader.choice(
          keys["use"], "adapter",
          {"command", "external", "claude-code", "codex", "openai", "anthropic", "terminal"}))
    made.use = keys["use"]->text;
  made.external = made.use == "external";
  read_with(reader, keys["with"] != nullptr ? *keys["with"] : node{.at = keys.place_of("use")},
            made);
  if (!made.is_model() && !made.is_terminal()) return;
  keys.refuse({made.is_terminal() ? "sandbox" : "run"}, cat("a role that uses `", made.use, "`"));
  if (made.is_terminal()) keys.need("run", "claude");
  if (made.kind != role_kind::agent)
    keys.complain("use", "`", made.use, "` is for an agent; write `kind: agent`");
}

// Claude Code reports its own cost, and a command may.
void check_prices(document_reader& reader, const node* roles) {
  for (const auto& [name, each] : reader.flow.roles) {
    if (!each.is_model() || each.use == "claude-code" || each.price) continue;
    reader.complain(
        find_key(*roles, name)->at, "a `usd` limit covers `", name, "`, and `", each.use,
        "` reports no cost; give `with.price`, in dollars for a million tokens, such as "
        "{input: 3, output: 15}");
  }
}

}  // namespace stet::workflow
