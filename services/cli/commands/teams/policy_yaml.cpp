#include "services/cli/commands/teams/policy_yaml.hpp"

#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"
#include "core/workflow/model.hpp"

namespace stet::cli {
namespace {

std::string yaml_scalar(const std::string& text) {
  return workflow::is_name(text) && !parse_json(text) ? text : to_json(text);
}

template <class Texts>
std::string yaml_list(const Texts& texts) {
  std::vector<std::string> each(texts.size());
  std::ranges::transform(texts, each.begin(), yaml_scalar);
  return cat("[", join(each), "]");
}

std::string member_as_yaml(v1::Rights rights) {
  rights.clear_amends();
  rights.clear_waives();
  std::string may = yaml_list(team::permissions_in(rights));
  if (rights.roles().empty() && rights.queues().empty()) return may;
  return cat("{may: ", may, rights.roles().empty() ? "" : ", roles: " + yaml_list(rights.roles()),
             rights.queues().empty() ? "" : ", queues: " + yaml_list(rights.queues()), "}");
}

/// Nothing where it is the default: all who approve.
std::string holders_as_yaml(const v1::Policy& policy, const char* key,
                            bool (v1::Rights::*holds)() const) {
  std::vector<std::string> names;
  bool is_default = true;
  for (const v1::Policy::Member& each : policy.members()) {
    if ((each.rights().*holds)()) names.push_back(each.name());
    is_default = is_default && (each.rights().*holds)() == each.rights().approves();
  }
  return is_default ? "" : cat(key, ": ", yaml_list(names), "\n");
}

std::string ceiling_as_yaml(const v1::Ceiling& most) {
  std::vector<std::string> parts;
  if (most.has_usd()) parts.push_back("usd: " + to_json(most.usd()));
  if (most.has_tokens()) parts.push_back(cat("tokens: ", most.tokens()));
  return cat("{", join(parts), "}");
}

std::string rate_as_yaml(double per_second) {
  for (const auto& [unit, seconds] : {std::pair{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}}) {
    const double count = per_second * seconds;
    if (count > 0.5 && std::abs(count - std::round(count)) < 1e-9)
      return cat(std::llround(count), "/", unit);
  }
  return "1/" + format_duration(std::chrono::milliseconds(std::llround(1000 / per_second)));
}

std::string queue_as_yaml(const v1::Policy::Queue& queue) {
  std::vector<std::string> parts;
  if (queue.concurrency() != 0) parts.push_back(cat("concurrency: ", queue.concurrency()));
  if (queue.starts_per_second() != 0)
    parts.push_back("rate: " + rate_as_yaml(queue.starts_per_second()));
  if (queue.share() != 0) parts.push_back(cat("share: ", queue.share()));
  return cat("{", join(parts), "}");
}

}  // namespace

std::string policy_as_yaml(const std::string& team, const v1::Policy& policy) {
  std::string text = cat("team: ", team, "\n", policy.members().empty() ? "" : "members:\n");
  for (const v1::Policy::Member& each : policy.members())
    text += cat("  ", yaml_scalar(each.name()), ": ", member_as_yaml(each.rights()), "\n");
  text += holders_as_yaml(policy, "amend", &v1::Rights::amends);
  text += holders_as_yaml(policy, "waive", &v1::Rights::waives);
  if (!policy.contracts().empty()) text += "contracts:\n";
  for (const v1::Policy::Contract& each : policy.contracts())
    text += cat("  - ", each.json(), "  # ", each.name(), "\n");
  if (!policy.tasks().empty()) text += "tasks:\n";
  for (const v1::Policy::Task& each : policy.tasks())
    text += cat("  ", yaml_scalar(each.name()), ": ", each.json(), "\n");
  if (!policy.effects().empty()) text += cat("effects: ", yaml_list(policy.effects()), "\n");
  if (policy.has_secrets()) text += cat("secrets: ", yaml_list(policy.secrets().names()), "\n");
  if (!policy.queues().empty()) text += "queues:\n";
  for (const v1::Policy::Queue& each : policy.queues())
    text += cat("  ", yaml_scalar(each.name()), ": ", queue_as_yaml(each), "\n");
  if (policy.has_run_ceiling() || policy.has_month_ceiling()) text += "spend:\n";
  if (policy.has_run_ceiling()) text += cat("  run: ", ceiling_as_yaml(policy.run_ceiling()), "\n");
  if (policy.has_month_ceiling())
    text += cat("  month: ", ceiling_as_yaml(policy.month_ceiling()), "\n");
  if (policy.sets_edges()) text += policy.edges().empty() ? "talk: []\n" : "talk:\n";
  for (const v1::Policy::Edge& each : policy.edges())
    text += cat("  - ", yaml_list(std::array{each.one(), each.other()}), "\n");
  if (policy.retention_ms() != 0)
    text +=
        cat("retention: ", format_duration(std::chrono::milliseconds(policy.retention_ms())), "\n");
  return policy.keeps_private() ? text + "private: true\n" : text;
}

}  // namespace stet::cli
