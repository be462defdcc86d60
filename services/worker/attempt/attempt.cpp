#include "services/worker/attempt/attempt.hpp"

#include <sys/stat.h>
#include <sysexits.h>

#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/worker/attempt/agent_lock.hpp"
#include "services/worker/attempt/child_merge.hpp"
#include "services/worker/attempt/setup_trace.hpp"
#include "services/worker/attempt/shared_measurement.hpp"
#include "services/worker/attempt/spool.hpp"
#include "services/worker/isolation/confinement.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/mount_plan.hpp"

namespace stet::worker {
namespace {

/// Output this short rides in the result, and costs no artifact.
constexpr std::uint64_t inline_output = 2 * kib;
constexpr int most_named = 100;

duration timeout_of(const v1::Assignment& assignment) {
  return std::chrono::milliseconds(assignment.timeout_ms());
}

/// A role's checkouts are its own, within one run.
std::string owner_of(const v1::Assignment& assignment) {
  if (!assignment.checkout().owner().empty())
    return cat(assignment.attempt().team(), " ", assignment.checkout().owner());
  return cat(assignment.attempt().team(), " ", salt_of(assignment), "/", assignment.role());
}

}  // namespace

attempt::attempt(work_folder& work_dir, courier& results, v1::Assignment assignment)
    : work_dir_(work_dir),
      results_(results),
      assignment_(std::move(assignment)),
      started_(os::uptime()),
      deadline_(later(started_, timeout_of(assignment_))),
      folder_(work_dir.attempts() / os::random_hex(6)),
      api_(work_dir.server().for_team(id().team()), work_dir.persistence()),
      transcript_(folder_ / "transcript", work_dir.server().bounds().output),
      output_(folder_ / "output", work_dir.server().bounds().output),
      record_(record_file(folder_), work_dir.server().bounds().output) {
  *result_.mutable_attempt() = id();
}

void attempt::run() {
  shared_measurement shared(work_dir_, assignment_);
  if (std::optional<v1::Result> earlier = shared.find(api_, stop_);
      earlier && results_.send(api_, *std::move(earlier)))
    return;
  if (const status saved = carry_out(); !saved) {
    // Most likely the disk is full. Removing this attempt's files may leave room for the next.
    best_effort(os::remove_tree(folder_));
    record_fault(saved.failure());
    best_effort(results_.send(api_, result_));
  } else if (deliver()) {
    best_effort(shared.keep(result_));
  }
}

/// Fails only if it could not save a result.
status attempt::carry_out() {
  const std::string agent = terminal_agent(work_dir_.config(), assignment_);
  const std::string owner =
      agent.empty() ? owner_of(assignment_) : cat(agent, " ", owner_of(assignment_));
  const result<std::unique_ptr<agent_lock>> taken =
      agent.empty() ? nullptr : agent_lock::take(agent, stop_, deadline_);
  checkout_ = work_dir_.borrow_checkout(owner, assignment_, api_.server(),
                                        taken && *taken ? (*taken)->state_dir().checkout() : "");
  const status executed = taken ? execute() : taken.failure();
  if (!executed) record_fault(executed.failure());
  status saved = save();
  if (executed && saved && is_reusable_) work_dir_.return_checkout(owner, std::move(checkout_));
  checkout_.reset();
  return saved;
}

status attempt::execute() {
  // The first look may free some.
  if (!work_dir_.check_room()) STET_TRY(work_dir_.check_room());
  STET_TRY(os::make_folders(folder_));
  if (assignment_.has_adapter()) STET_TRY(spool::note_start(folder_, assignment_));
  v1::Brief brief = assignment_.brief();
  if (assignment_.has_brief_artifact()) {
    brief.ParseFromString(STET_TRY(client::download(api_, assignment_.brief_artifact().digest())));
  }
  const v1::Assignment::Adapter& agent = assignment_.adapter();
  const adapter* chosen = terminal_agent(work_dir_.config(), assignment_).empty()
                              ? adapter_for(agent.use())
                              : &terminal_adapter();
  if (chosen == nullptr)
    return unequipped("its worker does not know `use: ", agent.use(), "`; upgrade Stet there");
  if (agent.use() == "terminal" && !id().team().empty())
    return unequipped(
        "a terminal outlives its task, so the common pool has none; give the role a queue of the "
        "team's own workers");
  const value settings =
      agent.with_json().empty() ? value() : STET_TRY(parse_json(agent.with_json()));
  const bool is_standing = chosen == &terminal_adapter() && agent.use() != "terminal";
  const task_context task{
      work_dir_,  assignment_,
      brief,      checkout_->root(),
      folder_,    deadline_,
      settings,   chosen->key_variable(settings),
      *checkout_, !is_standing && can_isolate(work_dir_, assignment_.checkout())};
  masked_ = mask_for(task);
  // A secret may be left in any file that git ignores.
  is_reusable_ = brief.secrets().empty();
  // If an earlier attempt's worker and keeper both died on this machine, nobody has ended it.
  if (id().attempt() > 1 && chosen != &terminal_adapter())
    os::kill_all_with("STET_KEY", assignment_.key());
  STET_TRY(write_files(task));
  STET_TRY(prepare_checkout(task));
  has_begun_ = true;
  if (!brief.has_merge() && !STET_TRY(set_up(task))) return work_dir_.check_room();

  const status recorded = record_outcome(task, run_adapter(*chosen, task));
  // It may be an hour's work, and is kept for a person. The attempt's own failure comes first.
  if (assignment_.checkout().edits() && !brief.has_merge() && !has_taken_edit_ &&
      !take_edit(task, {}))
    is_reusable_ = false;
  return recorded;
}

status attempt::record_outcome(const task_context& task, const result<outcome>& done) {
  // It may hold secrets, and the folder stays for as long as the result cannot be delivered.
  STET_TRY(os::remove_tree(input_file(task)));
  record_exit(STET_TRY(result(done)).ended);
  if (result_.exit_code() != 0) STET_TRY(explain_confinement(task, transcript_));
  if (done->usage) {
    *result_.mutable_usage() = *done->usage;
    result_.mutable_usage()->set_model(masked_.hide(done->usage->model()));
  }
  result_.set_retry_after_ms(done->retry_after / std::chrono::milliseconds(1));
  STET_TRY(output_.finish());
  STET_TRY(record_.finish());
  STET_TRY(take_session(*done));
  // What failed on a full disk says nothing of the work.
  if (result_.exit_code() != 0) STET_TRY(work_dir_.check_room());
  if (result_.ending() != v1::ENDING_EXITED) return take_kept();
  if (assignment_.checkout().edits() && result_.exit_code() == 0) {
    if (!task.brief.save().empty()) STET_TRY(save_output(task));
    STET_TRY(take_edit(task, done->adopted));
  }
  if (assignment_.checkout().witnessed()) STET_TRY(take_reports());
  return take_kept();
}

result<outcome> attempt::run_adapter(const adapter& chosen, const task_context& task) {
  adapter_context context{task, stop_, transcript_, output_, record_};
  if (task.brief.has_merge()) return merge_children(api_, context);
  if (assignment_.has_adapter()) STET_TRY(os::make_folders(agent_folder(task)));
  if (const v1::Session& earlier = assignment_.adapter().session(); earlier.has_record()) {
    context.session = agent_folder(task) / "earlier.jsonl";
    STET_TRY(os::write_file(context.session,
                            STET_TRY(client::download(api_, earlier.record().digest()))));
  }
  return chosen.run(context);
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

status attempt::write_files(const task_context& task) {
  STET_TRY(write_tree(files_folder(task), assignment_.checkout().files()));
  STET_TRY(os::make_folders(artifacts_folder(task)));
  for (const v1::Brief::Setting& given : task.brief.gets()) {
    if (given.name() == "..") return invalid("it cannot get files from a task called `..`");
    STET_TRY(write_tree(artifacts_folder(task) / given.name(), given.value()));
  }
  return {};
}

status attempt::prepare_checkout(const task_context& task) {
  STET_TRY(checkout_->prepare(assignment_.subject(), assignment_.checkout(),
                              {task.is_isolated, trusts_sources(work_dir_)}, setup_recipe(task)));
  return borrow(task);
}

status attempt::borrow(const task_context& task) {
  const v1::Source& source = assignment_.checkout().source();
  workspace::path_set paths(source.borrowed().begin(), source.borrowed().end());
  // With the checkout in the source's place, such a link would lead to nothing.
  if (task.is_isolated) paths.merge(workspace::path_set(checkout_->linked_paths(source.folder())));
  if (paths.empty()) return {};
  paths = lendable(task, std::move(paths));
  const bool mounts =
      terminal_agent(work_dir_.config(), assignment_).empty() && can_lend_by_mounts(task, paths);
  return checkout_->borrow(source.folder(), paths, mounts);
}

/// Runs the workspace's `setup` if it is due. Returns whether the task can go on.
result<bool> attempt::set_up(const task_context& task) {
  if (assignment_.checkout().setup().empty()) return true;
  if (!checkout_->needs_setup()) {
    const workspace::setup_origin& origin = checkout_->origin_of_setup();
    if (origin.salt == salt_of(assignment_)) return true;
    result_.mutable_reuse()->mutable_setup()->set_run(origin.run);
    result_.mutable_reuse()->mutable_setup()->set_salt(origin.salt);
    return true;
  }
  std::optional<workspace::setup_inputs> inputs;
  const auto run_setup = [&]() -> result<exit_report> {
    command setup = STET_TRY(isolate(setup_command(task), task));
    ask_for_trace(setup, task);
    const time_us begun = os::now();
    exit_report ended = STET_TRY(run_command(setup, stop_, transcript_, nullptr));
    inputs = read_trace(setup, task, begun);
    STET_TRY(collect_from_source_layer(task));
    return ended;
  };
  exit_report ended = STET_TRY(run_setup());
  const auto failed = [&] { return ended.ending == v1::ENDING_EXITED && ended.code != 0; };
  if (failed() && checkout_->has_setup_products()) {
    // It may not be written to run over its own leavings.
    checkout_->drop_setup_products();
    STET_TRY(prepare_checkout(task));
    ended = STET_TRY(run_setup());
  }
  const bool tolerated = assignment_.checkout().setup_may_fail() && ended.code != EX_TEMPFAIL;
  if (ended.ending == v1::ENDING_EXITED && (!failed() || tolerated)) {
    STET_TRY(checkout_->keep_setup_products(
        !failed(), std::move(inputs), {setup_recipe(task), id().run(), salt_of(assignment_)}));
    if (!checkout_->origin_of_setup().recipe.empty() && may_hold_credential(task))
      checkout_->keep_setup_private();
    STET_TRY(borrow(task));
    return true;
  }
  if (failed()) {
    ended.ending = ended.code == EX_TEMPFAIL ? v1::ENDING_LOST : v1::ENDING_UNFIT;
    ended.detail = cat("the workspace's `setup` exited with code ", ended.code);
  }
  record_exit(ended);
  return false;
}

status attempt::save_output(const task_context& task) const {
  const fs::path target = STET_TRY(os::full_path(task.workspace / task.brief.save()));
  if (!target.native().starts_with(task.workspace.native() + "/") ||
      workspace::stamp_of(target).is_folder()) {
    return invalid("its `save` names `", task.brief.save(),
                   "`, which is a folder or leads out of the workspace");
  }
  if (output_.is_cut()) return over_limit("its output", "output", api_.server().bounds().output);
  STET_TRY(os::make_folders(target.parent_path()));
  if (output_.size() == 0) return os::write_file(target, "");
  return os::write_file(target, STET_TRY(os::read_file(output_.path())));
}

status attempt::take_edit(const task_context& task, const workspace::path_set& adopted) {
  has_taken_edit_ = true;
  workspace::snapshot edit = STET_TRY(checkout_->take_edit(assignment_.checkout(), adopted));
  const std::vector<leak> leaks = STET_TRY(find_leaks(api_, task, masked_, edit.changes));
  if (!leaks.empty()) STET_TRY(mask_edit(task, edit, leaks));
  result_.set_subject(edit.digest);
  for (const std::string& path : std::views::take(edit.ignored, most_named))
    result_.add_ignored(plain_line(masked_.hide(path)));
  result_.set_commit_message(
      valid_utf8(masked_.hide(workspace::last_commit_message(task.workspace))));
  edit_parcels_ = std::move(edit.parcels);
  if (leaks.empty()) return {};
  return invalid("it wrote a secret into `", plain_line(leaks.front().path), "`, the value of ",
                 plain_line(leaks.front().variable),
                 ", so its edit is refused; keep that out of the workspace or, if it is no secret, "
                 "unset the variable for Stet");
}

/// Masking changes the edit, so it can no longer be the subject. A person may still want the rest.
status attempt::mask_edit(const task_context& task, workspace::snapshot& edit,
                          const std::vector<leak>& leaks) {
  std::vector<subject::change> kept;
  client::parcels parcels;
  for (subject::change& each : edit.changes) {
    const auto found = std::ranges::find(leaks, each.path, &leak::path);
    if (found != leaks.end() && found->is_in_name) continue;
    if (found != leaks.end()) {
      const fs::path copy = folder_ / ("masked-" + os::random_hex(6));
      STET_TRY(masked_.hide_in_file(task.workspace / each.path, copy));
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

result<v1::Artifact> attempt::take_file(const workspace::folder_item& file) {
  const std::uint64_t most = api_.server().bounds().artifact;
  if (file.seen.size > most)
    return over_limit("the file " + plain_line(file.path), "artifact", most);
  fs::path content = checkout_->root() / file.path;
  if (STET_TRY(masked_.hide_in_file(content))) {
    content = folder_ / ("masked-" + os::random_hex(6));
    STET_TRY(masked_.hide_in_file(checkout_->root() / file.path, content));
  }
  return pack_file(content);
}

result<v1::Artifact> attempt::pack_file(const fs::path& file) {
  v1::Artifact artifact = STET_TRY(os::digest_file(file));
  parcels_[artifact.digest()] = {artifact.size(), file};
  return artifact;
}

status attempt::take_reports() {
  for (const std::string& path : checkout_->find_changed()) {
    if (result_.changed_size() < most_named) result_.add_changed(plain_line(path));
  }
  for (const v1::Checkout::Report& wanted : assignment_.checkout().reports()) {
    STET_TRY(checkout_->collect_from_layers(wanted.glob()));
    for (const workspace::folder_item& file : STET_TRY(checkout_->find_written(wanted.glob()))) {
      v1::Result::Report& report = *result_.add_reports();
      report.set_evidence(wanted.evidence());
      report.set_path(masked_.hide(file.path));
      *report.mutable_content()->mutable_artifact() = STET_TRY(take_file(file));
    }
  }
  return {};
}

status attempt::take_kept() {
  using kind = subject::entry::kind;
  std::map<std::string, subject::entry> found;
  if (record_.size() > 0) {
    const v1::Artifact content = STET_TRY(pack_file(record_.path()));
    found[record_.path().filename()] = {kind::file, content.digest(), content.size()};
  }
  for (const std::string& glob : assignment_.checkout().keep()) {
    if (result_.ending() != v1::ENDING_EXITED) break;
    for (const std::string& pattern : {glob, glob + "/**"}) {
      STET_TRY(checkout_->collect_from_layers(pattern));
      for (const workspace::folder_item& file :
           STET_TRY(workspace::find_files(checkout_->root(), pattern))) {
        const std::string path = masked_.hide(file.path);
        if (found.contains(path) || file.name() == ".git") continue;
        const v1::Artifact content = STET_TRY(take_file(file));
        found[path] = {(file.seen.mode & S_IXUSR) != 0 ? kind::executable : kind::file,
                       content.digest(), content.size()};
      }
    }
  }
  if (found.empty()) return {};
  std::vector<subject::change> files;
  for (const auto& [path, entry] : found) files.push_back({.path = path, .after = entry});
  subject::forest trees = client::remote_trees(api_);
  result_.set_kept(STET_TRY(trees.patch(std::string(empty_digest), files)));
  client::add_new_folders(trees, parcels_);
  return {};
}

void attempt::record_exit(const exit_report& ended) {
  result_.set_ending(ended.ending);
  result_.set_exit_code(ended.code);
  result_.set_detail(
      ended.ending == v1::ENDING_TIMED_OUT
          ? "it timed out after " + format_duration(timeout_of(assignment_))
      : ended.ending == v1::ENDING_INTERRUPTED &&
              (ended.detail.empty() || stop_.tripped() || work_dir_.closing().tripped())
          ? "it was stopped"
          : valid_utf8(masked_.hide(ended.detail)));
}

/// The worker could not do its part. Only the task's own mistakes are not worth another attempt.
void attempt::record_fault(const error& failure) {
  v1::Result bare;
  if (result_.has_usage()) *bare.mutable_usage() = result_.usage();
  bare.set_subject(result_.subject());
  result_ = std::move(bare);
  parcels_.clear();
  *result_.mutable_attempt() = id();
  if (failure.code == errc::resource_exhausted) work_dir_.note_lack_of_room();
  // Another worker of the queue may have the room that this one lacks.
  const bool lacks_room =
      failure.code == errc::resource_exhausted && work_dir_.config().serves.run().empty();
  // In the end it must be told that none has.
  constexpr std::uint32_t most_handed_back = 6;
  if (lacks_room && !has_begun_ && id().attempt() <= most_handed_back) {
    result_.set_ending(v1::ENDING_INTERRUPTED);
    result_.set_detail(valid_utf8(failure.message));
    return;
  }
  record_exit({stop_.tripped() || work_dir_.closing().tripped() ? v1::ENDING_INTERRUPTED
               : failure.code == errc::invalid_argument         ? v1::ENDING_UNFIT
               : failure.code == errc::unimplemented            ? v1::ENDING_UNEQUIPPED
                                                                : v1::ENDING_LOST,
               0, masked_.hide(failure.message)});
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
  const bool is_dear = assignment_.has_adapter() || assignment_.checkout().has_effect() ||
                       os::uptime() > later(started_, 1s);
  return spool::save(folder_, result_, parcels_, is_dear);
}

/// Gives whether the server has taken the result.
bool attempt::deliver() {
  status delivered = spool::deliver(api_, results_, folder_);
  while (!delivered && client::is_passing(delivered.failure().code)) {
    if (work_dir_.closing().wait(500ms)) return false;
    delivered = spool::deliver(api_, results_, folder_);
  }
  if (!delivered && delivered.failure().code != errc::failed_precondition) {
    // Saying why beats leaving the run to wait for the lease to run out.
    record_fault(
        {delivered.failure().code, "its result was refused: " + delivered.failure().message});
    best_effort(results_.send(api_, result_));
  }
  best_effort(os::remove_tree(folder_));
  return static_cast<bool>(delivered);
}

}  // namespace stet::worker
