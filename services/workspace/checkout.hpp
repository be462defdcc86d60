#pragma once

#include <unordered_set>

#include "base/digest.hpp"
#include "os/change_watch.hpp"
#include "os/system.hpp"
#include "services/workspace/layers.hpp"
#include "services/workspace/spares.hpp"

namespace stet::workspace {

/// Copies a file or a folder, with its links, modes and times.
status copy_whole(const fs::path& from, const fs::path& to);

/// A working folder that is reused from attempt to attempt, and updated by difference.
/// For one thread at a time. After any error it is in an unknown state, and must be dropped.
class checkout {
 public:
  /// Owns `folder` and removes it in the end, unless it `is_lent` by a program that lives there.
  checkout(fs::path folder, const client::endpoint& server, client::client::persistence retries,
           bool is_lent = false);
  checkout(const checkout&) = delete;
  checkout& operator=(const checkout&) = delete;
  ~checkout();

  /// Starts from what is in the leased folder, which must be its own. Call it before `prepare`.
  void take_spare(spare_store::lease spare, std::string key, const std::string& subject);
  /// Gives the subject's files to the store, with what `setup` made if other runs may have that.
  /// The checkout is of no more use.
  status put_away(const spare_store& spares);

  bool is_lent() const { return own_ != folder_; }
  const fs::path& root() const { return root_; }
  /// Whether the subject has a file or a folder at that path.
  bool has(std::string_view path) const {
    return files_.contains(path) || has_below(files_, std::string(path));
  }

  /// Makes the folder hold the subject, any hidden files, what `setup` made, and nothing else; or
  /// for a pairing that builds on the last, its builds too. A spare's products stay only if they
  /// were made by this `recipe`.
  status prepare(const std::string& subject, const v1::Checkout& plan, source_access access = {},
                 const std::string& recipe = "");

  /// Adds these ignored things of the source's folder: a copy of each, or if it `can_mount`, a
  /// mount point for each folder. Those are then `mounted`.
  status borrow(const fs::path& source, const path_set& paths, bool can_mount);
  const path_set& mounted() const { return mounted_; }

  /// The paths in the source's folder to which `setup` has made links.
  const path_set& linked_paths(const fs::path& source);

  /// Moves the matching files that a task wrote in `mounted` folders to where the worker sees them.
  status collect_from_layers(const std::string& glob) const;

  const layer_store& layers() const { return layers_; }
  void add_history_mounts(std::vector<os::mount_step>& steps) const { history_.add_mounts(steps); }

  /// A path that no other checkout has had, by which Cargo names the builds of the subject's
  /// crates.
  fs::path build_key() const { return own_ / build_key_; }

  /// Whether `setup` has yet to run, or would find something else than it did.
  bool needs_setup();
  bool has_setup_products() const { return !setup_products_.empty(); }
  const setup_origin& origin_of_setup() const { return setup_origin_; }

  /// The files that `setup` has made, in the checkout and in its layers.
  result<std::vector<fs::path>> files_of_setup() const;
  /// Keeps those from other runs, and out of any spare.
  void keep_setup_private() { setup_origin_.recipe.clear(); }

  /// Whether the path is that of a borrowed thing, or lies in one.
  bool is_borrowed(const std::string& path) const;

  /// Call it after `setup`, with what it looked at if that is known. What is in the folder and not
  /// in the subject is kept from now on, and never joins the subject. What `setup` changed in the
  /// subject is not charged to an edit.
  status keep_setup_products(bool succeeded, std::optional<setup_inputs> inputs = {},
                             setup_origin origin = {});

  /// Forgets what `setup` made, so that the next `prepare` removes it.
  void drop_setup_products();

  /// Takes what is in the folder now as its subject.
  result<snapshot> take_edit(const v1::Checkout& plan, const path_set& tracked = {});

  /// The files of the subject that have been changed or removed.
  std::vector<std::string> find_changed() const;

  /// The files that match and have been written since the folder was made ready.
  result<std::vector<folder_item>> find_written(const std::string& glob) const;

 private:
  status restore(const std::string& subject, const v1::Checkout& plan, source_access access);
  void drop_builds();
  bool can_share_setup() const;
  status reset_folder_modes() const;
  status renew_times(const std::unordered_set<const known_file*>& intact);
  status retarget(const std::string& subject, bool witnessed);
  status remove_strays(const std::string& folder, std::unordered_set<const known_file*>& intact);
  bool is_kept(const folder_item& item) const;
  status note_products(const std::string& folder);
  status keep_builds(const std::string& folder, bool is_inside);
  status await_next_tick() const;
  std::vector<std::string> edited_products() const;

  const fs::path folder_;
  const fs::path root_;
  /// The folder of this object's own files, which goes with it.
  const fs::path own_;
  client::client api_;
  subject::forest trees_;
  git_history history_;
  layer_store layers_;

  std::string subject_{empty_digest};
  by_path<known_file> files_;
  by_path<stamp> setup_products_;
  by_path<stamp> changed_by_setup_;
  std::string set_up_for_;
  /// Of every run of `setup` that has had a hand in the products; none if one's are unknown.
  std::optional<setup_inputs> setup_inputs_;
  setup_origin setup_origin_;
  /// Whether the products are a spare's, and have yet to be checked.
  bool has_spare_products_ = false;
  os::descriptor lease_;
  /// Empty if it must not become a spare.
  std::string spare_key_;
  /// Whether its files have the times that they had in a spare.
  bool has_old_times_ = false;
  /// The subject without the hidden files.
  std::string asked_for_;
  /// Whether `setup_products_` also holds a pairing's builds.
  bool has_builds_ = false;
  /// The products as they were before those builds, unless `setup` has run since.
  std::optional<by_path<stamp>> products_without_builds_;
  /// Whether what Cargo has compiled lasts from one attempt to the next.
  bool keeps_cargo_cache_ = false;
  std::string build_key_ = os::random_hex(6);
  path_set mounted_;
  /// The borrowed things that are copies, as they were when they were made.
  by_path<stamp> copied_;
  /// What `linked_paths` has found, whose links a mount point may have replaced.
  path_set linked_;
  /// What `prepare` was last asked for, and how often in a row since. `watch_` tells it if that
  /// still holds.
  std::string last_order_;
  unsigned repeats_ = 0;
  std::unique_ptr<os::change_watch> watch_;
};

}  // namespace stet::workspace
