// Changes each field of each event of a server's streams in turn, seals the chain anew, and demands
// that the audit fails, unless the schema marks the field as wording or as a recorded fact.
//
//   stet_field_test -- STREAM...
//   stet_field_test -- --table     prints those marks, for docs/audit.md
#define BOOST_TEST_MODULE fields

#include <iostream>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "os/process.hpp"
#include "services/audit/auditor.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// Keeps all that it reads from a server, so that a history can be replaced.
class forgeable_archive final : public audit::archive {
 public:
  explicit forgeable_archive(client::client& api) : real_(audit::archive_of(api)) {}

  result<audit::history> history_of(const std::string& id) override {
    if (!histories.contains(id)) histories[id] = STET_TRY(real_->history_of(id));
    return histories[id];
  }

  result<v1::Event> event_at(const std::string& id, std::uint64_t sequence) override {
    return real_->event_at(id, sequence);
  }

  status read(const std::vector<std::string>& digests, const client::piece_taker& take) override {
    for (std::size_t place = 0; place < digests.size(); ++place) {
      const std::string& digest = digests[place];
      if (!contents_.contains(digest)) contents_[digest] = STET_TRY(real_->fetch(digest));
      STET_TRY(take(place, contents_[digest], true));
    }
    return {};
  }

  std::map<std::string, audit::history> histories;

 private:
  const std::unique_ptr<audit::archive> real_;
  std::map<std::string, std::string> contents_;
};

void seal_anew(audit::history& events, std::size_t changed) {
  events[changed].set_stored(events[changed].event().SerializeAsString());
  for (std::size_t place = changed; place < events.size(); ++place)
    events[place].set_hash(
        hex(sha256(place == 0 ? "" : unhex(events[place - 1].hash()), events[place].stored())));
}

bool is_excused(const FieldDescriptor& field) {
  return field.options().GetExtension(v1::wording) ||
         field.options().GetExtension(v1::recorded) != v1::FROM_UNSPECIFIED;
}

/// Gives a field another value, or a list one more.
void change(Message& whole, const FieldDescriptor& field) {
  const auto& access = *whole.GetReflection();
  const FieldDescriptor* own = &field;
  if (field.message_type() == v1::Payload::descriptor())
    return static_cast<v1::Payload*>(access.MutableMessage(&whole, own))->set_text("forged");
  if (field.is_repeated() && field.message_type() != nullptr)
    return void(access.AddMessage(&whole, own));
  if (field.is_repeated() && field.cpp_type() == FieldDescriptor::CPPTYPE_STRING)
    return access.AddString(&whole, own, "forged");
  if (field.is_repeated()) return access.AddUInt64(&whole, own, 1);
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return access.HasField(whole, own) ? access.ClearField(&whole, own)
                                         : void(access.MutableMessage(&whole, own));
    case FieldDescriptor::CPPTYPE_STRING:
      return access.SetString(&whole, own, access.GetString(whole, own) + "0");
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.SetBool(&whole, own, !access.GetBool(whole, own));
    case FieldDescriptor::CPPTYPE_ENUM:
      return access.SetEnumValue(
          &whole, own, (access.GetEnumValue(whole, own) + 1) % field.enum_type()->value_count());
    case FieldDescriptor::CPPTYPE_INT32:
      return access.SetInt32(&whole, own, access.GetInt32(whole, own) + 1);
    case FieldDescriptor::CPPTYPE_INT64:
      return access.SetInt64(&whole, own, access.GetInt64(whole, own) + 1);
    case FieldDescriptor::CPPTYPE_UINT32:
      return access.SetUInt32(&whole, own, access.GetUInt32(whole, own) + 1);
    case FieldDescriptor::CPPTYPE_UINT64:
      return access.SetUInt64(&whole, own, access.GetUInt64(whole, own) + 1);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return access.SetDouble(&whole, own, access.GetDouble(whole, own) + 1);
    case FieldDescriptor::CPPTYPE_FLOAT: BOOST_FAIL("no event has a float");
  }
}

