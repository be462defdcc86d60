#include "core/change/conclusion.hpp"

namespace stet::change {
namespace {

constexpr int most_remembered = 100;

/// Which of the cases are hidden is not known, so all must pass, and none is named.
void conceal_cases(comparison& found) {
  std::ranges::move(std::exchange(found.failing_before, {}), std::back_inserter(found.broken));
  for (comparison::names* some :
       {&found.proving, &found.undecided, &found.mended, &found.added, &found.broken,
        &found.rewritten, &found.dropped, &found.skipped, &found.flaky}) {
    for (std::size_t at = 0; at < some->size(); ++at) (*some)[at] = cat("(hidden ", at + 1, ")");
  }
}

std::string advice_on(const proof_context& context, const edit& made, const comparison& found) {
  if (made.files.empty()) return "The work changes no file.";
  if (!found.broken.empty())
    return cat("These must pass, and do not always: ", first_few(found.broken, 10), ".");
  if (!found.proving.empty() || !found.undecided.empty()) return "";
  if (!made.changes_code())
    return "Only tests have changed, so no case can show what the code gains.";
  return cat(found.added.empty()
                 ? "No case fails without the change and passes with it."
                 : cat("These new cases pass without the change too, and so show nothing: ",
                       first_few(found.added, 10), "."),
             " Add a test that fails on the old code. Tests are the files that match ",
             join(context.terms.tests), ".");
}

/// pytest names a doctest after its file.
std::vector<std::string> altered_lines(const edit& made, const history& on_subject) {
  std::vector<std::string> all = made.altered;
  std::map<std::string, bool> is_run;
  for (const auto& [file, line] : made.altered_examples) {
    const auto is_named_after = [part = cat(".", file, ".")](const auto& each) {
      return cat(".", each.first, ".").find(part) != std::string::npos;
    };
    if (!is_run.contains(file))
      is_run[file] = std::ranges::any_of(on_subject.cases, is_named_after);
    if (is_run[file]) all.push_back(line);
  }
  return all;
}

/// Gives those that the agent has not been told of.
std::vector<std::string> point_out(const std::vector<std::string>& scratch, v1::Proof& proof) {
  std::vector<std::string> fresh = lacking(scratch, proof.pointed_out());
  fresh.resize(std::min<std::size_t>(fresh.size(), most_remembered - proof.pointed_out_size()));
  proof.mutable_pointed_out()->Add(fresh.begin(), fresh.end());
  if (!fresh.empty())
    proof.set_remark(cat("These new files look like scratch files or binaries: ",
                         first_few(fresh, 10), ". Remove any that are no part of the change."));
  return fresh;
}

}  // namespace

void conclude(const proof_context& context, const edit& made, comparison found,
              const history& on_subject, v1::Evidence& evidence) {
  v1::Proof& proof = *evidence.mutable_proof();
  for (const auto& [name, now] : on_subject.cases) {
    if (now.fails > 0 && made.changes_code() && proof.failed_earlier_size() < most_remembered &&
        std::ranges::count(proof.failed_earlier(), name) == 0)
      proof.add_failed_earlier(name);
  }
  if (found.proving.empty() && found.undecided.empty()) found.undecided = made.inseparable;
  if (!context.source.hidden.empty()) conceal_cases(found);
  for (const std::string& name : std::views::take(found.flaky, 20)) evidence.add_flaky_cases(name);

  const bool has_failures = !found.broken.empty() || !found.failing_before.empty();
  evidence.set_detail(std::string(
      trim(cat(advice_on(context, made, found), "\n", has_failures ? evidence.detail() : ""))));

  const auto list = [](const std::vector<std::string>& all) {
    return value::list(all.begin(), all.end());
  };
  value::list files;
  for (const subject::change& each : made.files) files.emplace_back(plain_line(each.path));
  *proof.mutable_change() =
      context.files.pack(value::map{{"proving", list(found.proving)},
                                    {"undecided", list(found.undecided)},
                                    {"mended", list(found.mended)},
                                    {"added", list(found.added)},
                                    {"broken", list(found.broken)},
                                    {"rewritten", list(found.rewritten)},
                                    {"dropped", list(found.dropped)},
                                    {"skipped", list(found.skipped)},
                                    {"failing_before", list(found.failing_before)},
                                    {"flaky", list(found.flaky)},
                                    {"files", std::move(files)},
                                    {"settings", list(made.settings)},
                                    {"altered", list(altered_lines(made, on_subject))},
                                    {"scratch", list(point_out(made.scratch, proof))}});
}

}  // namespace stet::change
