#include "core/run/proof/edits.hpp"

#include "base/text.hpp"
#include "core/subject/edit.hpp"

namespace stet::run {
namespace {

result<v1::Subject> examine(transaction& txn, subject::forest& trees, const std::string& from,
                            const std::string& tree, const std::vector<std::string>& paths) {
  v1::Subject made = STET_TRY(subject::examine_edit(trees, from, tree, paths));
  made = STET_TRY(subject::hold_to_base(trees, std::move(made), txn.run().origin->base(),
                                        txn.flow().contract.protect));
  for (std::string& folder : trees.take_new_folders()) txn.packing().set_aside(std::move(folder));
  return made;
}

}  // namespace

result<v1::Subject> examine_proposal(transaction& txn, const std::string& tree) {
  subject::forest trees = txn.trees();
  return examine(txn, trees, txn.run().origin->base(), tree, {});
}

result<v1::Subject> examine_handback(transaction& txn, const std::string& base,
                                     const std::string& edited,
                                     const std::vector<std::string>& paths) {
  subject::forest trees = txn.trees();
  // As for an agent, the edit starts from the subject with any trespass put back.
  const std::string start =
      subject::trespasses(txn.subject()) ? txn.subject().mended() : txn.subject().digest();
  v1::Subject made = STET_TRY(examine(
      txn, trees, start, STET_TRY(subject::replay_edit(trees, base, edited, start)), paths));
  if (!subject::trespasses(made)) return made;
  const bool strays = !made.strayed().empty();
  return invalid("it changes ", join(strays ? made.strayed() : made.trespass()),
                 strays ? ", outside the role's `paths`" : ", which the contract protects",
                 "; put that back, and answer again");
}

}  // namespace stet::run
