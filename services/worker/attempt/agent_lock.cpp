#include "services/worker/attempt/agent_lock.hpp"

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "os/system.hpp"

namespace stet::worker {

using namespace std::chrono_literals;

std::string terminal_agent(const settings& terms, const v1::Assignment& assignment) {
  const std::string& use = assignment.adapter().use();
  if (!assignment.attempt().team().empty()) return "";
  if (use == "terminal")
    return operations::address_of(assignment.attempt().run(), assignment.role());
  return use == "external" && assignment.brief().command().empty() ? terms.agent : "";
}

result<std::unique_ptr<seat>> seat::take(const std::string& address, const os::latch& stop,
                                         time_us deadline) {
  const terminal::berth place(STET_TRY(home::find()), address);
  do {
    STET_TRY(os::make_private_folder(place.folder()));
    // Whoever held it last may have removed the folder.
    if (auto lock = os::try_lock(place.seat_lock());
        lock && *lock && os::exists(place.seat_lock())) {
      std::unique_ptr<seat> taken(new seat(place, std::move(**lock)));
      taken->clear();
      return taken;
    }
  } while (os::uptime() < deadline && !stop.wait(50ms));
  return fail(errc::unavailable, "`", address,
              "` does one task at a time, and never had time for this one");
}

seat::~seat() {
  clear();
  lock_.close();
  place_.tidy();
}

void seat::clear() const {
  best_effort(os::remove_tree(place_.next_task()));
  if (terminal::is_in_hand(place_.task()) && place_.is_minded() &&
      os::write_file(place_.cut_off(), "")) {
    const time_us give_up = later(os::uptime(), 30s);
    while (os::exists(place_.cut_off()) && place_.is_minded() && os::uptime() < give_up)
      std::this_thread::sleep_for(10ms);
  }
  best_effort(os::remove_tree(place_.task()));
}

}  // namespace stet::worker
