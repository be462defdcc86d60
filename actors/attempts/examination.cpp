#include "actors/attempts/examination.hpp"

#include "actors/attempts/baseline_choice.hpp"
#include "actors/attempts/stored_trees.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/subject/edit.hpp"
#include "core/subject/glob.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t tail_lines = 30;
constexpr std::size_t tail_bytes = 3000;
constexpr std::size_t most_ignored = 10;
constexpr std::size_t longest_commit_message = 8 * kib;

result<v1::Reuse> checked(const v1::Reuse& reuse) {
  constexpr std::size_t most_bytes = 4 * kib;
  const auto is_plain = [](const v1::Reuse::Origin& each) {
    return plain_line(each.run()) == each.run() && plain_line(each.salt()) == each.salt();
  };
  if (reuse.ByteSizeLong() > most_bytes || !is_plain(reuse.setup()) || !is_plain(reuse.result()))
    return invalid("the result's `reuse` must name runs by their ids and salts");
  return reuse;
}

}  // namespace

examination::examination(const node& host, const delivery& input)
    : node_(host),
      input_(input),
      result_(*input.result),
      packing_(host.bounds),
      trees_(stored_trees(host.artifacts, input.team)) {
  if (input.run.origin->terms().keeps_private()) packing_.keep_private();
}

bool examination::may_block(const delivery& input, const limits& bounds) {
  const v1::Result& result = *input.result;
  // As JSON, or as facts, a small output can grow several times over.
  const auto is_small = [&](const v1::Blob& blob) {
    return !blob.has_artifact() && size_of(blob) <= bounds.inline_value / 8;
  };
  const auto has_report = [](const evidence::source* source) {
    return source->format != "exit" || source->change;
  };
  return input.task->edits || result.has_session() || input.run.origin->terms().keeps_private() ||
         std::ranges::any_of(input.task->evidence, has_report) || !result.kept().empty() ||
         !is_small(result.output()) || !is_small(result.transcript());
}

result<v1::Blob> examination::stored(const v1::Blob& blob) {
  if (blob.has_artifact()) {
    STET_TRY(
        check_size(node_.artifacts, input_.team, blob.artifact().digest(), blob.artifact().size()));
    return blob;
  }
  if (packing_.fits(size_of(blob))) return blob;
  v1::Blob aside;
  *aside.mutable_artifact() = packing_.set_aside(std::string(bytes_of(blob)));
  return aside;
}

status examination::take_ending() {
  if (!v1::Ending_IsValid(result_.ending())) return invalid("the result has an unknown `ending`");
  made_.attempt = result_.attempt();
  made_.end.set_attempt(result_.attempt().attempt());
  made_.end.set_ending(result_.ending() == v1::ENDING_UNSPECIFIED ? v1::ENDING_EXITED
                                                                  : result_.ending());
  made_.end.set_exit_code(result_.exit_code());
  if (result_.has_reuse()) *made_.end.mutable_reuse() = STET_TRY(checked(result_.reuse()));
  constexpr std::uint64_t longest_wait_ms = 3'600'000;
  made_.retry_after =
      std::chrono::milliseconds(std::min(result_.retry_after_ms(), longest_wait_ms));
  if (!result_.detail().empty()) {
    made_.detail = plain_line(clip(result_.detail(), 1000));
  } else if (!exited_cleanly()) {
    made_.detail =
        exited() ? cat("it exited with code ", result_.exit_code()) : "it gave no result";
  }
  if (size_of(result_.transcript()) == 0) return {};

  const v1::Blob& transcript = result_.transcript();
  *made_.end.mutable_transcript() = STET_TRY(stored(transcript));
  if (cuts_quotes() || input_.task->sees_hidden()) return {};
  std::string end(bytes_of(transcript));
  if (transcript.has_artifact()) {
    const std::uint64_t from = size_of(transcript) - std::min(size_of(transcript), tail_bytes + 4);
    end = STET_TRY(
        node_.artifacts.read(input_.team, transcript.artifact().digest(), from, UINT64_MAX));
  }
  made_.tail = last_lines(end, tail_lines, tail_bytes);
  return {};
}

