#include "core/run/proof/edits.hpp"

#include "base/text.hpp"
#include "core/subject/edit.hpp"

namespace stet::run {

result<v1::Subject> examine_edit(transaction& txn, const std::string& from, const std::string& tree,
                                 const std::vector<std::string>& paths) {
  subject::forest trees = txn.trees();
  v1::Subject made = STET_TRY(subject::examine_edit(trees, from, tree, paths));
  made = STET_TRY(subject::hold_to_base(trees, std::move(made), txn.run().origin->base(),
                                        txn.flow().contract.protect));
  for (std::string& folder : trees.take_new_folders()) txn.packing().set_aside(std::move(folder));
  return made;
}

}  // namespace stet::run
