#include "services/worker/adapters/adapter.hpp"

#include "core/value/json.hpp"

namespace stet::worker {

std::string adapter::key_variable(const value& settings) const {
  return settings["key_env"].is_null() ? default_key_variable() : to_text(settings["key_env"]);
}

const adapter* adapter_for(std::string_view use) {
  static const std::map<std::string_view, const adapter*> all = {
      {"", &command_adapter()},
      {"command", &command_adapter()},
      {"external", &command_adapter()},
      {"anthropic", &anthropic_adapter()},
      {"claude-code", &claude_code_adapter()},
      {"codex", &codex_adapter()},
      {"openai", &openai_adapter()},
      {"terminal", &terminal_adapter()}};
  const auto found = all.find(use);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace stet::worker
