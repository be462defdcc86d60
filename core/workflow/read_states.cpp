#include <algorithm>

#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

bool is_end(std::string_view name) { return std::ranges::count(ends(), name) > 0; }

class matrix_reader {
 public:
  explicit matrix_reader(reader& in) : in_(in) {}

  /// Reads the `states` and `initial` of a workflow or of a parent, and gives the initial state.
  const state* read_children(const section& keys, const state* parent) {
    std::vector<std::string> children;
    for (const auto& [key, content] : in_.named(keys.need("states", "{work: {…}}"), "state")) {
      if (is_end(key->text) || key->text == "back" || key->text == "cancelled") {
        in_.complain(key->at, "`", key->text,
                     "` has a meaning of its own after `to`; rename the state");
        continue;
      }
      const auto [entry, is_new] = in_.made.states.try_emplace(key->text);
      if (!is_new) {
        in_.complain(key->at, "there is another state `", key->text, "`; rename one of them");
        continue;
      }
      entry->second.name = key->text;
      entry->second.parent = parent;
      read_state(*content, entry->second);
      children.push_back(key->text);
    }
    const node* initial = keys.need("initial", children.empty() ? "work" : children.front());
    if (initial == nullptr || !in_.refers(*initial, "state at this level named", children))
      return {};
    return &in_.made.states.at(initial->text);
  }

  void check_targets() {
    std::vector<std::string> names = names_in(in_.made.states);
    names.insert(names.end(), ends().begin(), ends().end());
    names.emplace_back("back");
    for (const node* target : targets_) {
      if (!in_.made.states.contains(target->text)) in_.refers(*target, "state or end", names);
    }
  }

 private:
  void read_state(const node& at, state& made) {
    const section keys(
        in_, at, "a state",
        {"tasks", "judge", "on", "max_visits", "timeout", "states", "initial", "description"},
        {"decide", "budget"});
    in_.text(keys["description"]);
    made.max_visits = in_.count(keys["max_visits"]);
    made.timeout = in_.length(keys["timeout"]);
    if (keys["judge"] != nullptr && keys["judge"]->is_list()) {
      in_.complain(keys["judge"]->at,
                   "judging by a list of claims is not supported by this "
                   "version of Stet; write `judge: true`");
    } else {
      made.judges = in_.flag(keys["judge"]);
    }
    read_tasks(in_, keys["tasks"], made);
    for (const auto& [event, cell] : in_.named(keys["on"], "event")) {
      if (event->text == "over_budget") in_.not_built(*event, "`over_budget`");
      for (const node* way : reader::items(cell.get())) {
        made.on[event->text].push_back(read_route(*way, event->text));
      }
    }
    if (keys["states"] == nullptr && keys["initial"] == nullptr) return;
    made.initial = read_children(keys, &made);
    for (const char* key : {"tasks", "judge"}) {
      if (keys[key] == nullptr) continue;
      in_.complain(keys.place_of(key), "a state with children does its work in them; move `", key,
                   "` into a child");
    }
  }

  std::string read_target(const node* at) {
    if (at != nullptr) targets_.push_back(at);
    return at != nullptr ? at->text : "";
  }

  route read_route(const node& at, const std::string& event) {
    if (!at.is_map()) return {.to = read_target(&at)};
    const section keys(in_, at, "a transition",
                       {"to", "if", "set", "restore", "reason", "by", "description"}, {"approves"});
    in_.text(keys["description"]);
    route made{.guard = in_.condition(keys["if"]),
               .to = read_target(keys.need("to", "accepted")),
               .restore = in_.formula(keys["restore"]),
               .reason = in_.template_text(keys["reason"])};
    for (const auto& [name, formula] : in_.named(keys["set"], "variable")) {
      if (!in_.made.vars.contains(name->text)) {
        in_.complain(name->at, "`", name->text, "` is not declared under `vars`",
                     suggest(name->text, keys_of(in_.made.vars)));
      }
      const auto variable = in_.made.vars.find(name->text);
      in_.owner = variable != in_.made.vars.end() ? &variable->second : nullptr;
      if (auto read = in_.formula(formula.get())) made.set[name->text] = std::move(*read);
      in_.owner = nullptr;
    }
    for (const node* sender : reader::items(keys["by"])) read_sender(*sender, event, made);
    return made;
  }

  void read_sender(const node& at, const std::string& event, route& made) {
    if (is_engine_event(event)) {
      in_.complain(at.at, "only the engine raises `", event, "`, so it takes no `by`");
    }
    if (!in_.refers(at, "role", names_in(in_.made.roles))) return;
    if (made.to == "accepted" && in_.made.roles.at(at.text).edits) {
      in_.complain(at.at, "the role `", at.text,
                   "` may edit, so it cannot accept the work; name "
                   "another role");
    }
    made.by.push_back(at.text);
  }

  reader& in_;
  std::vector<const node*> targets_;
};

}  // namespace

void read_states(reader& in, const section& top) {
  matrix_reader matrix(in);
  in.made.initial = matrix.read_children(top, nullptr);
  matrix.check_targets();
}

}  // namespace stet::workflow
