#pragma once

#include <memory>

#include "actors/engine/node.hpp"
#include "core/subject/tree.hpp"
#include "formats/evidence_builder.hpp"

namespace stet::actors {

/// What a worker brought, and what its editor knows about the attempt.
struct delivery {
  std::string team;
  formats::workflow_ptr flow;
  const workflow::task* task = nullptr;
  run::state run;
  std::unique_ptr<v1::Result> result;

  const v1::AttemptStarted& attempt() const {
    return run.tasks[result->attempt().task()].attempt();
  }
  bool is_pairing() const { return run.tasks[result->attempt().task()].queued().has_pairing(); }
};

/// The steps that sub-agents, runners and evidence providers share.
///
/// What is wrong with the work goes into the command, for the editor to weigh. A step fails only
/// when the result cannot be examined at all, and then the worker is told.
class examination {
 public:
  examination(const node& host, const delivery& input);

  /// Whether any step would touch the artifact store, and so belongs on the pool.
  static bool may_block(const delivery& input, const limits& bounds);

  bool exited() const { return made_.end.ending() == v1::ENDING_EXITED; }
  bool exited_cleanly() const { return exited() && made_.end.exit_code() == 0; }
  /// Whether the attempt ran far enough to be evidence.
  bool is_a_trial() const;

  /// Records how the attempt ended, and its transcript.
  status take_ending();

  /// Records what an agent says that it used, and the conversation that it leaves.
  status take_usage();

  /// Checks standard output against the task's `output`, and takes the ideas in it.
  status take_output();

  /// Checks the tree that an editing role left, and after a clean exit holds it against the
  /// contract's `protect`.
  status take_edit();

  /// Checks the files that the attempt keeps, whatever its exit code.
  status take_kept();
  /// Reads the reports into facts, and checks their health.
  status take_evidence();

  /// Stores what the command names, and gives the command.
  result<run::finish> conclude() &&;

 private:
  bool cuts_quotes() const { return packing_.is_private() && !input_.run.rules().withholds_text; }
  result<v1::Blob> stored(const v1::Blob& blob);
  result<std::vector<formats::stored_report>> keep_reports(const evidence::source& source,
                                                           v1::Evidence& evidence);

  result<v1::Artifact> as_artifact(const v1::Blob& blob);
  /// Adds files to the attempt's artifacts.
  status keep(const std::vector<subject::change>& files);

  const node& node_;
  const delivery& input_;
  const v1::Result& result_;
  run::finish made_;
  packer packing_;
  subject::forest trees_;
};

}  // namespace stet::actors
