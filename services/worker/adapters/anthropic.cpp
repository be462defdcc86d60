// The Messages API.

#include "core/value/json.hpp"
#include "services/worker/adapters/chat.hpp"

namespace stet::worker {
namespace {

class anthropic final : public chat_adapter {
  std::string default_key_variable() const override { return "ANTHROPIC_API_KEY"; }
  provider describe() const override {
    return {"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "/v1/messages"};
  }

  value::map compose(const request& query, std::vector<std::string>& headers) const override {
    constexpr int usual_tokens = 8192;
    headers.emplace_back("anthropic-version: 2023-06-01");
    if (!query.key.empty()) headers.push_back("x-api-key: " + query.key);
    const value& most = query.settings["max_tokens"];
    value::map body = {{"model", query.settings["model"]},
                       {"messages", query.messages},
                       {"max_tokens", most.is_null() ? value(usual_tokens) : most}};
    if (is_strict(query.schema))
      body["output_config"] =
          value::map{{"format", value::map{{"type", "json_schema"}, {"schema", query.schema}}}};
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
      made.fault = permanent_fault("its model refused");
    } else if (ending == "max_tokens" || ending == "model_context_window_exceeded") {
      made.fault = permanent_fault(
          "its model's answer was cut off; raise `with.max_tokens`, or ask for less");
    } else if (ending != "end_turn" && ending != "stop_sequence") {
      made.fault = permanent_fault(cat("its model stopped for `", ending, "`, with no answer"));
    }
    return made;
  }
};

}  // namespace

const adapter& anthropic_adapter() { return only_instance<anthropic>(); }

}  // namespace stet::worker
