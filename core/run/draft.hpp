#pragma once

#include "core/evidence/judge.hpp"
#include "core/run/decide.hpp"
#include "core/value/payload.hpp"

namespace stet::run {

/// A decision in the making. Each event is applied to a copy of the state as it is recorded, so a
/// later rule sees what an earlier one did, and a refusal leaves no trace.
///
/// When a look-up finds that the caller has not supplied something, the rules go on with a stand-in
/// and `conclude` throws their work away.
class draft final : public evidence::run_view {
 public:
  draft(state before, const command& asked, const context& with);

  const state& run() const { return made_.after; }
  const workflow::model& flow() const { return *flow_; }
  /// For an amendment or a plan. The workflow that it replaces lives as long as the draft.
  void go_by(workflow::model_ptr changed) {
    made_.flow = std::move(changed);
    flow_ = made_.flow.get();
  }
  const workflow::state& here() const { return flow().states.at(run().at()); }
  const context& with() const { return with_; }
  const command& asked() const { return asked_; }
  time_us now() const { return now_; }

  /// Records an event that the sender of the command causes; `record` is for what follows from it.
  template <class Body>
  void record_asked(Body body, const std::string& role = "") {
    add_asked(wrap(std::move(body)), role);
  }

  template <class Body>
  void record(Body body, v1::Actor by = actor(v1::Actor::KIND_ENGINE)) {
    v1::Event event = wrap(std::move(body));
    *event.mutable_by() = std::move(by);
    add(std::move(event));
  }

  /// The same as `record_asked`, for the body of an event of another log.
  void record_copy(v1::Event event);

  void grant(const std::string& task) { made_.granted.push_back(task); }
  void note_followed(const workflow::route& route) { made_.followed.push_back(route.number); }

  /// Whether the batch should end at the next chance, so that one run cannot hog the log.
  bool is_full() const;

  std::optional<std::string> recall(const std::string& key);
  result<value> open(const v1::Payload& payload);
  /// An artifact's content, or null if it has yet to be fetched.
  const std::string* fetch(const std::string& digest);
  const std::vector<v1::Idea>& team_ideas();
  const v1::Spend& spent_this_month();
  /// Whether a look-up has failed, so that all from here on will be thrown away.
  bool lacks_knowledge() const { return made_.wanted.any(); }

  /// What `make` gives, which must be the same for as long as the run lasts.
  template <class Make>
  result<value> remembered(const std::string& key, Make make) {
    for (const auto* known : {&with_.known.values, &std::as_const(made_.values)}) {
      if (const auto found = known->find(key); found != known->end()) return found->second;
    }
    const value made = STET_TRY(result<value>(make()));
    return made_.values[key] = made;
  }

  packer& packing() { return packing_; }
  /// From here on every payload is an artifact, and no event has any other text.
  void keep_private(const rule_set& rules);
  bool is_private() const { return packing_.is_private(); }
  /// Whether it is private under rules that only cut quotations off.
  bool cuts_quotes() const { return is_private() && !withholds_text_; }
  /// With the texts that a private run has withheld in their places.
  std::string revealed(const std::string& text);
  value revealed(const value& whole);
  /// Has the next event name these, so that erasing the run removes them.
  void withhold_too(std::vector<v1::Artifact> leavings) { leavings_ = std::move(leavings); }
  /// As it would be recorded, for holding against the state.
  template <class Body>
  Body as_recorded(Body body) {
    withhold(body, nullptr);
    return body;
  }
  const v1::Policy& policy() const {
    return with_.policy != nullptr ? *with_.policy : v1::Policy::default_instance();
  }

  /// What comes with the named event that is being handled, which hides the last one's.
  struct in_hand {
    value data;
    std::string brief;
    std::vector<v1::Idea> taken;
  };
  std::optional<in_hand> named_event;

  /// Facts that claims are to read in place of the recorded ones, by their evidence.
  std::map<std::string, value> supposed;

  /// The task whose brief is being filled in, for `rerun`.
  const workflow::task* briefing = nullptr;

  /// The `item` and `index` of the element that is being begun.
  std::optional<std::pair<value, std::uint64_t>> element;

  result<value> evaluate(const expression::node& root);
  v1::Check check(const expression::formula& condition);

  const v1::Subject& subject() const override { return run().place->subject(); }
  const v1::EvidenceRow* latest(const std::string& name) const override;
  std::vector<std::string> ignored() const override;
  std::optional<v1::Failure> earlier_failure(const std::string& claim) override;
  const v1::ClaimRow& record_of(const std::string& claim) const override {
    return run().claims[claim];
  }
  std::uint32_t visits(const std::string& state) const override {
    return run().visits[state].count();
  }
  v1::Check check(const evidence::claim& about, const std::set<std::string>& usable) override;

  decision conclude(status verdict) &&;

 private:
  /// Puts a body in the field of the event's `type` that takes it.
  template <class Body>
  static v1::Event wrap(Body body) {
    static const auto* const field = field_for(*Body::descriptor());
    v1::Event event;
    static_cast<Body*>(v1::Event::GetReflection()->MutableMessage(&event, field))->Swap(&body);
    return event;
  }

  static const google::protobuf::FieldDescriptor* field_for(
      const google::protobuf::Descriptor& body);
  void add(v1::Event event);
  void add_asked(v1::Event event, const std::string& role);
  void withhold(google::protobuf::Message& body, v1::Event* of);
  v1::Check discreetly(v1::Check made) const;

  const command& asked_;
  const context& with_;
  const workflow::model* flow_ = &with_.flow;
  time_us now_;
  decision made_;
  packer packing_;
  std::size_t bytes_ = 0;
  bool withholds_text_ = false;
  std::vector<v1::Artifact> leavings_;
};

}  // namespace stet::run
