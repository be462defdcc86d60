#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "base/text.hpp"
#include "core/workflow/read/workflow.hpp"

/// The parts of the workflow reader. Each reads what it can and notes the rest as problems, so that
/// one pass finds every mistake.
///
/// To add a check, call `complain` and read on as before. That refuses new workflows, and leaves
/// the model of a stored one as it was.
namespace stet::workflow {

using words = std::initializer_list<std::string_view>;

/// The kinds of task that take only some of a task's keys.
enum class task_kind : std::uint8_t { person, child, adoption, planned };

/// Which names an expression may read.
enum class reach : std::uint8_t { run, claim, health, contract_text };

/// A name that an expression reads. It is checked once everything has been declared.
struct reference {
  expression::path names;
  place at;
  reach within = reach::run;
  /// The role, task or evidence that it belongs to, or the variable that it sets, if any.
  const void* owner = nullptr;
  bool per_element = false;
};

/// Reads single values. A null node is an absent key, which gives the empty value in silence.
class reader {
 public:
  reader(model& into, const written& from, std::vector<problem>& problems)
      : made(into), files(from), problems_(problems) {}

  model& made;
  const written& files;
  std::vector<reference> references;
  /// Names that are checked once the contract has been read: each task under a task's `gets`, and
  /// each claim under a state's `judge`.
  std::vector<std::pair<const task*, const node*>> gotten;
  std::vector<std::pair<const state*, const node*>> judged;
  /// These go into the references of the expressions read next.
  reach within = reach::run;
  const void* owner = nullptr;
  /// They may read `item` and `index`.
  bool per_element = false;
  /// The task whose plan is being read, if any.
  const task* planner = nullptr;
  /// Goes before each problem, since a planner is told no line and column.
  std::string preamble;
  /// The digests of the prompts' files, since this was last cleared.
  std::string included;

  template <class... Parts>
  void complain(place at, const Parts&... parts) {
    problems_.push_back({at, cat(preamble, parts...)});
  }

  /// Complains that `at` is not `what`, unless `holds`.
  bool expect(bool holds, const node& at, std::string_view what);

  std::string text(const node* at);
  bool flag(const node* at);
  std::optional<std::uint64_t> count(const node* at, std::uint64_t least = 1);
  std::optional<duration> length(const node* at);
  /// A sum of money, which only `may_be_zero` lets be nothing.
  std::optional<double> amount(const node* at, bool may_be_zero = false);

  /// The index of the text among `options`.
  std::optional<std::size_t> choice(const node* at, std::string_view what, words options);

  /// Whether the text is one of `names`.
  bool refers(const node& at, std::string_view what, const std::vector<std::string>& names);

  /// A list's items; anything else is a list of one.
  static std::vector<const node*> items(const node* at);

  /// A map with any keys. `what` says what is expected, if it is no map.
  std::span<const field> entries(const node* at, std::string_view what);
  /// A map whose keys the user chooses, as names of `what`.
  std::span<const field> named(const node* at, std::string_view what);
  void check_name(const node& at, std::string_view what);

  /// A path or a glob that stays inside its folder.
  std::string inner_path(const node* at);
  std::vector<std::string> globs(const node* at);

  /// Complains of each fault in a JSON Schema, and returns whether it has none.
  bool check_schema(const node& at);
  /// A JSON Schema as it was written, faults and all.
  std::optional<value> schema(const node* at);

  std::optional<expression::formula> formula(const node* at);
  std::optional<expression::formula> condition(const node* at);

  /// Text with `${{ }}`. `source` stands in for the node's own text.
  std::optional<expression::node> template_text(const node* at);
  expression::node template_text(const node& at, std::string_view source, std::string_view file);

  /// Any value, with `${{ }}` in its strings. Each `{secret: NAME}` in it is null, and is noted.
  expression::node template_value(const node& at, std::vector<v1::Brief::Secret>& secrets,
                                  const std::vector<std::string>& path = {});
  /// The name in `{secret: NAME}`, if that is what the node is.
  std::optional<std::string> secret(const node& at);
  /// A list of texts, each with `${{ }}`.
  std::vector<expression::node> template_texts(const node* at);
  /// Text, or `{file: PATH}`.
  std::optional<expression::node> prompt(const node* at);
  /// Null, with a complaint, unless it names a role.
  const role* role_named(const node* at);

 private:
  expression::node adopt(const node& at, result<expression::node> parsed, std::size_t fault_offset);

  std::vector<problem>& problems_;
};

/// A map whose keys the format fixes.
class section {
 public:
  section(reader& in, const node& at, std::string_view what,
          const std::vector<std::string_view>& keys);

  /// Null if the key is absent or has no value.
  const node* operator[](std::string_view key) const;

  /// The same, with a complaint that shows `example` as the key's value.
  const node* need(std::string_view key, std::string_view example) const;

  /// Where the key stands, or else the map.
  place place_of(std::string_view key) const;

 private:
  reader& in_;
  const node& at_;
  std::string_view what_;
};

/// Those of a contract and of a claim, be they in a workflow or in a team's policy.
section contract_keys(reader& in, const node& at);
section claim_keys(reader& in, const node& at);

/// Null if a map lacks the key.
const node* find_key(const node& map, std::string_view key);
/// A file's top level, less the keys that start with `x-`.
node without_extensions(const node& top);

void read_roles(reader& in, const node* at);
void read_talk(reader& in, const node* at);
task_settings read_settings(reader& in, const section& keys, task_settings defaults);
/// A role's `use` and `with`.
void read_adapter(reader& in, const section& keys, role& made);
void check_prices(reader& in, const node* roles);
budget read_budget(reader& in, const section& keys);
/// Gives the tasks as they were written, except that each comes after those that it needs.
std::vector<const task*> read_tasks(reader& in, const node* at, const state& of);
/// The keys by which one task becomes many: `for_each`, `workflow`, `adopt` and `plans`.
void read_fleet(reader& in, const section& keys, task& made);
void read_plan(reader& in, const node& at, task& planner);
/// Complains of each of these keys that is there, with `why` it is out of place.
void refuse_keys(reader& in, const section& keys, words refused, std::string_view why);
/// Calls `refuse_keys` with each key that a task of this kind may not have.
void refuse_task_keys(reader& in, const section& keys, task_kind kind, std::string_view why);
void read_states(reader& in, const section& top);
void read_contract(reader& in, const std::vector<const node*>& parts, const written& within);
void read_source(reader& in, const node& at, const written& within, evidence::source& made);
void check_references(reader& in);
void check_independence(reader& in);
/// Whether every name that the engine looks up in the model is declared. A stored workflow is held
/// to this alone, so it is no place for a new check.
bool has_integrity(const reader& in);
/// Fills in the model's `base_plan`. The model must have integrity.
void plan_base(reader& in);

}  // namespace stet::workflow
