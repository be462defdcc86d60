#include "services/worker/work_folder.hpp"

#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "core/run/tasks/capabilities.hpp"
#include "core/workflow/model.hpp"
#include "os/process_reaper.hpp"
#include "os/system.hpp"

namespace stet::worker {
namespace {

std::string digest_of_environment(os::environment env) {
  for (const char* name : {"_", "OLDPWD", "PWD", "SHLVL"}) env.erase(name);
  return digest_of(os::process_reaper::describe(env, {}));
}

}  // namespace

work_folder::work_folder(fs::path folder, settings config, os::descriptor lock)
    : folder_(std::move(folder)),
      config_(std::move(config)),
      environment_digest_(digest_of_environment(config_.env)),
      lock_(std::move(lock)),
      spares_(shares_spares() ? server().local()->spares() : folder_ / "checkouts/spare",
              shares_spares() ? server().local()->checkouts() : folder_ / "reused/checkouts") {}

work_folder::~work_folder() {
  if (!shares_spares()) {
    spares_.clear();
    return;
  }
  // Each is a scan of its files, for which the user waits.
  std::vector<std::jthread> helpers;
  for (const idle_checkout& each : idle_)
    helpers.emplace_back([&] { best_effort(each.checkout->put_away(spares_)); });
}

result<std::unique_ptr<work_folder>> work_folder::acquire(const fs::path& folder, settings config) {
  STET_TRY(os::make_private_folder(folder));
  std::optional<os::descriptor> lock = STET_TRY(os::try_lock(folder / "lock"));
  if (!lock) return nullptr;
  std::unique_ptr<work_folder> made(new work_folder(folder, std::move(config), std::move(*lock)));
  STET_TRY(made->prepare());
  return made;
}

bool work_folder::is_held_by(const fs::path& parent, const std::string& id) {
  for (const std::string& name : os::list_or_empty(parent)) {
    const result<std::string> owner = os::read_file(parent / name / "id");
    if (!owner || *owner != id) continue;
    const result<std::optional<os::descriptor>> taken = os::try_lock(parent / name / "lock");
    return taken && !taken->has_value();
  }
  return false;
}

status work_folder::prepare() {
  // A successor keeps the id, and with it the right to deliver and to end the earlier attempts.
  const fs::path id_file = folder_ / "id";
  if (!workflow::is_name(os::read_or_empty(id_file)))
    STET_TRY(os::write_durably(id_file, os::random_hex(6)));
  config_.serves.set_id(STET_TRY(os::read_file(id_file)));
  config_.serves.add_offers(run::hiding_capability);

  // Their keepers would still hold the lock, so nobody is left to end these.
  for (const std::string& name : os::list_or_empty(attempts()))
    os::kill_all_with("STET_FILES", attempts() / name / "files");
  fit_slots_to_open_files();
  STET_TRY(os::remove_tree(folder_ / "checkouts"));
  spares_.remove_abandoned();
  STET_TRY(os::remove_tree(bin()));
  STET_TRY(os::make_folders(bin()));
  if (::symlink(os::own_path().c_str(), (bin() / "stet").c_str()) != 0)
    return os::system_error("write", bin());
  return os::make_folders(attempts());
}

void work_folder::fit_slots_to_open_files() {
  constexpr std::uint64_t for_the_worker = 64;
  constexpr std::uint64_t for_a_slot = 18;
  const std::uint64_t wanted = for_the_worker + for_a_slot * config_.slots;
  const std::uint64_t allowed = os::allow_open_files(wanted);
  if (allowed >= wanted) return;
  config_.slots =
      std::max<std::uint64_t>((allowed - std::min(allowed, for_the_worker)) / for_a_slot, 1);
  config_.warn(cat("this worker may have ", allowed, " files open, and so uses ",
                   counted(config_.slots, "slot"), "; for all, set `ulimit -n ", wanted, "`"));
}

status work_folder::check_room() const {
  constexpr std::uint64_t as_good_as_full = 256 * kib;
  if (os::room_in(folder_) >= as_good_as_full) return {};
  spares_.clear();
  return os::system_error("write", folder_, ENOSPC);
}

void work_folder::note_lack_of_room() {
  spares_.clear();
  decltype(idle_) unused;  // They are removed once the lock is free.
  const std::lock_guard lock(mutex_);
  unused.swap(idle_);
  const time_us now = os::uptime();
  if (now < backoff_until_) return;
  // Only another try can tell whether there is room for a task, so the tries get rarer.
  backoff_ = now > later(backoff_until_, 10min) ? 2s : std::min<duration>(2 * backoff_ + 2s, 30s);
  backoff_until_ = later(now, backoff_);
}

bool work_folder::has_room_for_more() {
  const bool is_full = !check_room();
  decltype(idle_) unused;
  const std::lock_guard lock(mutex_);
  if (is_full) unused.swap(idle_);
  const bool has_room = !is_full && os::uptime() >= backoff_until_;
  if (std::exchange(had_room_, has_room) && !has_room)
    config_.warn(cat("the disk of ", plain_line(folder_.native()),
                     " is full, so this worker claims no task for now; free some space"));
  return has_room;
}

client::client::persistence work_folder::persistence() const {
  return client::client::until(closing_, [this](const error& reason) {
    // Whoever watches a run meets the same trouble as its own worker, and says so.
    if (config_.serves.run().empty()) config_.warn(reason.message + "; still trying");
  });
}

std::unique_ptr<workspace::checkout> work_folder::borrow_checkout(const std::string& owner,
                                                                  const v1::Assignment& assignment,
                                                                  const client::endpoint& server,
                                                                  const fs::path& lent) {
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(idle_, owner, &idle_checkout::owner);
      found != idle_.end()) {
    std::unique_ptr<workspace::checkout> reused = std::move(found->checkout);
    idle_.erase(found);
    return reused;
  }
  const fs::path folder = lent.empty() ? folder_ / "checkouts" / cat(++made_) : lent;
  lock.unlock();
  const v1::Source& source = assignment.checkout().source();
  // The length of a commit's id tells which hash an index has. Editors have spares of their own,
  // whose files need no new times.
  const std::string key =
      cat(server.caller().team, " ", source.commit().size(),
          assignment.checkout().edits() ? " edits " : " looks ", source.folder());
  if (lent.empty() && !source.folder().empty()) {
    if (result<workspace::spare_store::lease> spare = spares_.take(key)) {
      auto made = std::make_unique<workspace::checkout>(spare->folder, server, persistence());
      made->take_spare(*std::move(spare), key, assignment.subject());
      return made;
    }
  }
  return std::make_unique<workspace::checkout>(folder, server, persistence(), !lent.empty());
}

void work_folder::return_checkout(const std::string& owner,
                                  std::unique_ptr<workspace::checkout> used) {
  std::unique_lock lock(mutex_);
  idle_.push_front({owner, std::move(used), later(os::uptime(), 10min)});
  if (idle_.size() <= config_.slots + 8) return;
  const idle_checkout oldest = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  best_effort(oldest.checkout->put_away(spares_));
}

void work_folder::expire_checkouts(duration within) {
  const std::lock_guard lock(mutex_);
  for (idle_checkout& each : idle_)
    each.expiry = std::min(each.expiry, later(os::uptime(), within));
}

void work_folder::put_away_expired() {
  std::unique_lock lock(mutex_);
  // An agent lives in a lent one.
  const auto found = std::ranges::find_if(idle_, [](const idle_checkout& each) {
    return each.expiry < os::uptime() && !each.checkout->is_lent();
  });
  if (found == idle_.end()) return;
  const idle_checkout expired = std::move(*found);
  idle_.erase(found);
  lock.unlock();
  best_effort(expired.checkout->put_away(spares_));
}

}  // namespace stet::worker
