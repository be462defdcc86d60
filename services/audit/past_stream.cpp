#include "services/audit/past_stream.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/proof/baselines.hpp"
#include "core/stream/cause.hpp"
#include "core/stream/withheld.hpp"
#include "core/subject/edit.hpp"
#include "core/subject/glob.hpp"
#include "core/value/json.hpp"
#include "formats/definition.hpp"
#include "formats/evidence_builder.hpp"
#include "services/audit/event_comparison.hpp"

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

commit::commit(const history& events, std::size_t first) {
  const auto rest = std::span(events).subspan(first);
  entries_ = {rest.begin(), std::find_if(rest.begin() + 1, rest.end(), [&](const auto& each) {
                return each.event().has_cause() ||
                       each.event().time_us() != rest.front().event().time_us();
              })};
}

const v1::Event& commit::find(v1::Event::TypeCase type) const {
  const auto found =
      std::ranges::find(entries_, type, [](const auto& each) { return each.event().type_case(); });
  return (*this)[found - entries_.begin()];
}

result<std::string> archive_cache::fetch(const std::string& digest) {
  constexpr std::size_t largest_kept = 256 * kib;
  if (const std::string* known = fetched_.find(digest)) return *known;
  std::string content = STET_TRY(source_.fetch(digest));
  if (content.size() <= largest_kept) fetched_.keep(digest, content, content.size());
  return content;
}

result<v1::Definition> archive_cache::definition(const std::string& digest) {
  v1::Definition parsed;
  if (parsed.ParseFromString(STET_TRY(fetch(digest)))) return parsed;
  return fail(errc::data_loss, "the artifact ", digest, " is not a workflow's definition");
}

result<workflow::model_ptr> archive_cache::workflow(const std::string& digest) {
  if (const workflow::model_ptr* known = loaded_.find(digest)) return *known;
  const v1::Definition source = STET_TRY(definition(digest));
  workflow::model_ptr flow = STET_TRY(formats::load_stored_definition(source));
  loaded_.keep(digest, flow, formats::bytes_when_loaded(source));
  return flow;
}

past_stream::past_stream(archive_cache& cache, const v1::Event& first, const limits& bounds)
    : offline_stream({first.team(), stream::id_in_log(first.stream())}, bounds,
                     [&cache](const std::string& digest) { return cache.fetch(digest); }),
      source_(cache.source()),
      trees_([this](const std::string& digest) { return fetch(digest); }) {}

const stream::key& past_stream::enter(const v1::Event& event) {
  key_.team = event.team();
  key_.id =
      event.inherited_from().empty() ? stream::id_in_log(event.stream()) : event.inherited_from();
  return key_;
}

void past_stream::replay_event(const v1::Event& event) {
  if (event.inherited_from().empty()) return apply(event);
  v1::Event own = event;
  own.set_stream(stream::name_in_log(event.inherited_from()));
  own.clear_inherited_from();
  apply(own);
}

void past_stream::inherit(const history& events, std::size_t count) {
  const std::string fork = stream::name_in_log(enter(events[count].event()).id);
  state_ = {};
  known_.facts.clear();
  for (const auto& each : std::span(events).first(count)) {
    v1::Event inherited = each.event();
    inherited.set_stream(fork);
    apply(inherited);
  }
}

result<aggregates::decision> past_stream::decide_again(const aggregates::command& command,
                                                       const commit& recorded) {
  const v1::Cause& cause = recorded.cause();
  v1::PolicyApplied applied;
  *applied.mutable_rules() = cause.policy();
  if (!cause.policy().digest().empty() &&
      !applied.mutable_policy()->ParseFromString(STET_TRY(fetch(cause.policy().digest()))))
    return invalid("its policy cannot be decoded");
  known_.spent_this_month = cause.month();
  const stream::replay again{
      cause, [&](v1::Event& derived, const packer& made) {
        const auto fetch_any = [&](const std::string& digest) {
          return made.find(digest) != nullptr ? *made.find(digest) : fetch(digest);
        };
        adopt_wording(derived, recorded[derived.sequence() - recorded[0].sequence()], fetch_any);
      }};
  const limits bounds_then = STET_TRY(stream::logged_limits(cause));
  const std::string& salt = origin_in(recorded[0]).salt();
  return decide(command.what, {key_, command.envelope, known_, bounds_then, recorded[0].time_us(),
                               salt.empty() ? cause.entropy() : salt, &applied, &again});
}

