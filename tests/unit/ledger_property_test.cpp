#include <random>

#include "actors/streams/outbox_sender.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/mail/address.hpp"
#include "core/run/attempts/assignment.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

using namespace std::chrono_literals;
using census = std::map<std::string, int>;
using obligation = v1::Obligation;

constexpr std::size_t mailbox_size = 4;
constexpr std::size_t most_verdicts = 1;

const std::vector<std::string> senders = {"r/a", "r/b", "r/lead", "ann", "bob", "operator"};

/// The ledger as one sheet of paper: no streams, no letters and no time.
struct model {
  struct request {
    std::string from;
    std::string to;
    bool filled = false;
    bool operator==(const request&) const = default;
  };
  std::map<std::string, request> ledger;
  /// The ids in each mailbox, oldest first.
  std::map<std::string, std::vector<std::string>> unread;
  std::set<std::string> dead;
  /// Mail that is in neither, and has not been read or settled.
  std::set<std::string> on_its_way;

  bool is_open(const std::string& id) const { return ledger.contains(id) && !ledger.at(id).filled; }

  std::size_t verdicts_owed(const std::string& by) const {
    return std::ranges::count_if(
        ledger, [&](const auto& each) { return each.second.from == by && each.second.filled; });
  }
};

bool are_joined(const std::string& from, const std::string& to) {
  static const std::set<std::set<std::string>> edges = {{"r/a", "r/b"},      {"r/a", "r/lead"},
                                                        {"r/b", "ann"},      {"ann", "bob"},
                                                        {"ann", "operator"}, {"bob", "operator"}};
  return from == "operator" || edges.contains({from, to});
}

/// Random moves by six senders in four streams, whose letters come late, twice, or after a crash.
class random_office {
 public:
  random_office(unsigned seed, census& seen) : chance_(seed), seen_(seen) {
    static const auto flow = workflow_of(R"(
stet: 1
name: chat
roles: {a: {kind: agent, run: x}, b: {kind: agent, run: x}, lead: {kind: human}}
talk: [[a, b], [a, lead], [b, {agent: ann}]]
initial: chat
states:
  chat: {tasks: {a: {role: a}, b: {role: b}}, on: {quit: rejected}}
)");
    streams_.emplace("r", simulated_run(flow, "r"));
    for (const char* id : {"@ann", "@bob", "@operator", "@ghost"})
      streams_.emplace(id, simulated_run(nullptr, id));
    for (auto& [id, stream] : streams_) {
      stream.bounds().mailbox = mailbox_size;
      stream.bounds().verdicts = most_verdicts;
    }
    must(streams_.at("r").send(run::start{}, v1::Actor::KIND_USER));
    must(streams_.at("r").send(run::claim{.slots = 2}, v1::Actor::KIND_WORKER));
    for (const std::string name : {"ann", "bob"}) {
      v1::StartAgentRequest start;
      start.set_agent(name);
      start.mutable_terminal()->set_host("here");
      if (name == "ann") start.mutable_terminal()->add_talk("bob");
      must(streams_.at("@" + name).send(start, v1::Actor::KIND_USER));
    }
  }

  void play() {
    for (int step = 0; step < 300; ++step) {
      below(2) == 0 ? move() : disturb();
      compare();
    }
    come_to_rest();
  }

 private:
  struct copy {
    std::string from;
    v1::Letter letter;
    /// A crash leaves nobody to hear the answer.
    int life = 0;
  };

  unsigned below(std::size_t count) { return chance_() % count; }

  std::string any_id(const std::vector<std::string>& likely) {
    const std::vector<std::string>& from = likely.empty() || below(4) == 0 ? ids_ : likely;
    return from[below(from.size())];
  }

  template <class Test>
  std::vector<std::string> requests_where(Test test) const {
    std::vector<std::string> ids;
    for (const auto& [id, request] : paper_.ledger) {
      if (test(request)) ids.push_back(id);
    }
    return ids;
  }

  bool has_ended() const { return streams_.at("r").state().ended(); }
  static bool is_person(const std::string& who) { return who == "operator" || who == "r/lead"; }

