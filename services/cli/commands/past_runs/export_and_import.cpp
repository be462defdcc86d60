// `stet export` and `stet import`, which audit the runs of a bundle.

#include "services/cli/commands/past_runs/export_and_import.hpp"

#include "base/digest.hpp"
#include "core/stream/refusals.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct bundle_options : common_options {
  std::string file;
  std::string run;
  std::string key;
  bool force = false;
};

/// An open run would otherwise go on in both places.
status check_at_rest(const std::string& run, const audit::history& events) {
  bool is_at_rest = false;
  for (const auto& each : events) {
    const v1::Event& event = each.event();
    if (event.has_run_ended() || event.has_run_paused()) is_at_rest = true;
    if (event.has_run_resumed() || event.has_run_forked() || event.has_cancel_requested())
      is_at_rest = false;
  }
  if (is_at_rest) return {};
  return fail(errc::failed_precondition, "the run `", run,
              "` was going on when it was exported; pause it, or let it end, and export it again");
}

result<int> export_command(const bundle_options& given) {
  if (!stream::is_run(given.run))
    return invalid("only a run can be exported; `stet list` shows them");
  if (given.file == "-") return invalid("a bundle is a file; name one");
  if (os::exists(given.file) && !given.force)
    return fail(errc::already_exists, given.file, " exists; name another file, or pass --force");
  client::client api = STET_TRY(connect_to(given));
  const std::unique_ptr<audit::archive> past = audit::archive_of(api);
  const audit::findings found = STET_TRY(audit_for_signing(*past, api, given.run));
  const audit::signer by = STET_TRY(signer_for(given.key));
  const std::uint64_t size = STET_TRY(audit::bundle::write(given.file, *past, found, by));
  return print_result(
      given,
      {{"id", given.run},
       {"file", valid_utf8(given.file)},
       {"size", size},
       {"runs", list_of(found.runs)},
       {"head", found.head},
       {"key", hex(by.public_key())}},
      cat("Wrote ", counted(found.runs.size(), "run"), " to ", plain_line(given.file), " (",
          format_size(size), ")\n  head  ", found.head, "\n  key   ", hex(by.public_key())));
}

result<int> import_command(const bundle_options& given) {
  const auto [file, found, key] = STET_TRY(audit_bundle(given.file, given.key));
  if (found.first_fault)
    return fail(errc::data_loss,
                "nothing was imported, since the audit fails: ", describe(*found.first_fault));
  for (std::size_t at = 0; at < found.runs.size(); ++at)
    STET_TRY(check_at_rest(found.runs[at], found.histories[at]));
  client::client api = STET_TRY(connect_to(given));
  for (const std::string& id : found.runs) {
    // Its artifacts would be back in the store, and the run would still say that they are gone.
    const result<v1::Run> there = get_run(api, id);
    if (there && there->erased() && std::ranges::count(found.erased, id) == 0)
      return stream::refusal_of_erased(id);
  }
  STET_TRY(client::upload(api, file->parcels(found.artifacts)));
  std::uint64_t events = 0;
  for (std::size_t at = 0; at < found.runs.size(); ++at)
    events +=
        STET_TRY(audit::send_history(api, found.runs[at], found.histories[at])).events_added();
  return print_result(
      given,
      {{"id", found.runs.front()},
       {"runs", list_of(found.runs)},
       {"events", events},
       {"key", hex(key)}},
      cat("Imported ", first_few(found.runs), ", with ", counted(events, "new event")));
}

}  // namespace

std::string describe(const audit::fault& fault) {
  return cat(fault.sequence == 0 ? "" : cat("event ", fault.sequence, " of ", fault.run, ": "),
             plain_line(fault.message));
}

result<audited_bundle> open_sound_bundle(const std::string& file) {
  audited_bundle opened = STET_TRY(audit_bundle(file, ""));
  if (const auto& fault = opened.found.first_fault)
    return fail(errc::data_loss, "nothing was written, since the audit fails: ", describe(*fault));
  if (opened.found.state.place->erased())
    return stream::refusal_of_erased(opened.file->first_run());
  return opened;
}

result<audit::findings> audit_for_signing(audit::archive& past, const client::client& api,
                                          const std::string& run) {
  audit::findings found = STET_TRY(audit::auditor(past, api.server().bounds()).audit(run));
  if (!found.first_fault) return found;
  return fail(errc::data_loss, "nothing was signed, since the audit fails at ",
              describe(*found.first_fault));
}

result<audit::signer> signer_for(const std::string& key_file) {
  if (!key_file.empty()) return audit::signer::load(key_file, false);
  return audit::signer::load(STET_TRY(home::find()).signing_key(), true);
}

result<audited_bundle> audit_bundle(const std::string& file, const std::string& key) {
  const limits bounds = STET_TRY(configured_limits());
  const std::string trusted = key.empty() ? "" : STET_TRY(audit::read_public_key(key));
  const auto broken = [](const char* kind, const std::string& why) {
    return audited_bundle{.found = {.first_fault = audit::fault{.kind = kind, .message = why}}};
  };
  auto opened = audit::bundle::open(file);
  if (!opened && opened.failure().code == errc::data_loss)
    return broken("bundle", opened.failure().message);
  audited_bundle made{STET_TRY(std::move(opened))};
  made.key = made.file->manifest().public_key();
  if (!trusted.empty() && made.key != trusted)
    return broken("key", cat("it is signed by ", hex(made.key), ", and not by the given key"));
  made.found = STET_TRY(audit::auditor(*made.file, bounds).audit(made.file->first_run()));
  return made;
}

void add_export_and_import(const syntax& stet) {
  const auto exporting = add_on_run(
      stet, "export", "Write a run and its children into one signed file", export_command);
  exporting.text("-o,--output", "FILE", exporting->file, "The bundle to write").required();
  exporting.text("--key", "FILE", exporting->key,
                 "An Ed25519 private key in PEM, in place of this home's own");
  exporting.flag("--force", exporting->force, "Replace a file that is there");

  const auto importing = stet.add("import", "Audit a bundle, and take its runs in", import_command);
  importing.text("BUNDLE", "", importing->file, "A file that `export` wrote").required();
  importing.text("--key", "KEY", importing->key, "The public key that must have signed it");
}

}  // namespace stet::cli
