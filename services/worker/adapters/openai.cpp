// Chat completions, as OpenAI, llama.cpp, Ollama and vLLM speak them.

#include "core/value/json.hpp"
#include "services/worker/adapters/chat.hpp"

namespace stet::worker {
namespace {

/// Some servers count reasoning beside `completion_tokens`, where OpenAI counts it among them.
std::uint64_t output_tokens_in(const value& used) {
  const std::uint64_t completion = count_in(used["completion_tokens"]);
  const std::uint64_t reasoning =
      std::max(count_in(used["completion_tokens_details"]["reasoning_tokens"]),
               count_in(used["reasoning_tokens"]));
  const std::uint64_t total = count_in(used["total_tokens"]);
  return std::max(reasoning > completion ? completion + reasoning : completion,
                  total - std::min(total, count_in(used["prompt_tokens"])));
}

class openai final : public chat_adapter {
  std::string default_key_variable() const override { return "OPENAI_API_KEY"; }
  provider describe() const override {
    return {"https://api.openai.com/v1", "OPENAI_BASE_URL", "/chat/completions"};
  }

  value::map compose(const request& query, std::vector<std::string>& headers) const override {
    if (!query.key.empty()) headers.push_back("Authorization: Bearer " + query.key);
    value::map body = {{"model", query.settings["model"]}, {"messages", query.messages}};
    // OpenAI's newer models refuse the old name, and Ollama knows no other.
    if (const value& most = query.settings["max_tokens"]; !most.is_null())
      body[query.is_official ? "max_completion_tokens" : "max_tokens"] = most;
    if (!query.schema.is_null()) {
      body["response_format"] =
          value::map{{"type", "json_schema"},
                     {"json_schema", value::map{{"name", "answer"},
                                                {"schema", query.schema},
                                                {"strict", is_strict(query.schema)}}}};
    }
    return body;
  }

  answer read(const value& body) const override {
    const value::list& choices = body["choices"].items_or_none();
    const value choice = choices.empty() ? value() : choices.front();
    answer made{.text = to_text(choice["message"]["content"])};
    made.usage.set_input_tokens(count_in(body["usage"]["prompt_tokens"]));
    made.usage.set_cached_input_tokens(
        count_in(body["usage"]["prompt_tokens_details"]["cached_tokens"]));
    made.usage.set_output_tokens(output_tokens_in(body["usage"]));
    const std::string ending = to_text(choice["finish_reason"]);
    if (const std::string refusal = to_text(choice["message"]["refusal"]);
        !refusal.empty() || ending == "content_filter") {
      made.fault = permanent_fault("its model refused: " + (refusal.empty() ? ending : refusal));
    } else if (ending == "length") {
      made.fault = permanent_fault(
          "its model's answer was cut off; raise `with.max_tokens`, or ask for less");
    } else if (choices.empty() || ending == "abort" || ending == "error") {
      made.fault = transient_fault("its model's server gave up on the answer");
    } else if (ending != "stop" && !ending.empty()) {
      made.fault = permanent_fault(cat("its model stopped for `", ending, "`, with no answer"));
    }
    return made;
  }
};

}  // namespace

const adapter& openai_adapter() { return only_instance<openai>(); }

}  // namespace stet::worker
