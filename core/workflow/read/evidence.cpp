#include <algorithm>

#include "core/evidence/format.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

using evidence::family;

void read_witness(reader& in, const node& at, evidence::source& of) {
  if (!in.refers(at, "task", names_in(in.made.tasks))) return;
  task& witness = in.made.tasks.at(at.text);
  if (witness.role != nullptr && (witness.role->edits || witness.role->is_person())) {
    in.complain(
        at.at, "the task `", at.text, "` belongs to `", witness.role->name,
        witness.role->edits
            ? "`, which may edit and so cannot be a source of evidence; give it another role"
            : "`, a person, whose word is an approval and not evidence; use `approver`");
  }
  if (!witness.child.empty() || witness.plans) {
    in.complain(
        at.at, "`", at.text,
        "` only starts other work, and makes no report; name a task that checks the subject");
  } else if (witness.for_each && witness.for_each->quorum) {
    in.complain(at.at, "`", at.text,
                "` has a `quorum`, which would drop the elements that fail; remove it, and let a "
                "claim count");
  } else if (!of.tasks.empty() && of.is_list != witness.for_each.has_value()) {
    in.complain(at.at,
                "evidence from `for_each` is a list, so all of these tasks must have it, or none");
  }
  of.is_list = witness.for_each.has_value();
  if (std::ranges::count(witness.evidence, &of) == 0) witness.evidence.push_back(&of);
}

evidence::journey read_journey(reader& in, const section& keys) {
  evidence::journey made{.cycles = in.count(keys["cycles"]).value_or(1),
                         .warmup = in.count(keys["warmup"], 0).value_or(0)};
  for (const node* each : reader::items(keys["milestones"])) {
    if (std::ranges::count(made.milestones, each->text) > 0)
      in.complain(each->at, "the milestone `", each->text, "` comes twice; give each its own name");
    if (each->is_scalar() && trim(each->text).empty())
      in.complain(each->at, "a milestone needs the name of an event; give it one, or remove it");
    made.milestones.push_back(in.text(each));
  }
  for (const auto& [name, content] : in.named(keys["metrics"], "metric")) {
    const section ends(in, *content, "a metric", {"from", "to"});
    const evidence::journey::interval between{in.text(ends["from"]),
                                              in.text(ends.need("to", "shown"))};
    const auto place_of = [&](const std::string& event) {
      return std::ranges::find(made.milestones, event);
    };
    const bool runs_back = place_of(between.from) != made.milestones.end() &&
                           place_of(between.to) < place_of(between.from);
    if (runs_back || (between.from == between.to && !between.to.empty()))
      in.complain(content->at, "a metric runs `from` one event `to` a later one; change these");
    made.metrics[name->text] = between;
  }
  return made;
}

std::optional<double> read_tolerance(reader& in, const node* at) {
  if (at == nullptr) return std::nullopt;
  const bool is_percentage = at->text.ends_with('%');
  const std::string_view digits =
      trim(std::string_view(at->text).substr(0, at->text.size() - (is_percentage ? 1 : 0)));
  const double share = number_in<double>(digits).value_or(-1) / (is_percentage ? 100 : 1);
  // A bare 5 is far more likely to mean 5% than 500%.
  in.expect(share >= 0 && share < (is_percentage ? 100 : 1), *at,
            "a percentage, such as 5% or 2.5%");
  return share;
}

evidence::comparison_terms read_comparison(reader& in, const node& at, const evidence::source& of) {
  const section keys(in, at, "`compare`",
                     {"baseline", "tolerance", "higher_is_better", "if_missing"});
  evidence::comparison_terms made;
  made.against_base =
      in.choice(keys.need("baseline", "base"), "baseline", {"base", "trusted"}) != 1;
  made.tolerance = read_tolerance(in, keys["tolerance"]).value_or(made.tolerance);
  made.skip_if_missing =
      in.choice(keys["if_missing"], "rule for a missing baseline", {"withhold", "skip"}) == 1;
  for (const node* metric : reader::items(keys["higher_is_better"])) {
    if (of.format == "events") in.refers(*metric, "metric", names_in(of.journey.metrics));
    made.higher_is_better.insert(in.text(metric));
  }
  if (of.format == "events" && of.journey.metrics.empty())
    in.complain(at.at, "there is nothing to compare; give the journey `metrics`");
  return made;
}

evidence::change_terms read_change(reader& in, const section& keys, const evidence::source& of) {
  evidence::change_terms made{in.globs(keys["tests"]), in.globs(keys["settings"])};
  for (const node* name : reader::items(keys["known_failures"]))
    made.known_failures.push_back(in.text(name));
  for (const std::string& name : of.tasks) {
    const task* witness = in.made.find_task(name);
    if (witness != nullptr && witness->proof() != nullptr)
      in.complain(keys.place_of("tests"), "`", name, "` already compares `", witness->proof()->name,
                  "` with the base; give this evidence a task of its own");
    if (witness != nullptr && !witness->gets.empty())
      in.complain(keys.place_of("tests"), "`", name,
                  "` runs on the base's code too, so it cannot `gets` what was made from the "
                  "subject; have it build for itself");
  }
  return made;
}

void read_hidden(reader& in, const node& at, const written& within, evidence::source& of) {
  of.hidden = within.path_of(in.text(&at));
  if (of.hidden.empty()) in.complain(at.at, "name a folder that holds just the hidden files");
  in.made.hidden[of.hidden].set_path(of.hidden);
}

/// Refuses the keys that a format has no use for.
void check_keys(reader& in, const section& keys, const std::string& format) {
  const family kind = evidence::formats().at(format);
  const auto only_if = [&](bool applies, words names, std::string_view formats) {
    for (const std::string_view key : names) {
      if (!applies && keys[key] != nullptr)
        in.complain(keys.place_of(key), "`", key, "` is for ", formats, "; remove it");
    }
  };
  if (kind == family::exit && keys["file"] != nullptr)
    in.complain(keys.place_of("file"), "the format `exit` reads no file; remove `file`");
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

void read_source(reader& in, const node& at, const written& within, evidence::source& made) {
  const section keys(in, at, "evidence",
                     {"from", "format", "file", "schema", "optional", "healthy", "keep_cases",
                      "compare", "milestones", "cycles", "warmup", "metrics", "tests", "settings",
                      "known_failures", "hidden"});
  made.written = at.data;
  const node* from = keys.need("from", "test");
  for (const node* task : reader::items(from)) {
    read_witness(in, *task, made);
    made.tasks.push_back(task->text);
  }
  if (from != nullptr && made.tasks.empty()) in.complain(from->at, "`from` must name a task");

  const node* format = keys.need("format", "junit");
  if (format != nullptr && in.refers(*format, "format", names_in(evidence::formats()))) {
    made.format = format->text;
    check_keys(in, keys, made.format);
  }
  made.file = in.inner_path(keys["file"]);
  made.schema = in.schema(keys["schema"]);
  made.optional = in.flag(keys["optional"]);
  made.keep_cases = in.flag(keys["keep_cases"]);
  if (made.is_list)
    refuse_keys(in, keys, {"keep_cases", "compare", "tests"},
                "evidence from `for_each` is a list, and");
  if (keys["tests"] != nullptr) made.change = read_change(in, keys, made);
  if (const node* hidden = keys["hidden"]) read_hidden(in, *hidden, within, made);
  made.journey = read_journey(in, keys);
  if (const node* compare = keys["compare"]) made.compare = read_comparison(in, *compare, made);

  in.within = reach::health;
  in.owner = &made;
  made.healthy = in.condition(keys["healthy"]);
  in.owner = nullptr;
}

}  // namespace stet::workflow
