#include "services/terminal/state_folder.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/protocol/connect.hpp"

namespace stet::terminal {
namespace {

constexpr const char* launch_file = "launch.json";
constexpr const char* env_file = "env";
constexpr const char* isolation_file = "isolation";

std::string name_for(std::string address) {
  constexpr std::size_t longest = 200;
  std::ranges::replace(address, '/', '@');
  return address.size() <= longest ? address : hex(sha256(address));
}

}  // namespace

state_folder::state_folder(home stet_home, const std::string& address)
    : home_(std::move(stet_home)), folder_(home_.agents() / name_for(address)) {}

std::string state_folder::session() const {
  // To tmux a dot names a pane.
  std::string name = folder_.filename();
  std::ranges::replace(name, '.', ',');
  return name;
}

bool state_folder::is_supervised() const {
  if (!os::exists(supervisor_pid())) return false;
  const auto lock = os::try_lock(supervisor_lock());
  return lock && !*lock;
}

status state_folder::save(const launch& spec) const {
  std::string variables;
  for (const auto& [name, content] : spec.env) variables += cat(name, "=", content, '\0');
  STET_TRY(os::write_file(folder_ / env_file, variables, 0600));
  STET_TRY(os::sync(folder_ / env_file));
  STET_TRY(os::write_durably(folder_ / isolation_file,
                             os::process_reaper::describe({}, {}, spec.apart)));
  return os::write_durably(
      folder_ / launch_file,
      to_json(value::map{
          {"address", spec.address},
          {"server", valid_utf8(spec.server)},
          {"like", valid_utf8(spec.like)},
          {"terminal", STET_TRY(parse_json(connect::encode(connect::json_type, spec.terminal)))}}));
}

result<launch> state_folder::load() const {
  const result<value> stored = parse_json(STET_TRY(os::read_file(folder_ / launch_file)));
  launch spec;
  if (!stored ||
      !connect::decode(connect::json_type, to_json((*stored)["terminal"]), spec.terminal) ||
      spec.terminal.command().empty())
    return fail(errc::data_loss, (folder_ / launch_file).native(),
                " is damaged; start the agent anew");
  spec.address = to_text((*stored)["address"]);
  spec.server = to_text((*stored)["server"]);
  spec.like = to_text((*stored)["like"]);
  if (!mail::role_in(spec.address).empty()) {
    const auto apart =
        os::process_reaper::isolation_in(os::read_or_empty(folder_ / isolation_file));
    if (!apart)
      return fail(errc::data_loss, (folder_ / isolation_file).native(),
                  " is damaged; its next task starts the role anew");
    spec.apart = *apart;
  }
  const std::string variables = STET_TRY(os::read_file(folder_ / env_file));
  for (const std::string_view each : split(variables, '\0')) {
    if (const std::size_t sign = each.find('='); sign != std::string_view::npos)
      spec.env.emplace(each.substr(0, sign), each.substr(sign + 1));
  }
  return spec;
}

bool state_folder::has_launch() const { return os::exists(folder_ / launch_file); }

void state_folder::forget_launch() const {
  best_effort(os::remove_tree(folder_ / launch_file));
  best_effort(os::remove_tree(folder_ / env_file));
}

void state_folder::remove_if_unused() const {
  const auto supervisor = os::try_lock(supervisor_lock());
  if (!supervisor || !*supervisor) return;
  const auto attempt = os::try_lock(attempt_lock());
  // Under its own name, whoever tries a lock meanwhile would make that file anew.
  const fs::path gone = home_.work() / ("gone-" + os::random_hex(6));
  if (attempt && *attempt && !has_launch() && os::rename(folder_, gone))
    best_effort(os::remove_tree(gone));
}

std::vector<state_folder> state_folder::all_in(const home& stet_home) {
  std::vector<state_folder> all;
  for (const std::string& name : os::list_or_empty(stet_home.agents())) {
    if (state_folder found(stet_home, name); found.has_launch()) all.push_back(std::move(found));
  }
  return all;
}

bool is_task_open(const fs::path& task) {
  return os::exists(task) && !os::exists(task / task_file::done) &&
         !os::exists(task / task_file::failed);
}

}  // namespace stet::terminal
