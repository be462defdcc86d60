// The part of a checkout that goes from one run to the next.

#include "services/workspace/checkout.hpp"

namespace stet::workspace {
namespace {

/// No trace shows whether what `setup` downloaded has changed.
constexpr duration longest_shared_setup = 24h;

}  // namespace

void checkout::take_spare(spare_store::lease spare, std::string key, const std::string& subject) {
  spare_key_ = std::move(key);
  lease_ = std::move(spare.lock);
  // Without its manifest, as when the server has lost its tree, all in the folder is a stray.
  if (!spare.content || !trees_.diff(spare.content->subject, subject)) return;
  manifest& content = *spare.content;
  subject_ = std::move(content.subject);
  files_ = std::move(content.files);
  history_.restore_index(std::move(content.index));
  has_old_times_ = true;
  if (content.setup.recipe.empty() || later(content.setup.time, longest_shared_setup) < os::now())
    return;
  setup_origin_ = std::move(content.setup);
  setup_inputs_ = std::move(content.inputs);
  setup_products_ = std::move(content.products);
  // It is for no subject until its inputs have been checked.
  set_up_for_ = setup_origin_.recipe;
  has_spare_products_ = true;
}

bool checkout::can_share_setup() const {
  // What `setup` did in the copy of a folder cannot be told from the user's own files.
  return !setup_origin_.recipe.empty() && !set_up_for_.empty() && setup_inputs_ &&
         linked_.empty() && std::ranges::none_of(std::views::values(copied_), &stamp::is_folder);
}

status checkout::reset_folder_modes() const {
  std::error_code problem;
  const fs::perms usual = fs::status(folder_, problem).permissions();
  for (fs::recursive_directory_iterator next(root_, problem), end; !problem && next != end;
       next.increment(problem)) {
    if (next->is_symlink(problem) || !next->is_directory(problem)) continue;
    const auto made = setup_products_.find(next->path().native().substr(root_.native().size() + 1));
    fs::permissions(*next, made == setup_products_.end() ? usual : fs::perms(made->second.mode),
                    problem);
  }
  return problem ? os::system_error("write", root_, problem.value()) : status();
}

status checkout::put_away(const spare_store& spares) {
  if (spare_key_.empty() || !stamp_of(root_).is_folder()) return {};
  drop_builds();
  keeps_cargo_cache_ = false;
  if (!can_share_setup()) drop_setup_products();
  // The next run borrows them as they are then.
  for (const auto& [path, seen] : copied_) {
    if (stamp_of(root_ / path) == seen) setup_products_.erase(path);
  }
  std::unordered_set<const known_file*> intact;
  STET_TRY(remove_strays("", intact));
  STET_TRY(reset_folder_modes());
  const manifest content{subject_,
                         std::move(files_),
                         history_.save_index(),
                         folder_.filename(),
                         setup_origin_,
                         std::move(setup_inputs_).value_or(setup_inputs()),
                         std::move(setup_products_)};
  STET_TRY(layers_.drop_those_of_task());
  STET_TRY(os::remove_tree(layers_.scratch()));
  for (const std::string& name : STET_TRY(os::list_folder(folder_))) {
    if (folder_ / name != root_ &&
        (folder_ / name != layers_.root() || content.setup.recipe.empty()))
      STET_TRY(os::remove_tree(folder_ / name));
  }
  return spares.keep(spare_key_, folder_, content);
}

}  // namespace stet::workspace
