#include "core/evidence/format.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

using evidence::family;

void read_producer(document_reader& reader, const node& yaml, evidence::source& source) {
  if (!reader.refers(yaml, "task", keys_of(reader.flow.tasks))) return;
  task& producer = reader.flow.tasks.at(yaml.text);
  if (producer.role != nullptr && (producer.role->edits || producer.role->is_person())) {
    reader.complain(
        yaml.at, "the task `", yaml.text, "` belongs to `", producer.role->name,
        producer.role->edits
            ? "`, which may edit and so cannot be a source of evidence; give it another role"
            : "`, a person, whose word is an approval and not evidence; use `approver`");
  }
  if (!producer.child.empty() || producer.plans) {
    reader.complain(
        yaml.at, "`", yaml.text,
        "` only starts other work, and makes no report; name a task that checks the subject");
  } else if (producer.for_each && producer.for_each->quorum) {
    reader.complain(
        yaml.at, "`", yaml.text,
        "` has a `quorum`, which would drop the elements that fail; remove it, and let a "
        "claim count");
  } else if (!source.tasks.empty() && source.is_list != producer.for_each.has_value()) {
    reader.complain(
        yaml.at, "evidence from `for_each` is a list, so all of these tasks must have it, or none");
  }
  source.is_list = producer.for_each.has_value();
  if (std::ranges::count(producer.evidence, &source) == 0) producer.evidence.push_back(&source);
}

evidence::journey read_journey(document_reader& reader, const section& keys) {
  evidence::journey made{.cycles = reader.count(keys["cycles"]).value_or(1),
                         .warmup = reader.count(keys["warmup"], 0).value_or(0)};
  for (const node* each : items_of(keys["milestones"])) {
    if (std::ranges::count(made.milestones, each->text) > 0)
      reader.complain(each->at, "the milestone `", each->text,
                      "` comes twice; give each its own name");
    if (each->is_scalar() && trim(each->text).empty())
      reader.complain(each->at,
                      "a milestone needs the name of an event; give it one, or remove it");
    made.milestones.push_back(reader.text(each));
  }
  for (const auto& [name, content] : reader.named(keys["metrics"], "metric")) {
    const section ends(reader, *content, "a metric", {"from", "to"});
    const evidence::journey::interval between{reader.text(ends["from"]),
                                              reader.text(ends.need("to", "shown"))};
    const auto place_of = [&](const std::string& event) {
      return std::ranges::find(made.milestones, event);
    };
    const bool runs_back = place_of(between.from) != made.milestones.end() &&
                           place_of(between.to) < place_of(between.from);
    if (runs_back || (between.from == between.to && !between.to.empty()))
      reader.complain(content->at, "a metric runs `from` one event `to` a later one; change these");
    made.metrics[name->text] = between;
  }
  return made;
}

std::optional<double> read_tolerance(document_reader& reader, const node* yaml) {
  if (yaml == nullptr) return std::nullopt;
  const bool is_percentage = yaml->text.ends_with('%');
  const std::string_view digits =
      trim(std::string_view(yaml->text).substr(0, yaml->text.size() - (is_percentage ? 1 : 0)));
  const double share = number_in<double>(digits).value_or(-1) / (is_percentage ? 100 : 1);
  // A bare 5 is far more likely to mean 5% than 500%.
  reader.expect(share >= 0 && share < (is_percentage ? 100 : 1), *yaml,
                "a percentage, such as 5% or 2.5%");
  return share;
}

evidence::comparison_terms read_comparison(document_reader& reader, const node& yaml,
                                           const evidence::source& source) {
  const section keys(reader, yaml, "`compare`",
                     {"baseline", "tolerance", "higher_is_better", "if_missing"});
  evidence::comparison_terms made;
  made.against_base =
      reader.choice(keys.need("baseline", "base"), "baseline", {"base", "trusted"}) != 1;
  made.tolerance = read_tolerance(reader, keys["tolerance"]).value_or(made.tolerance);
  made.skip_if_missing =
      reader.choice(keys["if_missing"], "rule for a missing baseline", {"withhold", "skip"}) == 1;
  for (const node* metric : items_of(keys["higher_is_better"])) {
    if (source.format == "events")
      reader.refers(*metric, "metric", keys_of(source.journey.metrics));
    made.higher_is_better.insert(reader.text(metric));
  }
  if (source.format == "events" && source.journey.metrics.empty())
    reader.complain(yaml.at, "there is nothing to compare; give the journey `metrics`");
  return made;
}

