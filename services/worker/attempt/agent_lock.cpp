#include "services/worker/attempt/agent_lock.hpp"

#include <thread>

#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "os/system.hpp"

namespace stet::worker {

std::string terminal_agent(const settings& config, const v1::Assignment& assignment) {
  const std::string& use = assignment.adapter().use();
  if (!assignment.attempt().team().empty()) return "";
  if (use == "terminal") return mail::address_of(assignment.attempt().run(), assignment.role());
  return use == "external" && assignment.brief().command().empty() ? config.agent : "";
}

void cut_off(const terminal::state_folder& state_dir) {
  if (!state_dir.is_supervised() || !os::write_file(state_dir.abort_request(), "")) return;
  const time_us give_up = later(os::uptime(), 30s);
  while (os::exists(state_dir.abort_request()) && state_dir.is_supervised() &&
         os::uptime() < give_up)
    std::this_thread::sleep_for(10ms);
}

result<std::unique_ptr<agent_lock>> agent_lock::take(const std::string& address,
                                                     const os::latch& stop, time_us deadline) {
  const terminal::state_folder state_dir(STET_TRY(home::find()), address);
  do {
    STET_TRY(os::make_private_folder(state_dir.folder()));
    // Whoever held it last may have removed the folder.
    if (auto lock = os::try_lock(state_dir.attempt_lock());
        lock && *lock && os::exists(state_dir.attempt_lock())) {
      std::unique_ptr<agent_lock> taken(new agent_lock(state_dir, std::move(**lock)));
      taken->clear();
      return taken;
    }
  } while (os::uptime() < deadline && !stop.wait(50ms));
  return fail(errc::unavailable, "`", address,
              "` does one task at a time, and never had time for this one");
}

agent_lock::~agent_lock() {
  clear();
  lock_.close();
  state_dir_.remove_if_unused();
}

void agent_lock::clear() const {
  best_effort(os::remove_tree(state_dir_.next_task()));
  if (terminal::is_task_open(state_dir_.task())) cut_off(state_dir_);
  best_effort(os::remove_tree(state_dir_.task()));
}

}  // namespace stet::worker
