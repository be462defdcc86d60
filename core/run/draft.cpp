#include "core/run/draft.hpp"

#include "base/text.hpp"
#include "core/run/evolve.hpp"
#include "core/run/privacy.hpp"
#include "core/run/scope.hpp"
#include "core/run/withheld.hpp"

namespace stet::run {
namespace {

/// Every event so far can be read by the first format.
constexpr std::uint32_t event_format = 1;
constexpr std::size_t most_events = 256;

}  // namespace

draft::draft(state before, const command& asked, const context& with)
    : asked_(asked),
      with_(with),
      now_(std::max(with.now, before.head->updated_us())),
      made_{.after = std::move(before)},
      packing_(with.bounds) {
  made_.events.reserve(4);
  if (is_run_id(with.key.id) ? run().origin->terms().keeps_private() : policy().keeps_private())
    keep_private(run().rules());
}

void draft::keep_private(const rule_set& rules) {
  packing_.keep_private();
  withholds_text_ = rules.withholds_text || !is_run_id(with_.key.id);
}

std::string draft::revealed(const std::string& text) {
  if (!is_private()) return text;
  return run::revealed(text, [&](const std::string& digest) -> std::string {
    if (const std::string* own = packing_.find(digest)) return *own;
    const auto known = with_.known.texts.find(digest);
    if (known != with_.known.texts.end()) return known->second;
    made_.wanted.texts.insert(digest);
    return "";
  });
}

value draft::revealed(const value& whole) {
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

void draft::withhold(google::protobuf::Message& body, v1::Event* of) {
  if (!withholds_text_) return;
  std::set<std::string> listed;
  each_text(body, [&](std::string& text) {
    if (text.empty()) return;
    // Each artifact stands by itself, so erasing another run takes nothing from this one.
    const v1::Artifact kept = packing_.set_aside(withheld_content(revealed(text)));
    text = stand_in_for(kept.digest());
    if (of != nullptr && listed.insert(kept.digest()).second) *of->add_withheld() = kept;
  });
}

const google::protobuf::FieldDescriptor* draft::field_for(
    const google::protobuf::Descriptor& body) {
  const auto& types = *v1::Event::descriptor()->FindOneofByName("type");
  int at = 0;
  while (types.field(at)->message_type() != &body) ++at;
  return types.field(at);
}

void draft::record_copy(v1::Event event) {
  event.clear_withheld();
  add_asked(std::move(event), "");
}

void draft::add_asked(v1::Event event, const std::string& role) {
  *event.mutable_by() = asked_.by;
  event.mutable_by()->set_role(role);
  event.set_request_id(asked_.request_id);
  event.set_request_digest(asked_.request_digest);
  add(std::move(event));
  if (made_.sequence == 0) made_.sequence = run().head->sequence();
}

void draft::add(v1::Event event) {
  if (cuts_quotes()) remove_quotes(event);
  for (v1::Artifact& each : std::exchange(leavings_, {})) *event.add_withheld() = std::move(each);
  // Why a run was erased must outlast its artifacts, and a team's settings hold no data of its
  // runs.
  const bool is_a_setting = with_.key.id == team_stream && !event.has_schedule_fired();
  if (withholds_text_ && !event.has_run_erased() && !is_a_setting) {
    const auto* body = v1::Event::descriptor()->FindFieldByNumber(event.type_case());
    withhold(*v1::Event::GetReflection()->MutableMessage(&event, body), &event);
  }
  event.set_format(event_format);
  event.set_team(with_.key.team);
  event.set_stream(stream_of(with_.key.id));
  event.set_sequence(run().head->sequence() + 1);
  event.set_time_us(now_);
  bytes_ += event.ByteSizeLong();
  evolve(made_.after, event, made_.memos);
  made_.events.push_back(std::move(event));
}

bool draft::is_full() const {
  return made_.events.size() >= most_events || bytes_ >= with_.bounds.batch / 4 ||
         packing_.bytes_aside() >= with_.bounds.value;
}

std::optional<std::string> draft::recall(const std::string& key) {
  const auto own = std::ranges::find(made_.memos, key, &memo::key);
  if (own != made_.memos.end()) return own->content;
  const auto known = with_.known.memos.find(key);
  if (known != with_.known.memos.end()) return known->second;
  if (!with_.known.has_all_memos) made_.wanted.memos.insert(key);
  return std::nullopt;
}

const std::string* draft::fetch(const std::string& digest) {
  if (const std::string* own = packing_.find(digest)) return own;
  const auto known = with_.known.artifacts.find(digest);
  if (known != with_.known.artifacts.end()) return &known->second;
  made_.wanted.artifacts.insert(digest);
  return nullptr;
}

result<value> draft::open(const v1::Payload& payload) {
  const v1::Artifact* artifact = artifact_of(payload);
  if (artifact == nullptr) return unpack(payload);
  if (artifact->size() > with_.bounds.value) {
    return over_limit(cat("a value of ", artifact->size(), " bytes"), "value", with_.bounds.value);
  }
  return remembered(cat(artifact->digest(), static_cast<int>(payload.form_case())), [&] {
    const std::string* content = fetch(artifact->digest());
    return content == nullptr ? invalid("not fetched yet") : unpack(payload, *content);
  });
}

const std::vector<v1::Idea>& draft::team_ideas() {
  static const std::vector<v1::Idea> none;
  if (with_.known.team_ideas) return *with_.known.team_ideas;
  made_.wanted.team_ideas = true;
  return none;
}

const v1::Spend& draft::spent_this_month() {
  if (with_.known.spent_this_month) return *with_.known.spent_this_month;
  made_.wanted.spent_this_month = true;
  return v1::Spend::default_instance();
}

result<value> draft::evaluate(const expression::node& root) {
  run_scope names(*this);
  return expression::evaluate(root, names, with_.bounds, {run().rules()});
}

v1::Check draft::check(const expression::formula& condition) {
  run_scope names(*this);
  return discreetly(expression::check(condition, names, with_.bounds, {run().rules()}));
}

v1::Check draft::check(const evidence::claim& about, const std::set<std::string>& usable) {
  run_scope names(*this, &usable);
  v1::Check made = expression::check(about.that, names, with_.bounds, {run().rules(), true});
  const auto is_hidden = [&](const std::string& name) {
    return !flow().contract.sources.at(name).hidden.empty();
  };
  if (std::ranges::any_of(about.reads, is_hidden)) remove_quotes(made, "(hidden)");
  return discreetly(std::move(made));
}

v1::Check draft::discreetly(v1::Check made) const {
  if (cuts_quotes()) remove_quotes(made);
  return made;
}

const v1::EvidenceRow* draft::latest(const std::string& name) const {
  return run().evidence.find(name);
}

std::vector<std::string> draft::ignored() const {
  std::vector<std::string> all;
  for (const auto& row : run().tasks)
    all.insert(all.end(), row->result().ignored().begin(), row->result().ignored().end());
  return all;
}

std::optional<v1::Failure> draft::earlier_failure(const std::string& claim) {
  const auto stored = recall(failure_key(run(), subject().digest(), claim));
  if (!stored) return std::nullopt;
  v1::Failure failure;
  failure.ParseFromString(*stored);
  return failure;
}

decision draft::conclude(status verdict) && {
  if (made_.wanted.any()) return {.wanted = std::move(made_.wanted)};
  made_.verdict = std::move(verdict);
  if (made_.sequence == 0) made_.sequence = run().head->sequence();
  made_.artifacts = packing_.take_artifacts();
  return std::move(made_);
}

}  // namespace stet::run
