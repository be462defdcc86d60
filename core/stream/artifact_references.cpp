#include "core/stream/artifact_references.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/stream/event_body.hpp"
#include "core/subject/tree.hpp"

namespace stet::stream {
namespace {

using google::protobuf::FieldDescriptor;

/// No path is longer than 4096 bytes.
constexpr std::size_t deepest_folder = 2048;

/// The others that hold a tree's digest only repeat one of these.
bool names_a_tree(const FieldDescriptor& field) {
  static const std::unordered_set<const FieldDescriptor*> all = {
      v1::RunStarted::descriptor()->FindFieldByName("base"),
      v1::RunStarted::descriptor()->FindFieldByName("proposal"),
      v1::ReworkRequest::descriptor()->FindFieldByName("tree"),
      v1::QuestionAnswered::descriptor()->FindFieldByName("base"),
      v1::QuestionAnswered::descriptor()->FindFieldByName("tree"),
      v1::Schedule::descriptor()->FindFieldByName("base"),
      v1::Subject::descriptor()->FindFieldByName("digest"),
      v1::Subject::descriptor()->FindFieldByName("mended"),
      v1::Subject::descriptor()->FindFieldByName("confined"),
      v1::TaskFinished::descriptor()->FindFieldByName("artifacts"),
      v1::Evidence::descriptor()->FindFieldByName("report_tree"),
      v1::Pairing::descriptor()->FindFieldByName("tree"),
      v1::EditKept::descriptor()->FindFieldByName("tree"),
      v1::ChildWork::descriptor()->FindFieldByName("subject")};
  return all.contains(&field);
}

/// A field that can lead to an artifact or a tree, with those of its own that can.
struct lead {
  const FieldDescriptor* field = nullptr;
  std::vector<lead> below;
};

bool is_artifact(const FieldDescriptor& field) {
  static const auto* const artifact = v1::Artifact::descriptor();
  return field.message_type() == artifact;
}

/// It ends, since no event holds its own type.
std::vector<lead> leads_in(const google::protobuf::Descriptor& type) {
  std::vector<lead> found;
  for (int at = 0; at < type.field_count(); ++at) {
    lead own{type.field(at)};
    if (own.field->message_type() != nullptr) own.below = leads_in(*own.field->message_type());
    if (!own.below.empty() || is_artifact(*own.field) || names_a_tree(*own.field))
      found.push_back(std::move(own));
  }
  return found;
}

void add_reference(std::vector<reference>& found, reference::kind type, const std::string& digest) {
  if (!digest.empty() && digest != empty_digest) found.push_back({type, digest});
}

// By reflection, so that no new field that holds an artifact can be forgotten.
void find_references(const google::protobuf::Message& part, const std::vector<lead>& leads,
                     std::vector<reference>& found) {
  if (leads.empty()) return;
  const auto& read = *part.GetReflection();
  for (const lead& each : leads) {
    const FieldDescriptor* field = each.field;
    const auto visit = [&](const google::protobuf::Message& held) {
      if (!is_artifact(*field)) return find_references(held, each.below, found);
      add_reference(found, reference::kind::file, static_cast<const v1::Artifact&>(held).digest());
    };
    if (field->message_type() == nullptr) {
      std::string unused;
      add_reference(found, reference::kind::tree, read.GetStringReference(part, field, &unused));
    } else if (!field->is_repeated()) {
      if (read.HasField(part, field)) visit(read.GetMessage(part, field));
    } else {
      for (int at = 0; at < read.FieldSize(part, field); ++at)
        visit(read.GetRepeatedMessage(part, field, at));
    }
  }
}

template <class Body>
void find_references(const Body& body, std::vector<reference>& found) {
  static const std::vector<lead> leads = leads_in(*Body::descriptor());
  find_references(body, leads, found);
}

}  // namespace

std::vector<reference> references_in(const v1::Cause& cause) {
  std::vector<reference> found;
  add_reference(found, reference::kind::file, cause.command_artifact().digest());
  add_reference(found, reference::kind::file, cause.policy().digest());
  return found;
}

std::vector<reference> references_in(const v1::Event& event) {
  using kind = reference::kind;
  std::vector<reference> found;
  const v1::RunStarted& origin =
      event.has_run_forked() ? event.run_forked().origin() : event.run_started();
  add_reference(found, kind::definition, origin.definition());
  add_reference(found, kind::definition, event.contract_amended().definition());
  add_reference(found, kind::workflow_tree, origin.files());
  add_reference(found, kind::definition, event.workflow_published().workflow().definition());
  add_reference(found, kind::workflow_tree, event.workflow_published().workflow().files());
  for (const v1::Artifact& text : event.withheld()) add_reference(found, kind::file, text.digest());
  std::ranges::move(references_in(event.cause()), std::back_inserter(found));
#define STET_FIND(Type, field) \
  if (event.has_##field()) find_references(event.field(), found);
  STET_EVENTS(STET_FIND)
#undef STET_FIND
  return found;
}

status artifact_closure::add(const reference& named) {
  switch (named.type) {
    case reference::kind::file: add_file(named.digest); break;
    case reference::kind::definition: add_definition(named.digest); break;
    case reference::kind::tree:
    case reference::kind::workflow_tree: add_tree(named.digest); break;
  }
  return std::exchange(fault_, {});
}

status artifact_closure::add_all(const v1::Event& event, bool only_workflow) {
  status first_fault;
  for (const reference& each : references_in(event)) {
    status added = only_workflow && !each.outlasts_erasure() ? status() : add(each);
    if (first_fault) first_fault = std::move(added);
  }
  return first_fault;
}

void artifact_closure::add_file(const std::string& digest) {
  if (!digest.empty() && digest != empty_digest && known_.insert(digest).second)
    new_.push_back(digest);
}

/// Empty if there is nothing new in it.
std::string artifact_closure::open(const std::string& digest) {
  if (digest.empty() || digest == empty_digest || !opened_.insert(digest).second) return "";
  result<std::string> content = fetch_(digest);
  if (!content && fault_) fault_ = content.failure();
  return content ? *std::move(content) : "";
}

void artifact_closure::add_tree(const std::string& digest, std::size_t depth) {
  if (digest.empty() || digest == empty_digest) return;
  const std::string content = open(digest);
  const result<subject::folder> entries = depth < deepest_folder
                                              ? subject::decode(content)
                                              : invalid("the tree ", digest, " is too deep");
  if (!entries && fault_) fault_ = entries.failure();
  for (const auto& [name, each] : entries ? *entries : subject::folder()) {
    if (each.type == subject::entry::kind::folder) add_tree(each.content, depth + 1);
    if (each.type != subject::entry::kind::link) add_file(each.content);
  }
  add_file(digest);
}

void artifact_closure::add_definition(const std::string& digest) {
  if (digest.empty()) return;
  v1::Definition definition;
  definition.ParseFromString(open(digest));
  for (const v1::Definition::File& file : definition.files()) add_tree(file.tree());
  for (const v1::HiddenFolder& folder : definition.hidden()) add_tree(folder.tree());
  add_file(digest);
}

}  // namespace stet::stream
