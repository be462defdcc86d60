#include "services/terminal/state_folder.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/protocol/connect.hpp"

namespace stet::terminal {
namespace {

constexpr const char* launch_file = "launch.json";
constexpr const char* env_file = "env";

std::string name_for(std::string address) {
  constexpr std::size_t longest = 200;
  std::ranges::replace(address, '/', '@');
  return address.size() <= longest ? address : hex(sha256(address));
}

}  // namespace

berth::berth(home at, const std::string& address)
    : home_(std::move(at)), folder_(home_.agents() / name_for(address)) {}

std::string berth::session() const {
  // To tmux a dot names a pane.
  std::string name = folder_.filename();
  std::ranges::replace(name, '.', ',');
  return name;
}

bool berth::is_minded() const {
  if (!os::exists(minder_pid())) return false;
  const auto lock = os::try_lock(minder_lock());
  return lock && !*lock;
}

status berth::save(const launch& how) const {
  std::string variables;
  for (const auto& [name, content] : how.env) variables += cat(name, "=", content, '\0');
  STET_TRY(os::write_file(folder_ / env_file, variables, 0600));
  STET_TRY(os::sync(folder_ / env_file));
  return os::write_durably(
      folder_ / launch_file,
      to_json(value::map{
          {"address", how.address},
          {"server", valid_utf8(how.server)},
          {"like", valid_utf8(how.like)},
          {"terminal", STET_TRY(parse_json(connect::encode(connect::json_type, how.terminal)))}}));
}

result<launch> berth::load() const {
  const result<value> stored = parse_json(STET_TRY(os::read_file(folder_ / launch_file)));
  launch how;
  if (!stored ||
      !connect::decode(connect::json_type, to_json((*stored)["terminal"]), how.terminal) ||
      how.terminal.command().empty())
    return fail(errc::data_loss, (folder_ / launch_file).native(),
                " is damaged; start the agent anew");
  how.address = to_text((*stored)["address"]);
  how.server = to_text((*stored)["server"]);
  how.like = to_text((*stored)["like"]);
  const std::string variables = STET_TRY(os::read_file(folder_ / env_file));
  for (const std::string_view each : split(variables, '\0')) {
    if (const std::size_t sign = each.find('='); sign != std::string_view::npos)
      how.env.emplace(each.substr(0, sign), each.substr(sign + 1));
  }
  return how;
}

bool berth::has_launch() const { return os::exists(folder_ / launch_file); }

void berth::forget_launch() const {
  best_effort(os::remove_tree(folder_ / launch_file));
  best_effort(os::remove_tree(folder_ / env_file));
}

void berth::tidy() const {
  const auto minder = os::try_lock(minder_lock());
  if (!minder || !*minder) return;
  const auto seat = os::try_lock(seat_lock());
  // Under its own name, whoever tries a lock meanwhile would make that file anew.
  const fs::path gone = home_.work() / ("gone-" + os::random_hex(6));
  if (seat && *seat && !has_launch() && os::rename(folder_, gone))
    best_effort(os::remove_tree(gone));
}

std::vector<berth> berth::all_in(const home& at) {
  std::vector<berth> all;
  const auto names = os::list_folder(at.agents());
  for (const std::string& name : names ? *names : std::vector<std::string>()) {
    if (berth found(at, name); found.has_launch()) all.push_back(std::move(found));
  }
  return all;
}

bool is_in_hand(const fs::path& task) {
  return os::exists(task) && !os::exists(task / task_file::done) &&
         !os::exists(task / task_file::failed);
}

}  // namespace stet::terminal