status examination::take_usage() {
  if (result_.has_usage()) made_.usage = result_.usage();
  if (!result_.session().has_record()) return {};
  const v1::Artifact& record = result_.session().record();
  STET_TRY(check_size(node_.artifacts, input_.team, record.digest(), record.size()));
  made_.session = result_.session();
  return {};
}

bool examination::is_a_trial() const {
  return exited() || (input_.is_pairing() && run::is_a_trial(made_.end.ending()));
}

status examination::take_output() {
  // It could quote hidden files, and only the run on the subject gives the task's output.
  if (input_.task->sees_hidden() || input_.is_pairing()) return {};
  const v1::Blob& printed = result_.output();
  const std::optional<value>& schema = input_.task->output_schema;
  if (!schema && printed.has_artifact()) {
    *made_.output.mutable_stdout_artifact() = STET_TRY(stored(printed)).artifact();
    return {};
  }
  if (!schema) {
    made_.output = packing_.pack(output_text(bytes_of(printed)));
    return {};
  }
  STET_TRY(stored(printed));
  if (size_of(printed) > node_.bounds.value) {
    made_.fault = over_limit("its output", "value", node_.bounds.value).message;
    return {};
  }
  const result<value> parsed =
      parse_json(STET_TRY(node_.content_of(input_.team, printed)), node_.bounds.nesting);
  // These messages quote the output.
  const auto detail = [&](const error& wrong) { return cuts_quotes() ? "" : ": " + wrong.message; };
  if (!parsed) {
    made_.fault = "its output is not JSON" + detail(parsed.failure());
  } else if (const status fits = schema::validate(*schema, *parsed, "output"); !fits) {
    made_.fault = "its output does not fit the schema" + detail(fits.failure());
  } else {
    made_.output = packing_.pack(*parsed);
    made_.ideas = ideas::offered_in(*parsed);
  }
  return {};
}

status examination::take_edit() {
  if (!input_.task->edits) return {};
  const std::string& before = input_.attempt().subject();
  const std::string& edited = result_.subject().empty() ? before : result_.subject();
  if (!exited_cleanly() || !made_.fault.empty()) {
    const status stored = check_edit(node_.artifacts, input_.team, before, edited);
    if (stored && edited != before) made_.left = edited;
    return stored || stored.failure().code == errc::unavailable ? stored : status();
  }
  made_.end.set_commit_message(plain(clip(result_.commit_message(), longest_commit_message)));
  for (const std::string& path : std::views::take(result_.ignored(), most_ignored))
    made_.ignored.push_back(plain_line(clip(path, 300)));
  const auto changes = STET_TRY(trees_.diff(before, edited));
  STET_TRY(check_stored(node_.artifacts, input_.team, changes));
  if (edited != before) made_.left = edited;
  if (const subject::change* link = STET_TRY(subject::link_outside(trees_, edited, changes))) {
    made_.fault = cat("it made `", plain_line(link->path),
                      "` a link that leads out of the "
                      "workspace; copy the file in, or list the link in .gitignore");
    return {};
  }
  v1::Subject confined =
      STET_TRY(subject::confine_edit(trees_, edited, changes, input_.task->role->paths));
  made_.edit = STET_TRY(subject::hold_to_base(
      trees_, std::move(confined), input_.run.origin->base(), input_.flow->contract.protect));
  return {};
}

status examination::take_kept() {
  if (result_.kept().empty() || (input_.task->keep.empty() && !input_.task->role->is_model()))
    return {};
  const auto files = STET_TRY(trees_.diff(std::string(empty_digest), result_.kept()));
  const auto is_link = [](const subject::change& each) {
    return each.after->type == subject::entry::kind::link;
  };
  if (std::ranges::any_of(files, is_link)) return invalid("`kept` must hold files, and no links");
  STET_TRY(check_stored(node_.artifacts, input_.team, files));
  made_.artifacts = result_.kept();
  return {};
}

result<v1::Artifact> examination::as_artifact(const v1::Blob& blob) {
  return blob.has_artifact() ? STET_TRY(stored(blob)).artifact()
                             : packing_.set_aside(std::string(bytes_of(blob)));
}

