#include "core/team/policy.hpp"

#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "core/subject/glob.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"

namespace stet::team {
namespace {

template <class... Parts>
error against_policy(const Parts&... parts) {
  return fail(errc::permission_denied, "the team's policy ", parts...,
              "; `stet team show` prints it");
}

std::vector<std::string> texts_in(const value& one_or_many) {
  if (one_or_many.is_null()) return {};
  if (one_or_many.items() == nullptr) return {to_text(one_or_many)};
  std::vector<std::string> all;
  std::ranges::transform(*one_or_many.items(), std::back_inserter(all), to_text);
  return all;
}

bool has_claim(const evidence::contract& terms, const std::string& name, const value& required) {
  const evidence::claim* own = terms.find_claim(name);
  const std::string that = to_text(required.fields() != nullptr ? required["that"] : required);
  return own != nullptr && own->that.source == trim(that) && own->at == to_text(required["at"]) &&
         (!own->optional || required["optional"] == value(true));
}

bool has_source(const evidence::contract& terms, const std::string& name, const value& required) {
  const auto own = terms.sources.find(name);
  // One that is compared is kept together with the cohort.
  return own != terms.sources.end() &&
         (own->second.compare ? own->second.written.items_or_none().front()
                              : own->second.written) == required;
}

/// The first part of the required contract that the other does not have just so.
std::optional<std::string> first_lack(const evidence::contract& terms, const value& required) {
  for (const auto& [name, each] : required["claims"].fields_or_none()) {
    if (!has_claim(terms, name, each)) return cat("claim `", name, "`");
  }
  for (const auto& [name, each] : required["evidence"].fields_or_none()) {
    if (!has_source(terms, name, each)) return cat("evidence `", name, "`");
  }
  std::vector<std::string> globs = texts_in(required["protect"]);
  std::ranges::transform(globs, globs.begin(), subject::tidy_path);
  for (const auto& [key, lacks] :
       {std::pair("protect", lacking(globs, terms.protect)),
        std::pair("approver", lacking(texts_in(required["approver"]), terms.approvers)),
        std::pair("cohort", lacking(texts_in(required["cohort"]), terms.cohort))}) {
    if (!lacks.empty()) return cat("`", key, ": ", lacks.front(), "`");
  }
  return std::nullopt;
}

std::string name_in_edges(const std::string& address) {
  const std::string role = mail::role_in(address);
  return role.empty() ? address : "*/" + role;
}

/// An agent acts for whoever wrote its workflow, so it must not decide what that person may not.
status check_agent(const v1::Policy& policy, const workflow::role& role) {
  for (const v1::Policy::Member& each : policy.members()) {
    const v1::Rights& own = each.rights();
    const bool widens_waiving = role.waives && !own.waives();
    if (own.operates() && (widens_waiving || (role.amends && !own.amends())))
      return against_policy("does not let all who start runs ", widens_waiving ? "waive" : "amend",
                            ", so the agent `", role.name,
                            "` cannot; give that right to a human role");
  }
  for (const v1::Policy::Contract& each : policy.contracts()) {
    if (std::ranges::count(texts_in(STET_TRY(parse_json(each.json()))["approver"]), role.name) > 0)
      return against_policy("requires the approval of `", role.name, "`; make that a human role");
  }
  return {};
}

/// A task or a role is noted in a list, with what it includes.
value keys_in(value written) {
  while (!written.items_or_none().empty()) written = value(written.items_or_none().front());
  return written;
}

/// What of a workflow could make a fixed task do something else than the policy says.
std::optional<std::string> first_deviation(const workflow::model& flow, const workflow::task& own,
                                           const value& required) {
  for (const char* key : {"run", "env", "input", "prompt", "read", "gets", "if", "for_each",
                          "quorum", "workflow", "adopt", "plans"}) {
    if (keys_in(own.written)[key] != required[key]) return cat("another `", key, "`");
  }
  if (own.sees_hidden()) return "`hidden` files for it";
  const workflow::role& doer = *own.role;
  const bool only_runs =
      doer.kind == workflow::role_kind::runner || doer.kind == workflow::role_kind::provider;
  if (!only_runs || doer.use != "command" || doer.external ||
      !keys_in(doer.written)["env"].is_null() || doer.instructions)
    return "a role that is no plain runner, or has an `env`";
  if (!required["queue"].is_null() && to_text(required["queue"]) != doer.queue)
    return "another `queue`";
  if (trim(to_text(required["setup"])) != trim(flow.setup))
    return "another `setup` in the workspace";
  return std::nullopt;
}

status check_task(const workflow::model& flow, const v1::Policy::Task& fixed) {
  const auto own = flow.tasks.find(fixed.name());
  const std::optional<std::string> deviation =
      own == flow.tasks.end()
          ? "no such task"
          : first_deviation(flow, own->second, STET_TRY(parse_json(fixed.json())));
  if (!deviation) return {};
  return against_policy("fixes the task `", fixed.name(), "`, and this workflow has ", *deviation,
                        "; write it as the policy does");
}

}  // namespace

status check_workflow(const v1::Policy& policy, const workflow::model& flow) {
  for (const v1::Policy::Task& each : policy.tasks()) STET_TRY(check_task(flow, each));
  for (const std::string& queue : flow.queues) {
    if (!policy.queues().empty() && find_queue(policy, queue) == nullptr)
      return against_policy("does not allow the queue `", queue,
                            "`; give the role a `queue` that it lists");
  }
  for (const auto* named : {&flow.secrets, &flow.model_keys}) {
    if (const auto others = lacking(*named, policy.secrets().names());
        policy.has_secrets() && !others.empty())
      return against_policy("does not allow the secret `", others.front(), "`");
  }
  for (const auto& [name, role] : flow.roles) {
    if (!role.is_person()) STET_TRY(check_agent(policy, role));
    for (const std::string& contact : role.contacts) {
      const bool is_standing = !flow.roles.contains(contact) && contact != mail::operator_address;
      if (is_standing && policy.sets_edges() && !joins(policy, "*/" + name, contact))
        return against_policy("has no edge between `*/", name, "` and `", contact, "`");
    }
  }
  return {};
}

status check_contract(const v1::Policy& policy, const evidence::contract& terms) {
  for (const v1::Policy::Contract& each : policy.contracts()) {
    if (const auto lack = first_lack(terms, STET_TRY(parse_json(each.json()))))
      return against_policy(
          "requires ", each.name(), ", whose ", *lack,
          " this contract lacks or changes; add that as a part, as in `contract: [FILE, {…}]`");
  }
  return {};
}

status check_month(const v1::Policy& policy, const v1::Spend& this_month) {
  const v1::Ceiling& month = policy.month_ceiling();
  // Sums of prices are not exact.
  const bool is_out_of_money = month.has_usd() && this_month.usd() + 1e-9 >= month.usd();
  if (!is_out_of_money && (!month.has_tokens() || this_month.tokens() < month.tokens())) return {};
  return fail(errc::failed_precondition, "the team has spent ",
              is_out_of_money ? dollars(this_month.usd()) : counted(this_month.tokens(), "token"),
              " this month, which is its ceiling (`spend.month`); see `stet spend`, and have an "
              "administrator raise that");
}

result<v1::Terms> terms_under(const v1::Policy& policy, const v1::Spend& this_month,
                              const v1::Spend& inherited) {
  STET_TRY(check_month(policy, this_month));
  const v1::Ceiling& month = policy.month_ceiling();
  v1::Terms terms;
  *terms.mutable_effects() = policy.effects();
  terms.set_keeps_private(policy.keeps_private());
  terms.set_is_rationed(std::ranges::any_of(policy.queues(), [](const v1::Policy::Queue& each) {
    return each.concurrency() != 0 || each.starts_per_second() != 0;
  }));
  v1::Ceiling most = policy.run_ceiling();
  if (const double left = month.usd() - this_month.usd() + inherited.usd();
      month.has_usd() && (!most.has_usd() || left < most.usd()))
    most.set_usd(left);
  if (const std::uint64_t left = month.tokens() - this_month.tokens() + inherited.tokens();
      month.has_tokens() && (!most.has_tokens() || left < most.tokens()))
    most.set_tokens(left);
  if (most.has_usd() || most.has_tokens()) *terms.mutable_ceiling() = most;
  return terms;
}

const v1::Policy::Queue* find_queue(const v1::Policy& policy, const std::string& name) {
  const v1::Policy::Queue* own = find_named(policy.queues(), name);
  return own != nullptr ? own : find_named(policy.queues(), every_queue);
}

bool joins(const v1::Policy& policy, const std::string& one, const std::string& other) {
  return std::ranges::count(contacts_under(policy, name_in_edges(one)), name_in_edges(other)) > 0;
}

std::vector<std::string> contacts_under(const v1::Policy& policy, const std::string& agent) {
  std::vector<std::string> all;
  for (const v1::Policy::Edge& edge : policy.edges()) {
    if (edge.one() == agent) all.push_back(edge.other());
    if (edge.other() == agent) all.push_back(edge.one());
  }
  return all;
}

}  // namespace stet::team
