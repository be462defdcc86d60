#include "core/subject/edit.hpp"

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::subject {
namespace {

void name_first(const std::vector<change>& changes,
                google::protobuf::RepeatedPtrField<std::string>& names) {
  constexpr std::size_t most_named = 10;
  for (const change& each : std::views::take(changes, most_named))
    names.Add(clip(plain_line(each.path), 300));
}

}  // namespace

result<v1::Subject> confine_edit(forest& trees, const std::string& edited,
                                 std::vector<change> changes,
                                 const std::vector<std::string>& paths) {
  v1::Subject made;
  made.set_digest(edited);
  std::erase_if(changes,
                [&](const change& each) { return paths.empty() || covered_by(paths, each.path); });
  if (changes.empty()) return made;
  name_first(changes, *made.mutable_strayed());
  for (change& each : changes) std::swap(each.before, each.after);
  made.set_confined(STET_TRY(trees.patch(edited, changes)));
  return made;
}

result<v1::Subject> examine_edit(forest& trees, const std::string& from, const std::string& edited,
                                 const std::vector<std::string>& paths) {
  std::vector<change> changes = STET_TRY(trees.diff(from, edited));
  if (const change* link = STET_TRY(link_outside(trees, edited, changes)))
    return invalid("it makes `", plain_line(link->path),
                   "` a link that leads out of the workspace; copy the file in");
  return confine_edit(trees, edited, std::move(changes), paths);
}

result<std::string> replay_edit(forest& trees, const std::string& base, const std::string& edited,
                                const std::string& onto) {
  const std::vector<change> own = STET_TRY(trees.diff(base, edited));
  std::string made = STET_TRY(trees.patch(onto, own));
  std::vector<std::string> clashes;
  // Whatever of the others' would be lost, even to a file in a folder's place.
  for (const change& each : STET_TRY(trees.diff(base, onto))) {
    const std::optional<entry> now = STET_TRY(trees.find(made, each.path));
    if (now != each.after && (each.after || now->type != entry::kind::folder))
      clashes.push_back(plain_line(each.path));
  }
  if (clashes.empty()) return made;
  return fail(errc::failed_precondition, "the subject has another change to ", first_few(clashes),
              " since the files were taken; check it out anew, and make yours there");
}

result<v1::Subject> hold_to_base(forest& trees, v1::Subject subject, const std::string& base,
                                 const std::vector<std::string>& protect) {
  subject.clear_trespass();
  subject.set_mended(subject.confined());
  if (protect.empty()) return subject;
  const std::string tree = subject.confined().empty() ? subject.digest() : subject.confined();
  std::vector<change> undoing = STET_TRY(trees.diff(tree, base));
  std::erase_if(undoing, [&](const change& each) { return !covered_by(protect, each.path); });
  if (undoing.empty()) return subject;
  name_first(undoing, *subject.mutable_trespass());
  subject.set_mended(STET_TRY(trees.patch(tree, undoing)));
  return subject;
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