  /// Sends it, and now and then sends it again, which must change nothing.
  template <class Request>
  status ask(const std::string& who, Request request, const std::string& stream_id = "") {
    const std::string id = stream_id.empty() ? mail::stream_for(who) : stream_id;
    simulated_run& stream = streams_.at(id);
    stream::caller by;
    if constexpr (requires { request.as(); }) request.set_as(who == "r/lead" ? who : "");
    if (who == "ann" || who == "bob") {
      by.agent.emplace().set_address(who);
      by.agent->set_incarnation(1);
    } else if (!is_person(who)) {
      const run::state& run = streams_.at("r").state();
      by.task = run::attempt_of(run, run.tasks[mail::role_in(who)]);
    }
    const aggregates::command asked{
        stream.action(std::move(request)),
        {stream::actor(v1::Actor::KIND_USER, who), cat(++requests_), "", nullptr, by}};
    status verdict = stream.send(asked);
    take_events(id);
    if (verdict && below(4) == 0) {
      BOOST_TEST(bool(stream.send(asked)));
      BOOST_TEST(stream.take_events().empty(), "a request was carried out twice");
    }
    return verdict;
  }

  void move() {
    const std::string& who = senders[below(senders.size())];
    if (has_ended() && who.starts_with("r/")) return;
    const unsigned kind = ids_.empty() ? 0 : below(10);
    if (kind < 3) {
      send(who);
    } else if (kind < 6) {
      reply(who);
    } else if (kind < 8) {
      pop(who);
    } else {
      kind == 8 ? settle(who) : redeliver();
    }
  }

