#include "core/stream/transaction.hpp"

#include "base/assert.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/stream/cause.hpp"
#include "core/stream/evolution.hpp"
#include "core/stream/withheld.hpp"

namespace stet::stream {
namespace {

/// Every event so far can be read by the first format.
constexpr std::uint32_t event_format = 1;

constexpr std::size_t most_events = 256;

}  // namespace

transaction::transaction(const state& before, const stream::context& context)
    : context_(context),
      now_(std::max(context.now, before.head->updated_us())),
      packing_(context.bounds) {
  made_.events.reserve(4);
}

void transaction::keep_private(bool withholds_text) {
  packing_.keep_private();
  withholds_text_ = withholds_text;
}

std::string transaction::revealed(const std::string& text) {
  if (!is_private()) return text;
  return stream::revealed(text, [&](const std::string& digest) -> std::string {
    if (const std::string* own = packing_.find(digest)) return *own;
    const auto known = context_.known.texts.find(digest);
    if (known != context_.known.texts.end()) return known->second;
    made_.missing.texts.insert(digest);
    return "";
  });
}

value transaction::revealed(const value& whole) {
  if (!is_private()) return whole;
  if (whole.string() != nullptr) return revealed(*whole.string());
  if (whole.items() != nullptr) {
    value::list items = *whole.items();
    for (value& each : items) each = revealed(each);
    return items;
  }
  if (whole.fields() == nullptr) return whole;
  value::map fields = *whole.fields();
  for (auto& entry : fields) entry.second = revealed(entry.second);
  return fields;
}

void transaction::withhold(google::protobuf::Message& body, v1::Event* lister) {
  if (!withholds_text_) return;
  std::set<std::string> listed;
  each_text(body, [&](std::string& text) {
    if (text.empty()) return;
    // Each artifact stands by itself, so erasing another run takes nothing from this one.
    const v1::Artifact kept = packing_.set_aside(withheld_content(revealed(text)));
    text = stand_in_for(kept.digest());
    if (lister != nullptr && listed.insert(kept.digest()).second) *lister->add_withheld() = kept;
  });
}

std::optional<std::string> transaction::look_up(const std::string& fact) {
  const auto own = std::ranges::find_if(made_.entries, [&](const index_entry& each) {
    return each.index == index::lookups && each.key == fact;
  });
  if (own != made_.entries.end()) return own->content;
  const auto known = context_.known.facts.find(fact);
  if (known != context_.known.facts.end()) return known->second;
  if (!context_.known.has_all_facts) made_.missing.facts.insert(fact);
  return std::nullopt;
}

const std::string* transaction::fetch(const std::string& digest) {
  if (const std::string* own = packing_.find(digest)) return own;
  const auto known = context_.known.artifacts.find(digest);
  if (known != context_.known.artifacts.end()) return &known->second;
  made_.missing.artifacts.insert(digest);
  return nullptr;
}

result<value> transaction::open(const v1::Payload& payload) {
  const v1::Artifact* artifact = artifact_of(payload);
  if (artifact == nullptr) return unpack(payload);
  if (artifact->size() > context_.bounds.value) {
    return over_limit(cat("a value of ", artifact->size(), " bytes"), "value",
                      context_.bounds.value);
  }
  return remembered(cat(artifact->digest(), static_cast<int>(payload.form_case())), [&] {
    const std::string* content = fetch(artifact->digest());
    return content == nullptr ? invalid("not fetched yet") : unpack(payload, *content);
  });
}

const std::vector<v1::Idea>& transaction::team_ideas() {
  static const std::vector<v1::Idea> none;
  if (context_.known.team_ideas) return *context_.known.team_ideas;
  made_.missing.team_ideas = true;
  return none;
}

const v1::Spend& transaction::spent_this_month() {
  if (context_.known.spent_this_month)
    return *cause_.mutable_month() = *context_.known.spent_this_month;
  made_.missing.spent_this_month = true;
  return v1::Spend::default_instance();
}

result<value> transaction::remembered(const std::string& name,
                                      const std::function<result<value>()>& make) {
  for (const auto* known : {&context_.known.values, &std::as_const(made_.values)}) {
    if (const auto found = known->find(name); found != known->end()) return found->second;
  }
  const value made = STET_TRY(make());
  return made_.values[name] = made;
}

const v1::Policy& transaction::policy(bool (v1::Policy::*uses)() const) const {
  if (!has_team() || (uses != nullptr && !(context_.policy->policy().*uses)()))
    return v1::Policy::default_instance();
  has_read_policy_ = true;
  return context_.policy->policy();
}

const std::string& transaction::logged_entropy() {
  cause_.set_entropy(entropy());
  return entropy();
}

const v1::Event& transaction::senders_event() const {
  return made_.sequence == 0 ? v1::Event::default_instance() : made_.events[cause_.sender_at()];
}

void transaction::record_event_as_sender(v1::Event event, const std::string& role) {
  *event.mutable_by() = sender();
  event.mutable_by()->set_role(role);
  event.set_request_id(envelope().request_id);
  event.set_request_digest(envelope().request_digest);
  if (made_.sequence == 0) {
    made_.sequence = next_sequence();
    cause_.set_sender_at(made_.events.size());
  }
  add(std::move(event));
}

void transaction::redact(v1::Event& event) {
  withhold(*v1::Event::GetReflection()->MutableMessage(&event, body_field(event)), &event);
}

void transaction::add(v1::Event event) {
  STET_ASSERT(event.type_case() != v1::Event::TYPE_NOT_SET);
  for (v1::Artifact& each : std::exchange(also_withheld_, {}))
    *event.add_withheld() = std::move(each);
  if (is_private()) redact(event);
  event.set_format(event_format);
  event.set_team(key().team);
  event.set_stream(name_in_log(key().id));
  event.set_sequence(next_sequence());
  event.set_time_us(now_);
  const replay* again = context_.replay;
  if (again != nullptr) again->review(event, packing_);
  made_.bytes += event.ByteSizeLong();
  apply(event, made_.entries);
  STET_ASSERT(common().head->sequence() == event.sequence());
  made_.events.push_back(std::move(event));

  // Sizes depend on wording, so an audit goes by where the batch was full at the time.
  const bool is_large = again != nullptr ? made_.events.size() == again->cause.full_after()
                                         : made_.bytes >= bounds().batch / 4 ||
                                               packing_.bytes_aside() >= bounds().value;
  if (!is_full() && (is_large || made_.events.size() >= most_events))
    cause_.set_full_after(made_.events.size());
}

void transaction::record_cause() {
  if (made_.sequence == 0 && !works_without_sender(command_)) command_.mutable_tick();
  log_command(command_, packing_, cause_);
  log_limits(bounds(), cause_);
  if (has_read_policy_) log_policy(*context_.policy, packing_, cause_);
  index_references(references_in(cause_), made_.entries);
  made_.bytes += cause_.ByteSizeLong();
  made_.events.front().mutable_cause()->Swap(&cause_);
}

outcome transaction::finish(status verdict) {
  if (made_.missing.any()) return {.missing = std::move(made_.missing)};
  if (!made_.events.empty()) record_cause();
  made_.verdict = std::move(verdict);
  if (made_.sequence == 0) made_.sequence = common().head->sequence();
  made_.artifacts = packing_.take_artifacts();
  return std::move(made_);
}

}  // namespace stet::stream
