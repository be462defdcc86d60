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
  reach readable = reach::run;
  /// The role, task or evidence that it belongs to, or the variable that it sets, if any.
  const void* owner = nullptr;
  bool per_element = false;
};

/// Reads single values into `flow`. A null node is an absent key, and gives an empty value.
class document_reader {
 public:
  document_reader(model& target, const parsed_file& origin, std::vector<problem>& problems)
      : flow(target), files(origin), problems_(problems) {}

  model& flow;
  const parsed_file& files;
  std::vector<reference> references;
  /// Names that are checked once the contract has been read: each task under a task's `gets`, and
  /// each claim under a state's `judge`.
  std::vector<std::pair<const task*, const node*>> gotten;
  std::vector<std::pair<const state*, const node*>> judged;
  /// `readable`, `owner` and `per_element` go into the references of the expressions read next.
  reach readable = reach::run;
  const void* owner = nullptr;
  /// Whether those expressions may read `item` and `index`.
  bool per_element = false;
  /// The task whose plan is being read, if any.
  const task* planner = nullptr;
  /// Goes before each problem, since a planner is told no line and column.
  std::string preamble;
  /// The digests of the prompts' files, since this was last cleared.
  std::string included;

  template <class... Parts>
  void complain(place location, const Parts&... parts) {
    problems_.push_back({location, cat(preamble, parts...)});
  }

  /// Complains that `yaml` is not `expected`, unless `holds`.
  bool expect(bool holds, const node& yaml, std::string_view expected);

  std::string text(const node* yaml);
  bool flag(const node* yaml);
  std::optional<std::uint64_t> count(const node* yaml, std::uint64_t least = 1);
  std::optional<duration> length(const node* yaml);
  /// A sum of money, which only `may_be_zero` lets be nothing.
  std::optional<double> amount(const node* yaml, bool may_be_zero = false);

  /// The index of the text among `options`.
  std::optional<std::size_t> choice(const node* yaml, std::string_view noun, words options);

  /// Whether the text is one of `names`.
  bool refers(const node& yaml, std::string_view noun, const std::vector<std::string>& names);

  /// The entries of a map with any keys. `expected` describes it, in case it is no map.
  std::span<const field> entries(const node* yaml, std::string_view expected);
  /// The entries of a map whose keys the user chooses, each the name of a `noun`.
  std::span<const field> named(const node* yaml, std::string_view noun);
  void check_name(const node& yaml, std::string_view noun);

  /// A path or a glob that stays inside its folder.
  std::string inner_path(const node* yaml);
  std::vector<std::string> globs(const node* yaml);

  /// Complains of each fault in a JSON Schema, and returns whether it has none.
  bool check_schema(const node& yaml);
  /// A JSON Schema as it was written, faults and all.
  std::optional<value> schema(const node* yaml);

  std::optional<expression::formula> formula(const node* yaml);
  std::optional<expression::formula> condition(const node* yaml);

  /// Text with `${{ }}`.
  std::optional<expression::node> template_text(const node* yaml);

  /// Any value, with `${{ }}` in its strings. Each `{secret: NAME}` in it is null, and is noted.
  expression::node template_value(const node& yaml, std::vector<v1::Brief::Secret>& secrets,
                                  const std::vector<std::string>& path = {});
  /// The name in `{secret: NAME}`, if that is what the node is.
  std::optional<std::string> secret(const node& yaml);
  /// A list of texts, each with `${{ }}`.
  std::vector<expression::node> template_texts(const node* yaml);
  /// Text, or `{file: PATH}`.
  std::optional<expression::node> prompt(const node* yaml);
  /// Null, with a complaint, unless it names a role.
  const role* role_named(const node* yaml);

 private:
  expression::node adopt(const node& yaml, result<expression::node> parsed,
                         std::size_t fault_offset);

  std::vector<problem>& problems_;
};

/// A map whose keys the format fixes.
class section {
 public:
  section(document_reader& reader, const node& yaml, std::string_view noun,
          const std::vector<std::string_view>& keys);

  /// Null if the key is absent or has no value.
  const node* operator[](std::string_view key) const;

  /// The key's value. If the key is absent, complains and shows `example` as a value.
  const node* need(std::string_view key, std::string_view example) const;

  /// Where the key stands, or else the map.
  place place_of(std::string_view key) const;

  template <class... Parts>
  void complain(std::string_view key, const Parts&... parts) const {
    reader_.complain(place_of(key), parts...);
  }

  template <class... Parts>
  void complain_if_there(std::string_view key, const Parts&... parts) const {
    if ((*this)[key] != nullptr) complain(key, parts...);
  }

  /// Complains of each `refused` key that is there. `reason` starts the message.
  void refuse(words refused, std::string_view reason) const;

 private:
  document_reader& reader_;
  const node& yaml_;
  std::string_view noun_;
};

/// The keys of a contract and of a claim, be they in a workflow or in a team's policy.
section contract_keys(document_reader& reader, const node& yaml);
section claim_keys(document_reader& reader, const node& yaml);

/// A list's items. Anything else is a list of one, and an absent key is an empty list.
std::vector<const node*> items_of(const node* yaml);
/// Null if a map lacks the key.
const node* find_key(const node& map, std::string_view key);
/// A file's top level, less the keys that start with `x-`.
node without_extensions(const node& top);

void read_roles(document_reader& reader, const node* yaml);
void read_talk(document_reader& reader, const node* yaml);
task_settings read_settings(document_reader& reader, const section& keys, task_settings defaults);
/// Reads a role's `use` and `with`.
void read_adapter(document_reader& reader, const section& keys, role& made);
void check_prices(document_reader& reader, const node* roles);
budget read_budget(document_reader& reader, const section& keys);
/// Returns the tasks in the order of the file, except that each follows those that it needs.
std::vector<const task*> read_tasks(document_reader& reader, const node* yaml, const state& row);
/// Reads the keys by which one task becomes many: `for_each`, `workflow`, `adopt` and `plans`.
void read_fleet(document_reader& reader, const section& keys, task& made);
void read_plan(document_reader& reader, const node& yaml, task& planner);
/// Refuses each key that a task of this kind may not have.
void refuse_task_keys(const section& keys, task_kind kind, std::string_view reason);
void read_states(document_reader& reader, const section& top);
void read_contract(document_reader& reader, const std::vector<const node*>& parts,
                   const parsed_file& origin);
void read_source(document_reader& reader, const node& yaml, const parsed_file& origin,
                 evidence::source& made);

// The checks of check/, which need the whole workflow.
void check_references(document_reader& reader);
void check_independence(document_reader& reader);
/// Whether every name that the engine looks up in the model is declared. A stored workflow is held
/// to this alone, so it is no place for a new check.
bool has_integrity(const document_reader& reader);
/// Fills in the model's `base_plan`. The model must have integrity.
void plan_base(document_reader& reader);

}  // namespace stet::workflow
