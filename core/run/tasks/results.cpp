#include "core/run/tasks/results.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/evidence/health.hpp"

namespace stet::run {
namespace {

value::map describe_result(transaction& txn, const v1::TaskFinished& finished,
                           const value& output) {
  return {{"status", finished.task().empty() ? "pending" : word(finished.status())},
          {"reason", txn.revealed(finished.reason())},
          {"output", output},
          {"run", finished.child().run()},
          {"subject", finished.child().subject()}};
}

std::uint64_t bytes_in(const v1::Payload& payload) {
  const v1::Artifact* large = artifact_of(payload);
  return large != nullptr ? large->size() : payload.ByteSizeLong();
}

/// Each goes on past what is yet to be fetched, so that all of it is asked for at once.
result<value> describe_all(transaction& txn, const std::vector<v1::TaskFinished>& results,
                           const std::function<value(std::size_t, value::map)>& shape) {
  const std::uint64_t most = txn.bounds().value;
  std::uint64_t bytes = 0;
  value::list all;
  status opened;
  for (const v1::TaskFinished& each : results) {
    bytes += bytes_in(each.output());
    if (bytes > most) return over_limit("the output of all its parts", "value", most);
    const result<value> output = txn.open(each.output());
    if (!output) opened = output.failure();
    all.push_back(shape(all.size(), describe_result(txn, each, output ? *output : value())));
  }
  STET_TRY(status(opened));
  return all;
}

result<value> describe_elements(transaction& txn, const v1::Fan& fan, bool only_output) {
  const std::string name = cat(only_output ? "output " : "items ", fan.sequence());
  return txn.remembered(name, [&]() -> result<value> {
    std::vector<v1::TaskFinished> results;
    for (std::uint64_t index = 0; index < fan.count(); ++index)
      results.push_back(element_result(txn, fan, index));
    const value list = STET_TRY(list_of(txn, fan));
    return describe_all(txn, results, [&](std::size_t index, value::map one) {
      one["item"] = list.items_or_none().at(index);
      return only_output ? one["output"] : value(std::move(one));
    });
  });
}

result<value> describe_planned(transaction& txn, const v1::PlanAdopted& plan) {
  std::vector<v1::TaskFinished> results;
  value::map lists;
  for (const std::string& name : plan.tasks()) {
    if (const v1::TaskFinished& each = results.emplace_back(result_of(txn.run(), name));
        each.has_fan())
      lists[name] = STET_TRY(describe_elements(txn, each.fan(), true));
  }
  return describe_all(txn, results, [&](std::size_t index, value::map one) {
    const std::string& name = plan.tasks(static_cast<int>(index));
    one["name"] = name;
    if (lists.contains(name)) one["output"] = lists[name];
    return value(std::move(one));
  });
}

/// One list of evidence in the making.
class evidence_list {
 public:
  evidence_list(const std::string& name, const rule_set& rules) : rules_(rules) {
    whole_.set_name(name);
  }

  void add(transaction& txn, const v1::TaskFinished& element) {
    const auto own = std::ranges::find(element.evidence(), whole_.name(), &v1::Evidence::name);
    if (own == element.evidence().end()) {
      find_fault("interrupted", v1::OWNER_ENVIRONMENT,
                 cat("`", element.task(), "` did not run: ", element.reason()));
      if (rules_.weighs_healthy_elements) facts_.emplace_back();
      return;
    }
    for (const v1::Finding& each : own->findings())
      find_fault(each.code(), each.owner(), cat("for `", element.task(), "`, ", each.message()));
    if (whole_.subject().empty()) whole_.set_subject(own->subject());
    if (whole_.subject() != own->subject())
      find_fault(
          "stale", v1::OWNER_CONTRACT,
          cat("the subject changed before `", element.task(), "` ran; have it `needs` the edit"));
    bytes_ += bytes_in(own->facts());
    const std::uint64_t most = txn.bounds().value;
    const result<value> facts = bytes_ > most
                                    ? over_limit("the list of its elements' facts", "value", most)
                                    : txn.open(own->facts());
    if (!facts) find_fault("malformed", v1::OWNER_CONTRACT, facts.failure().message);
    const bool is_sound = facts && own->findings().empty() && whole_.subject() == own->subject();
    has_sound_element_ = has_sound_element_ || is_sound;
    facts_.push_back(is_sound || (facts && !rules_.weighs_healthy_elements) ? *facts : value());
    whole_.set_attempt(std::max(whole_.attempt(), own->attempt()));
    if (own->unexplained_exit() != 0) whole_.set_unexplained_exit(own->unexplained_exit());
    const bool is_amiss =
        element.end().exit_code() != 0 || !own->findings().empty() || !own->failing_cases().empty();
    if (is_amiss && whole_.detail().size() < 4 * kib)
      *whole_.mutable_detail() += cat("`", element.task(), "`: ", clip(own->detail(), 2000), "\n");
    if (whole_.failing_cases_size() < most_named)
      whole_.mutable_failing_cases()->MergeFrom(own->failing_cases());
  }

