#include "core/mail/address.hpp"
#include "core/team/policy.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::team {
namespace {

using workflow::document_reader;
using workflow::field;
using workflow::node;
using workflow::section;

template <class Entries>
void sort_by_name(Entries& all) {
  std::sort(all.pointer_begin(), all.pointer_end(),
            [](const auto* left, const auto* right) { return left->name() < right->name(); });
}

class policy_reader {
 public:
  policy_reader(const workflow::parsed_file& file, std::vector<workflow::problem>& problems)
      : in_(unused_, file, problems) {}

  v1::Policy read(const std::string& team) && {
    const node& document = *in_.files.document;
    if (!in_.expect(document.is_map(), document, "a policy, which starts with `team: NAME`"))
      return {};
    const node own = workflow::without_extensions(document);
    const section top(in_, own, "a policy",
                      {"team", "members", "amend", "waive", "contracts", "tasks", "effects",
                       "secrets", "queues", "spend", "talk", "webhooks", "retention", "private"});
    if (const node* name = top.need("team", team.empty() ? "web" : team);
        name != nullptr && !team.empty() && in_.text(name) != team)
      in_.complain(name->at, "this is the policy of `", clip(name->text, 80),
                   "`, and the call is for the team `", team, "`; use a token of that team");
    read_members(top["members"]);
    grant(top["amend"], &v1::Rights::set_amends);
    grant(top["waive"], &v1::Rights::set_waives);
    for (const node* each : workflow::items_of(top["contracts"])) read_contract(*each);
    read_tasks(top["tasks"]);
    read_names(top["effects"], "class of effect", *made_.mutable_effects());
    if (top["secrets"] != nullptr)
      read_names(top["secrets"], "secret", *made_.mutable_secrets()->mutable_names());
    read_queues(top["queues"]);
    read_spend(top["spend"]);
    read_talk(top["talk"]);
    read_webhooks(top["webhooks"]);
    const std::optional<duration> kept = in_.length(top["retention"]);
    if (kept && in_.expect(*kept >= std::chrono::milliseconds(100), *top["retention"],
                           "a time to keep runs for, such as 90d"))
      made_.set_retention_ms(*kept / std::chrono::milliseconds(1));
    made_.set_keeps_private(in_.flag(top["private"]));
    return std::move(made_);
  }

 private:
  void check(const node& written, const status& holds) {
    if (!holds) in_.complain(written.at, holds.failure().message);
  }

  void read_names(const node* written, std::string_view noun,
                  google::protobuf::RepeatedPtrField<std::string>& names) {
    for (const node* each : workflow::items_of(written)) {
      if (noun != "queue" || each->text != every_queue) in_.check_name(*each, noun);
      *names.Add() = each->text;
    }
  }

  void read_permissions(const node* written, v1::Rights& rights) {
    for (const node* each : workflow::items_of(written)) {
      if (in_.refers(*each, "permission", {"view", "operate", "approve", "administer"}))
        check(*each, permit(rights, each->text));
    }
  }

  void read_members(const node* written) {
    for (const auto& [name, content] :
         in_.entries(written, "a map of names to permissions, such as `ada: [administer]`")) {
      check(*name, check_principal(name->text));
      if (name->text.starts_with("group:") && std::ranges::count(name->text, ':') < 2)
        in_.complain(name->at, "a group is named with its issuer, as in `group:corp:support`");
      v1::Policy::Member& member = *made_.add_members();
      member.set_name(name->text);
      v1::Rights& rights = *member.mutable_rights();
      if (content->is_map()) {
        const section keys(in_, *content, "a member", {"may", "roles", "queues"});
        read_permissions(keys["may"], rights);
        read_names(keys["roles"], "role", *rights.mutable_roles());
        read_names(keys["queues"], "queue", *rights.mutable_queues());
        if (keys["roles"] != nullptr && (!rights.approves() || rights.roles().empty()))
          in_.complain(
              keys.place_of("roles"),
              "`roles` names some of the human roles that `approve` gives; add both, or remove it");
      } else {
        read_permissions(content.get(), rights);
      }
    }
    sort_by_name(*made_.mutable_members());
  }

  /// By default those who approve have it.
  void grant(const node* written, void (v1::Rights::*set)(bool)) {
    std::vector<std::string> members;
    for (const v1::Policy::Member& each : made_.members()) members.push_back(each.name());
    std::map<std::string, const node*> named;
    for (const node* each : workflow::items_of(written)) {
      if (in_.refers(*each, "member", members)) named[each->text] = each;
    }
    for (v1::Policy::Member& each : *made_.mutable_members()) {
      const auto found = named.find(each.name());
      if (found != named.end() && !each.rights().approves())
        in_.complain(found->second->at, "that is done in a human role; give `", each.name(),
                     "` the permission `approve`");
      (each.mutable_rights()->*set)(written == nullptr ? each.rights().approves()
                                                       : found != named.end());
    }
  }

