#include "core/subject/edit.hpp"

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::subject {

result<v1::Subject> describe_edit(forest& trees, const std::string& base, const std::string& edited,
                                  const std::vector<std::string>& protect) {
  constexpr int most_named = 10;
  v1::Subject made;
  made.set_digest(edited);
  if (protect.empty()) return made;

  std::vector<change> undoing = STET_TRY(trees.diff(edited, base));
  std::erase_if(undoing, [&](const change& each) { return !covered_by(protect, each.path); });
  if (undoing.empty()) return made;
  for (const change& each : undoing) {
    if (made.trespass_size() < most_named) made.add_trespass(clip(plain_line(each.path), 300));
  }
  made.set_mended(STET_TRY(trees.patch(edited, undoing)));
  return made;
}

result<const change*> link_outside(forest& trees, const std::string& edited,
                                   const std::vector<change>& changes) {
  for (const change& each : changes) {
    if (!each.after || each.after->type != entry::kind::link) continue;
    if (STET_TRY(trees.leads_outside(edited, each.path))) return &each;
  }
  return nullptr;
}

}  // namespace stet::subject
