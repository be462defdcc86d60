#include "core/run/machine/scope.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/change/facts.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/tasks/results.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

using found = expression::scope::found;

/// One member of a group such as `tasks`, or the whole group if the path goes no further.
template <class Members, class Member>
result<found> member_of(const Members& members, const expression::path& names, Member member) {
  if (names.size() > 1) {
    found one = STET_TRY(member(names[1]));
    ++one.steps;
    return one;
  }
  value::map all;
  for (const auto& entry : members) all[entry.first] = STET_TRY(member(entry.first)).meaning;
  return found{all};
}

value findings_of(const v1::Judgment& judged) {
  value::list all;
  for (const v1::Finding& each : judged.findings()) {
    all.emplace_back(value::map{{"code", each.code()},
                                {"message", each.message()},
                                {"owner", word(each.owner())},
                                {"evidence", each.evidence()}});
  }
  return all;
}

/// A count of nothing would hold by accident beside the event that was meant.
status check_count_name(const std::string& name, const value& counts,
                        const evidence::journey& terms) {
  const auto& declared = terms.milestones;
  for (const auto& entry : counts.fields_or_none()) {
    const std::string& came = entry.first;
    if (came.size() > name.size() + 2 || std::ranges::count(declared, came) > 0) continue;
    const bool is_short = name.size() < 6 && !std::ranges::is_permutation(name, came);
    if (edit_distance(name, came) <= (is_short ? 1U : 2U))
      return invalid("no event is named `", name, "`, but some are named `", plain_line(came),
                     "`; mend the name, or if it is right, ask with `has`");
  }
  return {};
}

/// `names` starts with `evidence`. An event that never came has come no times.
result<found> fact_at(const transaction& txn, const value& facts, const expression::path& names) {
  if (names.size() <= 3 || names[2] != "counts" || facts.field("counts") == nullptr ||
      !facts["counts"][names[3]].is_null())
    return found{facts};
  if (txn.run().rules().checks_count_names)
    STET_TRY(check_count_name(names[3], facts["counts"],
                              txn.flow().contract.sources.at(names[1]).journey));
  return found{0, 3};
}

using evidence_by_name = std::map<std::string, const v1::Evidence*>;

/// The evidence that has facts to read; with `compared`, only that which has a comparison.
result<evidence_by_name> readable_evidence(const transaction& txn, const expression::path& names,
                                           const std::set<std::string>* only, bool compared) {
  evidence_by_name all;
  for (const auto& [name, source] : txn.flow().contract.sources) {
    if ((names.size() > 1 && names[1] != name) || (compared && !source.compare)) continue;
    const v1::EvidenceRow& row = txn.run().evidence[name];
    const bool counts = only != nullptr
                            ? only->contains(name)
                            : !row.outdated() && row.evidence().subject() == txn.subject().digest();
    const v1::Payload& facts =
        compared ? row.evidence().comparison().facts() : row.evidence().facts();
    if (counts && facts.form_case() != v1::Payload::FORM_NOT_SET) {
      all[name] = &row.evidence();
    } else if (names.size() > 1 || only != nullptr) {
      return invalid("evidence `", name, "` has no ", only != nullptr ? "healthy " : "",
                     "facts about the current subject");
    }
  }
  return all;
}

result<found> find_facts(transaction& txn, const expression::path& names,
                         const std::set<std::string>* only) {
  const evidence_by_name all = STET_TRY(readable_evidence(txn, names, only, false));
  return member_of(all, names, [&](const std::string& name) -> result<found> {
    if (txn.supposed.contains(name)) return found{txn.supposed.at(name)};
    return fact_at(txn, STET_TRY(txn.open(all.at(name)->facts())), names);
  });
}

result<found> find_comparison(transaction& txn, const expression::path& names,
                              const std::set<std::string>* only) {
  const evidence_by_name all = STET_TRY(readable_evidence(txn, names, only, true));
  return member_of(all, names, [&](const std::string& name) -> result<found> {
    const value whole = STET_TRY(txn.open(all.at(name)->comparison().facts()));
    // Where a comparison has no result it has the reason, which says more than a missing key.
    const value* at = &whole;
    for (const std::string& step : std::views::drop(names, 2)) {
      if (at->field(step) == nullptr && at->field("reason") != nullptr)
        return invalid("`", name, "` cannot be compared: ", to_text((*at)["reason"]));
      at = &(*at)[step];
    }
    return found{whole};
  });
}

