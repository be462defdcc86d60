#include "services/worker/attempt/attempt.hpp"

#include <sys/stat.h>
#include <sysexits.h>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/worker/attempt/child_merge.hpp"
#include "services/worker/attempt/spool.hpp"
#include "services/worker/process/sandbox.hpp"
#include "services/worker/attempt/agent_lock.hpp"

namespace stet::worker {
namespace {

/// Output this short rides in the result, and costs no artifact.
constexpr std::uint64_t inline_output = 2 * kib;
constexpr int most_named = 100;

duration timeout_of(const v1::Assignment& assignment) {
  return std::chrono::milliseconds(assignment.timeout_ms());
}

/// A role's checkouts are its own, within one run. The key starts with the run's salt.
std::string owner_of(const v1::Assignment& assignment) {
  if (!assignment.checkout().owner().empty())
    return cat(assignment.attempt().team(), " ", assignment.checkout().owner());
  return cat(assignment.attempt().team(), " ", split(assignment.key(), '-').front(), "/",
             assignment.role());
}

}  // namespace

attempt::attempt(workshop& shop, v1::Assignment assignment)
    : shop_(shop),
      assignment_(std::move(assignment)),
      deadline_(later(os::uptime(), timeout_of(assignment_))),
      folder_(shop.attempts() / os::random_hex(6)),
      api_(shop.terms().server.for_team(id().team()), shop.persistence()),
      transcript_(folder_ / "transcript", shop.terms().server.bounds().output),
      output_(folder_ / "output", shop.terms().server.bounds().output),
      record_(record_file(folder_), shop.terms().server.bounds().output) {
  *result_.mutable_attempt() = id();
}

void attempt::carry_out() {
  const std::string agent = terminal_agent(shop_.terms(), assignment_);
  const std::string owner =
      agent.empty() ? owner_of(assignment_) : cat(agent, " ", owner_of(assignment_));
  result<std::unique_ptr<seat>> taken =
      agent.empty() ? nullptr : seat::take(agent, stop_, deadline_);
  std::unique_ptr<workspace::checkout> place =
      shop_.borrow(owner, api_.server(), taken && *taken ? (*taken)->place().checkout() : "");
  const status worked = taken ? work(*place) : taken.failure();
  if (!worked) note_fault(worked.failure());
  const status saved = save();
  if (worked && saved && is_reusable_) shop_.give_back(owner, std::move(place));
  place.reset();
  if (taken) taken->reset();
  if (saved) {
    deliver();
    return;
  }
  // Most likely the disk is full. Removing this attempt's files may leave room for the next.
  best_effort(os::remove_tree(folder_));
  note_fault(saved.failure());
  best_effort(outbox::send(api_, shop_.terms().serves, result_));
}

status attempt::work(workspace::checkout& place) {
  STET_TRY(shop_.check_room());
  STET_TRY(os::make_folders(folder_));
  if (assignment_.has_adapter()) STET_TRY(outbox::note_start(folder_, assignment_));
  v1::Brief brief = assignment_.brief();
  if (assignment_.has_brief_artifact()) {
    brief.ParseFromString(STET_TRY(client::download(api_, assignment_.brief_artifact().digest())));
  }
  const v1::Assignment::Adapter& agent = assignment_.adapter();
  const adapter* doer = terminal_agent(shop_.terms(), assignment_).empty()
                            ? adapter_for(agent.use())
                            : &terminal_adapter();
  if (doer == nullptr)
    return unequipped("its worker does not know `use: ", agent.use(), "`; upgrade Stet there");
  if (agent.use() == "terminal" && !id().team().empty())
    return unequipped(
        "a terminal outlives its task, so the common pool has none; give the role a queue of the "
        "team's own workers");
  const value settings =
      agent.with_json().empty() ? value() : STET_TRY(parse_json(agent.with_json()));
  const job with{shop_,   assignment_, brief,    place.root(),
                 folder_, deadline_,   settings, doer->key_variable(settings)};
  masked_ = mask_for(with);
  // A secret may be left in any file that git ignores.
  is_reusable_ = brief.secrets().empty();
  // If an earlier attempt's worker and keeper both died on this machine, nobody has ended it.
  if (id().attempt() > 1 && doer != &terminal_adapter())
    os::kill_all_with("STET_KEY", assignment_.key());
  STET_TRY(write_files(with));
  STET_TRY(place.prepare(assignment_.subject(), assignment_.checkout()));
  has_begun_ = true;
  if (!brief.has_merge() && !STET_TRY(set_up(place, with))) return shop_.check_room();

  const status concluded = conclude(place, with, perform(*doer, with));
  // It may be an hour's work, and is kept for a person. The attempt's own failure comes first.
  if (assignment_.checkout().edits() && !brief.has_merge() && !has_taken_edit_ &&
      !take_edit(place, with, {}))
    is_reusable_ = false;
  return concluded;
}

status attempt::conclude(workspace::checkout& place, const job& with, const result<outcome>& done) {
  // It may hold secrets, and the folder stays for as long as the result cannot be delivered.
  STET_TRY(os::remove_tree(input_file(with)));
  note_exit(STET_TRY(result(done)).ended);
  if (done->usage) *result_.mutable_usage() = *done->usage;
  if (done->usage) result_.mutable_usage()->set_model(masked_.hide(done->usage->model()));
  result_.set_retry_after_ms(done->retry_after / std::chrono::milliseconds(1));
  STET_TRY(output_.finish());
  STET_TRY(record_.finish());
  STET_TRY(take_session(*done));
  // What failed on a full disk says nothing of the work.
  if (result_.exit_code() != 0) STET_TRY(shop_.check_room());
  if (result_.ending() == v1::ENDING_EXITED) STET_TRY(collect(place, with, done->adopted));
  return take_kept(place);
}

result<outcome> attempt::perform(const adapter& doer, const job& with) {
  desk at{with, stop_, transcript_, output_, record_};
  if (with.brief.has_merge()) return merge_children(api_, at);
  if (assignment_.has_adapter()) STET_TRY(os::make_folders(agent_folder(with)));
  if (const v1::Session& earlier = assignment_.adapter().session(); earlier.has_record()) {
    at.session = agent_folder(with) / "earlier.jsonl";
    STET_TRY(
        os::write_file(at.session, STET_TRY(client::download(api_, earlier.record().digest()))));
  }
  return doer.run(at);
}

status attempt::take_session(const outcome& done) {
  if (!assignment_.adapter().keeps_session() || done.ended.ending != v1::ENDING_EXITED ||
      done.ended.code != 0)
    return {};
  if (done.session_file.empty())
    return unequipped("its agent saved no conversation, which a later task is to go on with");
  // The agent's own file may change, or lie on another disk.
  STET_TRY(masked_.hide_in_file(done.session_file, folder_ / "session"));
  v1::Session& session = *result_.mutable_session() = done.session;
  *session.mutable_record() = STET_TRY(pack_file(folder_ / "session"));
  return {};
}

result<exit_report> attempt::run_setup(const job& with) {
  return run_command(STET_TRY(confine(setup_command(with), with)), stop_, transcript_, nullptr);
}

status attempt::write_tree(const fs::path& folder, const std::string& tree) {
  STET_TRY(os::make_folders(folder));
  if (tree.empty()) return {};
  const auto files = STET_TRY(client::remote_trees(api_).diff(std::string(empty_digest), tree));
  STET_TRY(client::download(api_, folder, files));
  for (const subject::change& each : files) {
    const workspace::stamp seen = workspace::stamp_of(folder / each.path);
    if (seen.is_file()) ::chmod((folder / each.path).c_str(), seen.mode & 0555U);
  }
  return {};
}

status attempt::write_files(const job& with) {
  STET_TRY(write_tree(files_folder(with), assignment_.checkout().files()));
  STET_TRY(os::make_folders(artifacts_folder(with)));
  for (const v1::Brief::Setting& given : with.brief.gets()) {
    if (given.name() == "..") return invalid("it cannot get files from a task called `..`");
    STET_TRY(write_tree(artifacts_folder(with) / given.name(), given.value()));
  }
  return {};
}

/// Gives whether the task can go on.
result<bool> attempt::set_up(workspace::checkout& place, const job& with) {
  if (assignment_.checkout().setup().empty() || !place.needs_setup()) return true;
  exit_report ended = STET_TRY(run_setup(with));
  const auto failed = [&] { return ended.ending == v1::ENDING_EXITED && ended.code != 0; };
  if (failed() && place.has_setup_products()) {
    // It may not be written to run over its own leavings.
    place.drop_setup_products();
    STET_TRY(place.prepare(assignment_.subject(), assignment_.checkout()));
    ended = STET_TRY(run_setup(with));
  }
  const bool tolerated = assignment_.checkout().setup_may_fail() && ended.code != EX_TEMPFAIL;
  if (ended.ending == v1::ENDING_EXITED && (!failed() || tolerated)) {
    STET_TRY(place.keep_setup_products(!failed()));
    return true;
  }
  if (failed()) {
    ended.ending = ended.code == EX_TEMPFAIL ? v1::ENDING_LOST : v1::ENDING_UNFIT;
    ended.detail = cat("the workspace's `setup` exited with code ", ended.code);
  }
  note_exit(ended);
  return false;
}

status attempt::save_output(const job& with) const {
  const fs::path target = STET_TRY(os::full_path(with.workspace / with.brief.save()));
  if (!target.native().starts_with(with.workspace.native() + "/") ||
      workspace::stamp_of(target).is_folder()) {
    return invalid("its `save` names `", with.brief.save(),
                   "`, which is a folder or leads out of the workspace");
  }
  if (output_.is_cut()) return over_limit("its output", "output", api_.server().bounds().output);
  STET_TRY(os::make_folders(target.parent_path()));
  if (output_.size() == 0) return os::write_file(target, "");
  return os::write_file(target, STET_TRY(os::read_file(output_.path())));
}

status attempt::take_edit(workspace::checkout& place, const job& with,
                          const workspace::path_set& adopted) {
  has_taken_edit_ = true;
  workspace::snapshot edit = STET_TRY(place.take_edit(assignment_.checkout(), adopted));
  const std::vector<leak> leaks = STET_TRY(find_leaks(api_, with, masked_, edit.changes));
  if (!leaks.empty()) STET_TRY(mask_edit(with, edit, leaks));
  result_.set_subject(edit.digest);
  for (const std::string& path : std::views::take(edit.ignored, most_named))
    result_.add_ignored(plain_line(masked_.hide(path)));
  edit_parcels_ = std::move(edit.parcels);
  if (leaks.empty()) return {};
  return invalid("it wrote a secret into `", plain_line(leaks.front().path), "`, the value of ",
                 plain_line(leaks.front().variable),
                 ", so its edit is refused; keep that out of the workspace or, if it is no secret, "
                 "unset the variable for Stet");
}

/// That changes the work, so it can no longer be the subject. A person may still want the rest.
status attempt::mask_edit(const job& with, workspace::snapshot& edit,
                          const std::vector<leak>& leaks) {
  std::vector<subject::change> kept;
  client::parcels parcels;
  for (subject::change& each : edit.changes) {
    const auto found = std::ranges::find(leaks, each.path, &leak::path);
    if (found != leaks.end() && found->is_in_name) continue;
    if (found != leaks.end()) {
      const fs::path copy = folder_ / ("masked-" + os::random_hex(6));
      STET_TRY(masked_.hide_in_file(with.workspace / each.path, copy));
      const v1::Artifact content = STET_TRY(os::digest_file(copy));
      each.after = {each.after->type, content.digest(), content.size()};
      parcels[content.digest()] = {content.size(), copy};
    } else if (each.after) {
      parcels.insert(edit.parcels.extract(each.after->content));
    }
    kept.push_back(std::move(each));
  }
  subject::forest trees = client::remote_trees(api_);
  edit.digest = STET_TRY(trees.patch(assignment_.subject(), kept));
  client::add_new_folders(trees, parcels);
  edit.parcels = std::move(parcels);
  return {};
}

result<v1::Artifact> attempt::take_file(const fs::path& root, const workspace::item& file) {
  const std::uint64_t most = api_.server().bounds().artifact;
  if (file.seen.size > most)
    return over_limit("the file " + plain_line(file.path), "artifact", most);
  fs::path content = root / file.path;
  if (STET_TRY(masked_.hide_in_file(content))) {
    content = folder_ / ("masked-" + os::random_hex(6));
    STET_TRY(masked_.hide_in_file(root / file.path, content));
  }
  return pack_file(content);
}

result<v1::Artifact> attempt::pack_file(const fs::path& file) {
  v1::Artifact artifact = STET_TRY(os::digest_file(file));
  parcels_[artifact.digest()] = {artifact.size(), file};
  return artifact;
}

status attempt::take_reports(workspace::checkout& place) {
  for (const std::string& path : place.find_changed()) {
    if (result_.changed_size() < most_named) result_.add_changed(plain_line(path));
  }
  for (const v1::Checkout::Report& wanted : assignment_.checkout().reports()) {
    for (const workspace::item& file : STET_TRY(place.find_written(wanted.glob()))) {
      v1::Result::Report& report = *result_.add_reports();
      report.set_evidence(wanted.evidence());
      report.set_path(masked_.hide(file.path));
      *report.mutable_content()->mutable_artifact() = STET_TRY(take_file(place.root(), file));
    }
  }
  return {};
}

status attempt::take_kept(const workspace::checkout& place) {
  using kind = subject::entry::kind;
  std::map<std::string, subject::entry> found;
  if (record_.size() > 0) {
    const v1::Artifact content = STET_TRY(pack_file(record_.path()));
    found[record_.path().filename()] = {kind::file, content.digest(), content.size()};
  }
  for (const std::string& glob : assignment_.checkout().keep()) {
    if (result_.ending() != v1::ENDING_EXITED) break;
    for (const std::string& pattern : {glob, glob + "/**"}) {
      for (const workspace::item& file : STET_TRY(workspace::find_files(place.root(), pattern))) {
        const std::string path = masked_.hide(file.path);
        if (found.contains(path) || file.name() == ".git") continue;
        const v1::Artifact content = STET_TRY(take_file(place.root(), file));
        found[path] = {(file.seen.mode & S_IXUSR) != 0 ? kind::executable : kind::file,
                       content.digest(), content.size()};
      }
    }
  }
  if (found.empty()) return {};
  std::vector<subject::change> files;
  files.reserve(found.size());
  for (const auto& [path, entry] : found) files.push_back({.path = path, .after = entry});
  subject::forest trees = client::remote_trees(api_);
  result_.set_kept(STET_TRY(trees.patch(std::string(empty_digest), files)));
  client::add_new_folders(trees, parcels_);
  return {};
}

status attempt::collect(workspace::checkout& place, const job& with,
                        const workspace::path_set& adopted) {
  const v1::Checkout& plan = assignment_.checkout();
  if (plan.edits() && result_.exit_code() == 0) {
    if (!with.brief.save().empty()) STET_TRY(save_output(with));
    STET_TRY(take_edit(place, with, adopted));
  }
  return plan.witnessed() ? take_reports(place) : status();
}

void attempt::note_exit(const exit_report& ended) {
  result_.set_ending(ended.ending);
  result_.set_exit_code(ended.code);
  result_.set_detail(ended.ending == v1::ENDING_TIMED_OUT
                         ? "it timed out after " + format_duration(timeout_of(assignment_))
                     : ended.ending == v1::ENDING_INTERRUPTED
                         ? "it was stopped"
                         : valid_utf8(masked_.hide(ended.detail)));
}

/// The worker could not do its part. Only the task's own mistakes are not worth another attempt.
void attempt::note_fault(const error& why) {
  v1::Result bare;
  if (result_.has_usage()) *bare.mutable_usage() = result_.usage();
  bare.set_subject(result_.subject());
  result_ = std::move(bare);
  parcels_.clear();
  *result_.mutable_attempt() = id();
  // Another worker of the queue may have the room that this one lacks.
  const bool lacks_room =
      why.code == errc::resource_exhausted && shop_.terms().serves.run().empty();
  if (lacks_room) shop_.note_lack_of_room();
  // In the end it must be told that none has.
  constexpr std::uint32_t most_handed_back = 6;
  if (lacks_room && !has_begun_ && id().attempt() <= most_handed_back) {
    result_.set_ending(v1::ENDING_INTERRUPTED);
    result_.set_detail(valid_utf8(why.message));
    return;
  }
  note_exit({stop_.tripped() || shop_.closing().tripped() ? v1::ENDING_INTERRUPTED
             : why.code == errc::invalid_argument         ? v1::ENDING_UNFIT
             : why.code == errc::unimplemented            ? v1::ENDING_UNEQUIPPED
                                                          : v1::ENDING_LOST,
             0, masked_.hide(why.message)});
}

result<v1::Blob> attempt::pack(const capture& printed) {
  v1::Blob blob;
  if (printed.size() <= inline_output) {
    blob.set_data(printed.size() == 0 ? ""
                                      : STET_TRY(os::read_file(printed.path(), printed.size())));
    return blob;
  }
  *blob.mutable_artifact() = STET_TRY(pack_file(printed.path()));
  return blob;
}

status attempt::save() {
  STET_TRY(transcript_.finish());
  *result_.mutable_transcript() = STET_TRY(pack(transcript_));
  if (result_.ending() == v1::ENDING_EXITED) {
    *result_.mutable_output() = STET_TRY(pack(output_));
    result_.set_output_cut(output_.is_cut());
  }
  parcels_.merge(edit_parcels_);
  return outbox::save(folder_, result_, parcels_);
}

void attempt::deliver() {
  status delivered = outbox::deliver(api_, shop_.terms().serves, folder_);
  while (!delivered && client::is_passing(delivered.failure().code)) {
    if (shop_.closing().wait(std::chrono::milliseconds(500))) return;
    delivered = outbox::deliver(api_, shop_.terms().serves, folder_);
  }
  if (!delivered && delivered.failure().code != errc::failed_precondition) {
    // Saying why beats leaving the run to wait for the lease to run out.
    note_fault(
        {delivered.failure().code, "its result was refused: " + delivered.failure().message});
    best_effort(outbox::send(api_, shop_.terms().serves, result_));
  }
  best_effort(os::remove_tree(folder_));
}

}  // namespace stet::worker
