// The part of a checkout that keeps what `setup` and a pairing's builds have made.

#include "services/workspace/checkout.hpp"

namespace stet::workspace {

bool checkout::needs_setup() {
  if (!set_up_for_.empty() && set_up_for_ != subject_ && setup_inputs_ &&
      setup_inputs_->are_unchanged(files_))
    set_up_for_ = subject_;
  return set_up_for_ != subject_;
}

status checkout::note_products(const std::string& folder) {
  for (const folder_item& item : STET_TRY(list_items(root_, folder))) {
    if (history_.is_git_folder(item.path) || files_.contains(item.path) ||
        (keeps_cargo_cache_ && is_cargo_cache(root_ / item.path)))
      continue;
    if (!item.seen.is_folder() || !has_below(files_, item.path))
      setup_products_[item.path] = item.seen;
    if (item.seen.is_folder()) STET_TRY(note_products(item.path + "/"));
  }
  return {};
}

status checkout::keep_setup_products(bool succeeded, std::optional<setup_inputs> inputs,
                                     setup_origin origin) {
  const bool is_first = setup_origin_.time == 0;
  // A tool that finds its work done looks at less than it did the first time.
  if (inputs && setup_inputs_) inputs->found.merge(setup_inputs_->found);
  if (!is_first && !setup_inputs_) inputs.reset();
  if (inputs) inputs->take_stock(files_);
  if (!is_first || has_builds_) origin.recipe.clear();
  origin.time = os::now();
  by_path<stamp> copied = std::move(copied_);
  drop_setup_products();
  copied_ = std::move(copied);
  setup_inputs_ = std::move(inputs);
  setup_origin_ = std::move(origin);
  STET_TRY(note_products(""));
  for (const std::string& path : find_changed()) changed_by_setup_[path] = stamp_of(root_ / path);
  // The next `prepare` undoes changes to the subject, so a setup that makes any must run again.
  if (succeeded && changed_by_setup_.empty()) set_up_for_ = subject_;
  return await_next_tick();
}

result<std::vector<fs::path>> checkout::files_of_setup() const {
  std::vector<fs::path> files;
  for (const auto& [path, seen] : setup_products_) {
    if (seen.is_file()) files.push_back(root_ / path);
  }
  const fs::path layers = layers_.those_of_setup();
  if (!os::exists(layers)) return files;
  for (const folder_item& each : STET_TRY(find_files(layers, "**")))
    files.push_back(layers / each.path);
  return files;
}

void checkout::drop_setup_products() {
  setup_products_.clear();
  products_without_builds_.reset();
  copied_.clear();
  set_up_for_.clear();
  setup_inputs_.reset();
  setup_origin_ = {};
  watch_.reset();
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

void checkout::drop_builds() {
  if (!std::exchange(has_builds_, false)) return;
  if (!products_without_builds_) return drop_setup_products();
  setup_products_ = *std::exchange(products_without_builds_, std::nullopt);
}

}  // namespace stet::workspace