result<value> merged_change(transaction& txn, const std::set<std::string>* only) {
  std::vector<value> parts;
  for (const auto& [name, source] : txn.flow().contract.sources) {
    if (!source.change) continue;
    const v1::Proof& proof =
        STET_TRY(readable_evidence(txn, {"evidence", name}, only, false)).at(name)->proof();
    if (!proof.has_change())
      return invalid("evidence `", name, "` has not been compared with the base");
    parts.push_back(STET_TRY(txn.open(proof.change())));
  }
  return change::merge(parts);
}

value rerun_words(const transaction& txn) {
  value::list words;
  if (txn.briefing == nullptr) return words;
  if (const v1::Pairing* next = next_pairing(txn.run(), *txn.briefing))
    words.assign(next->rerun().begin(), next->rerun().end());
  return words;
}

result<found> find_result(transaction& txn, const std::string& name, const std::string* field) {
  const workflow::task& named = txn.flow().tasks.at(name);
  if (field != nullptr) return found{STET_TRY(result_field(txn, named, *field)), 2};
  value::map all;
  for (const std::string& each : named.fields())
    all[each] = STET_TRY(result_field(txn, named, each));
  return found{all};
}

result<value> plain_name(transaction& txn, const std::string& name) {
  const state& run = txn.run();
  const v1::Judgment& judged = run.review->judgment();
  if (name == "input") return txn.open(run.origin->input());
  if (name == "run") return value::map{{"id", txn.key().id}};
  if (name == "subject") return txn.subject().digest();
  if (name == "base") return run.origin->base();
  if (name == "verdict") return word(judged.verdict());
  if (name == "findings") return txn.revealed(findings_of(judged));
  if (name == "feedback") return txn.revealed(judged.feedback());
  if (name == "rerun") return txn.revealed(rerun_words(txn));
  if (name == "brief")
    return txn.named_event ? txn.named_event->brief
                           : to_text(STET_TRY(txn.open(run.place->brief())));
  if (name == "event") {
    const value data =
        txn.named_event ? txn.named_event->data : STET_TRY(txn.open(run.place->event_data()));
    return data.is_null() ? value(value::map{}) : data;
  }
  if (name == "spent")
    return value::map{{"usd", run.head->spent().usd()}, {"tokens", run.head->spent().tokens()}};
  if (name == "ideas") return ideas::to_value(ideas::best_of(run.ideas, SIZE_MAX));
  if (name == "taken") {
    const auto& taken = run.place->taken();
    return ideas::to_value(txn.named_event ? txn.named_event->taken
                                           : std::vector(taken.begin(), taken.end()));
  }
  if (txn.element && name == "item") return txn.element->first;
  if (txn.element && name == "index") return txn.element->second;
  return invalid("there is no name `", name, "`");
}

}  // namespace

result<found> health_scope::find(const expression::path& names) {
  if (names.front() == "input") return found{STET_TRY(txn_.open(txn_.run().origin->input()))};
  const value facts = STET_TRY(txn_.open(made_.facts()));
  return member_of(
      value::map{{made_.name(), facts}}, names,
      [&](const std::string& /*name*/) -> result<found> { return fact_at(txn_, facts, names); });
}

result<found> run_scope::find(const expression::path& names) {
  const workflow::model& flow = txn_.flow();
  const std::string& root = names.front();
  if (root == "tasks") {
    const std::string* field = names.size() > 2 ? &names[2] : nullptr;
    return member_of(flow.tasks, names,
                     [&](const std::string& name) { return find_result(txn_, name, field); });
  }
  if (root == "visits") {
    return member_of(flow.states, names, [&](const std::string& name) -> result<found> {
      return found{txn_.visits(name)};
    });
  }
  if (root == "vars") {
    return member_of(flow.vars, names, [&](const std::string& name) -> result<found> {
      return found{STET_TRY(txn_.open(txn_.run().vars[name].value()))};
    });
  }
  if (root == "evidence") return find_facts(txn_, names, only_);
  if (root == "compare") return find_comparison(txn_, names, only_);
  if (root == "change") return found{STET_TRY(merged_change(txn_, only_))};
  return found{STET_TRY(plain_name(txn_, root))};
}

}  // namespace stet::run
