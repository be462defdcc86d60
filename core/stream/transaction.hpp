#pragma once

#include "core/stream/decision.hpp"
#include "core/stream/event_body.hpp"
#include "stet/v1/commands.pb.h"

namespace stet::stream {

/// A decision in the making. Each event is applied to a copy of the state as it is recorded, so a
/// later rule sees what an earlier one did, and a refusal leaves no trace.
///
/// When the caller has yet to supply what a rule looks up, the rules go on with a stand-in, and
/// their work is thrown away.
class transaction {
 public:
  transaction(const state& before, const stream::context& context);
  virtual ~transaction() = default;

  /// The part of the state that all aggregates have.
  virtual const state& common() const = 0;
  const stream::key& key() const { return context_.key; }
  const stream::envelope& envelope() const { return context_.envelope; }
  const v1::Actor& sender() const { return envelope().by; }
  const limits& bounds() const { return context_.bounds; }
  time_us now() const { return now_; }
  const std::string& entropy() const { return context_.entropy; }
  std::uint64_t next_sequence() const { return common().head->sequence() + 1; }
  /// The id for a request or mail that the next event records.
  std::string next_id() const { return event_id(key().id, next_sequence()); }

  /// Records an event that the command's sender causes; `record` is for what follows from it.
  void record_as_sender(auto body, const std::string& role = "") {
    record_event_as_sender(event_with(std::move(body)), role);
  }
  void record(auto body, v1::Actor actor = stream::actor(v1::Actor::KIND_ENGINE)) {
    v1::Event event = event_with(std::move(body));
    *event.mutable_by() = std::move(actor);
    add(std::move(event));
  }
  void record_event_as_sender(v1::Event event, const std::string& role = "");
  /// The first event of the command's sender, or an empty one.
  const v1::Event& senders_event() const;
  /// Whether the batch should end at the next chance, so that one stream cannot hog the log.
  bool is_full() const { return cause_.full_after() != 0; }

  /// The command as the log is to have it. A rule leaves it empty if the sender's event says it
  /// all.
  v1::Command& logged_command() { return command_; }
  /// The entropy, for a result that an audit is to draw again.
  const std::string& logged_entropy();

  /// One of the stream's own facts.
  std::optional<std::string> look_up(const std::string& fact);
  result<value> open(const v1::Payload& payload);
  /// An artifact's content, or null if it has yet to be fetched.
  const std::string* fetch(const std::string& digest);
  const std::vector<v1::Idea>& team_ideas();
  const v1::Spend& spent_this_month();
  /// Whether a look-up has failed, so that all from here on will be thrown away.
  bool lacks_lookups() const { return made_.missing.any(); }
  /// What `make` gives, which must be the same for as long as the stream lasts.
  result<value> remembered(const std::string& name, const std::function<result<value>()>& make);

  bool has_team() const { return context_.policy != nullptr; }
  /// The team's policy, which the commit's cause then names. If `uses` is given and does not hold
  /// for it, an empty policy, and the cause names none.
  const v1::Policy& policy(bool (v1::Policy::*uses)() const = nullptr) const;

  packer& packing() { return packing_; }
  /// From here on every payload is an artifact, and with `withholds_text` so is all other text.
  void keep_private(bool withholds_text);
  bool is_private() const { return packing_.is_private(); }
  /// The text, with each stand-in of a private stream replaced by what it withholds.
  std::string revealed(const std::string& text);
  value revealed(const value& whole);
  /// Has the next event name these artifacts, so that erasing the run removes them.
  void withhold_too(std::vector<v1::Artifact> artifacts) { also_withheld_ = std::move(artifacts); }
  /// A body as it would be recorded, for holding against the state.
  template <class Body>
  Body as_recorded(Body body) {
    withhold(body, nullptr);
    return body;
  }

 protected:
  virtual void apply(const v1::Event& event, index_entries& entries) = 0;
  /// Takes out of a private stream's event what the log must not have.
  virtual void redact(v1::Event& event);
  bool withholds_text() const { return withholds_text_; }
  outcome finish(status verdict);

 private:
  void add(v1::Event event);
  void withhold(google::protobuf::Message& body, v1::Event* lister);
  void record_cause();

  const stream::context& context_;
  time_us now_;
  outcome made_;
  v1::Command command_;
  v1::Cause cause_;
  mutable bool has_read_policy_ = false;
  packer packing_;

  bool withholds_text_ = false;
  std::vector<v1::Artifact> also_withheld_;
};

/// A transaction on one aggregate's state. `Base` is what the rules that it shares go by.
template <class State, class Base = transaction>
class transaction_on : public Base {
 public:
  transaction_on(State before, const stream::context& context)
      : Base(before, context), current_(std::move(before)) {}

  const State& current() const { return current_; }
  const stream::state& common() const override { return current_; }
  decision<State> conclude(status verdict) && {
    return {this->finish(std::move(verdict)), std::move(current_)};
  }

 private:
  void apply(const v1::Event& event, index_entries& entries) override {
    evolve(current_, event, entries);
  }

  State current_;
};

}  // namespace stet::stream