  v1::Evidence conclude(transaction& txn, const workflow::task& task) && {
    if (facts_.empty() && whole_.findings().empty())
      find_fault("missing", v1::OWNER_CONTRACT,
                 "its task had no element to run, and an empty list proves nothing");
    if (whole_.subject().empty()) whole_.set_subject(txn.subject().digest());
    whole_.set_partly_healthy(rules_.weighs_healthy_elements && has_sound_element_ &&
                              !whole_.findings().empty());
    whole_.set_task(task.name);
    whole_.set_visit(txn.run().visit());
    *whole_.mutable_facts() = txn.packing().pack(std::move(facts_));
    return std::move(whole_);
  }

 private:
  static constexpr int most_named = 10;

  void find_fault(std::string_view code, v1::Owner owner, std::string_view message) {
    if (whole_.findings_size() < most_named)
      *whole_.add_findings() = evidence::finding(code, owner, whole_.name(), message);
  }

  rule_set rules_;
  bool has_sound_element_ = false;
  v1::Evidence whole_;
  value::list facts_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

result<value> list_of(transaction& txn, const v1::Fan& fan) {
  return txn.remembered(list_key(fan), [&]() -> result<value> {
    const std::optional<std::string> stored = txn.look_up(list_key(fan));
    v1::Payload list;
    if (!stored || !list.ParseFromString(*stored))
      return fail(errc::data_loss, "its list is lost; run `stet rebuild`");
    return txn.open(list);
  });
}

v1::TaskFinished element_result(transaction& txn, const v1::Fan& fan, std::uint64_t index) {
  v1::TaskFinished found;
  const auto stored = index < fan.begun() ? txn.look_up(element_key(fan, index)) : std::nullopt;
  if (stored && found.ParseFromString(*stored)) return found;
  found.set_task(cat(index));
  found.set_status(v1::TASK_STATUS_CANCELLED);
  return found;
}

result<value> result_field(transaction& txn, const workflow::task& task, const std::string& field) {
  const v1::TaskFinished& latest = result_of(txn.run(), task.name);
  if (task.for_each && (field == "items" || field == "output"))
    return latest.has_fan() ? describe_elements(txn, latest.fan(), field == "output")
                            : value(value::list());
  if (field == "items") return describe_planned(txn, txn.run().tasks[task.name].plan());
  return field == "output" ? txn.open(latest.output()) : describe_result(txn, latest, {})[field];
}

std::vector<v1::Evidence> gather_evidence(transaction& txn, const workflow::task& task,
                                          const v1::Fan& fan) {
  std::vector<evidence_list> lists;
  for (const evidence::source* source : task.evidence)
    lists.emplace_back(source->name, txn.run().rules());
  for (std::uint64_t index = 0; index < fan.count(); ++index) {
    const v1::TaskFinished element = element_result(txn, fan, index);
    if (element.status() == v1::TASK_STATUS_SKIPPED && element.lacks().empty()) continue;
    for (evidence_list& each : lists) each.add(txn, element);
  }
  std::vector<v1::Evidence> all;
  for (evidence_list& each : lists) all.push_back(std::move(each).conclude(txn, task));
  return all;
}

}  // namespace stet::run
