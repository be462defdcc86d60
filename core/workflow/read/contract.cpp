#include <algorithm>

#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

/// Adds up the parts of a contract, which may lie in several files.
class contract_reader {
 public:
  explicit contract_reader(reader& in) : in_(in), made_(in.made.contract) {}

  void read_part(const node& at, const written& within) {
    if (!at.is_scalar()) {
      read_terms(at, within);
      return;
    }
    const result<node_ptr> document = within.document_of(at.text);
    if (!document) in_.complain(at.at, document.failure().message);
    if (document && *document &&
        in_.expect((*document)->is_map(), **document, "a contract, with `evidence` and `claims`"))
      read_terms(**document, beside(at.text, within));
  }

  /// Claims come last, since one part's may read another's evidence.
  void finish() {
    in_.within = reach::claim;
    for (const field& each : claims_) made_.claims.push_back(read_claim(each));
    in_.within = reach::run;
    if (!claims_.empty() && made_.sources.empty())
      in_.complain(claims_at_, "claims are judged on evidence; add `evidence`");
    for (const auto& [judge, name] : in_.judged) check_judged(*judge, *name);
    for (auto& [name, source] : made_.sources) {
      // The cohort decides what it is compared with.
      if (source.compare)
        source.written =
            value::list{source.written, value::list(made_.cohort.begin(), made_.cohort.end())};
    }
    made_.digest = evidence::digest_of_terms(made_);
  }

 private:
  /// A contract's own file names a folder from where that file lies.
  static written beside(const std::string& file, const written& within) {
    return {.path_of = [&within,
                        folder = file.substr(0, file.rfind('/') + 1)](const std::string& path) {
      return within.path_of(path.starts_with('/') ? path : folder + path);
    }};
  }

  void read_terms(const node& at, const written& within) {
    const node own = without_extensions(at);
    const section keys = contract_keys(in_, own);
    std::ranges::move(in_.globs(keys["protect"]), std::back_inserter(made_.protect));
    for (const node* each : reader::items(keys["approver"])) read_approver(*each);
    for (const node* label : reader::items(keys["cohort"])) {
      in_.check_name(*label, "label");
      made_.cohort.insert(label->text);
    }
    for (const field& each : in_.named(keys["evidence"], "piece of evidence")) {
      if (!is_new(each, evidence_, "evidence")) continue;
      in_.made.evidence_at[each.key->text] = each.key->at;
      evidence::source& source = made_.sources[each.key->text];
      source.name = each.key->text;
      read_source(in_, *each.content, within, source);
    }
    for (const field& each : in_.named(keys["claims"], "claim")) is_new(each, claims_, "a claim");
    if (keys["claims"] != nullptr) claims_at_ = keys.place_of("claims");
    in_.within = reach::contract_text;
    if (auto request = in_.template_text(keys["request"]))
      made_.request.push_back(*std::move(request));
    in_.within = reach::run;
  }

  /// Parts add up, so one may repeat what another says, but not replace it.
  bool is_new(const field& declared, std::vector<field>& known, std::string_view what) {
    const auto earlier = std::ranges::find(known, declared.key->text,
                                           [](const field& each) { return each.key->text; });
    if (earlier == known.end()) {
      known.push_back(declared);
      return true;
    }
    if (earlier->content->data != declared.content->data) {
      in_.complain(declared.key->at, "another part of the contract has ", what, " `",
                   declared.key->text, "` that differs; rename one of them");
    }
    return false;
  }

  void read_approver(const node& at) {
    const role* approver = in_.role_named(&at);
    if (approver == nullptr) return;
    if (!approver->may_approve()) {
      in_.complain(at.at, "the role `", at.text,
                   approver->edits ? "` may edit" : "` is no agent or person",
                   ", so it cannot approve the work; name another role");
    }
    made_.approvers.insert(at.text);
  }

  evidence::claim read_claim(const field& at) {
    evidence::claim made{.name = at.key->text};
    in_.made.claim_at[made.name] = at.key->at;
    const node* condition = at.content.get();
    if (condition->is_map()) {
      const section keys = claim_keys(in_, *condition);
      condition = keys.need("that", "evidence.unit.failed == 0");
      made.description = in_.text(keys["description"]);
      made.optional = in_.flag(keys["optional"]);
      if (const node* state = keys["at"]) made.at = read_state_of(made.name, *state);
    }
    made.that = in_.condition(condition).value_or(expression::formula{});
    for (const expression::node* name : expression::references(made.that.root)) {
      const std::string& root = name->names.front();
      for (const auto& [evidence, source] : made_.sources) {
        if (root == "change" && source.change) made.reads.insert(evidence);
        if (name->names.size() > 1 && name->names[1] != evidence) continue;
        if (root == "compare" && source.compare) made.compares.insert(evidence);
        if (root == "evidence" || made.compares.contains(evidence)) made.reads.insert(evidence);
      }
    }
    return made;
  }

  std::string read_state_of(const std::string& claim, const node& at) {
    if (!in_.refers(at, "state", names_in(in_.made.states))) return "";
    const state& judge = in_.made.states.at(at.text);
    if (!judge.judges || (!judge.judged.empty() && std::ranges::count(judge.judged, claim) == 0))
      in_.complain(at.at, "`", at.text, "` does not judge this claim; give that state `judge: [",
                   claim, "]`");
    return at.text;
  }

  void check_judged(const state& judge, const node& name) {
    std::vector<std::string> names(made_.claims.size());
    std::ranges::transform(made_.claims, names.begin(), &evidence::claim::name);
    if (!in_.refers(name, "claim", names)) return;
    const std::string& own = made_.find_claim(name.text)->at;
    if (!own.empty() && own != judge.name)
      in_.complain(name.at, "the claim `", name.text, "` is judged at `", own,
                   "` alone; remove it here");
  }

  reader& in_;
  evidence::contract& made_;
  std::vector<field> evidence_;
  std::vector<field> claims_;
  place claims_at_;
};

}  // namespace

section contract_keys(reader& in, const node& at) {
  return {in, at, "a contract", {"request", "protect", "approver", "cohort", "evidence", "claims"}};
}

section claim_keys(reader& in, const node& at) {
  return {in, at, "a claim", {"that", "description", "optional", "at"}};
}

void read_contract(reader& in, const std::vector<const node*>& parts, const written& within) {
  contract_reader whole(in);
  for (const node* part : parts) whole.read_part(*part, within);
  whole.finish();
}

}  // namespace stet::workflow
