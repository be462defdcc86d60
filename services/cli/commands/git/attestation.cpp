#include "services/cli/commands/git/attestation.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/commands/past_runs/export_and_import.hpp"
#include "services/workspace/tree_editor.hpp"

namespace stet::cli {
namespace {

/// A subject has nothing of a submodule that was empty, so only its run's own commit can vouch for
/// it.
result<std::string> find_unproved_submodule(workspace::tree_editor& editor,
                                            const workspace::repository& home,
                                            const std::string& commit,
                                            const std::string& base_commit) {
  const auto at_base = home.submodules_of(base_commit);
  for (const auto& [path, pinned] : STET_TRY(home.submodules_of(commit))) {
    const bool is_unmoved = at_base && at_base->contains(path) && at_base->at(path) == pinned;
    if (!is_unmoved && !STET_TRY(editor.has_folder(path))) return path;
  }
  return "";
}

std::string address_of(const workspace::repository& home) {
  const result<std::string> remote = home.git().line({"config", "remote.origin.url"});
  return valid_utf8(remote ? "git+" + workspace::without_login(*remote)
                           : "git+file://" + home.top().native());
}

result<value> attest(const audit::findings& found, const workspace::repository& home,
                     const std::string& commit, const audit::signer& key) {
  const run::state& run = found.state;
  const value::map annotations = {
      {"run", run.head->id()}, {"head", found.head}, {"subject", run.place->subject().digest()}};
  const value::map digests = {
      {"gitCommit", commit},
      {"gitTree", STET_TRY(home.git().line({"rev-parse", commit + "^{tree}"}))}};
  // A level of its own, so that a gate which asks for the plain one takes no changed terms.
  const bool has_own_terms = run.place->has_amendment() || !run::waivers_of(run).empty();
  const value::map summary = {
      {"verifier", value::map{{"id", "urn:stet"}}},
      {"timeVerified", format_time(os::now())},
      {"resourceUri", address_of(home)},
      {"policy",
       value::map{{"uri", "urn:stet:contract:" + run.contract()},
                  {"digest", value::map{{"sha256", std::string(digits_of(run.contract()))}}}}},
      {"verificationResult", "PASSED"},
      {"verifiedLevels",
       value::list{has_own_terms ? "ORG_SOURCE_STET_AMENDED" : "ORG_SOURCE_STET_ACCEPTED"}}};
  const std::string statement = to_json(value::map{
      {"_type", "https://in-toto.io/Statement/v1"},
      {"subject", value::list{value::map{{"digest", digests}, {"annotations", annotations}}}},
      {"predicateType", "https://slsa.dev/verification_summary/v1"},
      {"predicate", summary}});
  const std::string type = "application/vnd.in-toto+json";
  const std::string signature = STET_TRY(
      key.sign(cat("DSSEv1 ", type.size(), " ", type, " ", statement.size(), " ", statement)));
  return value(value::map{{"payloadType", type},
                          {"payload", base64(statement)},
                          {"signatures", value::list{value::map{{"sig", base64(signature)}}}}});
}

}  // namespace

result<std::string> why_not_proved(audit::archive& from, const audit::findings& found,
                                   const workspace::repository& home, const std::string& commit) {
  const v1::PlaceRow& place = *found.state.place;
  if (!found.erased.empty()) return "it has been erased";
  if (place.end().outcome() != v1::OUTCOME_ACCEPTED)
    return found.state.ended() ? cat("it ended ", word(place.end().outcome())) : "it has not ended";
  const auto whole = STET_TRY(home.at(""));
  auto editor = STET_TRY(workspace::tree_editor::open(whole, commit, from.reader(), false));
  STET_TRY(editor.put(place.subject().digest(), false));
  if (const auto paths = STET_TRY(editor.differences()); !paths.empty())
    return plain_line(cat("it was accepted on another tree than that of ", commit.substr(0, 12),
                          ", which differs in ", first_few(paths)));
  const std::string& base_commit = found.state.origin->source().commit();
  const std::string module = STET_TRY(find_unproved_submodule(
      editor, whole, commit, workspace::is_commit_id(base_commit) ? base_commit : ""));
  return module.empty()
             ? ""
             : cat("the submodule ", plain_line(module),
                   " was empty in its workspace, and is not known to be at the same commit");
}

result<std::string> attestation_of(client::client& api, const std::string& key_file,
                                   const std::string& run, const workspace::repository& home,
                                   const std::string& commit) {
  const std::unique_ptr<audit::archive> past = audit::archive_of(api);
  const audit::findings found = STET_TRY(audit_for_signing(*past, api, run));
  if (const std::string why = STET_TRY(why_not_proved(*past, found, home, commit)); !why.empty())
    return fail(errc::failed_precondition, "the run `", run, "` does not prove that commit: ", why);
  return to_json(STET_TRY(attest(found, home, commit, STET_TRY(signer_for(key_file))))) + "\n";
}

status keep_as_note(const workspace::repository& home, const std::string& commit,
                    const std::string& attestation) {
  STET_TRY(home.git().run(
      {"notes", "--ref", "refs/notes/stet", "add", "--force", "--file=-", commit}, attestation));
  return {};
}

void add_attest_flags(const syntax& command, attest_options& options) {
  const argument attests = command.flag("--attest", options.attests,
                                        "Keep an attestation as a git note, under refs/notes/stet");
  command
      .text("--key", "FILE", options.key, "The Ed25519 private key to sign that with (this home's)")
      .needs(attests);
}

}  // namespace stet::cli
