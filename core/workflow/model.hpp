#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "core/evidence/contract.hpp"
#include "core/expression/evaluate.hpp"
#include "core/workflow/document.hpp"
#include "stet/v1/common.pb.h"

/// A workflow that has been read: every name in it refers to something.
namespace stet::workflow {

template <class T>
using by_name = std::map<std::string, T, std::less<>>;

enum class role_kind : std::uint8_t { agent, runner, provider, human };

struct retry_policy {
  std::uint32_t attempts = 3;
  /// The wait before the second attempt; it doubles for each one after.
  duration backoff = std::chrono::seconds(1);
};

struct sandbox_terms {
  bool network = true;
};

/// What a role gives its tasks, and each may override.
struct task_settings {
  std::vector<expression::node> command;
  by_name<expression::node> env;
  /// Variables that the worker fills with a secret, each with that secret's name.
  by_name<std::string> secrets;
  /// By default an hour, and none for a person.
  std::optional<duration> timeout;
  retry_policy retry;
  /// What its worker must offer, sorted.
  std::vector<std::string> capabilities;
  std::optional<sandbox_terms> sandbox;
};

/// In US dollars for a million tokens.
struct price_list {
  double input = 0;
  double cached_input = 0;
  double output = 0;
};

struct budget {
  std::optional<double> usd;
  std::optional<std::uint64_t> tokens;
};

struct role {
  std::string name;
  role_kind kind = role_kind::agent;
  bool edits = false;
  bool amends = false;
  bool waives = false;
  /// Globs that confine its edits, if there are any.
  std::vector<std::string> paths;
  /// The only principals who may act in it, if there are any.
  std::vector<std::string> members;
  /// Its adapter, and that adapter's settings.
  std::string use = "command";
  value with;
  std::optional<price_list> price;
  /// Some task goes on with its conversations, so they must be kept.
  bool converses = false;
  /// Another program claims its tasks over the API.
  bool external = false;
  std::string queue;
  std::optional<expression::node> instructions;
  /// The roles and the standing agents that it may exchange mail with.
  std::set<std::string> contacts;
  task_settings defaults;
  /// The role as it stands in the file, to tell what a fork changes.
  value written;

  bool is_person() const { return kind == role_kind::human; }
  bool is_terminal() const { return use == "terminal"; }
  bool is_model() const { return use != "command" && !is_terminal() && !external; }
  /// Whoever made the work cannot certify it, and what only runs or collects decides nothing.
  bool may_approve() const { return !edits && (is_person() || kind == role_kind::agent); }
};

struct state;

struct for_each_terms {
  expression::formula list;
  std::optional<expression::formula> parallel;
  std::optional<expression::formula> quorum;
};

struct plan_terms {
  std::vector<std::string> roles;
  std::uint64_t max_tasks = 0;
};

struct requirement {
  std::string queue;
  bool external = false;
  std::vector<std::string> capabilities;

  auto operator<=>(const requirement&) const = default;
};

enum class session_use : std::uint8_t { fresh, go_on, fork };

struct task {
  std::string name;
  const workflow::state* state = nullptr;
  /// Never null: the task of a child run has a stand-in role, with no rights.
  const workflow::role* role = nullptr;
  /// Its role may edit, and it is no decision.
  bool edits = false;
  bool decides = false;
  task_settings settings;
  std::optional<expression::node> prompt;
  std::vector<expression::node> read;
  std::optional<expression::node> input;
  std::vector<v1::Brief::Secret> input_secrets;
  /// The schema of its JSON output. Without one the output is text.
  std::optional<value> output_schema;
  std::optional<expression::node> save;
  std::vector<std::string> needs;
  std::optional<expression::formula> condition;
  bool optional = false;
  std::vector<std::string> keep;
  std::vector<std::string> gets;
  /// The class of its outside side effect, if it has one.
  std::string effect;
  bool idempotent = false;
  session_use session = session_use::fresh;
  std::optional<for_each_terms> for_each;
  /// The workflow of its child run, by its path from the first file.
  std::string child;
  /// What the tasks of its child run, and of that run's descendants, need of workers.
  std::set<requirement> required_below;
  /// Some task of those runs has an effect that is not idempotent.
  bool has_effects_below = false;
  std::optional<expression::formula> adopt;
  std::optional<plan_terms> plans;
  /// The tasks of its plan, each after those that it needs; and whether it is one such.
  std::vector<const task*> planned;
  bool is_planned = false;
  /// The evidence that it is a source of.
  std::vector<const evidence::source*> evidence;
  value written;
  /// The digest of all that is written in its child's workflow, and in that one's children.
  std::string child_digest;

  /// What expressions can read of its result.
  std::vector<std::string> fields() const;
  bool is_unrepeatable() const { return !effect.empty() && !idempotent; }
  /// Its evidence with `tests`, or null.
  const evidence::source* proof() const;
  bool sees_hidden() const;
};

/// One way out of a cell of the matrix.
struct route {
  std::optional<expression::formula> guard;
  /// A state, `back` or an end.
  std::string to;
  by_name<expression::formula> set;
  std::optional<expression::formula> restore;
  std::optional<expression::node> reason;
  /// The roles that may send a named event; none means the state's decider, or else the operators.
  std::vector<std::string> by;
  /// Taking it is an approval, as for every named event that leads to `accepted`.
  bool approves = false;
  std::string description;
  place at;
  /// Its place among all the routes of its workflow.
  std::size_t number = 0;
};

/// Who is asked when an engine event has no cell.
struct decider {
  const workflow::role* role = nullptr;
  std::optional<expression::node> prompt;
  std::vector<expression::node> read;
};

struct state {
  std::string name;
  const state* parent = nullptr;
  /// Null unless it has children.
  const state* initial = nullptr;
  /// Its tasks, each after those that it needs.
  std::vector<const task*> tasks;
  bool judges = false;
  /// The claims that it judges; with none listed, all.
  std::vector<std::string> judged;
  /// Its own decider, or else its parent's.
  std::optional<workflow::decider> decider;
  std::optional<std::uint64_t> max_visits;
  std::optional<duration> timeout;
  workflow::budget budget;
  by_name<std::vector<route>> on;
  /// The named events of `on`, as they were written.
  std::vector<std::string> named;
  place at;

