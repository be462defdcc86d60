#include "core/change/facts.hpp"
#include "core/evidence/format.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

using name_list = std::vector<std::string>;

const name_list run_names = {"input",   "vars",     "run",     "subject",  "base",     "visits",
                             "tasks",   "evidence", "verdict", "findings", "feedback", "event",
                             "compare", "brief",    "spent",   "item",     "index",    "taken",
                             "ideas",   "change",   "rerun"};

bool has(const name_list& all, const std::string& name) {
  return std::ranges::count(all, name) > 0;
}

class reference_checker {
 public:
  reference_checker(document_reader& reader, const reference& use)
      : reader_(reader), flow_(reader.flow), use_(use) {}

  void check() {
    const std::string& root = use_.names.front();
    if (!check_root(root)) return;
    if (root == "input") step_in(1, flow_.input_schemas);
    if (root == "vars") step_in(1, flow_.vars);
    if (root == "visits") step_in(1, flow_.states);
    if (root == "run") step(1, {"id"});
    if (root == "tasks" && step_in(1, flow_.tasks)) step(2, flow_.tasks.at(use_.names[1]).fields());
    if (root == "spent") step(1, {"usd", "tokens"});
    if (root == "change") check_change();
    if ((root == "evidence" || root == "compare") && step_in(1, flow_.contract.sources)) {
      const evidence::source& source = flow_.contract.sources.at(use_.names[1]);
      root == "evidence" ? check_facts(source) : check_comparison(source);
    }
  }

 private:
  void check_facts(const evidence::source& source) {
    if (source.is_list && use_.names.size() > 2) {
      reader_.complain(use_.at, "`", source.name,
                       "` comes from a task with `for_each`, so it is a list; write evidence.",
                       source.name, ".all(each, each.", use_.names[2], " …)");
      return;
    }
    if (source.format.empty() ||
        !step(2, evidence::facts_of(evidence::formats().at(source.format))))
      return;
    if (use_.names[2] == "metrics" && step_to_metric(source))
      step(4, {"count", "min", "max", "mean", "p50", "p95", "p99"});
  }

  void check_change() {
    const auto compares = [](const auto& entry) { return entry.second.change.has_value(); };
    if (std::ranges::none_of(flow_.contract.sources, compares))
      reader_.complain(use_.at,
                       "nothing compares the work with the base; give the tests' evidence `tests`, "
                       "with the globs of their files");
    step(1, change::fact_names());
  }

  void check_comparison(const evidence::source& source) {
    if (!source.compare) {
      reader_.complain(
          use_.at, "`", source.name,
          "` is compared with nothing; give that evidence `compare: {baseline: base}`");
    } else if (step(2, {"result", "metrics"}) && use_.names[2] == "metrics" &&
               step_to_metric(source)) {
      step(4, {"result", "ratio", "before", "after"});
    }
  }

  /// Only a journey's metrics are known before its report is.
  bool step_to_metric(const evidence::source& source) {
    return source.format != "events" || step_in(3, source.journey.metrics);
  }

  bool reads_own_evidence() const {
    const auto found = flow_.contract.sources.find(use_.names.size() > 1 ? use_.names[1] : "");
    return use_.names.front() == "evidence" &&
           (found == flow_.contract.sources.end() || &found->second == use_.owner);
  }

  bool check_root(const std::string& root) {
    if ((root == "item" || root == "index") && !use_.per_element) {
      reader_.complain(use_.at, "there is no `", root,
                       "` here; only the elements of a task with `for_each` have one");
    } else if (!has(run_names, root)) {
      const bool bare = use_.names.size() == 1;
      reader_.complain(use_.at, "there is no name `", clip(root, 80), "`",
                       bare ? " (text in an expression needs quotes)" : "",
                       suggest(root, run_names));
    } else if (use_.readable == reach::claim && root != "evidence" && root != "compare" &&
               root != "change" && root != "input") {
      reader_.complain(use_.at, "a claim reads `evidence`, `change`, `compare` and `input`, not `",
                       root, "`; declare what it needs as evidence");
    } else if (use_.readable == reach::health && root != "input" && !reads_own_evidence()) {
      reader_.complain(use_.at,
                       "`healthy` reads its own evidence and `input`; make anything else a claim");
    } else if (use_.readable == reach::contract_text && root != "input") {
      reader_.complain(use_.at, "text in the contract may read only `input`");
    } else {
      return true;
    }
    return false;
  }

  /// Whether the path has a step `depth`, and it is one of `options`.
  bool step(std::size_t depth, const name_list& options) {
    if (use_.names.size() <= depth) return false;
    const std::string& name = use_.names[depth];
    if (has(options, name)) return true;
    const std::string owner =
        expression::spell({use_.names.begin(), use_.names.begin() + long(depth)});
    const auto hyphened = std::ranges::find_if(
        options, [&](const std::string& option) { return option.starts_with(name + "-"); });
    reader_.complain(use_.at, "`", owner, "` has no `", clip(name, 80), "`",
                     hyphened == options.end() ? suggest(name, options)
                                               : cat("; write ", owner, "['", *hyphened, "']"));
    return false;
  }

  template <class Map>
  bool step_in(std::size_t depth, const Map& options) {
    return use_.names.size() > depth &&
           (options.contains(use_.names[depth]) || step(depth, keys_of(options)));
  }

  document_reader& reader_;
  const model& flow_;
  const reference& use_;
};

/// A plan is read again whenever the workflow is, so it must not lean on what can be replaced.
bool check_planned(document_reader& reader, const reference& use, const task& planner,
                   const std::map<const void*, const task*>& planners) {
  const std::string& root = use.names.front();
  const task* named =
      root == "tasks" && use.names.size() > 1 ? reader.flow.find_task(use.names[1]) : nullptr;
  if (root == "evidence" || root == "compare" || root == "change") {
    reader.complain(use.at, "a plan cannot read `", root,
                    "`; read `feedback`, or write the value itself");
  } else if (planners.contains(named) && planners.at(named) != &planner) {
    reader.complain(use.at, "`", named->name, "` is of another plan; read it in `tasks.",
                    planners.at(named)->name, ".items`");
  } else {
    return true;
  }
  return false;
}

}  // namespace

void check_references(document_reader& reader) {
  std::map<const void*, const task*> planners;
  for (const task& each : std::views::values(reader.flow.tasks)) {
    for (const task* planned : each.planned) planners[planned] = &each;
  }
  for (const reference& use : reader.references) {
    const auto own = planners.find(use.owner);
    const bool is_planned = own != planners.end();
    reader.preamble =
        is_planned ? cat("in `", static_cast<const task*>(use.owner)->name, "`, ") : "";
    if (!is_planned || check_planned(reader, use, *own->second, planners))
      reference_checker(reader, use).check();
  }
  reader.preamble.clear();
}

}  // namespace stet::workflow