evidence::change_terms read_change(document_reader& reader, const section& keys,
                                   const evidence::source& source) {
  evidence::change_terms made{reader.globs(keys["tests"]), reader.globs(keys["settings"])};
  for (const node* name : items_of(keys["known_failures"]))
    made.known_failures.push_back(reader.text(name));
  for (const std::string& name : source.tasks) {
    const task* producer = reader.flow.find_task(name);
    if (producer != nullptr && producer->proof() != nullptr)
      keys.complain("tests", "`", name, "` already compares `", producer->proof()->name,
                    "` with the base; give this evidence a task of its own");
    if (producer != nullptr && !producer->gets.empty())
      keys.complain("tests", "`", name,
                    "` runs on the base's code too, so it cannot `gets` what was made from the "
                    "subject; have it build for itself");
  }
  return made;
}

void read_hidden(document_reader& reader, const node& yaml, const parsed_file& origin,
                 evidence::source& source) {
  source.hidden = origin.path_of(reader.text(&yaml));
  if (source.hidden.empty())
    reader.complain(yaml.at, "name a folder that holds just the hidden files");
  reader.flow.hidden[source.hidden].set_path(source.hidden);
}

/// Refuses the keys that a format has no use for.
void check_keys(const section& keys, const std::string& format) {
  const family kind = evidence::formats().at(format);
  const auto only_if = [&](bool applies, words names, std::string_view formats) {
    if (applies) return;
    for (const std::string_view key : names)
      keys.complain_if_there(key, "`", key, "` is for ", formats, "; remove it");
  };
  if (kind == family::exit)
    keys.complain_if_there("file", "the format `exit` reads no file; remove `file`");
  only_if(kind == family::data, {"schema"}, "the format `json`");
  only_if(kind == family::tests, {"keep_cases"}, "reports of tests, such as `junit`");
  only_if(kind == family::tests || kind == family::exit, {"tests"},
          "reports of tests, such as `junit`, and for the format `exit`");
  only_if(keys["tests"] != nullptr, {"settings", "known_failures"}, "evidence with `tests`");
  only_if(kind == family::journey, {"milestones", "cycles", "warmup", "metrics"},
          "the format `events`");
  only_if(kind == family::journey || kind == family::benchmarks, {"compare"},
          "the formats `events`, `google-benchmark` and `hyperfine`");
}

}  // namespace

void read_source(document_reader& reader, const node& yaml, const parsed_file& origin,
                 evidence::source& made) {
  const section keys(reader, yaml, "evidence",
                     {"from", "format", "file", "schema", "optional", "healthy", "keep_cases",
                      "compare", "milestones", "cycles", "warmup", "metrics", "tests", "settings",
                      "known_failures", "hidden"});
  made.written = yaml.data;
  const node* from = keys.need("from", "test");
  for (const node* task : items_of(from)) {
    read_producer(reader, *task, made);
    made.tasks.push_back(task->text);
  }
  if (from != nullptr && made.tasks.empty()) reader.complain(from->at, "`from` must name a task");

  const node* format = keys.need("format", "junit");
  if (format != nullptr && reader.refers(*format, "format", keys_of(evidence::formats()))) {
    made.format = format->text;
    check_keys(keys, made.format);
  }
  made.file = reader.inner_path(keys["file"]);
  made.schema = reader.schema(keys["schema"]);
  made.optional = reader.flag(keys["optional"]);
  made.keep_cases = reader.flag(keys["keep_cases"]);
  if (made.is_list)
    keys.refuse({"keep_cases", "compare", "tests"}, "evidence from `for_each` is a list, and");
  if (keys["tests"] != nullptr) made.change = read_change(reader, keys, made);
  if (const node* hidden = keys["hidden"]) read_hidden(reader, *hidden, origin, made);
  made.journey = read_journey(reader, keys);
  if (const node* compare = keys["compare"]) made.compare = read_comparison(reader, *compare, made);

  reader.readable = reach::health;
  reader.owner = &made;
  made.healthy = reader.condition(keys["healthy"]);
  reader.owner = nullptr;
}

}  // namespace stet::workflow
