#pragma once

#include "services/worker/attempt/task_context.hpp"
#include "services/workspace/scan.hpp"

/// The ways in which a role's tasks get done: one for each `use`.
namespace stet::worker {

/// An adapter's inputs and output streams, which the attempt owns.
struct adapter_context {
  const task_context& task;
  const os::latch& stop;
  /// `transcript` is for a person to follow; `output` becomes the task's output.
  capture& transcript;
  capture& output;
  /// All that passed between the agent and its model, which is kept as an artifact.
  capture& record;
  /// The file of the conversation to resume, or empty.
  fs::path session;
};

struct outcome {
  exit_report ended;
  std::optional<v1::Usage> usage;
  duration retry_after{};
  /// The file of the conversation after this attempt, and its name and total usage.
  fs::path session_file;
  v1::Session session;
  /// The paths of a merge, which join the subject whatever .gitignore says by now.
  workspace::path_set adopted;
};

class adapter {
 public:
  virtual ~adapter() = default;

  /// The variable that holds the model's key, unless `with.key_env` names another.
  virtual std::string default_key_variable() const { return ""; }

  /// Fails unless the adapter's program and key are there. It is quick, and calls no model.
  virtual status check(const value& /*settings*/, const os::environment& /*env*/) const {
    return {};
  }

  /// Runs on the attempt's thread. The agent's failure is in `ended`; an error is any other's.
  virtual result<outcome> run(const adapter_context& context) const = 0;

  /// What an attempt had used when its worker died, as far as its folder tells.
  virtual std::optional<v1::Usage> usage_left_in(const fs::path& /*scratch*/) const { return {}; }

  std::string key_variable(const value& settings) const;
};

/// Null for a `use` that this worker does not know. An empty one is `command`.
const adapter* adapter_for(std::string_view use);

template <class Adapter>
const adapter& only_instance() {
  static const Adapter only;
  return only;
}

const adapter& anthropic_adapter();
const adapter& claude_code_adapter();
const adapter& codex_adapter();
const adapter& command_adapter();
const adapter& openai_adapter();
const adapter& terminal_adapter();

}  // namespace stet::worker
