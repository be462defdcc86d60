#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "stet/v1/teams.pb.h"

/// Who belongs to a team, and what each may do there.
namespace stet::team {

/// The team whose administrators are the server's, and whose workers are the common pool. It has no
/// runs.
inline const std::string of_the_server = "stet";
/// The team that a server's owner is in unless it names another.
inline const std::string by_default = "default";
inline const std::string every_queue = "*";

status check_name(std::string_view team);
status check_principal(std::string_view name);

/// Null if the list, which is sorted, has none of that name.
template <class Entries>
const typename Entries::value_type* find_named(const Entries& all, std::string_view name) {
  const auto found = std::partition_point(all.begin(), all.end(),
                                          [&](const auto& each) { return each.name() < name; });
  return found != all.end() && found->name() == name ? &*found : nullptr;
}

v1::Rights all_rights();
/// Adds `view`, `operate`, `approve`, `administer`, `amend` or `waive`, with what that implies.
status permit(v1::Rights& rights, std::string_view word);
std::vector<std::string> permissions_in(const v1::Rights& rights);

/// All that the policy gives these names: a principal's, and its groups'. Nothing if none is a
/// member.
std::optional<v1::Rights> rights_of(const v1::Policy& policy,
                                    const std::vector<std::string>& names);
std::optional<v1::Rights> rights_of(const v1::Policy& policy, const v1::Token& token);

/// Whether these rights are a worker's for the queue. `every_queue` asks whether they are for all.
bool serves(const v1::Rights& rights, const std::string& queue);
/// Whether these rights allow acting in that human role. With no role, whether they approve at all.
bool may_act_as(const v1::Rights& rights, const std::string& role);
/// The rights that an actor is recorded with. The owner's are not recorded, and are all of them.
const v1::Rights& rights_of(const v1::Actor& user);

/// The name by which a worker goes in the log, and the principal in one. The owner's have none.
std::string worker_name(const std::string& team, const std::string& principal,
                        const std::string& id);
std::string principal_of_worker(std::string_view name);
inline bool is_of_the_pool(std::string_view worker) { return worker.starts_with('+'); }

std::string id_of(const v1::Token& token);

inline constexpr std::size_t token_id_digits = 12;

/// Whether the policy still lets the sponsor start work, or carry out tasks. The caller must check
/// that its token is not revoked.
bool may_operate(const v1::Policy& policy, const v1::Sponsor& sponsor);
bool may_work(const v1::Policy& policy, const v1::Sponsor& sponsor);

}  // namespace stet::team
