#include "services/audit/past_run.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/baselines.hpp"
#include "core/run/withheld.hpp"
#include "core/subject/edit.hpp"
#include "core/subject/glob.hpp"
#include "core/value/json.hpp"
#include "formats/definition.hpp"
#include "formats/evidence_builder.hpp"

namespace stet::audit {
namespace {

bool changed_its_subject(const v1::Evidence& recorded) {
  return std::ranges::count(recorded.findings(), "subject_changed", &v1::Finding::code) > 0;
}

const v1::Evidence& named(std::span<const v1::Evidence> all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &v1::Evidence::name);
  return found != all.end() ? *found : v1::Evidence::default_instance();
}

/// What a limit cut off is not there to be read.
bool was_over_a_limit(const v1::Evidence& recorded) {
  return std::ranges::any_of(recorded.findings(), [](const v1::Finding& each) {
    return each.code() == "malformed" && each.message().find("STET_LIMITS=") != std::string::npos;
  });
}

/// An attempt's artifacts have its reports under their paths, and standard output as `stdout`.
std::vector<formats::stored_report> reports_among(const std::vector<subject::change>& files,
                                                  const evidence::source& of) {
  std::vector<formats::stored_report> all;
  for (const auto& [path, before, after] : files) {
    if (of.format == "exit" || !after ||
        !(of.file.empty() ? path == "stdout" : subject::glob_matches(of.file, path)))
      continue;
    v1::Artifact& file =
        *all.emplace_back(of.file.empty() ? "standard output" : path).content.mutable_artifact();
    file.set_digest(after->content);
    file.set_size(after->size);
  }
  std::ranges::sort(all, {}, &formats::stored_report::name);
  return all;
}

}  // namespace

result<std::string> library::fetch(const std::string& digest) {
  constexpr std::size_t largest_kept = 256 * kib;
  if (const std::string* known = fetched_.find(digest)) return *known;
  std::string content = STET_TRY(from_.fetch(digest));
  if (content.size() <= largest_kept) fetched_.keep(digest, content, content.size());
  return content;
}

result<v1::Definition> library::definition(const std::string& digest) {
  v1::Definition parsed;
  if (parsed.ParseFromString(STET_TRY(fetch(digest)))) return parsed;
  return fail(errc::data_loss, "the artifact ", digest, " is not a workflow's definition");
}

result<workflow::model_ptr> library::workflow(const std::string& digest) {
  if (const workflow::model_ptr* known = loaded_.find(digest)) return *known;
  const v1::Definition source = STET_TRY(definition(digest));
  workflow::model_ptr flow = STET_TRY(formats::load_stored_definition(source));
  loaded_.keep(digest, flow, formats::bytes_when_loaded(source));
  return flow;
}

past_run::past_run(library& books, const v1::Event& first, const limits& bounds)
    : offline_run({first.team(), run::run_of(first.stream())}, bounds,
                  [&books](const std::string& digest) { return books.fetch(digest); }),
      shelf_(books.shelf()),
      trees_([this](const std::string& digest) { return fetch(digest); }) {}

void past_run::relive(const v1::Event& event, bool is_before_fork) {
  if (event.inherited_from().empty() || is_before_fork) {
    apply(event);
    return;
  }
  v1::Event own = event;
  own.clear_inherited_from();
  // Mail and agents stayed behind.
  if (own.type_case() >= v1::Event::kMailSent) own.clear_type();
  apply(own);
}

result<std::optional<v1::Payload>> past_run::recall_baseline(const v1::Comparison& recorded,
                                                             v1::Evidence& made) {
  v1::Comparison& account = *made.mutable_comparison();
  *account.mutable_left_out() = recorded.left_out();
  if (recorded.run().empty()) return std::optional<v1::Payload>();
  const result<v1::Event> there = shelf_.event_at(recorded.run(), recorded.sequence());
  const result<value> samples =
      there ? open(there->evidence_recorded().evidence().samples()) : there.failure();
  if (!samples && samples.failure().code != errc::not_found) return samples.failure();
  if (!samples) {
    absent_baselines.insert(recorded.run());
    return std::optional<v1::Payload>();
  }
  const v1::Evidence& earlier = there->evidence_recorded().evidence();
  if (earlier.name() != made.name() || !run::why_unfit(earlier, made).empty())
    return std::optional<v1::Payload>();
  baselines.push_back(*there);
  account = recorded;
  return earlier.samples();
}

