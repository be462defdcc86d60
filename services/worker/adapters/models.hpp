#pragma once

#include "core/value/json.hpp"
#include "services/worker/adapters/adapter.hpp"

/// What the adapters for models have in common.
namespace stet::worker {

/// All that a model is told: the prompt, the input, the form of the answer, and any refusal.
result<std::string> model_prompt(const task_context& task);

/// The answer's schema. Null for text, and for JSON whose root is not known to be an object.
value object_schema_of(const task_context& task);

/// Whether a schema keeps to what every provider's strict mode takes. Any other is only asked for,
/// and held to afterwards.
bool is_strict(const value& schema);

/// Writes a model's answer as the task's output, masked, and less any code fence around JSON.
status write_answer(const adapter_context& context, std::string_view answer);

std::uint64_t count_in(const value& number);
/// Reads `input_tokens`, `cached_input_tokens` and `output_tokens`.
v1::Usage usage_in(const value& counts);

/// Adds the `usage` of one answer of the Messages API.
void add_anthropic_usage(v1::Usage& total, const value& used);

/// What a conversation has used since its total was `baseline`.
v1::Usage usage_since(const v1::Usage& baseline, v1::Usage total);

/// The ways to fail: worth another attempt, for want of something on this worker, and for good.
exit_report transient_fault(std::string_view reason);
exit_report unequipped_fault(std::string_view reason);
exit_report permanent_fault(std::string_view reason);

/// Classifies a provider's failure by its message and HTTP status, which is zero for no answer.
exit_report provider_fault(int status, std::string_view message);

/// The path of an agent's program, by `with.program` or else by `name`.
result<std::string> find_agent(const value& settings, const std::string& name,
                               const std::string& package, const os::environment& env);

/// The role's `base_url`, or else the value of `variable`, or else empty.
std::string base_url_of(const value& settings, const std::string& variable,
                        const os::environment& env);

/// Whether a program exits with 0.
bool succeeds(std::vector<std::string> arguments, const os::environment& env);

/// A tool's use, as one line of a transcript.
std::string tool_line(std::string_view name, std::string_view argument);

/// Fails as unequipped unless the variable is set, and not empty.
status require_key(const std::string& variable, const os::environment& env);

/// A key that the role names must be there: another must not go to its `base_url` instead.
status check_named_key(const value& settings, const os::environment& env);

}  // namespace stet::worker
