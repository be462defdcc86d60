// Workflows that would accept an agent which did nothing, or never tell it what a person said.

#include "core/analysis/checks.hpp"
#include "core/evidence/format.hpp"
#include "core/rehearsal/reports.hpp"

namespace stet::analysis {
namespace {

bool reads_name(const expression::node& root, std::string_view name) {
  return std::ranges::any_of(expression::references(root), [&](const expression::node* each) {
    return each->names.front() == name;
  });
}

/// Clean reports on work that changes nothing, and the inputs' defaults.
class untouched_base final : public expression::scope {
 public:
  explicit untouched_base(const workflow::model& flow) : flow_(flow) {}

  result<found> find(const expression::path& names) override {
    value::map all;
    if (names.front() == "input") {
      for (const auto& [name, schema] : flow_.input_schemas) {
        if (const value* usual = schema.field("default")) all[name] = *usual;
      }
    } else if (names.front() == "evidence") {
      for (const auto& [name, source] : flow_.contract.sources) {
        if (is_usually_clean(source))
          all[name] = rehearsal::examine_script({&source}, {}, 0)[0].facts;
      }
    } else if (names.front() == "change") {
      return found{value::list(), 2};
    }
    return found{all};
  }

  /// An exit code is taken for that of tests only where some are protected.
  bool runs_tests(const evidence::source& of) const {
    const evidence::family kind = evidence::formats().at(of.format);
    return kind == evidence::family::tests ||
           (kind == evidence::family::exit && (of.change || !flow_.contract.protect.empty()));
  }

 private:
  bool is_usually_clean(const evidence::source& of) const {
    return of.hidden.empty() && !of.is_list &&
           (runs_tests(of) || evidence::formats().at(of.format) == evidence::family::analysis);
  }

  const workflow::model& flow_;
};

bool looks_at_the_base(const workflow::model& flow) {
  for (const workflow::state* row : flow.all_states()) {
    for (const workflow::cell_route& each : workflow::routes_of(*row)) {
      if (each.way->guard && reads_name(each.way->guard->root, "base")) return true;
    }
  }
  return false;
}

bool reads_brief(const workflow::task& task) {
  std::vector<expression::node> texts = task.settings.command;
  std::ranges::copy(std::views::values(task.settings.env), std::back_inserter(texts));
  for (const auto* text : {&task.prompt, &task.input, &task.role->instructions}) {
    if (*text) texts.push_back(**text);
  }
  return std::ranges::any_of(texts, [](const auto& each) { return reads_name(each, "brief"); });
}

/// The first agent's task that a route leads to, if none of those there is told the comment.
const workflow::task* deaf_task(const workflow::model& flow, const workflow::route& way) {
  const auto target = flow.states.find(way.to);
  const auto keeps_it = [](const auto& entry) { return reads_name(entry.second.root, "brief"); };
  if (target == flow.states.end() || way.approves || std::ranges::any_of(way.set, keeps_it))
    return nullptr;
  const auto& tasks = workflow::path_through(target->second).back()->tasks;
  if (std::ranges::any_of(tasks, [](const auto* each) { return reads_brief(*each); }))
    return nullptr;
  const auto found = std::ranges::find_if(tasks, [](const workflow::task* each) {
    return each->role->kind == workflow::role_kind::agent && each->edits && !each->adopt;
  });
  return found == tasks.end() ? nullptr : *found;
}

}  // namespace

void find_idle_acceptance(inspection& in) {
  const evidence::contract& terms = in.flow.contract;
  const auto is_author = [](const auto& entry) {
    return entry.second.edits && entry.second.role->kind == workflow::role_kind::agent;
  };
  if (std::ranges::none_of(in.flow.tasks, is_author) || !terms.approvers.empty() ||
      looks_at_the_base(in.flow))
    return;
  untouched_base names(in.flow);
  const evidence::claim* about_tests = nullptr;
  for (const evidence::claim& each : terms.claims) {
    if (each.optional) continue;
    if (!expression::check(each.that, names, {}, {.is_claim = true}).holds()) return;
    for (const std::string& name : each.reads) {
      if (about_tests == nullptr && names.runs_tests(terms.sources.at(name))) about_tests = &each;
    }
  }
  if (about_tests == nullptr) return;
  in.report("idle_accepted", false, in.flow.claim_at.at(about_tests->name), {},
            "where the tests pass already, an agent that changes nothing meets this contract; give "
            "their evidence `tests`, and claim `size(change.proving) > 0`, as `stet init` does");
}

void find_lost_comments(inspection& in) {
  for (const workflow::state* row : in.flow.all_states()) {
    if (!row->decider || !row->decider->role->is_person()) continue;
    for (const auto& [from, event, way] : workflow::routes_of(*row)) {
      const workflow::task* deaf =
          workflow::is_engine_event(event) ? nullptr : deaf_task(in.flow, *way);
      if (deaf != nullptr)
        in.report("lost_comment", false, way->at, {}, "what `", row->decider->role->name,
                  "` says with `", event, "` never reaches `", deaf->name,
                  "`; put `${{ brief }}` in its `prompt`");
    }
  }
}

}  // namespace stet::analysis
