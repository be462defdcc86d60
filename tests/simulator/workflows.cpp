#include "tests/simulator/workflows.hpp"

namespace stet::simulator {
namespace {

constexpr int levels = 3;

constexpr std::string_view cast = R"(
x-role: &role {use: external, queue: work, retry: {attempts: 3, backoff: 50ms}}
roles:
  coder: {<<: *role, kind: agent, may: [edit]}
  helper: {<<: *role, kind: agent}
  editor: {<<: *role, kind: agent}
  ci: {<<: *role, kind: runner, use: command, queue: checks}
  lead: {kind: human}
talk: [[coder, helper], [coder, lead], [coder, {agent: ann}], [helper, {agent: bob}]]
)";

std::string file_at(int level) { return cat("level", level, ".yaml"); }

std::string side_tasks(dice& chance, int level) {
  std::vector<std::string> kinds = {"role: helper", "role: helper, timeout: 200ms", "role: lead",
                                    "role: ci, run: x, for_each: [1, 2, 3], parallel: 2",
                                    "role: ci, run: x, for_each: [1, 2, 3], quorum: 2"};
  if (level + 1 < levels) {
    for (const char* how :
         {"", ", timeout: 1s", ", for_each: [1, 2]", ", for_each: [1, 2], quorum: 1"})
      kinds.push_back(cat("workflow: ", file_at(level + 1), how));
  }
  std::string text;
  for (std::uint64_t left = chance.below(level == 0 ? 3 : 2); left > 0; --left) {
    const std::string kind = chance.any_of(kinds);
    text += cat("      side", left, ": {", kind, chance.one_in(2) ? ", optional: true" : "", "}\n");
  }
  if (chance.one_in(6))
    text += "      plan: {role: editor, plans: {roles: [helper], max_tasks: 2}}\n";
  return text;
}

std::string workflow_at(dice& chance, int level) {
  const bool is_reviewed = chance.one_in(level == 0 ? 2 : 6);
  const std::string last = level == 0 && chance.one_in(2) ? "release" : "accepted";
  const std::string decider = is_reviewed || chance.one_in(3) ? "lead" : "editor";
  const std::string next = is_reviewed ? "review" : chance.any_of({"review", "hold", last, last});
  const std::string tasks = chance.any_of({"6", "20", "100"});
  const std::string side = side_tasks(chance, level);
  const std::string work_timeout = chance.one_in(5) ? "    timeout: 2s\n" : "";
  const std::string hold_timeout = chance.one_in(3) ? "" : "timeout: 1s, ";
  const std::string on_error = chance.any_of({"work", "blocked", "escalated"});
  return cat(
      "stet: 1\nname: ", is_reviewed ? needs_approval : "plain", cast,
      "limits: {transitions: 8, tasks: ", tasks, "}\n", "contract:\n",
      "  evidence: {tests: {from: check, format: exit}}\n",
      "  claims: {works: evidence.tests.code == 0}\n", is_reviewed ? "  approver: lead\n" : "",
      "initial: work\nstates:\n", "  work:\n", work_timeout, "    max_visits: 3\n    judge: true\n",
      "    on: {passed: ", next, ", failed: work, incomplete: work, error: ", on_error, "}\n",
      "    tasks:\n      edit: {role: coder}\n      check: {role: ci, run: x, needs: edit}\n", side,
      "  review:\n    decide: ", decider, "\n", "    on: {ship: {to: ", last,
      ", approves: true}, redo: work, polish: polish, drop: rejected}\n",
      // Nothing checks this edit, so only the guard on `accepted` stands in its way.
      "  polish: {tasks: {polish: {role: coder}}, judge: true, on: {passed: accepted, "
      "incomplete: work}}\n",
      "  hold: {", hold_timeout, "on: {nudge: review",
      hold_timeout.empty() ? "" : ", timeout: review", "}}\n",
      "  release: {tasks: {deploy: {role: ci, run: x, effect: deploy}}, on: {done: accepted}}\n");
}

}  // namespace

v1::Definition new_definition(dice& chance) {
  v1::Definition made;
  for (int level = 0; level < levels; ++level) {
    v1::Definition::File& file = *made.add_files();
    file.set_path(file_at(level));
    file.set_text(workflow_at(chance, level));
    if (file.text().find(file_at(level + 1)) == std::string::npos) break;
  }
  return made;
}

}  // namespace stet::simulator
