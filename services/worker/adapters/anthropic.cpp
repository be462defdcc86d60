// The Messages API.

#include "core/value/json.hpp"
#include "services/worker/adapters/chat.hpp"

namespace stet::worker {
namespace {

class anthropic final : public chat_adapter {
  std::string usual_key_variable() const override { return "ANTHROPIC_API_KEY"; }
  provider describe() const override {
    return {"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "/v1/messages"};
  }

  value::map compose(const request& asked, std::vector<std::string>& headers) const override {
    constexpr int usual_tokens = 8192;
    headers.emplace_back("anthropic-version: 2023-06-01");
    if (!asked.key.empty()) headers.push_back("x-api-key: " + asked.key);
    const value& most = asked.settings["max_tokens"];
    value::map body = {{"model", asked.settings["model"]},
                       {"messages", asked.messages},
                       {"max_tokens", most.is_null() ? value(usual_tokens) : most}};
    if (is_strict(asked.schema))
      body["output_config"] =
          value::map{{"format", value::map{{"type", "json_schema"}, {"schema", asked.schema}}}};
    return body;
  }

  answer read(const value& body) const override {
    answer made;
    for (const value& block : body["content"].items_or_none()) {
      if (block["type"] == value("text")) made.text += to_text(block["text"]);
    }
    add_anthropic_usage(made.usage, body["usage"]);
    const std::string ending = to_text(body["stop_reason"]);
    if (ending == "refusal") {
      made.fault = lasting_fault("its model refused");
    } else if (ending == "max_tokens" || ending == "model_context_window_exceeded") {
      made.fault =
          lasting_fault("its model's answer was cut off; raise `with.max_tokens`, or ask for less");
    } else if (ending != "end_turn" && ending != "stop_sequence") {
      made.fault = lasting_fault(cat("its model stopped for `", ending, "`, with no answer"));
    }
    return made;
  }
};

}  // namespace

const adapter& anthropic_adapter() {
  static const anthropic only;
  return only;
}

}  // namespace stet::worker
