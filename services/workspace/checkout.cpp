#include "services/workspace/checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <bit>
#include <thread>

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::workspace {

checkout::checkout(fs::path folder, const client::endpoint& server,
                   client::client::persistence retries, bool is_lent)
    : folder_(std::move(folder)),
      root_(folder_ / "workspace"),
      own_(is_lent ? folder_ / os::random_hex(6) : folder_),
      api_(server, std::move(retries)),
      trees_(client::remote_trees(api_)),
      history_(own_ / "history", root_, folder_ / "sources"),
      layers_(own_ / "layers") {}

checkout::~checkout() { best_effort(os::remove_tree(own_)); }

status checkout::prepare(const std::string& subject, const v1::Checkout& plan, source_access access,
                         const std::string& recipe) {
  if (has_spare_products_ && recipe != setup_origin_.recipe) drop_setup_products();
  changed_by_setup_.clear();
  mounted_.clear();
  // Evidence, edits and kept files must not rest on a watch, which can miss a change.
  const bool is_plain =
      !plan.edits() && !plan.witnessed() && plan.hidden_trees().empty() && plan.keep().empty();
  const std::string order =
      cat(subject, " ", access.is_covered ? "covered " : "", plan.SerializeAsString());
  repeats_ = is_plain && order == last_order_ ? repeats_ + 1 : 0;
  last_order_ = order;
  if (repeats_ > 0 && watch_ && !watch_->has_seen_change()) return layers_.drop_those_of_task();
  watch_.reset();
  STET_TRY(restore(subject, plan, access));
  // A watch costs about what a scan does, so commands that do write get one ever more rarely.
  if (std::has_single_bit(repeats_)) watch_ = os::change_watch::start(root_);
  return {};
}

status checkout::restore(const std::string& subject, const v1::Checkout& plan,
                         source_access access) {
  const bool builds_on = !plan.builds_on().empty() && plan.builds_on() == asked_for_;
  if (builds_on) {
    if (!has_builds_) products_without_builds_ = setup_products_;
    std::erase_if(setup_products_,
                  [&](const auto& each) { return stamp_of(root_ / each.first).mode == 0; });
    STET_TRY(keep_builds("", false));
  }
  if (!builds_on) drop_builds();
  has_builds_ = builds_on;
  asked_for_ = subject;
  keeps_cargo_cache_ = std::ranges::count(plan.formats(), "cargo-test") > 0;
  // Cargo misses some changes to a crate's inputs, so only the dependencies' builds may last.
  if (keeps_cargo_cache_ && !builds_on) build_key_ = os::random_hex(6);
  if (!plan.hidden_trees().empty()) spare_key_.clear();
  std::string tree = subject;
  for (const std::string& hidden : plan.hidden_trees())
    tree = STET_TRY(trees_.patch(tree, STET_TRY(trees_.diff(std::string(empty_digest), hidden))));
  trees_.take_new_folders();
  STET_TRY(retarget(tree, plan.witnessed() && !builds_on));
  const auto is_damaged = [&](const auto& product) {
    return !is_unchanged(root_ / product.first, product.second);
  };
  if (std::ranges::any_of(setup_products_, is_damaged)) drop_setup_products();
  // To run over another run's products would let that run's work into this one's evidence.
  if (std::exchange(has_spare_products_, false) && needs_setup()) drop_setup_products();
  if (setup_products_.empty() && set_up_for_.empty()) {
    STET_TRY(layers_.drop_those_of_setup());
    linked_.clear();
  }
  if (!builds_on) STET_TRY(layers_.drop_those_of_task());

  if (!stamp_of(root_).is_folder()) STET_TRY(os::remove_tree(root_));
  STET_TRY(os::make_folders(root_));
  ::chmod(root_.c_str(), 0755);
  std::unordered_set<const known_file*> intact;
  STET_TRY(remove_strays("", intact));
  if (has_old_times_ && (plan.witnessed() || !plan.edits())) STET_TRY(renew_times(intact));

  std::vector<subject::change> lacking;
  for (const auto& [path, file] : files_) {
    if (!intact.contains(&file)) lacking.push_back({.path = path, .after = file.entry});
  }
  const status fetched = client::download(api_, root_, lacking);
  if (!fetched && api_.server().local() != nullptr && !plan.source().folder().empty())
    best_effort(client::store_again(api_, plan.source().folder(), lacking));
  STET_TRY(status(fetched));
  for (const subject::change& written : lacking) {
    files_[written.path].seen = stamp_of(root_ / written.path);
    history_.touch(written.path);
  }
  if (plan.source().repository()) STET_TRY(history_.install(plan, subject_, files_, access));
  return await_next_tick();
}

/// Build tools trust a product that is newer than its source, and one outside the checkout may have
/// been built from other files since a spare's were written.
status checkout::renew_times(const std::unordered_set<const known_file*>& intact) {
  const os::descriptor folder = STET_TRY(os::open(root_, O_PATH | O_DIRECTORY));
  for (auto& [path, file] : files_) {
    if (!intact.contains(&file)) continue;
    if (::utimensat(folder.get(), path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW) != 0)
      return os::system_error("write", root_ / path);
    file.seen = stamp_in(folder.get(), path);
  }
  has_old_times_ = false;
  return {};
}

status checkout::retarget(const std::string& subject, bool witnessed) {
  for (const subject::change& each : STET_TRY(trees_.diff(subject_, subject))) {
    history_.touch(each.path);
    if (!each.after) {
      files_.erase(each.path);
      // What `setup` built from the file could otherwise stand in for it, and pass the tests.
      if (witnessed && (!setup_inputs_ || setup_inputs_->has(each.path))) drop_setup_products();
      continue;
    }
    files_[each.path] = {*each.after};
    if (setup_products_.contains(each.path)) drop_setup_products();
  }
  subject_ = subject;
  return {};
}

bool checkout::is_kept(const folder_item& item) const {
  const auto product = setup_products_.find(item.path);
  if (keeps_cargo_cache_ && leads_to_cargo_cache(root_ / item.path)) return true;
  if (item.seen.is_folder())
    return has_below(files_, item.path) || product != setup_products_.end();
  return product != setup_products_.end() && !has_below(files_, item.path);
}

status checkout::remove_strays(const std::string& folder,
                               std::unordered_set<const known_file*>& intact) {
  for (const folder_item& item : STET_TRY(list_items(root_, folder))) {
    if (const auto file = files_.find(item.path);
        file != files_.end() && file->second.seen == item.seen) {
      intact.insert(&file->second);
    } else if (keeps_cargo_cache_ && is_cargo_cache(root_ / item.path)) {
      continue;
    } else if (!is_kept(item)) {
      STET_TRY(os::remove_tree(root_ / item.path));
    } else if (item.seen.is_folder()) {
      if ((item.seen.mode & S_IRWXU) != S_IRWXU) ::chmod((root_ / item.path).c_str(), 0755);
      STET_TRY(remove_strays(item.path + "/", intact));
    }
  }
  return {};
}

/// File times come from a coarse clock. Once that has moved on, no change can keep a stamp.
status checkout::await_next_tick() const {
  const fs::path probe = folder_ / "clock";
  STET_TRY(os::write_file(probe, "."));
  const std::int64_t first = stamp_of(probe).changed_ns;
  for (int waited_ms = 0; waited_ms < 2500 && stamp_of(probe).changed_ns == first; ++waited_ms) {
    if (waited_ms > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    STET_TRY(os::write_file(probe, "."));
  }
  return {};
}

result<snapshot> checkout::take_edit(const v1::Checkout& plan, const path_set& tracked) {
  if (!stamp_of(root_).is_folder())
    return invalid("it removed its working folder, or put a link in its place");
  const auto is_left_out = [&](const folder_item& item) {
    const auto matches = [&](const std::string& glob) {
      return subject::glob_matches(glob, item.path);
    };
    // What is new inside a folder that `setup` made belongs to it too, unless that folder was
    // empty.
    if (item.seen.is_folder())
      return (setup_products_.contains(item.path) && has_below(setup_products_, item.path)) ||
             (!has_below(files_, item.path) && is_tools_folder(root_ / item.path));
    return setup_products_.contains(item.path) || std::ranges::any_of(plan.left_out(), matches);
  };
  // With its present stamp a file passes as unchanged; with none, the next `prepare` writes it
  // again.
  std::erase_if(changed_by_setup_,
                [&](const auto& file) { return file.second != stamp_of(root_ / file.first); });
  for (const auto& [path, seen] : changed_by_setup_) files_[path].seen = seen;
  snapshot made = STET_TRY(take_snapshot(
      root_, subject_, files_,
      {.ignored = outer_rules_of(plan.source()), .tracked = tracked, .also_left_out = is_left_out},
      trees_, api_.server().bounds()));
  for (const auto& [path, seen] : changed_by_setup_) {
    if (const auto file = files_.find(path); file != files_.end()) file->second.seen = {};
  }
  std::ranges::move(edited_products(), std::back_inserter(made.ignored));
  subject_ = made.digest;
  for (const subject::change& each : made.changes) history_.touch(each.path);
  return made;
}

/// Tools write in their own folders all the time, and that is nobody's edit.
std::vector<std::string> checkout::edited_products() const {
  std::vector<std::string> edited;
  std::string skipped;
  for (const auto& [path, seen] : setup_products_) {
    if (!skipped.empty() && path.starts_with(skipped)) continue;
    if (subject::is_cache(fs::path(path).filename().native()) ||
        (seen.is_folder() && is_tools_folder(root_ / path))) {
      skipped = path + "/";
    } else if (seen.is_file() && !is_unchanged(root_ / path, seen)) {
      edited.push_back(path);
    }
  }
  return edited;
}

std::vector<std::string> checkout::find_changed() const {
  std::vector<std::string> changed;
  const result<os::descriptor> folder = os::open(root_, O_PATH | O_DIRECTORY);
  for (const auto& [path, file] : files_) {
    const stamp seen = folder ? stamp_in(folder->get(), path) : stamp();
    if (seen == file.seen) continue;
    const auto entry = entry_of(root_ / path, seen);
    if (!entry || *entry != file.entry) changed.push_back(path);
  }
  return changed;
}

result<std::vector<folder_item>> checkout::find_written(const std::string& glob) const {
  std::vector<folder_item> found = STET_TRY(find_files(root_, glob));
  std::erase_if(found, [&](const folder_item& item) {
    const auto file = files_.find(item.path);
    const auto product = setup_products_.find(item.path);
    if (product != setup_products_.end()) return is_unchanged(root_ / item.path, product->second);
    return file != files_.end() && file->second.seen == item.seen;
  });
  return found;
}

}  // namespace stet::workspace
