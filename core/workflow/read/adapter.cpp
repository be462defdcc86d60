#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

bool is_program(const role& of) { return of.use == "claude-code" || of.use == "codex"; }

price_list read_price(reader& in, const node& at) {
  const section keys(in, at, "`price`", {"input", "output", "cached_input"});
  const double input = in.amount(keys.need("input", "3"), true).value_or(0);
  return {.input = input,
          .cached_input = in.amount(keys["cached_input"], true).value_or(input),
          .output = in.amount(keys.need("output", "15"), true).value_or(0)};
}

section settings_of(reader& in, const node& at, const role& of) {
  if (of.is_terminal()) return {in, at, "`with`", {"like", "model"}};
  if (!of.is_model()) return {in, at, "`with`", {"price"}};
  if (is_program(of))
    return {in, at, "`with`", {"model", "base_url", "key_env", "price", "args", "program"}};
  return {in, at, "`with`", {"model", "base_url", "key_env", "price", "max_tokens", "params"}};
}

void read_with(reader& in, const node& at, role& made) {
  const section keys = settings_of(in, at, made);
  value::map settings;
  if (made.is_model() && !is_program(made)) keys.need("model", "the-name-of-a-model");
  for (const char* key : {"model", "base_url", "key_env", "program", "like"}) {
    if (keys[key] == nullptr) continue;
    settings[key] = in.text(keys[key]);
    if (keys[key]->text.find("${{") != std::string::npos)
      in.complain(keys[key]->at, "`with` is fixed, and takes no `${{ }}`; write the value itself");
  }
  if (const node* url = keys["base_url"]) {
    in.expect(url->text.starts_with("http://") || url->text.starts_with("https://"), *url,
              "a URL such as http://localhost:8080/v1");
  }
  if (const node* variable = keys["key_env"])
    in.expect(expression::is_identifier(variable->text), *variable,
              "the name of a variable, never the key itself");
  value::list arguments;
  for (const node* each : reader::items(keys["args"])) arguments.emplace_back(in.text(each));
  if (!arguments.empty()) settings["args"] = arguments;
  if (const auto most = in.count(keys["max_tokens"])) settings["max_tokens"] = *most;
  if (const node* more = keys["params"];
      more != nullptr && in.expect(more->is_map(), *more, "a map, such as {temperature: 0}"))
    settings["params"] = more->data;
  if (const node* price = keys["price"]) {
    made.price = read_price(in, *price);
    settings["price"] = price->data;
  }
  made.with = settings;
}

}  // namespace

void read_adapter(reader& in, const section& keys, role& made) {
  if (in.choice(keys["use"], "adapter",
                {"command", "external", "claude-code", "codex", "openai", "anthropic", "terminal"}))
    made.use = keys["use"]->text;
  made.external = made.use == "external";
  read_with(in, keys["with"] != nullptr ? *keys["with"] : node{.at = keys.place_of("use")}, made);
  if (!made.is_model() && !made.is_terminal()) return;
  refuse_keys(in, keys, {made.is_terminal() ? "sandbox" : "run"},
              cat("a role that uses `", made.use, "`"));
  if (made.is_terminal()) keys.need("run", "claude");
  if (made.kind != role_kind::agent)
    in.complain(keys.place_of("use"), "`", made.use, "` is for an agent; write `kind: agent`");
}

// Claude Code reports its own cost, and a command may.
void check_prices(reader& in, const node* roles) {
  for (const auto& [name, each] : in.made.roles) {
    if (!each.is_model() || each.use == "claude-code" || each.price) continue;
    in.complain(find_key(*roles, name)->at, "a `usd` limit covers `", name, "`, and `", each.use,
                "` reports no cost; give `with.price`, in dollars for a million tokens, such as "
                "{input: 3, output: 15}");
  }
}

}  // namespace stet::workflow
