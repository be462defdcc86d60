#include "core/stream/withheld.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::stream {
namespace {

using google::protobuf::FieldDescriptor;

constexpr std::string_view stand_in_start = "(private sha256:";
/// A task can print what looks like a stand-in, and must not get some other artifact read out.
constexpr std::string_view content_start = "stet withheld text\n";

bool is_a_name(const FieldDescriptor& field) {
  static const std::set<std::string_view> names = {
      // Of the workflow's parts.
      "again", "approvals", "at", "capabilities", "claim", "claims", "code", "decision", "dropped",
      "effects", "event", "evidence", "expression", "file", "from", "lacks", "name", "named",
      "named_events", "overspent", "previous", "queue", "queues", "raised_by", "role", "settled_by",
      "state", "talk", "task", "tasks", "timed_out", "to", "unconfirmed", "workflow",
      // Of runs, mail, people, agents and workers.
      "address", "agent", "borrowed", "conversation", "depth_owner", "editor", "editors",
      "exhausts", "folder", "home", "host", "id", "ids", "mail", "model", "names", "objects",
      "offers", "parent", "question", "request", "run", "team_ideas", "thread", "token", "value",
      "worker", "proof", "rework", "root", "runs",
      // Digests, and random digits.
      "artifacts", "artifacts_subject", "base", "builds_on", "call", "calls", "confined",
      "contract", "definition", "digest", "files", "gets_subject", "hash", "mended", "nonce",
      "onto", "proposal", "tip", "report_tree", "salt", "subject", "tree"};
  return names.contains(field.name());
}

/// The packer has made artifacts of payloads, blobs and briefs. An idea is offered to the team, and
/// outlives its run.
bool has_no_text(const google::protobuf::Descriptor* type) {
  return type == v1::Payload::descriptor() || type == v1::Blob::descriptor() ||
         type == v1::Brief::descriptor() || type == v1::Actor::descriptor() ||
         type == v1::Idea::descriptor();
}

}  // namespace

void each_text(google::protobuf::Message& whole, const std::function<void(std::string&)>& change) {
  if (has_no_text(whole.GetDescriptor())) return;
  // A worker's label is a name, and these may come from a report.
  if (auto* evidence = google::protobuf::DynamicCastToGenerated<v1::Evidence>(&whole)) {
    for (v1::Label& each : *evidence->mutable_cohort()) change(*each.mutable_value());
  }
  const auto& access = *whole.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(whole, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_text = field->cpp_type() == FieldDescriptor::CPPTYPE_STRING && !is_a_name(*field);
    if (field->is_map() || (!is_text && field->message_type() == nullptr)) continue;
    const bool is_list = field->is_repeated();
    for (int at = 0; at < (is_list ? access.FieldSize(whole, field) : 1); ++at) {
      if (!is_text) {
        each_text(is_list ? *access.MutableRepeatedMessage(&whole, field, at)
                          : *access.MutableMessage(&whole, field),
                  change);
        continue;
      }
      std::string text =
          is_list ? access.GetRepeatedString(whole, field, at) : access.GetString(whole, field);
      change(text);
      is_list ? access.SetRepeatedString(&whole, field, at, std::move(text))
              : access.SetString(&whole, field, std::move(text));
    }
  }
}

std::string withheld_content(std::string_view text) {
  return cat(content_start, clip(text, largest_withheld / 2));
}

std::string stand_in_for(const std::string& digest) { return cat("(private ", digest, ")"); }

bool has_stand_in(std::string_view text) {
  return text.find(stand_in_start) != std::string_view::npos;
}

bool is_or_stands_for(const std::string& recorded, const std::string& text) {
  return recorded == text || recorded == stand_in_for(digest_of(withheld_content(text)));
}

std::string revealed(std::string_view text, const withheld_reader& read) {
  std::string whole;
  // Its length stays bounded, however many stand-ins a task has printed.
  for (std::size_t at = 0; whole.size() < largest_withheld &&
                           (at = text.find(stand_in_start)) != std::string_view::npos;) {
    whole += text.substr(0, at);
    text.remove_prefix(at);
    const std::string digest(text.substr(text.find(' ') + 1, empty_digest.size()));
    if (const std::string mark = stand_in_for(digest);
        is_digest(digest) && text.starts_with(mark)) {
      const std::string content = read(digest);
      whole += content.starts_with(content_start) ? valid_utf8(content.substr(content_start.size()))
                                                  : "(erased)";
      text.remove_prefix(mark.size());
    } else {
      whole += text.front();
      text.remove_prefix(1);
    }
  }
  return whole += text;
}

status reveal(google::protobuf::Message& whole, const artifact_fetcher& fetch) {
  status outcome;
  each_text(whole, [&](std::string& text) {
    text = revealed(text, [&](const std::string& digest) {
      result<std::string> content = or_gone(fetch(digest));
      if (!content) outcome = content.failure();
      return content ? *std::move(content) : "";
    });
  });
  return outcome;
}

result<std::string> or_gone(result<std::string> fetched) {
  if (fetched) return fetched;
  const errc code = fetched.failure().code;
  return code == errc::not_found || code == errc::data_loss ? "" : std::move(fetched);
}

}  // namespace stet::stream