/// Changes each field in and below `whole` that is not excused, calls `judge` with its path, and
/// puts it back.
void each_change(Message& whole, const std::string& path,
                 const std::function<void(const std::string&)>& judge) {
  const Descriptor& type = *whole.GetDescriptor();
  const auto& access = *whole.GetReflection();
  const std::string honest = whole.SerializeAsString();
  for (int number = 0; number < type.field_count(); ++number) {
    const FieldDescriptor& field = *type.field(number);
    const bool is_a_type = &type == v1::Event::descriptor() && field.containing_oneof() != nullptr;
    const int count = field.is_repeated()
                          ? access.FieldSize(whole, &field)
                          : int(field.has_presence() && access.HasField(whole, &field));
    if (is_excused(field) || (is_a_type && count == 0)) continue;
    const std::string own = cat(path, ".", field.name());
    // A payload changes as a whole.
    for (int place = 0; field.message_type() != nullptr &&
                        field.message_type() != v1::Payload::descriptor() && place < count;
         ++place)
      each_change(field.is_repeated() ? *access.MutableRepeatedMessage(&whole, &field, place)
                                      : *access.MutableMessage(&whole, &field),
                  own, judge);
    change(whole, field);
    judge(own);
    whole.ParseFromString(honest);
  }
}

/// Adds the marked fields in and below a type, by their marks and their messages.
void find_marks(const Descriptor& type,
                std::map<std::string, std::map<std::string, std::set<std::string>>>& marks) {
  for (int number = 0; number < type.field_count(); ++number) {
    const FieldDescriptor& field = *type.field(number);
    if (is_excused(field)) {
      marks[word(field.options().GetExtension(v1::recorded))][type.name()].insert(field.name());
    } else if (field.message_type() != nullptr) {
      find_marks(*field.message_type(), marks);
    }
  }
}

void print_table() {
  std::map<std::string, std::map<std::string, std::set<std::string>>> marks;
  find_marks(*v1::Event::descriptor(), marks);
  std::cout << "| From | Fields |\n|---|---|\n";
  for (const auto& [origin, messages] : std::views::reverse(marks)) {
    std::vector<std::string> parts;
    std::set<std::string> names;
    for (const auto& [message, fields] : messages) {
      parts.push_back(cat(message, " `", join(fields, " "), "`"));
      names.insert(fields.begin(), fields.end());
    }
    if (origin.empty()) parts = {cat("In several messages, `", join(names, " "), "`")};
    std::cout << "| "
              << (origin.empty()       ? "Wording"
                  : origin == "stream" ? "Another stream"
                                       : "The " + origin)
              << " | " << join(parts) << " |\n";
  }
}

BOOST_AUTO_TEST_CASE(the_audit_notices_a_change_of_any_field) {
  const auto& suite = boost::unit_test::framework::master_test_suite();
  const std::vector<std::string> ids(suite.argv + 1, suite.argv + suite.argc);
  BOOST_REQUIRE(!ids.empty());
  if (ids.front() == "--table") return print_table();

  const limits bounds;
  client::client api(must(client::endpoint::make(
                         "", must(client::credentials::in(os::own_environment())), bounds)),
                     {.starts_server = false});
  forgeable_archive past(api);
  audit::auditor checking(past, bounds);
  std::set<std::string> unnoticed;
  std::size_t changes = 0;
  for (const std::string& root : ids) {
    const audit::findings honest = must(checking.audit(root));
    BOOST_REQUIRE_MESSAGE(!honest.first_fault && honest.erased.empty(),
                          root << " does not hold as it is");
    for (const std::string& id : honest.runs) {
      audit::history& events = past.histories.at(id);
      for (std::size_t place = 0; place < events.size(); ++place) {
        each_change(*events[place].mutable_event(), "", [&](const std::string& path) {
          seal_anew(events, place);
          const result<audit::findings> found = checking.audit(root);
          if (found && !found->first_fault) unnoticed.insert(path);
          ++changes;
        });
        seal_anew(events, place);
      }
    }
    BOOST_REQUIRE_MESSAGE(must(checking.audit(root)).head == honest.head,
                          "a change was not put back");
  }
  std::cout << changes << " changes\n";
  BOOST_TEST(unnoticed.empty(), "the audit holds after a change of " << join(unnoticed));
}

}  // namespace
}  // namespace stet::testing
