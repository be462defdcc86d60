#include "services/cli/output/question_text.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/payload.hpp"
#include "services/cli/output/facts.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/client/transfer.hpp"
#include "services/narration/narration.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

std::string section(std::string_view title, const std::string& lines, const palette& paint) {
  return lines.empty() ? "" : cat(paint(tone::bold, title), "\n", lines);
}

result<std::string> payload_text(client::client& api, const v1::Payload& payload) {
  return indent(plain(to_text(STET_TRY(client::download(api, payload)))), "  ");
}

result<std::string> files_to_read(client::client& api, const v1::Question& question,
                                  const palette& paint) {
  constexpr std::uint64_t most_bytes = 64 * kib;
  std::string text;
  for (const std::string& path : question.read()) {
    const std::optional<subject::entry> file =
        STET_TRY(client::remote_trees(api).find(question.subject(), path));
    const bool is_file = file && file->type != subject::entry::kind::folder &&
                         file->type != subject::entry::kind::link;
    const std::string content = !is_file ? "(There is no such file.)"
                                : file->size > most_bytes
                                    ? "(It is too long to show; see `stet checkout`.)"
                                    : plain(STET_TRY(client::download(api, file->content)));
    text += section(plain_line(path), indent(trim(content), "  "), paint);
  }
  return text;
}

/// Each file is named, however much of the patch has to be left out.
result<std::string> changes_of(client::client& api, const v1::Run& run,
                               const v1::Question& question, const palette& paint) {
  constexpr std::size_t most_lines = 400;
  const auto changes = STET_TRY(client::remote_trees(api).diff(run.base(), question.subject()));
  if (changes.empty()) return "  None.\n";
  const std::string patch = coloured_patch(
      trim(STET_TRY(workspace::make_patch(api, changes, workspace::patch_style::readable))), paint);
  const std::vector<std::string_view> lines = split(patch, '\n');
  if (lines.size() <= most_lines) return indent(patch, "  ");
  std::vector<row> files;
  for (const subject::change& each : changes) files.push_back({{kind_of(each)}, {each.path}});
  return cat(indent(join(std::views::take(lines, most_lines), "\n"), "  "), "  ",
             paint(tone::wary, cat("… and ", lines.size() - most_lines,
                                   " more lines: see `stet diff ", run.id(), "`. In all:")),
             "\n", table_of(files, paint, "  "));
}

/// The latest few decisions, and the end of what the latest few tasks gave.
result<std::string> recent_history(client::client& api, const v1::Run& run, const palette& paint) {
  constexpr std::size_t most = 5;
  std::vector<std::string> decisions;
  std::vector<v1::TaskFinished> results;
  STET_TRY(read_latest_events(api, run, [&](const v1::LogResponse::Entry& entry) {
    const v1::Event& event = entry.event();
    if (is_decision(event) && !event.has_signal_ignored())
      decisions.push_back(plain_line(narration::narrate(event).text));
    const v1::TaskFinished& done = event.task_finished();
    if (done.of_pairing()) return;
    std::erase_if(results,
                  [&](const v1::TaskFinished& each) { return each.task() == done.task(); });
    if (done.has_output() && done.visit() != 0) results.push_back(done);
    if (decisions.size() > most) decisions.erase(decisions.begin());
    if (results.size() > most) results.erase(results.begin());
  }));
  std::string outputs;
  for (const v1::TaskFinished& each : results) {
    const v1::Artifact* large = artifact_of(each.output());
    const std::string end =
        large != nullptr && large->size() > mib
            ? "(It is long; see `stet output`.)"
            : last_lines(to_text(STET_TRY(client::download(api, each.output()))), most, kib);
    if (!trim(end).empty()) outputs += cat("  ", each.task(), "\n", indent(end, "    "));
  }
  return section("Earlier decisions", indent(join(decisions, "\n"), "  "), paint) +
         section("Last lines of output", outputs, paint);
}

/// The best few of the run's open ideas, and of the team's.
result<std::string> ideas_table(client::client& api, const v1::Run& run, const palette& paint) {
  constexpr int most = 10;
  v1::ListIdeasRequest request;
  request.set_status(v1::Idea::STATUS_OPEN);
  const std::vector<v1::Idea> open = STET_TRY(list_ideas(api, request));
  std::vector<row> rows;
  for (const std::string& holder : {run.id(), std::string()}) {
    int shown = 0;
    for (const v1::Idea& each : open) {
      if (each.holder() != holder || ++shown > most) continue;
      rows.push_back(
          {{each.id(), tone::bold},
           {each.title()},
           {holder.empty() ? cat("the team's: `stet idea give ", each.id(), " ", run.id(), "`")
                           : "take it with `stet decide --take`",
            tone::dim}});
    }
  }
  return table_of(rows, paint, "  ");
}

std::string events_table(const v1::Question& question, const palette& paint) {
  std::vector<row> rows;
  for (const auto& each : question.options()) {
    rows.push_back(
        {{each.name(), tone::bold},
         {each.to().empty() ? "" : cat("→ ", each.to(), each.approves() ? ", approving" : "")},
         {each.description()}});
  }
  for (const auto& each : question.closed())
    rows.push_back(
        {{each.name(), tone::dim}, {"not open", tone::dim}, {each.description(), tone::dim}});
  return table_of(rows, paint, "  ");
}

}  // namespace

result<std::string> describe_question(client::client& api, const v1::Run& run,
                                      const v1::Question& question, const palette& paint) {
  const bool is_notice = question.kind() == v1::Question::KIND_NOTICE;
  std::string text =
      cat(paint(tone::bold, (is_notice ? "Notice " : "Request ") + question.id()), " for ",
          question.role().empty() ? "an operator" : question.role(), ", from ",
          plain_line(question.workflow()), " ", place_of(run), ", on subject ",
          short_digest(question.subject()), "\n", indent(plain(question.summary()), "  "));
  if (is_notice) text += cat("  See why with `stet explain ", run.id(), "`.\n");
  if (run.erased())
    return cat(text, "  The run has been erased.\n",
               section("Events", events_table(question, paint), paint));
  text += STET_TRY(payload_text(api, question.prompt()));
  text += section("Asked for", STET_TRY(payload_text(api, run.request())), paint);
  text += STET_TRY(files_to_read(api, question, paint));
  text += STET_TRY(recent_history(api, run, paint));
  text += section("Changes", STET_TRY(changes_of(api, run, question, paint)), paint);
  text += section("Evidence", table_of(STET_TRY(evidence_rows(api, run)), paint, "  "), paint);
  if (question.kind() == v1::Question::KIND_DECISION)
    text += section("Ideas", STET_TRY(ideas_table(api, run, paint)), paint);
  if (run.amended())
    text +=
        paint(tone::wary, cat("The contract has been amended: see `stet record ", run.id(), "`.")) +
        "\n";
  return cat(text,
             verdict_of(run, question.has_judgment() ? question.judgment() : run.judgment(), paint),
             section("Events", events_table(question, paint), paint));
}

}  // namespace stet::cli