  void send(const std::string& who) {
    v1::SendMailRequest request;
    request.set_text("text");
    request.set_to(below(20) == 0 ? "ghost" : senders[below(senders.size())]);
    if (!are_joined(who, request.to())) request.set_to(senders[below(senders.size())]);
    request.set_reply_required(below(3) != 0);
    request.set_expires_after_ms(10'000);
    request.set_due_after_ms(5000);
    const std::size_t awaited =
        requests_where([&](const auto& each) { return each.from == who && !each.filled; }).size();
    const bool in_debt = !is_person(who) && paper_.verdicts_owed(who) > most_verdicts;
    BOOST_TEST(bool(ask(who, request)) ==
               !(request.reply_required() && (in_debt || awaited >= mailbox_size)));
    seen_["held back"] += int(request.reply_required() && in_debt);
  }

  void reply(const std::string& who) {
    v1::SendMailRequest request;
    request.set_text("text");
    request.set_reply_to(any_id(requests_where([&](const auto& each) { return each.to == who; })));
    const bool was_asked = asked_of_[request.reply_to()].contains(who);
    const bool is_answered = answered_.contains(request.reply_to());
    const bool is_taken = bool(ask(who, request));
    BOOST_TEST((!is_taken || was_asked), who << " replied to what it was never asked");
    BOOST_TEST((!is_taken || !is_answered), "a second reply was taken");
    seen_["reply refused"] += int(!is_taken);
  }

  void pop(const std::string& who) {
    v1::PopMailRequest request;
    request.set_most(1 + below(2));
    const std::size_t before = paper_.unread[who].size();
    must(ask(who, request));
    BOOST_TEST(paper_.unread[who].size() == before - std::min<std::size_t>(before, request.most()));
  }

  void settle(const std::string& who) {
    v1::SettleMailRequest request;
    request.set_id(any_id(requests_where([&](const auto& each) { return each.from == who; })));
    request.set_move(v1::SettleMailRequest::Move(1 + below(3)));
    const std::string& id = request.id();
    const std::string stream(stream::stream_in(id));
    if (!is_person(who) && stream != mail::stream_for(who)) return;
    const bool fits = request.move() == v1::SettleMailRequest::MOVE_DROP
                          ? paper_.is_open(id) || paper_.dead.contains(id)
                          : paper_.ledger.contains(id) && !paper_.is_open(id);
    const bool is_allowed = fits && (is_person(who) || sender_of_[id] == who);
    BOOST_TEST(bool(ask(who, request, stream)) == is_allowed);
  }

  void redeliver() {
    v1::RedeliverMailRequest request;
    request.set_id(any_id({paper_.dead.begin(), paper_.dead.end()}));
    if (below(3) == 0) request.set_to(senders[below(senders.size())]);
    const bool was_dead = paper_.dead.contains(request.id());
    const bool is_taken = bool(ask("operator", request, stream::stream_in(request.id())));
    BOOST_TEST((was_dead || !is_taken));
    seen_["redelivered"] += int(is_taken);
  }

  void disturb() {
    const std::string id = std::next(streams_.begin(), below(streams_.size()))->first;
    const unsigned kind = below(100);
    if (kind < 2) {
      pass(std::chrono::seconds(1 + below(8)));
    } else if (kind < 8) {
      post_[id] = {};
      ++lives_[id];
      ++seen_["crash"];
    } else if (kind == 8 && below(4) == 0 && !has_ended()) {
      must(streams_.at("r").send(run::signal{"quit"}, v1::Actor::KIND_USER));
      take_events("r");
    } else {
      for (const auto& each : streams_) send_letters(each.first);
      for (unsigned count = below(3); count > 0 && !wire_.empty(); --count)
        deliver(below(wire_.size()), below(4) == 0);
      record_arrivals(id);
    }
  }

  void pass(duration time) {
    now_ += time;
    for (auto& [id, stream] : streams_) {
      stream.pass(time);
      take_events(id);
    }
  }

  void send_letters(const std::string& id) {
    for (v1::Letter& each : post_[id].take_due(streams_.at(id).any()->outbox)) {
      if (each.to() != stream::track_record_id) wire_.push_back({id, std::move(each), lives_[id]});
    }
  }

  void deliver(std::size_t at, bool leaves_a_copy) {
    const copy sent = wire_[at];
    leaves_a_copy ? void(wire_[at].life = -1)
                  : void(wire_.erase(wire_.begin() + std::ptrdiff_t(at)));
    const std::string name = cat(sent.from, "/", sent.letter.name());
    const status answer = streams_.at(sent.letter.to())
                              .send({aggregates::action_for(stream::kind_of(sent.letter.to()),
                                                            stream::receive{sent.letter}),
                                     stream::actor(v1::Actor::KIND_RUN, sent.from), name});
    const auto [first, is_first] = answers_.emplace(name, bool(answer));
    BOOST_TEST(first->second == bool(answer), "a letter got two different answers");
    seen_["letter repeated"] += int(!is_first);
    if (is_first && sent.letter.has_mail()) expect(sent.letter.mail(), bool(answer));
    take_events(sent.letter.to());
    if (sent.life != lives_[sent.from]) return;
    BOOST_TEST(post_[sent.from].note_answer(sent.letter.name(), answer));
    post_[sent.from].free(sent.letter.to());
  }

  void record_arrivals(const std::string& id) {
    must(streams_.at(id).send(post_[id].arrivals(streams_.at(id).any()->outbox),
                              v1::Actor::KIND_ENGINE));
    take_events(id);
  }

  /// What the model makes of mail that reaches its recipient.
  void expect(const v1::Mail& mail, bool has_arrived) {
    const bool is_reply = mail.kind() == v1::Mail::KIND_REPLY;
    const bool fills =
        paper_.is_open(mail.request()) && paper_.ledger[mail.request()].to == mail.from();
    const bool is_there = mail.to() != "ghost" &&
                          !(has_ended() && mail.to().starts_with("r/") && !is_person(mail.to()));
    const bool may_pass =
        is_reply ? fills : are_joined(mail.from(), mail.to()) || redelivered_.contains(mail.id());
    const bool is_welcome = is_there && may_pass && paper_.unread[mail.to()].size() < mailbox_size;
    // One that owes too many replies takes no more requests, which the model does not count.
    BOOST_TEST(
        (has_arrived == is_welcome || (!has_arrived && mail.kind() == v1::Mail::KIND_REQUEST)),
        mail.ShortDebugString());
    if (!has_arrived || !is_reply) return;
    paper_.ledger[mail.request()].filled = true;
    BOOST_TEST(filled_.insert(mail.request()).second, mail.request() << " was filled twice");
    ++seen_["filled"];
  }

  void take_events(const std::string& id) {
    for (const v1::Event& event : streams_.at(id).take_events()) {
      if (event.has_mail_sent()) note_sent(event.mail_sent().mail());
      if (event.has_mail_arrived()) note_arrived(event.mail_arrived().mail());
      for (const std::string& each : event.mail_read().ids()) {
        std::vector<std::string>& box = paper_.unread[event.mail_read().agent()];
        BOOST_TEST_REQUIRE((!box.empty() && box.front() == each), "mail was read out of order");
        BOOST_TEST(read_.insert(each).second, each << " was read twice");
        box.erase(box.begin());
      }
      if (event.has_mail_expired()) note_expired(event.mail_expired());
      if (event.has_mail_died()) note_died(event.mail_died().letter());
      if (event.has_dead_letter_dropped()) paper_.dead.erase(event.dead_letter_dropped().id());
      if (event.has_obligation_closed()) note_closed(event.obligation_closed());
    }
  }

  void note_sent(const v1::Mail& mail) {
    if (paper_.dead.erase(mail.id()) > 0) redelivered_.insert(mail.id());
    paper_.on_its_way.insert(mail.id());
    sender_of_[mail.id()] = mail.from();
    sent_at_[mail.id()] = now_;
    order_[mail.id()] = ++sends_;
    ids_.push_back(mail.id());
    if (mail.kind() == v1::Mail::KIND_REQUEST) paper_.ledger[mail.id()] = {mail.from(), mail.to()};
    if (mail.kind() != v1::Mail::KIND_REPLY) return;
    replies_.insert(mail.id());
    answered_.insert(mail.request());
    std::erase(paper_.unread[mail.from()], mail.request());
  }

  void note_arrived(const v1::Mail& mail) {
    paper_.unread[mail.to()].push_back(mail.id());
    if (mail.kind() == v1::Mail::KIND_NOTICE) return;
    BOOST_TEST(paper_.on_its_way.erase(mail.id()) == 1U, mail.id() << " arrived twice");
    BOOST_TEST(std::exchange(last_arrived_[{mail.from(), mail.to()}], order_[mail.id()]) <
                   order_[mail.id()],
               "mail overtook");
    if (mail.kind() == v1::Mail::KIND_REQUEST) asked_of_[mail.id()].insert(mail.to());
  }

  void note_expired(const v1::MailExpired& expired) {
    const std::string& id = expired.id();
    const bool can_die =
        sender_of_.contains(id) && !sender_of_[id].empty() && !replies_.contains(id);
    BOOST_TEST(std::erase(paper_.unread[expired.agent()], id) == 1U);
    BOOST_TEST(!is_person(expired.agent()));
    BOOST_TEST(((has_ended() && expired.agent().starts_with("r/")) ||
                (can_die && now_ >= sent_at_[id] + 10s)),
               id << " expired early");
    if (can_die) paper_.on_its_way.insert(id);
  }

  void note_died(const v1::DeadLetter& letter) {
    const v1::Mail& mail = letter.mail();
    BOOST_TEST(paper_.on_its_way.erase(mail.id()) == 1U, mail.id() << " both arrived and died");
    BOOST_TEST(!filled_.contains(mail.id()), "a request that was filled died");
    paper_.dead.insert(mail.id());
    paper_.ledger.erase(mail.id());
    answered_.erase(mail.request());
    ++seen_[word(letter.cause())];
    seen_["dead reply"] += int(mail.kind() == v1::Mail::KIND_REPLY);
  }

  void note_closed(const v1::ObligationClosed& closed) {
    const obligation& gone = closed.obligation();
    ++seen_[word(closed.how()) + " closing"];
    if (closed.how() == v1::ObligationClosed::HOW_FILLED) BOOST_TEST(filled_.contains(gone.id()));
    if (closed.how() == v1::ObligationClosed::HOW_LAPSED)
      BOOST_TEST((has_ended() && (gone.from().starts_with("r/") || gone.to().starts_with("r/"))),
                 gone.id() << " lapsed for nothing");
    gone.side() == obligation::SIDE_REQUESTER ? paper_.ledger.erase(gone.id())
                                              : std::erase(paper_.unread[gone.to()], gone.id());
  }

  std::map<std::string, model::request> ledger_of(obligation::Side side) const {
    std::map<std::string, model::request> found;
    for (const auto& [id, stream] : streams_) {
      for (const auto& row : stream.any().as<mail::state>().ledger) {
        const obligation& each = row->obligation();
        if (each.side() == side)
          found[each.id()] = {each.from(), each.to(), each.stage() == obligation::STAGE_FILLED};
      }
    }
    return found;
  }

  void compare() {
    BOOST_TEST_REQUIRE((ledger_of(obligation::SIDE_REQUESTER) == paper_.ledger),
                       "the ledger differs from its model");
    std::map<std::string, std::vector<std::string>> unread;
    std::set<std::string> dead;
    for (const auto& [id, stream] : streams_) {
      for (const auto& row : stream.any().as<mail::state>().unread)
        unread[row->mail().to()].push_back(row->mail().id());
      for (const auto& row : stream.any().as<mail::state>().dead) dead.insert(row->name());
    }
    for (const std::string& who : senders)
      BOOST_TEST_REQUIRE(unread[who] == paper_.unread[who], boost::test_tools::per_element());
    BOOST_TEST_REQUIRE((dead == paper_.dead));
  }

  /// Once all letters have arrived, whoever is awaited knows it, and no mail is unaccounted for.
  void come_to_rest() {
    for (int round = 0; round < 100; ++round) {
      for (const auto& each : streams_) send_letters(each.first);
      if (wire_.empty() && round > 0) break;
      while (!wire_.empty()) deliver(below(wire_.size()), false);
      for (const auto& each : streams_) record_arrivals(each.first);
    }
    compare();
    std::erase_if(paper_.ledger, [](const auto& each) { return each.second.filled; });
    BOOST_TEST((ledger_of(obligation::SIDE_REPLIER) == paper_.ledger),
               "an obligation was lost, or outlived its request");
    BOOST_TEST(paper_.on_its_way.empty(), "mail was lost");
  }

  std::mt19937 chance_;
  census& seen_;
  std::map<std::string, simulated_run> streams_;
  std::map<std::string, actors::outbox_sender> post_;
  std::map<std::string, int> lives_;
  std::vector<copy> wire_;
  std::map<std::string, bool> answers_;
  duration now_{};
  int requests_ = 0;
  int sends_ = 0;

  model paper_;
  std::vector<std::string> ids_;
  std::map<std::string, std::string> sender_of_;
  std::map<std::string, duration> sent_at_;
  std::map<std::string, int> order_;
  std::map<std::pair<std::string, std::string>, int> last_arrived_;
  std::map<std::string, std::set<std::string>> asked_of_;
  std::set<std::string> replies_;
  std::set<std::string> answered_;
  std::set<std::string> filled_;
  std::set<std::string> read_;
  std::set<std::string> redelivered_;
};

BOOST_AUTO_TEST_SUITE(ledger_properties_suite)

BOOST_AUTO_TEST_CASE(no_obligation_is_lost_or_filled_twice_or_filled_by_the_wrong_reply) {
  census seen;
  const unsigned seeds = number_in<unsigned>(os::env("STET_TEST_SEEDS").value_or("")).value_or(300);
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { random_office(seed, seen).play(); }
  }
  // Otherwise the runs would prove little.
  for (const char* each :
       {"filled", "reply refused", "dead reply", "held back", "redelivered", "letter repeated",
        "crash", "no_edge", "unknown_recipient", "mailbox_full", "expired", "request_closed",
        "withdrawn closing", "lapsed closing", "failed closing"}) {
    BOOST_TEST_MESSAGE(each << ": " << seen[each]);
    BOOST_TEST(seen[each] > 20, each << " is too rare");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
