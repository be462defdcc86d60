#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

bool is_end(std::string_view name) { return std::ranges::count(ends(), name) > 0; }

class matrix_reader {
 public:
  explicit matrix_reader(document_reader& reader) : reader_(reader) {}

  /// Reads the `states` and `initial` of a workflow or of a parent, and gives the initial state.
  const state* read_children(const section& keys, const state* parent) {
    std::vector<std::string> children;
    for (const auto& [key, content] : reader_.named(keys.need("states", "{work: {…}}"), "state")) {
      if (is_end(key->text) || key->text == "back" || key->text == "cancelled") {
        reader_.complain(key->at, "`", key->text,
                         "` has a meaning of its own after `to`; rename the state");
        continue;
      }
      const auto [entry, is_new] = reader_.flow.states.try_emplace(key->text);
      if (!is_new) {
        reader_.complain(key->at, "there is another state `", key->text, "`; rename one of them");
        continue;
      }
      entry->second.name = key->text;
      entry->second.parent = parent;
      entry->second.at = key->at;
      read_state(*content, entry->second);
      children.push_back(key->text);
    }
    const node* initial = keys.need("initial", children.empty() ? "work" : children.front());
    if (initial == nullptr || !reader_.refers(*initial, "state at this level named", children))
      return {};
    return &reader_.flow.states.at(initial->text);
  }

  void check_targets() {
    std::vector<std::string> names = keys_of(reader_.flow.states);
    names.insert(names.end(), ends().begin(), ends().end());
    names.emplace_back("back");
    for (const node* target : targets_) {
      if (!reader_.flow.states.contains(target->text))
        reader_.refers(*target, "state or end", names);
    }
  }

 private:
  void read_state(const node& yaml, state& made) {
    const section keys(reader_, yaml, "a state",
                       {"tasks", "judge", "on", "max_visits", "timeout", "states", "initial",
                        "description", "decide", "budget"});
    reader_.text(keys["description"]);
    made.max_visits = reader_.count(keys["max_visits"]);
    made.timeout = reader_.length(keys["timeout"]);
    if (const node* budget = keys["budget"])
      made.budget = read_budget(reader_, {reader_, *budget, "`budget`", {"usd", "tokens"}});
    read_judge(keys["judge"], made);
    if (made.parent != nullptr) made.decider = made.parent->decider;
    if (const node* decide = keys["decide"]) made.decider = read_decider(*decide);
    made.tasks = read_tasks(reader_, keys["tasks"], made);
    for (const auto& [event, cell] : reader_.named(keys["on"], "event")) {
      for (const node* way : items_of(cell.get())) {
        made.on[event->text].push_back(read_route(*way, event->text, made));
      }
      if (!is_engine_event(event->text)) made.named.push_back(event->text);
    }
    if (keys["states"] == nullptr && keys["initial"] == nullptr) {
      if (made.decider && !made.decider->role->is_person()) add_decision(made, *made.decider);
      return;
    }
    made.initial = read_children(keys, &made);
    for (const char* key : {"tasks", "judge"})
      keys.complain_if_there(key, "a state with children does its work in them; move `", key,
                             "` into a child");
  }

  void read_judge(const node* yaml, state& made) {
    if (yaml == nullptr || !yaml->is_list()) {
      made.judges = yaml != nullptr &&
                    reader_.expect(yaml->data.boolean() != nullptr, *yaml,
                                   "true, false or a list of claims") &&
                    reader_.flag(yaml);
      return;
    }
    made.judges = true;
    if (yaml->items.empty())
      reader_.complain(yaml->at, "this judges nothing; list a claim, or write `judge: true`");
    for (const node_ptr& claim : yaml->items) {
      made.judged.push_back(claim->text);
      reader_.judged.emplace_back(&made, claim.get());
    }
  }

