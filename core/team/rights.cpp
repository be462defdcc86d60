#include "core/team/rights.hpp"

#include "base/text.hpp"

namespace stet::team {
namespace {

struct permission {
  const char* word;
  bool (v1::Rights::*has)() const;
  void (v1::Rights::*set)(bool);
};

constexpr std::array<permission, 6> permissions = {
    {{"view", &v1::Rights::views, &v1::Rights::set_views},
     {"operate", &v1::Rights::operates, &v1::Rights::set_operates},
     {"approve", &v1::Rights::approves, &v1::Rights::set_approves},
     {"administer", &v1::Rights::administers, &v1::Rights::set_administers},
     {"amend", &v1::Rights::amends, &v1::Rights::set_amends},
     {"waive", &v1::Rights::waives, &v1::Rights::set_waives}}};

void add_rights(v1::Rights& granted, const v1::Rights& more) {
  const auto has_every_role = [](const v1::Rights& rights) {
    return rights.approves() && rights.roles().empty();
  };
  const bool is_unconfined = has_every_role(granted) || has_every_role(more);
  granted.MergeFrom(more);
  if (is_unconfined) granted.clear_roles();
}

}  // namespace

status check_name(std::string_view team) {
  if (!team.empty() && team.size() <= 63 && !team.starts_with('-') &&
      team.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos)
    return {};
  return invalid("`", plain_line(clip(team, 80)),
                 "` cannot be a team's name; use 1 to 63 small letters, digits or `-`");
}

status check_principal(std::string_view name) {
  if (name == "local" || name.starts_with("schedule:"))
    return invalid(
        "`", plain_line(clip(name, 80)),
        "` is what the log calls the server's owner, or a schedule; choose another name");
  if (!name.empty() && name.size() <= 256 && !name.starts_with('+') && plain_line(name) == name &&
      trim(name) == name)
    return {};
  return invalid(
      "`", plain_line(clip(name, 80)),
      "` cannot name a principal; use one line of at most 256 bytes that does not start with `+`");
}

v1::Rights all_rights() {
  v1::Rights all;
  for (const permission& each : permissions) (all.*each.set)(true);
  all.add_queues(every_queue);
  return all;
}

status permit(v1::Rights& rights, std::string_view word) {
  const auto* const found = std::ranges::find(
      permissions, word, [](const permission& each) { return std::string_view(each.word); });
  if (found == permissions.end())
    return invalid("there is no permission `", plain_line(clip(word, 80)), "`",
                   suggest(word, permissions_in(all_rights())));
  (rights.*found->set)(true);
  rights.set_views(true);
  if (rights.administers()) rights.set_operates(true);
  if (rights.administers()) rights.set_approves(true);
  return {};
}

std::vector<std::string> permissions_in(const v1::Rights& rights) {
  std::vector<std::string> words;
  for (const permission& each : permissions) {
    if ((rights.*each.has)()) words.emplace_back(each.word);
  }
  return words;
}

std::optional<v1::Rights> rights_of(const v1::Policy& policy,
                                    const std::vector<std::string>& names) {
  std::optional<v1::Rights> sum;
  for (const std::string& name : names) {
    if (const v1::Policy::Member* member = find_named(policy.members(), name))
      add_rights(sum ? *sum : sum.emplace(), member->rights());
  }
  return sum;
}

std::optional<v1::Rights> rights_of(const v1::Policy& policy, const v1::Token& token) {
  const v1::Rights& scope = token.scope();
  // A worker's token stands by itself.
  if (token.has_scope() && !scope.views()) return scope;
  std::optional<v1::Rights> own = rights_of(policy, {token.principal()});
  if (!own || !token.has_scope()) return own;
  for (const permission& each : permissions)
    ((*own).*each.set)(((*own).*each.has)() && (scope.*each.has)());
  *own->mutable_queues() = scope.queues();
  return own;
}

bool may_operate(const v1::Policy& policy, const v1::Sponsor& sponsor) {
  const auto own = rights_of(policy, std::vector(sponsor.names().begin(), sponsor.names().end()));
  return sponsor.names().empty() || (own && own->operates());
}

bool may_work(const v1::Policy& policy, const v1::Sponsor& sponsor) {
  const auto own = rights_of(policy, std::vector(sponsor.names().begin(), sponsor.names().end()));
  return may_operate(policy, sponsor) || (own && !own->queues().empty());
}

bool serves(const v1::Rights& rights, const std::string& queue) {
  return std::ranges::any_of(
      rights.queues(), [&](const std::string& own) { return own == queue || own == every_queue; });
}

bool may_act_as(const v1::Rights& rights, const std::string& role) {
  return rights.approves() &&
         (role.empty() || rights.roles().empty() || std::ranges::count(rights.roles(), role) > 0);
}

const v1::Rights& rights_of(const v1::Actor& user) {
  static const v1::Rights owners = all_rights();
  return user.has_rights() ? user.rights() : owners;
}

std::string worker_name(const std::string& team, const std::string& principal,
                        const std::string& id) {
  return principal.empty() ? id : cat(team == of_the_server ? "+" : "", principal, "/", id);
}

std::string principal_of_worker(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  return std::string(name.substr(0, slash == std::string_view::npos ? 0 : slash));
}

std::string id_of(const v1::Token& token) { return token.hash().substr(0, token_id_digits); }

}  // namespace stet::team
