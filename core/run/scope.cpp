#include "core/run/scope.hpp"

#include "base/text.hpp"
#include "base/words.hpp"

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

}  // namespace

result<found> run_scope::find(const expression::path& names) {
  const workflow::model& flow = of_.flow();
  const std::string& root = names.front();
  if (root == "tasks") {
    const std::string* field = names.size() > 2 ? &names[2] : nullptr;
    return member_of(flow.tasks, names, [&](const std::string& name) { return task(name, field); });
  }
  if (root == "visits") {
    return member_of(flow.states, names, [&](const std::string& name) -> result<found> {
      return found{run_.visits[name].count()};
    });
  }
  if (root == "vars") {
    return member_of(flow.vars, names, [&](const std::string& name) -> result<found> {
      return found{STET_TRY(of_.open(run_.vars[name].value()))};
    });
  }
  if (root == "evidence") return facts(names);
  return found{STET_TRY(simple(root))};
}

result<found> run_scope::facts(const expression::path& names) {
  std::map<std::string, const v1::Payload*> current;
  for (const auto& row : run_.evidence) {
    const v1::Evidence& latest = row->evidence();
    const bool counts = only_ != nullptr ? only_->contains(row->name())
                                         : latest.subject() == of_.subject().digest();
    if (counts && latest.facts().form_case() != v1::Payload::FORM_NOT_SET)
      current[row->name()] = &latest.facts();
  }
  if (only_ != nullptr && names.size() == 1 &&
      current.size() < of_.flow().contract.sources.size()) {
    return invalid("not all of the evidence is in");
  }
  return member_of(current, names, [&](const std::string& name) -> result<found> {
    if (!current.contains(name))
      return invalid("evidence `", name, "` has no facts about the current subject");
    return found{STET_TRY(of_.open(*current[name]))};
  });
}

result<found> run_scope::task(const std::string& name, const std::string* field) {
  const v1::TaskRow& row = run_.tasks[name];
  const v1::TaskFinished& latest = row.result();
  if (field != nullptr && *field == "output") return found{STET_TRY(of_.open(latest.output())), 2};
  value::map all = {{"status", row.has_result() ? word(latest.status()) : "pending"},
                    {"reason", latest.reason()}};
  if (field == nullptr) all["output"] = STET_TRY(of_.open(latest.output()));
  return found{all};
}

result<value> run_scope::simple(const std::string& name) {
  const v1::Judgment& judged = run_.review->judgment();
  if (name == "input") return of_.open(run_.origin->input());
  if (name == "run") return value::map{{"id", of_.with().key.id}};
  if (name == "subject") return of_.subject().digest();
  if (name == "base") return run_.origin->base();
  if (name == "verdict") return word(judged.verdict());
  if (name == "findings") return findings_of(judged);
  if (name == "feedback") return judged.feedback();
  if (name == "event") {
    const value data =
        of_.event_data ? *of_.event_data : STET_TRY(of_.open(run_.place->event_data()));
    return data.is_null() ? value(value::map{}) : data;
  }
  return invalid("there is no name `", name, "`");
}

}  // namespace stet::run