  std::optional<decider> read_decider(const node& yaml) {
    decider made;
    const node* name = &yaml;
    if (yaml.is_map()) {
      const section keys(reader_, yaml, "`decide`", {"role", "prompt", "read"});
      name = keys.need("role", "lead");
      made = {.prompt = reader_.prompt(keys["prompt"]),
              .read = reader_.template_texts(keys["read"])};
    }
    made.role = reader_.role_named(name);
    if (made.role == nullptr) return std::nullopt;
    if (made.role->kind != role_kind::agent && !made.role->is_person()) {
      reader_.complain(name->at, "`", name->text,
                       "` is no agent or person, so it cannot decide; name another role");
    } else if (made.role->use == "command" && !made.role->is_person() &&
               made.role->defaults.command.empty()) {
      reader_.complain(name->at, "nothing says how `", name->text,
                       "` decides; give that role a `run`, or a `use`");
    }
    return made;
  }

  void add_decision(const state& row, const decider& chooser) {
    reader_.flow.decisions[decision_name(row.name)] = {.name = decision_name(row.name),
                                                       .state = &row,
                                                       .role = chooser.role,
                                                       .decides = true,
                                                       .settings = chooser.role->defaults,
                                                       .prompt = chooser.prompt,
                                                       .read = chooser.read,
                                                       .output_schema = true};
  }

  std::string read_target(const node* yaml) {
    if (yaml != nullptr) targets_.push_back(yaml);
    return yaml != nullptr ? yaml->text : "";
  }

  route read_route(const node& yaml, const std::string& event, const state& row) {
    route made = yaml.is_map() ? read_long_route(yaml, event) : route{.to = read_target(&yaml)};
    made.at = yaml.at;
    made.number = routes_++;
    made.approves = made.approves || (made.to == "accepted" && !is_engine_event(event));
    const node* senders = find_key(yaml, "by");
    for (const node* sender : items_of(senders)) {
      if (const role* named = reader_.role_named(sender))
        check_sender(sender->at, *named, event, made);
      made.by.push_back(sender->text);
    }
    if (senders == nullptr && made.approves && row.decider)
      check_sender(yaml.at, *row.decider->role, event, made);
    return made;
  }

  route read_long_route(const node& yaml, const std::string& event) {
    const section keys(reader_, yaml, "a transition",
                       {"to", "if", "set", "restore", "reason", "by", "description", "approves"});
    route made{.guard = reader_.condition(keys["if"]),
               .to = read_target(keys.need("to", "accepted")),
               .restore = reader_.formula(keys["restore"]),
               .reason = reader_.template_text(keys["reason"]),
               .approves = reader_.flag(keys["approves"]),
               .description = reader_.text(keys["description"])};
    if (made.approves && is_engine_event(event)) {
      keys.complain("approves", "the engine raises `", event,
                    "`, and approves nothing; put this on a named event");
    }
    for (const auto& [name, formula] : reader_.named(keys["set"], "variable")) {
      if (!reader_.flow.vars.contains(name->text)) {
        reader_.complain(name->at, "`", name->text, "` is not declared under `vars`",
                         suggest(name->text, keys_of(reader_.flow.vars)));
      }
      const auto variable = reader_.flow.vars.find(name->text);
      reader_.owner = variable != reader_.flow.vars.end() ? &variable->second : nullptr;
      if (auto read = reader_.formula(formula.get())) made.set[name->text] = std::move(*read);
      reader_.owner = nullptr;
    }
    return made;
  }

  void check_sender(place location, const role& sender, const std::string& event,
                    const route& made) {
    if (is_engine_event(event)) {
      reader_.complain(location, "only the engine raises `", event, "`, so it takes no `by`");
    } else if (made.approves && !sender.may_approve()) {
      reader_.complain(location, "the role `", sender.name,
                       sender.edits ? "` may edit" : "` is no agent or person", ", so it cannot ",
                       made.to == "accepted" ? "accept" : "approve",
                       " the work; name another role");
    }
  }

  document_reader& reader_;
  std::vector<const node*> targets_;
  std::size_t routes_ = 0;
};

}  // namespace

void read_states(document_reader& reader, const section& top) {
  matrix_reader matrix(reader);
  reader.flow.initial = matrix.read_children(top, nullptr);
  matrix.check_targets();
}

}  // namespace stet::workflow
