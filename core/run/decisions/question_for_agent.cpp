#include "core/run/decisions/question_for_agent.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/tasks/brief.hpp"
#include "core/run/tasks/results.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

constexpr std::size_t most_outputs = 12;
constexpr std::size_t longest_output = 24 * kib;
constexpr std::size_t room_for_outputs = 48 * kib;
constexpr std::size_t most_ideas = 20;
constexpr std::size_t most_claims = 50;

/// The value itself if it is small, and otherwise the start of its text.
value within(const result<value>& whole, std::size_t bytes) {
  if (!whole) return cat("(", whole.failure().message, ")");
  return whole->weight() <= bytes ? *whole : value(clip(to_text(*whole), bytes));
}

/// The latest first, so that they get the most room.
value outputs_of(transaction& txn) {
  std::vector<const v1::TaskRow*> rows;
  for (const auto& row : txn.run().tasks) {
    if (txn.flow().tasks.contains(row->name()) && !result_of(txn.run(), row->name()).task().empty())
      rows.push_back(&*row);
  }
  std::ranges::stable_sort(rows, std::greater(), &v1::TaskRow::finished_us);
  value::map all;
  std::size_t room = room_for_outputs;
  for (const v1::TaskRow* row : std::views::take(rows, most_outputs)) {
    const value output = within(result_field(txn, txn.flow().tasks.at(row->name()), "output"),
                                std::clamp<std::size_t>(room, 200, longest_output));
    room -= std::min<std::size_t>(room, output.weight());
    all[row->name()] = value::map{{"status", word(row->result().status())},
                                  {"output", output},
                                  {"reason", row->result().reason()}};
  }
  return all;
}

value::list claims_of(transaction& txn, const v1::Judgment& judged) {
  value::list all;
  if (judged.subject() != txn.subject().digest()) return all;
  for (const v1::JudgedClaim& each : std::views::take(judged.claims(), most_claims))
    all.emplace_back(
        value::map{{"name", each.name()},
                   {"result", word(each.result())},
                   {"read", clip(txn.revealed(expression::explain(each.check())), 300)}});
  return all;
}

value::list decisions_of(const state& run) {
  value::list all;
  for (const auto& each : run.review->decisions())
    all.emplace_back(value::map{{"state", each.state()},
                                {"role", each.role()},
                                {"event", each.event()},
                                {"reason", each.reason()},
                                {"brief", each.brief()}});
  return all;
}

value::list ideas_of(transaction& txn) {
  value::list all;
  const auto add = [&](const std::vector<v1::Idea>& some, const char* holder) {
    for (const value& each : ideas::to_value(some)) {
      value::map fields = each.fields_or_none();
      fields["body"] = clip(to_text(each["body"]), 500);
      fields["from"] = holder;
      all.emplace_back(std::move(fields));
    }
  };
  add(ideas::best_of(txn.run().ideas, most_ideas), "run");
  add(txn.team_ideas(), "team");
  return all;
}

value budget_of(const transaction& txn) {
  const workflow::budget left = budget_left(txn);
  const workflow::run_limits& limits = txn.flow().limits;
  const time_us deadline = txn.run().origin->deadline_us();
  return value::map{
      {"usd", left.usd ? value(*left.usd) : value()},
      {"tokens", left.tokens ? value(*left.tokens) : value()},
      {"tasks", limits.tasks - txn.run().head->tasks() - 1},
      {"transitions", limits.transitions - txn.run().head->transitions()},
      {"seconds", deadline != 0 ? value((deadline - txn.now()) / 1'000'000) : value()}};
}

/// In the form that every model's strict mode takes: nothing is optional.
value schema_for(const value::list& events) {
  const auto object = [](const value::map& fields) {
    const std::vector<std::string> names = keys_of(fields);
    return value(value::map{{"type", "object"},
                            {"properties", fields},
                            {"required", value::list(names.begin(), names.end())},
                            {"additionalProperties", false}});
  };
  const auto list = [](const value& item) {
    return value(value::map{{"type", "array"}, {"items", item}});
  };
  const value text = value::map{{"type", "string"}};
  return object({{"event", value::map{{"type", "string"}, {"enum", events}}},
                 {"reason", text},
                 {"brief", text},
                 {"take", list(text)},
                 {"ideas", list(object({{"title", text},
                                        {"body", text},
                                        {"priority", value::map{{"type", "integer"}}}}))}});
}

}  // namespace

result<v1::Brief> render_question(transaction& txn, const workflow::task& decision) {
  v1::Brief brief = STET_TRY(render_brief(txn, decision));
  v1::Question options;
  options.set_id(decision.name);
  list_options(txn, *decision.role, options);
  value::list names;
  value::list events;
  value::list closed;
  value::list refused;
  for (const auto& each : options.options()) {
    names.emplace_back(each.name());
    events.emplace_back(
        value::map{{"name", each.name()}, {"to", each.to()}, {"description", each.description()}});
  }
  for (const auto& each : options.closed())
    closed.emplace_back(value::map{{"name", each.name()}, {"reason", each.description()}});
  for (const auto& each : txn.run().place->deciding().refusals())
    refused.emplace_back(each.reason());

  const v1::Judgment& judged = txn.run().review->judgment();
  value::map question = {{"state", txn.run().at()},
                         {"visit", txn.run().visit()},
                         {"cause", txn.run().place->wait().cause()},
                         {"prompt", brief.prompt()},
                         {"events", events},
                         {"closed", closed},
                         {"refused", refused},
                         {"verdict", word(judged.verdict())},
                         {"feedback", judged.feedback()},
                         {"claims", claims_of(txn, judged)},
                         {"decisions", decisions_of(txn.run())},
                         {"budget", budget_of(txn)}};
  question["request"] =
      within(txn.open(txn.run().origin->has_request() ? txn.run().origin->request()
                                                      : txn.run().origin->input()),
             16 * kib);
  question["outputs"] = outputs_of(txn);
  question["ideas"] = ideas_of(txn);
  brief.set_prompt(to_json(txn.revealed(value(question))));
  brief.set_is_question(true);
  brief.set_schema_json(to_json(schema_for(names)));
  return brief;
}

}  // namespace stet::run