result<std::vector<v1::Evidence>> past_run::read_again(const v1::TaskFinished& finished,
                                                       std::span<const v1::Evidence> recorded) {
  const workflow::task& task = flow().task_for(finished.task());
  formats::report_input given{.task = task,
                              .terms = flow().contract,
                              .run = state(),
                              .attempt = state().tasks[finished.task()].attempt(),
                              .end = finished.end(),
                              .known = {.exit_code = finished.end().exit_code()},
                              .fetch = [this](const std::string& digest) { return fetch(digest); },
                              .choose_run =
                                  [&](v1::Evidence& made) {
                                    return recall_baseline(
                                        named(recorded, made.name()).comparison(), made);
                                  }};
  if (std::ranges::any_of(recorded, changed_its_subject)) given.known.changed = {"files"};
  const std::string none(empty_digest);
  const auto files =
      STET_TRY(trees_.diff(none, finished.artifacts().empty() ? none : finished.artifacts()));
  for (const evidence::source* source : task.evidence) {
    // An early log names them only in the evidence.
    const std::string& own = named(recorded, source->name).report_tree();
    auto& reports = given.reports.emplace_back(reports_among(
        files.empty() && !own.empty() && !finished.of_pairing() ? STET_TRY(trees_.diff(none, own))
                                                                : files,
        *source));
    // A task that was no source of this then has it as its output.
    if (reports.empty() && source->file.empty() && source->format != "exit")
      reports.emplace_back("standard output")
          .content.set_data(to_text(STET_TRY(open(finished.output()))));
    v1::Evidence as_told;
    *as_told.mutable_findings() = named(recorded, source->name).findings();
    STET_TRY(run::reveal(as_told, given.fetch));
    if (!reports.empty() && was_over_a_limit(as_told))
      reports.front().refusal = invalid("it was over a limit");
  }
  packer packing(bounds());
  std::vector<v1::Evidence> made(task.evidence.size());
  STET_TRY(formats::build_evidence(given, bounds(), packing, made));
  store(packing.take_artifacts());
  for (v1::Evidence& each : made) {
    const v1::Comparison& earlier = named(recorded, each.name()).comparison();
    if (each.has_comparison() && absent_baselines.contains(earlier.run()))
      *each.mutable_comparison() = earlier;
  }
  return made;
}

result<v1::Subject> past_run::examine_edit(const std::string& task, const std::string& edited) {
  const auto changes = STET_TRY(trees_.diff(state().tasks[task].attempt().subject(), edited));
  if (const subject::change* link = STET_TRY(subject::link_outside(trees_, edited, changes)))
    return invalid("`", plain_line(link->path), "` is a link that leads out of the workspace");
  v1::Subject confined =
      STET_TRY(subject::confine_edit(trees_, edited, changes, flow().task_for(task).role->paths));
  v1::Subject held = STET_TRY(subject::hold_to_base(
      trees_, std::move(confined), state().origin->base(), flow().contract.protect));
  store(trees_.take_new_folders());
  return held;
}

bool is_damage(const error& failure) {
  return !client::is_passing(failure.code) && failure.code != errc::unauthenticated &&
         failure.code != errc::permission_denied && failure.code != errc::unimplemented &&
         failure.code != errc::internal;
}

std::vector<v1::Evidence> evidence_of(const history& events, std::size_t at) {
  const v1::TaskFinished& finished = events[at].event().task_finished();
  std::vector<v1::Evidence> all(finished.evidence().begin(), finished.evidence().end());
  for (const auto& next : std::views::drop(events, at + 1)) {
    const v1::Evidence& made = next.event().evidence_recorded().evidence();
    if (made.task() != finished.task()) break;
    all.push_back(made);
  }
  return all;
}

}  // namespace stet::audit
