// Workflows that would accept an agent which did nothing, or never tell it what a person said.

#include "core/analysis/inspection.hpp"
#include "core/evidence/format.hpp"
#include "core/workflow_test/scripted_reports.hpp"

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
        if (!is_usually_clean(source)) continue;
        value::map facts =
            workflow_test::examine_script({&source}, {}, 0)[0].facts.fields_or_none();
        if (facts.erase("changed_line_rate") > 0) facts["changed_lines"] = 0;
        all[name] = std::move(facts);
      }
    } else if (names.front() == "change") {
      return found{value::list(), 2};
    }
    return found{all};
  }

  /// An exit code is taken for that of tests only where some are protected.
  bool runs_tests(const evidence::source& source) const {
    const evidence::family kind = evidence::formats().at(source.format);
    return kind == evidence::family::tests ||
           (kind == evidence::family::exit && (source.change || !flow_.contract.protect.empty()));
  }

 private:
  bool is_usually_clean(const evidence::source& source) const {
    using enum evidence::family;
    const evidence::family kind = evidence::formats().at(source.format);
    return source.hidden.empty() && !source.is_list &&
           (kind == tests || kind == exit || kind == analysis || kind == coverage);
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

struct loss {
  const workflow::task* deaf = nullptr;
  /// A brief lasts for one state, and another lies before the task's.
  bool is_on_the_way = false;
};

/// The first editing agent that a route leads to, if it is not told the comment.
loss loss_along(const workflow::model& flow, const workflow::route* way) {
  const auto keeps_it = [](const auto& entry) { return reads_name(entry.second.root, "brief"); };
  const auto is_author = [](const workflow::task* each) {
    return each->role->kind == workflow::role_kind::agent && each->edits && !each->adopt;
  };
  for (std::size_t hops = 0; way != nullptr && hops < flow.states.size(); ++hops) {
    const auto target = flow.states.find(way->to);
    if (target == flow.states.end() || way->approves || std::ranges::any_of(way->set, keeps_it))
      break;
    const workflow::state& row = *workflow::path_through(target->second).back();
    if (hops == 0 &&
        std::ranges::any_of(row.tasks, [](const auto* each) { return reads_brief(*each); }))
      break;
    if (const auto found = std::ranges::find_if(row.tasks, is_author); found != row.tasks.end())
      return {*found, hops > 0};
    const auto routes = workflow::routes_of(row);
    const auto done =
        std::ranges::find_if(routes, [](const auto& each) { return each.event == "done"; });
    way = done == routes.end() || row.decider ? nullptr : done->way;
  }
  return {};
}

}  // namespace

void find_idle_acceptance(inspection& context) {
  const evidence::contract& terms = context.flow.contract;
  const auto is_author = [](const auto& entry) {
    return entry.second.edits && entry.second.role->kind == workflow::role_kind::agent;
  };
  if (std::ranges::none_of(context.flow.tasks, is_author) || !terms.approvers.empty() ||
      looks_at_the_base(context.flow))
    return;
  untouched_base names(context.flow);
  const evidence::claim* about_tests = nullptr;
  for (const evidence::claim& each : terms.claims) {
    if (each.optional) continue;
    if (!expression::check(each.that, names, {}, {.is_claim = true}).holds()) return;
    for (const std::string& name : each.reads) {
      if (about_tests == nullptr && names.runs_tests(terms.sources.at(name))) about_tests = &each;
    }
  }
  if (about_tests == nullptr) return;
  context.report(
      "idle_accepted", false, context.flow.claim_at.at(about_tests->name), {},
      "where the tests pass already, an agent that changes nothing meets this contract; give "
      "their evidence `tests`, and claim `size(change.proving) > 0`, as `stet init` does");
}

void find_lost_comments(inspection& context) {
  for (const workflow::state* row : context.flow.all_states()) {
    if (!row->decider || !row->decider->role->is_person()) continue;
    for (const auto& [from, event, way] : workflow::routes_of(*row)) {
      const auto [deaf, is_on_the_way] =
          workflow::is_engine_event(event) ? loss() : loss_along(context.flow, way);
      if (deaf != nullptr)
        context.report("lost_comment", false, way->at, {}, "what `", row->decider->role->name,
                       "` says with `", event, "` never reaches `", deaf->name,
                       is_on_the_way
                           ? "`; `set` a variable to `brief` here, and put that in its `prompt`"
                           : "`; put `${{ brief }}` in its `prompt`");
    }
  }
}

}  // namespace stet::analysis