  /// The rest of it can be checked only as a part of some workflow.
  void read_contract(const node& written) {
    const node* terms = &written;
    if (written.is_scalar()) {
      const result<workflow::node_ptr> document = in_.files.document_of(written.text);
      if (!document) in_.complain(written.at, document.failure().message);
      if (!document || !*document) return;
      terms = document->get();
    }
    const node own = workflow::without_extensions(*terms);
    const section keys = workflow::contract_keys(in_, own);
    in_.globs(keys["protect"]);
    in_.named(keys["evidence"], "piece of evidence");
    for (const field& claim : in_.named(keys["claims"], "claim")) {
      const node* condition = claim.content.get();
      if (condition->is_map())
        condition = workflow::claim_keys(in_, *condition).need("that", "evidence.unit.failed == 0");
      in_.condition(condition);
    }
    v1::Policy::Contract& made = *made_.add_contracts();
    made.set_name(written.is_scalar() ? written.text
                                      : cat("the contract on its line ", written.at.line));
    made.set_json(to_json(terms->data));
  }

  void read_tasks(const node* written) {
    for (const auto& [name, content] : in_.named(written, "task")) {
      const section keys(in_, *content, "a fixed task",
                         {"run", "env", "input", "gets", "if", "for_each", "queue", "setup"});
      keys.need("run", "make lint");
      in_.text(keys["queue"]);
      in_.text(keys["setup"]);
      v1::Policy::Task& made = *made_.add_tasks();
      made.set_name(name->text);
      made.set_json(to_json(content->data));
    }
    sort_by_name(*made_.mutable_tasks());
  }

  void read_rate(const node* written, v1::Policy::Queue& queue) {
    if (written == nullptr) return;
    const auto parts = split(written->text, '/');
    const double count = number_in<double>(trim(parts.front())).value_or(0);
    const std::string_view unit = trim(parts.back());
    const duration period =
        parse_duration(unit).value_or(parse_duration(cat("1", unit)).value_or(duration()));
    if (in_.expect(parts.size() == 2 && count >= 1 && count <= 1e9 && period > duration(), *written,
                   "a rate such as 5/s, 100/m or 1/10m"))
      queue.set_starts_per_second(count / std::chrono::duration<double>(period).count());
  }

  void read_queues(const node* written) {
    if (written != nullptr && written->is_map() && written->fields.empty())
      in_.complain(written->at, "this would allow no queue; list some, or remove it");
    for (const auto& [name, content] :
         in_.entries(written, "a map of queues, such as `coder: {concurrency: 10}`")) {
      if (name->text != every_queue) in_.check_name(*name, "queue");
      const section keys(in_, *content, "a queue", {"concurrency", "rate", "share"});
      v1::Policy::Queue& queue = *made_.add_queues();
      queue.set_name(name->text);
      queue.set_concurrency(in_.count(keys["concurrency"]).value_or(0));
      read_rate(keys["rate"], queue);
      queue.set_share(std::min<std::uint64_t>(in_.count(keys["share"]).value_or(0), UINT32_MAX));
    }
    sort_by_name(*made_.mutable_queues());
  }

  v1::Ceiling read_ceiling(const node& written) {
    const workflow::budget most =
        workflow::read_budget(in_, section(in_, written, "a ceiling", {"usd", "tokens"}));
    v1::Ceiling made;
    if (most.usd) made.set_usd(*most.usd);
    if (most.tokens) made.set_tokens(*most.tokens);
    return made;
  }

  void read_spend(const node* written) {
    if (written == nullptr) return;
    const section keys(in_, *written, "`spend`", {"run", "month"});
    if (keys["run"] != nullptr) *made_.mutable_run_ceiling() = read_ceiling(*keys["run"]);
    if (keys["month"] != nullptr) *made_.mutable_month_ceiling() = read_ceiling(*keys["month"]);
  }

  void read_talk(const node* written) {
    made_.set_sets_edges(written != nullptr);
    for (const node* pair : workflow::items_of(written)) {
      if (!in_.expect(pair->is_list() && pair->items.size() == 2, *pair,
                      "a pair, such as `[alice, bob]` or `[alice, '*/coder']`"))
        continue;
      for (const workflow::node_ptr& end : pair->items) {
        if (!end->text.starts_with("*/") || !workflow::is_name(end->text.substr(2)))
          check(*end, mail::check_agent_name(end->text));
      }
      v1::Policy::Edge& edge = *made_.add_edges();
      edge.set_one(pair->items[0]->text);
      edge.set_other(pair->items[1]->text);
      if (edge.one().starts_with('*') && edge.other().starts_with('*'))
        in_.complain(pair->at, "an edge between two roles belongs in their workflow's `talk`");
    }
  }

  void read_webhooks(const node* written) {
    constexpr std::size_t most = 16;
    const std::span<const field> all = in_.named(written, "webhook");
    if (all.size() > most) in_.complain(written->at, "a team has at most ", most, " webhooks");
    for (const auto& [name, content] : all) {
      in_.expect(content->text.starts_with("https://") || content->text.starts_with("http://"),
                 *content, "a URL, such as https://hooks.example.com/stet");
      v1::Policy::Webhook& hook = *made_.add_webhooks();
      hook.set_name(name->text);
      hook.set_url(content->text);
    }
    sort_by_name(*made_.mutable_webhooks());
  }

  workflow::model unused_;
  document_reader in_;
  v1::Policy made_;
};

}  // namespace

v1::Policy read_policy(const workflow::parsed_file& file, const std::string& team,
                       std::vector<workflow::problem>& problems) {
  return policy_reader(file, problems).read(team);
}

}  // namespace stet::team
