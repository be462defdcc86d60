#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

/// Adds up the parts of a contract, which may lie in several files.
class contract_reader {
 public:
  explicit contract_reader(document_reader& reader)
      : reader_(reader), made_(reader.flow.contract) {}

  void read_part(const node& yaml, const parsed_file& origin) {
    if (!yaml.is_scalar()) {
      read_terms(yaml, origin);
      return;
    }
    const result<node_ptr> document = origin.document_of(yaml.text);
    if (!document) reader_.complain(yaml.at, document.failure().message);
    if (document && *document &&
        reader_.expect((*document)->is_map(), **document,
                       "a contract, with `evidence` and `claims`"))
      read_terms(**document, relative_to(yaml.text, origin));
  }

  /// Claims come last, since one part's may read another's evidence.
  void finish() {
    reader_.readable = reach::claim;
    for (const field& each : claims_) made_.claims.push_back(read_claim(each));
    reader_.readable = reach::run;
    if (!claims_.empty() && made_.sources.empty())
      reader_.complain(claims_at_, "claims are judged on evidence; add `evidence`");
    for (const auto& [judge, name] : reader_.judged) check_judged(*judge, *name);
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
  static parsed_file relative_to(const std::string& file, const parsed_file& origin) {
    return {.path_of = [&origin,
                        folder = file.substr(0, file.rfind('/') + 1)](const std::string& path) {
      return origin.path_of(path.starts_with('/') ? path : folder + path);
    }};
  }

  void read_terms(const node& yaml, const parsed_file& origin) {
    const node own = without_extensions(yaml);
    const section keys = contract_keys(reader_, own);
    std::ranges::move(reader_.globs(keys["protect"]), std::back_inserter(made_.protect));
    for (const node* each : items_of(keys["approver"])) read_approver(*each);
    for (const node* label : items_of(keys["cohort"])) {
      reader_.check_name(*label, "label");
      made_.cohort.insert(label->text);
    }
    for (const field& each : reader_.named(keys["evidence"], "piece of evidence")) {
      if (!is_new(each, evidence_, "evidence")) continue;
      reader_.flow.evidence_at[each.key->text] = each.key->at;
      evidence::source& source = made_.sources[each.key->text];
      source.name = each.key->text;
      read_source(reader_, *each.content, origin, source);
    }
    for (const field& each : reader_.named(keys["claims"], "claim"))
      is_new(each, claims_, "a claim");
    if (keys["claims"] != nullptr) claims_at_ = keys.place_of("claims");
    reader_.readable = reach::contract_text;
    if (auto request = reader_.template_text(keys["request"]))
      made_.request.push_back(*std::move(request));
    reader_.readable = reach::run;
  }

  /// Parts add up, so one may repeat what another says, but not replace it.
  bool is_new(const field& declared, std::vector<field>& known, std::string_view noun) {
    const auto earlier = std::ranges::find(known, declared.key->text,
                                           [](const field& each) { return each.key->text; });
    if (earlier == known.end()) {
      known.push_back(declared);
      return true;
    }
    if (earlier->content->data != declared.content->data) {
      reader_.complain(declared.key->at, "another part of the contract has ", noun, " `",
                       declared.key->text, "` that differs; rename one of them");
    }
    return false;
  }

  void read_approver(const node& yaml) {
    const role* approver = reader_.role_named(&yaml);
    if (approver == nullptr) return;
    if (!approver->may_approve()) {
      reader_.complain(yaml.at, "the role `", yaml.text,
                       approver->edits ? "` may edit" : "` is no agent or person",
                       ", so it cannot approve the work; name another role");
    }
    made_.approvers.insert(yaml.text);
  }

  evidence::claim read_claim(const field& declared) {
    evidence::claim made{.name = declared.key->text};
    reader_.flow.claim_at[made.name] = declared.key->at;
    const node* condition = declared.content.get();
    if (condition->is_map()) {
      const section keys = claim_keys(reader_, *condition);
      condition = keys.need("that", "evidence.unit.failed == 0");
      made.description = reader_.text(keys["description"]);
      made.optional = reader_.flag(keys["optional"]);
      if (const node* state = keys["at"]) made.at = read_state_of(made.name, *state);
    }
    made.that = reader_.condition(condition).value_or(expression::formula{});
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

  std::string read_state_of(const std::string& claim, const node& yaml) {
    if (!reader_.refers(yaml, "state", keys_of(reader_.flow.states))) return "";
    const state& judge = reader_.flow.states.at(yaml.text);
    if (!judge.judges || (!judge.judged.empty() && std::ranges::count(judge.judged, claim) == 0))
      reader_.complain(yaml.at, "`", yaml.text,
                       "` does not judge this claim; give that state `judge: [", claim, "]`");
    return yaml.text;
  }

  void check_judged(const state& judge, const node& name) {
    std::vector<std::string> names(made_.claims.size());
    std::ranges::transform(made_.claims, names.begin(), &evidence::claim::name);
    if (!reader_.refers(name, "claim", names)) return;
    const std::string& own = made_.find_claim(name.text)->at;
    if (!own.empty() && own != judge.name)
      reader_.complain(name.at, "the claim `", name.text, "` is judged at `", own,
                       "` alone; remove it here");
  }

  document_reader& reader_;
  evidence::contract& made_;
  std::vector<field> evidence_;
  std::vector<field> claims_;
  place claims_at_;
};

}  // namespace

section contract_keys(document_reader& reader, const node& yaml) {
  return {reader,
          yaml,
          "a contract",
          {"request", "protect", "approver", "cohort", "evidence", "claims"}};
}

section claim_keys(document_reader& reader, const node& yaml) {
  return {reader, yaml, "a claim", {"that", "description", "optional", "at"}};
}

void read_contract(document_reader& reader, const std::vector<const node*>& parts,
                   const parsed_file& origin) {
  contract_reader whole(reader);
  for (const node* part : parts) whole.read_part(*part, origin);
  whole.finish();
}

}  // namespace stet::workflow