result<std::optional<v1::Payload>> past_stream::recall_baseline(const v1::Comparison& recorded,
                                                                v1::Evidence& made) {
  v1::Comparison& account = *made.mutable_comparison();
  *account.mutable_left_out() = recorded.left_out();
  STET_TRY(stream::reveal(account, [this](const std::string& digest) { return fetch(digest); }));
  if (recorded.run().empty()) return std::optional<v1::Payload>();
  const result<v1::Event> there = source_.event_at(recorded.run(), recorded.sequence());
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

status past_stream::note_reports(const evidence::source& source,
                                 const std::vector<formats::stored_report>& reports,
                                 const v1::Evidence& recorded, v1::Evidence& made) {
  if (reports.empty()) return {};
  if (source.file.empty()) {
    // Whether it is in place, and as text or as bytes, was the worker's choice.
    const v1::Blob& told = recorded.report_output();
    const bool is_same = !told.has_artifact() &&
                         digest_of(bytes_of(told)) == reports.front().content.artifact().digest();
    *made.mutable_report_output() = is_same ? told : reports.front().content;
    return {};
  }
  std::vector<subject::change> files;
  for (const formats::stored_report& each : reports) {
    const v1::Artifact& file = each.content.artifact();
    files.push_back({.path = each.name,
                     .after = subject::entry{.content = file.digest(), .size = file.size()}});
  }
  made.set_report_tree(STET_TRY(trees_.patch(std::string(empty_digest), files)));
  return {};
}

result<std::vector<v1::Evidence>> past_stream::read_again(const v1::TaskFinished& finished,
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
  std::vector<v1::Evidence> made;
  const std::string none(empty_digest);
  const auto files =
      STET_TRY(trees_.diff(none, finished.artifacts().empty() ? none : finished.artifacts()));
  for (const evidence::source* source : task.evidence) {
    auto& reports = given.reports.emplace_back(reports_among(files, *source));
    STET_TRY(note_reports(*source, reports, named(recorded, source->name), made.emplace_back()));
    // A task that was no source of this then has it as its output.
    if (reports.empty() && source->file.empty() && source->format != "exit")
      reports.emplace_back("standard output")
          .content.set_data(to_text(STET_TRY(open(finished.output()))));
    v1::Evidence as_told;
    *as_told.mutable_findings() = named(recorded, source->name).findings();
    STET_TRY(stream::reveal(as_told, given.fetch));
    if (!reports.empty() && was_over_a_limit(as_told))
      reports.front().refusal = invalid("it was over a limit");
  }
  packer packing(bounds());

  STET_TRY(formats::build_evidence(given, bounds(), packing, made));
  store(packing.take_artifacts());
  for (v1::Evidence& each : made) {
    const v1::Comparison& earlier = named(recorded, each.name()).comparison();
    if (each.has_comparison() && absent_baselines.contains(earlier.run()))
      *each.mutable_comparison() = earlier;
  }
  return made;
}

result<v1::Subject> past_stream::examine_edit(const std::string& task, const std::string& edited) {
  v1::Subject confined = STET_TRY(subject::examine_edit(
      trees_, state().tasks[task].attempt().subject(), edited, flow().task_for(task).role->paths));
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

std::vector<v1::Evidence> evidence_of(const commit& recorded) {
  const v1::TaskFinished& finished = recorded[0].task_finished();
  std::vector<v1::Evidence> all(finished.evidence().begin(), finished.evidence().end());
  for (std::size_t next = 1;
       recorded[next].has_evidence_recorded() &&
       recorded[next].evidence_recorded().evidence().task() == finished.task();
       ++next)
    all.push_back(recorded[next].evidence_recorded().evidence());
  return all;
}

}  // namespace stet::audit
