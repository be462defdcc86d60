#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "core/evidence/contract.hpp"
#include "core/expression/evaluate.hpp"

/// A workflow that has passed the checker: every name in it refers to something.
namespace stet::workflow {

template <class T>
using by_name = std::map<std::string, T, std::less<>>;

enum class role_kind : std::uint8_t { agent, runner, provider, human };

struct retry_policy {
  std::uint32_t attempts = 3;
  /// Before the second attempt; it doubles for each one after.
  duration backoff = std::chrono::seconds(1);
};

/// What a role gives its tasks, and each may override.
struct task_settings {
  std::vector<expression::node> command;
  by_name<expression::node> env;
  duration timeout = std::chrono::hours(1);
  retry_policy retry;
};

struct role {
  std::string name;
  role_kind kind = role_kind::agent;
  bool edits = false;
  /// Another program claims its tasks over the API.
  bool external = false;
  std::string queue;
  std::optional<expression::node> instructions;
  task_settings defaults;
};

struct task {
  std::string name;
  const workflow::role* role = nullptr;
  task_settings settings;
  std::optional<expression::node> prompt;
  std::vector<expression::node> read;
  std::optional<expression::node> input;
  /// Without one the output is text.
  std::optional<value> output_schema;
  std::optional<expression::node> save;
  std::vector<std::string> needs;
  std::optional<expression::formula> condition;
  bool optional = false;
  /// The evidence that it is a source of.
  std::vector<const evidence::source*> evidence;
};

/// One way out of a cell of the matrix.
struct route {
  std::optional<expression::formula> guard;
  /// A state, `back` or an end.
  std::string to;
  by_name<expression::formula> set;
  std::optional<expression::formula> restore;
  std::optional<expression::node> reason;
  /// The roles that may send a named event; none means the operators.
  std::vector<std::string> by;
};

struct state {
  std::string name;
  const state* parent = nullptr;
  /// Null unless it has children.
  const state* initial = nullptr;
  /// Each comes after those that it needs.
  std::vector<const task*> tasks;
  bool judges = false;
  std::optional<std::uint64_t> max_visits;
  std::optional<duration> timeout;
  by_name<std::vector<route>> on;
};

struct run_limits {
  std::uint64_t transitions = 1000;
  std::uint64_t tasks = 100'000;
  std::optional<duration> time;
};

/// Its parts point at each other, so it stays where it was made.
struct model {
  model() = default;
  model(const model&) = delete;
  model& operator=(const model&) = delete;

  std::string name;
  value::map input_schemas;
  value::map vars;
  std::optional<std::string> workspace;
  std::string setup;
  std::vector<std::string> files;
  by_name<role> roles;
  by_name<task> tasks;
  by_name<state> states;
  const state* initial = nullptr;
  evidence::contract contract;
  run_limits limits;
  std::optional<expression::formula> output;
};

/// Whether the text can name a state, a task, a queue, a run and so on.
bool is_name(std::string_view text);

/// Whether the engine raises the event. Any other is a named event.
bool is_engine_event(std::string_view name);

/// The ends that a route may lead to.
const std::vector<std::string>& ends();

/// The named events that have a cell in this state or a parent of it.
std::vector<std::string> named_events(const state& at);

template <class Map>
std::vector<std::string> names_in(const Map& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& entry : all) names.push_back(entry.first);
  return names;
}

}  // namespace stet::workflow
