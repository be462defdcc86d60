// `stet waive` and `stet amend`: a person's changes to what a run must prove.

#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct waive_options : single_run_options {
  std::string claim;
  std::string reason;
  std::string subject;
};

struct amend_options : single_run_options {
  std::string file;
  std::string reason;
};

result<int> waive_command(const waive_options& options) {
  v1::WaiveRequest request;
  request.set_claim(valid_utf8(options.claim));
  request.set_reason(valid_utf8(options.reason));
  request.set_subject(valid_utf8(options.subject));
  client::client api = STET_TRY(connect_to(options));
  const std::uint64_t sequence = STET_TRY(change_run<v1::WaiveResponse>(api, options.run, request));
  return print_result(
      options, {{"id", options.run}, {"claim", options.claim}, {"sequence", sequence}},
      cat("Run ", options.run, " waives `", options.claim, "` for its present subject"));
}

result<int> amend_command(const amend_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const limits& bounds = api.server().bounds();
  // Only the server has the workflow to check it against, so it is sent as it is.
  result<v1::Definition> files =
      formats::gather_amendment(STET_TRY(open_named_file(options.file, bounds)), bounds);
  v1::AmendRequest request;
  request.set_reason(valid_utf8(options.reason));
  if (files) request.mutable_files()->Swap(files->mutable_files());
  const result<std::uint64_t> sequence =
      files ? change_run<v1::AmendResponse>(api, options.run, request) : files.failure();
  if (!sequence && !options.json && sequence.failure().message.find("\n  ") != std::string::npos) {
    print_progress(plain(sequence.failure().message) + "\n");
    return 2;
  }
  if (!sequence) return sequence.failure();
  return print_result(
      options, {{"id", options.run}, {"sequence", *sequence}},
      cat("Run ", options.run, " now goes by the contract in ", plain_line(options.file)));
}

}  // namespace

void add_waive_and_amend(const syntax& stet) {
  const auto waive =
      add_on_run(stet, "waive", "Set one claim aside for the run's present subject", waive_command);
  waive.text("CLAIM", "", waive->claim, "The claim's name").required();
  add_reason(waive, true);
  waive.text("--subject", "DIGEST", waive->subject, "Only if the subject is still this one");

  const auto amend =
      add_on_run(stet, "amend", "Replace the contract of a run in flight", amend_command);
  amend.text("FILE", "", amend->file, "The whole new contract, or a workflow that has it")
      .required();
  add_reason(amend, true);
}

}  // namespace stet::cli