  bool lies_in(const state& outer) const;
};

/// The most levels of child runs, since a child's id grows with each.
inline constexpr std::uint64_t deepest_child = 64;

struct run_limits {
  std::uint64_t transitions = 1000;
  std::uint64_t tasks = 100'000;
  std::uint64_t depth = 5;
  std::optional<duration> time;
  budget spend;
  /// The file sets a limit that ends a loop.
  bool are_chosen = false;
};

/// A task's use of another workflow, which is checked once that has been read.
struct call {
  std::string file;
  place at;
  /// The names of the inputs that it gives, unless an expression gives them all.
  std::optional<std::vector<std::string>> inputs;
};

struct model;
using model_ptr = std::shared_ptr<const model>;

/// A whole workflow. Its parts point at each other, so it cannot be copied or moved.
struct model {
  model() = default;
  model(const model&) = delete;
  model& operator=(const model&) = delete;

  std::string name;
  value::map input_schemas;
  value::map vars;
  std::optional<std::string> workspace;
  std::string setup;
  /// Globs of the ignored things in the workspace that tasks may use.
  std::vector<std::string> borrow;
  bool confines = false;
  std::vector<std::string> files;
  by_name<role> roles;
  by_name<task> tasks;
  /// The tasks that put a state's question to an agent.
  by_name<task> decisions;
  by_name<state> states;
  const state* initial = nullptr;
  evidence::contract contract;
  /// Where each piece of evidence, and each claim, is declared.
  by_name<place> evidence_at;
  by_name<place> claim_at;
  /// The tasks that measure the base, in stages. Those of one stage share a state, and so run side
  /// by side just as they will later.
  std::vector<std::vector<const task*>> base_plan;
  /// The secrets that tasks name, in this workflow and in the others of its definition.
  std::set<std::string> secrets;
  /// The variables that `key_env` names, in all workflows of its definition.
  std::set<std::string> model_keys;
  /// The queues of the roles, in all workflows of its definition.
  std::set<std::string> queues;
  /// The hidden folders of all workflows of its definition, by their paths from the first file. One
  /// that was not sent with the definition has no tree.
  by_name<v1::HiddenFolder> hidden;
  /// Numbers whose spelling is lost. A stored workflow may have some, and a new run none.
  std::vector<problem> misspelt;
  run_limits limits;
  std::optional<expression::formula> output;
  std::vector<call> calls;
  /// For a child: its path from the first file, and the tree of its `files`.
  std::string entry;
  std::string files_tree;
  /// What today's checks find wrong with a stored workflow. Its runs go on, but no new one starts.
  std::optional<error> refusal;
  /// Reads the workflow again with these plans, by their tasks' names. A plan that this model does
  /// not have yet must pass today's checks. Empty unless some task has `plans`.
  std::function<result<model_ptr>(const value::map& plans)> with_plans;
  /// Like `with_plans`, for plans that a run has adopted already, which no check refuses.
  std::function<result<model_ptr>(const value::map& plans)> with_stored_plans;

  /// The task, or decision, that a row of a run is named after. Null if there is none.
  const task* find_task(std::string_view row) const;
  const task& task_for(std::string_view row) const { return *find_task(row); }
  /// Its tasks, and then its decisions.
  std::vector<const task*> all_tasks() const;
  /// Its states in the order of the file, so each comes before its children.
  std::vector<const state*> all_states() const;
  bool limits_money() const;
};

/// A route, with the cell that it is in.
struct cell_route {
  const state* row;
  std::string_view event;
  const route* way;
};

/// A state's own routes, in the order of the file.
std::vector<cell_route> routes_of(const state& row);

/// The state's parents from the outermost, the state, and its initial children.
std::vector<const state*> path_through(const state& target);

/// `each[3]` is an element of the task `each`.
std::string element_name(std::string_view task, std::uint64_t index);
std::string_view task_name_in(std::string_view row);
std::optional<std::uint64_t> index_in(std::string_view row);

std::string decision_name(std::string_view state);

/// Whether the text can name a state, a task, a queue, a run and so on.
bool is_name(std::string_view text);

/// Whether the text can name a capability: a word of any printable characters, such as `gpu:a100`.
bool is_capability(std::string_view text);

/// The events that the engine raises. Any other is a named event.
const std::vector<std::string>& engine_events();
bool is_engine_event(std::string_view name);

/// The ends that a route may lead to.
const std::vector<std::string>& ends();

/// The named events that have a cell in this state, and then in its parents.
std::vector<std::string> named_events(const state& current);

template <class Map>
std::vector<std::string> names_in(const Map& all) {
  return keys_of(all);
}

}  // namespace stet::workflow
