#pragma once

#include "services/workspace/repository.hpp"

namespace stet::workspace {

/// Makes git's trees from subjects. A subject has files as they lie on disk, and a tree has them as
/// git's filters store them, so the two are compared as trees.
class tree_editor {
 public:
  /// Starts from a commit, or from nothing. Subjects stand for the folder that `home` was found by.
  /// Unless it `keeps_objects`, it is for an exact comparison, and leaves nothing in the
  /// repository.
  static result<tree_editor> open(const repository& home, const std::string& commit,
                                  client::artifact_reader read, bool keeps_objects);

  /// Makes the folder hold that subject, and gives the id of the whole tree. It fails for a change
  /// inside a submodule. With `spares_sparse`, the files that a sparse checkout leaves out stay.
  result<std::string> put(const std::string& subject, bool spares_sparse);

  /// The paths in which the latest tree differs from the commit.
  result<std::vector<std::string>> differences() const;

  /// Whether the latest subject has a file in that folder.
  result<bool> has_folder(const std::string& path);

 private:
  tree_editor(repository home, os::scratch_folder scratch, client::artifact_reader read);

  result<std::vector<subject::change>> changes_to(const std::string& subject, bool spares_sparse);
  status set_modes(const std::vector<subject::change>& changes) const;

  repository home_;
  os::scratch_folder scratch_;
  client::artifact_reader read_;
  subject::forest trees_;
  git git_;
  std::string commit_;
  std::map<std::string, std::string> submodules_;
  /// What the folder now holds.
  std::string subject_;
  bool has_subject_ = false;
};

}  // namespace stet::workspace
