#include "services/workspace/checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <bit>
#include <thread>

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::workspace {
namespace {

/// A folder's stamp changes with whatever is put in it, which is looked at by itself.
bool is_same(const stamp& was, const stamp& is) {
  return was == is || (was.is_folder() && is.is_folder());
}

}  // namespace

checkout::checkout(fs::path folder, const client::endpoint& server,
                   client::client::persistence retries, bool is_lent)
    : folder_(std::move(folder)),
      root_(folder_ / "workspace"),
      own_(is_lent ? folder_ / os::random_hex(6) : folder_),
      api_(server, std::move(retries)),
      trees_(client::remote_trees(api_)),
      history_(own_ / "history", root_),
      layers_(own_ / "layers") {}

checkout::~checkout() { best_effort(os::remove_tree(own_)); }

void checkout::take_spare(const spare_store& spares, std::string key, const std::string& subject) {
  spare_key_ = std::move(key);
  std::optional<manifest> spare = spares.take(spare_key_, folder_);
  // Without its manifest, as when the server has lost its tree, all in the folder is a stray.
  if (!spare || !trees_.diff(spare->subject, subject)) return;
  subject_ = std::move(spare->subject);
  files_ = std::move(spare->files);
  history_.restore_index(std::move(spare->index));
  has_old_times_ = true;
}

status checkout::put_away(const spare_store& spares) {
  if (spare_key_.empty() || !stamp_of(root_).is_folder()) return {};
  drop_setup_products();
  std::unordered_set<const known_file*> intact;
  STET_TRY(remove_strays("", intact));
  std::error_code problem;
  const fs::perms usual = fs::status(folder_, problem).permissions();
  for (fs::recursive_directory_iterator next(root_, problem), end; !problem && next != end;
       next.increment(problem)) {
    if (!next->is_symlink(problem) && next->is_directory(problem))
      fs::permissions(*next, usual, problem);
  }
  if (problem) return os::system_error("write", root_, problem.value());
  const manifest content{subject_, std::move(files_), history_.save_index()};
  for (const std::string& name : STET_TRY(os::list_folder(folder_))) {
    if (folder_ / name != root_) STET_TRY(os::remove_tree(folder_ / name));
  }
  return spares.keep(spare_key_, folder_, content);
}

status checkout::prepare(const std::string& subject, const v1::Checkout& plan,
                         source_access access) {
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
    std::erase_if(setup_products_,
                  [&](const auto& each) { return stamp_of(root_ / each.first).mode == 0; });
    STET_TRY(keep_builds("", false));
  }
  if (std::exchange(has_builds_, builds_on) && !builds_on) drop_setup_products();
  asked_for_ = subject;
  if (!plan.hidden_trees().empty()) spare_key_.clear();
  std::string tree = subject;
  for (const std::string& hidden : plan.hidden_trees())
    tree = STET_TRY(trees_.patch(tree, STET_TRY(trees_.diff(std::string(empty_digest), hidden))));
  trees_.take_new_folders();
  STET_TRY(retarget(tree, plan.witnessed() && !builds_on));
  const auto is_damaged = [&](const auto& product) {
    return !is_same(product.second, stamp_of(root_ / product.first));
  };
  if (std::ranges::any_of(setup_products_, is_damaged)) drop_setup_products();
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
  return history_.start_anew();
}

status checkout::retarget(const std::string& subject, bool witnessed) {
  for (const subject::change& each : STET_TRY(trees_.diff(subject_, subject))) {
    history_.touch(each.path);
    if (!each.after) {
      files_.erase(each.path);
      // What `setup` built from the file could otherwise stand in for it, and pass the tests.
      if (witnessed) drop_setup_products();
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

status checkout::note_products(const std::string& folder) {
  for (const folder_item& item : STET_TRY(list_items(root_, folder))) {
    if (history_.is_git_folder(item.path) || files_.contains(item.path)) continue;
    if (!item.seen.is_folder() || !has_below(files_, item.path))
      setup_products_[item.path] = item.seen;
    if (item.seen.is_folder()) STET_TRY(note_products(item.path + "/"));
  }
  return {};
}

status checkout::keep_builds(const std::string& folder, bool is_inside) {
  for (const folder_item& item : STET_TRY(list_items(root_, folder))) {
    const bool is_source = history_.is_git_folder(item.path) || has(item.path);
    if (!is_source && !subject::is_cache(item.name()) &&
        (is_inside || (item.seen.is_folder() && is_tools_folder(root_ / item.path))))
      setup_products_[item.path] = item.seen;
    if (item.seen.is_folder() && !history_.is_git_folder(item.path) &&
        (is_source || setup_products_.contains(item.path)))
      STET_TRY(keep_builds(item.path + "/", !is_source));
  }
  return {};
}

status checkout::keep_setup_products(bool succeeded) {
  drop_setup_products();
  STET_TRY(note_products(""));
  for (const std::string& path : find_changed()) changed_by_setup_[path] = stamp_of(root_ / path);
  // The next `prepare` undoes changes to the subject, so a setup that makes any must run again.
  if (succeeded && changed_by_setup_.empty()) set_up_for_ = subject_;
  return await_next_tick();
}

void checkout::drop_setup_products() {
  setup_products_.clear();
  set_up_for_.clear();
  watch_.reset();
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
    } else if (seen.is_file() && seen != stamp_of(root_ / path)) {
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
    if (product != setup_products_.end()) return product->second == item.seen;
    return file != files_.end() && file->second.seen == item.seen;
  });
  return found;
}

}  // namespace stet::workspace
