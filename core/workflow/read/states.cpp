#include <algorithm>

#include "core/workflow/read/document_reader.hpp"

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
      entry->second.at = key->at;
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
    const section keys(in_, at, "a state",
                       {"tasks", "judge", "on", "max_visits", "timeout", "states", "initial",
                        "description", "decide", "budget"});
    in_.text(keys["description"]);
    made.max_visits = in_.count(keys["max_visits"]);
    made.timeout = in_.length(keys["timeout"]);
    if (const node* budget = keys["budget"])
      made.budget = read_budget(in_, {in_, *budget, "`budget`", {"usd", "tokens"}});
    read_judge(keys["judge"], made);
    if (made.parent != nullptr) made.decider = made.parent->decider;
    if (const node* decide = keys["decide"]) made.decider = read_decider(*decide);
    made.tasks = read_tasks(in_, keys["tasks"], made);
    for (const auto& [event, cell] : in_.named(keys["on"], "event")) {
      for (const node* way : reader::items(cell.get())) {
        made.on[event->text].push_back(read_route(*way, event->text, made));
      }
      if (!is_engine_event(event->text)) made.named.push_back(event->text);
    }
    if (keys["states"] == nullptr && keys["initial"] == nullptr) {
      if (made.decider && !made.decider->role->is_person()) add_decision(made, *made.decider);
      return;
    }
    made.initial = read_children(keys, &made);
    for (const char* key : {"tasks", "judge"}) {
      if (keys[key] == nullptr) continue;
      in_.complain(keys.place_of(key), "a state with children does its work in them; move `", key,
                   "` into a child");
    }
  }

  void read_judge(const node* at, state& made) {
    if (at == nullptr || !at->is_list()) {
      made.judges =
          at != nullptr &&
          in_.expect(at->data.boolean() != nullptr, *at, "true, false or a list of claims") &&
          in_.flag(at);
      return;
    }
    made.judges = true;
    if (at->items.empty())
      in_.complain(at->at, "this judges nothing; list a claim, or write `judge: true`");
    for (const node_ptr& claim : at->items) {
      made.judged.push_back(claim->text);
      in_.judged.emplace_back(&made, claim.get());
    }
  }

  std::optional<decider> read_decider(const node& at) {
    decider made;
    const node* name = &at;
    if (at.is_map()) {
      const section keys(in_, at, "`decide`", {"role", "prompt", "read"});
      name = keys.need("role", "lead");
      made = {.prompt = in_.prompt(keys["prompt"]), .read = in_.template_texts(keys["read"])};
    }
    made.role = in_.role_named(name);
    if (made.role == nullptr) return std::nullopt;
    if (made.role->kind != role_kind::agent && !made.role->is_person()) {
      in_.complain(name->at, "`", name->text,
                   "` is no agent or person, so it cannot decide; name another role");
    } else if (made.role->use == "command" && !made.role->is_person() &&
               made.role->defaults.command.empty()) {
      in_.complain(name->at, "nothing says how `", name->text,
                   "` decides; give that role a `run`, or a `use`");
    }
    return made;
  }

  void add_decision(const state& of, const decider& asked) {
    in_.made.decisions[decision_name(of.name)] = {.name = decision_name(of.name),
                                                  .state = &of,
                                                  .role = asked.role,
                                                  .decides = true,
                                                  .settings = asked.role->defaults,
                                                  .prompt = asked.prompt,
                                                  .read = asked.read,
                                                  .output_schema = true};
  }

  std::string read_target(const node* at) {
    if (at != nullptr) targets_.push_back(at);
    return at != nullptr ? at->text : "";
  }

  route read_route(const node& at, const std::string& event, const state& from) {
    route made = at.is_map() ? read_long_route(at, event) : route{.to = read_target(&at)};
    made.at = at.at;
    made.number = routes_++;
    made.approves = made.approves || (made.to == "accepted" && !is_engine_event(event));
    const node* senders = find_key(at, "by");
    for (const node* sender : reader::items(senders)) {
      if (const role* named = in_.role_named(sender)) check_sender(sender->at, *named, event, made);
      made.by.push_back(sender->text);
    }
    if (senders == nullptr && made.approves && from.decider)
      check_sender(at.at, *from.decider->role, event, made);
    return made;
  }

  route read_long_route(const node& at, const std::string& event) {
    const section keys(in_, at, "a transition",
                       {"to", "if", "set", "restore", "reason", "by", "description", "approves"});
    route made{.guard = in_.condition(keys["if"]),
               .to = read_target(keys.need("to", "accepted")),
               .restore = in_.formula(keys["restore"]),
               .reason = in_.template_text(keys["reason"]),
               .approves = in_.flag(keys["approves"]),
               .description = in_.text(keys["description"])};
    if (made.approves && is_engine_event(event)) {
      in_.complain(keys.place_of("approves"), "the engine raises `", event,
                   "`, and approves nothing; put this on a named event");
    }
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
    return made;
  }

  void check_sender(place at, const role& sender, const std::string& event, const route& made) {
    if (is_engine_event(event)) {
      in_.complain(at, "only the engine raises `", event, "`, so it takes no `by`");
    } else if (made.approves && !sender.may_approve()) {
      in_.complain(at, "the role `", sender.name,
                   sender.edits ? "` may edit" : "` is no agent or person", ", so it cannot ",
                   made.to == "accepted" ? "accept" : "approve", " the work; name another role");
    }
  }

  reader& in_;
  std::vector<const node*> targets_;
  std::size_t routes_ = 0;
};

}  // namespace

void read_states(reader& in, const section& top) {
  matrix_reader matrix(in);
  in.made.initial = matrix.read_children(top, nullptr);
  matrix.check_targets();
}

}  // namespace stet::workflow