status examination::keep(const std::vector<subject::change>& files) {
  made_.artifacts = STET_TRY(trees_.patch(tree_or_empty(made_.artifacts), files));
  return {};
}

result<std::vector<formats::stored_report>> examination::keep_reports(
    const evidence::source& source, v1::Evidence& evidence) {
  std::vector<formats::stored_report> all;
  if (source.format == "exit") return all;
  if (source.file.empty()) {
    *evidence.mutable_report_output() = STET_TRY(stored(result_.output()));
    const v1::Artifact printed = STET_TRY(as_artifact(result_.output()));
    STET_TRY(
        keep({{.path = "stdout",
               .after = subject::entry{.content = printed.digest(), .size = printed.size()}}}));
    all.push_back({"standard output", result_.output()});
    if (result_.output_cut()) all.back().refusal = over_limit("it", "output", node_.bounds.output);
    return all;
  }
  std::map<std::string, const v1::Blob*> reports;
  for (const v1::Result::Report& report : result_.reports()) {
    if (report.evidence() != source.name || !subject::glob_matches(source.file, report.path()))
      continue;
    if (!subject::stays_inside(report.path()))
      return invalid("a report's path leaves the workspace");
    reports[subject::tidy_path(report.path())] = &report.content();
  }
  std::vector<subject::change> files;
  for (const auto& [path, content] : reports) {
    const v1::Artifact kept = STET_TRY(as_artifact(*content));
    files.push_back(
        {.path = path, .after = subject::entry{.content = kept.digest(), .size = kept.size()}});
    all.push_back({path, *content});
  }
  if (files.empty()) return all;
  evidence.set_report_tree(STET_TRY(trees_.patch(std::string(empty_digest), files)));
  STET_TRY(keep(files));
  return all;
}

status examination::take_evidence() {
  formats::report_input input{
      .task = *input_.task,
      .terms = input_.flow->contract,
      .run = input_.run,
      .attempt = input_.attempt(),
      .end = made_.end,
      .known = {.exit_code = result_.exit_code(),
                .changed = {result_.changed().begin(), result_.changed().end()},
                .tail = made_.tail},
      .fetch =
          [&](const std::string& digest) { return node_.artifacts.fetch(input_.team, digest); },
      .choose_run =
          [&](v1::Evidence& made) {
            return choose_baseline(node_, input_.team, input_.run, input_.attempt(), made);
          }};
  for (const evidence::source* source : input_.task->evidence) {
    if (exited())
      input.reports.push_back(STET_TRY(keep_reports(*source, made_.evidence.emplace_back())));
  }
  STET_TRY(formats::build_evidence(input, node_.bounds, packing_, made_.evidence));
  // What was amiss then may since have been mended, and would block the run or excuse the work.
  const auto is_unfit = [](const v1::Evidence& each) {
    return !each.findings().empty() || !each.failing_cases().empty() || each.proof().none_ran();
  };
  if (made_.end.reuse().has_result() && std::ranges::any_of(made_.evidence, is_unfit)) {
    made_ = {.attempt = made_.attempt, .detail = "an earlier run's measurement was of no use"};
    made_.end.set_attempt(result_.attempt().attempt());
    made_.end.set_ending(v1::ENDING_INTERRUPTED);
  }
  return {};
}

result<run::finish> examination::conclude() && {
  std::vector<std::string> contents = packing_.take_artifacts();
  std::ranges::move(trees_.take_new_folders(), std::back_inserter(contents));
  std::vector<std::string> digests;
  if (!contents.empty()) digests = STET_TRY(node_.artifacts.put(input_.team, contents));
  if (!packing_.is_private()) return std::move(made_);
  for (const std::string& uploaded : {result_.output().artifact().digest(), result_.kept()}) {
    if (!uploaded.empty() && node_.artifacts.size(input_.team, uploaded))
      digests.push_back(uploaded);
  }
  constexpr std::size_t most_named = 1000;
  for (const std::string& each : std::views::take(digests, most_named))
    made_.stored.emplace_back().set_digest(each);
  return std::move(made_);
}

}  // namespace stet::actors
