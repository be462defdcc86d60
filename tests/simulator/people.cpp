#include "tests/simulator/people.hpp"

#include "tests/simulator/correspondent.hpp"
#include "tests/simulator/workflows.hpp"

namespace stet::simulator {

people::people(cluster& on) : cluster_(on), stage_(on.on()) {
  dice& chance = stage_.chance;
  const v1::Definition definition = new_definition(chance);
  for (const auto& file : definition.files()) stage_.trace(file.path(), "\n", file.text());
  std::vector<std::string> addresses = {"ann", "bob", "operator"};
  for (std::uint64_t left = 1 + chance.below(3); left > 0; --left) {
    const std::string run = cat("run", left);
    addresses.push_back(run + "/coder");
    plan(chance.up_to(1500ms), [this, run, definition] {
      cluster_.start_run(run, definition);
      meddle(run);
    });
  }
  for (const std::string name : {"ann", "bob"}) {
    correspondent::begin(cluster_, name);
    plan(chance.up_to(3s),
         [agent = correspondent(on, name), addresses] { agent.write(addresses); });
  }
  cluster_.watching().on_event = std::bind_front(&people::react, this);
  stage_.every(250ms, [this] { read_inbox(); });
}

void people::plan(duration delay, const stage::job& move) {
  ++plans_;
  stage_.after(delay, [this, move] {
    --plans_;
    move();
  });
}

void people::meddle(const std::string& run) {
  dice& chance = stage_.chance;
  const auto later_send = [&](const auto& what) {
    plan(chance.up_to(2s), [this, run, what] { cluster_.change(run, what, actor_); });
  };
  if (chance.one_in(2)) later_send(run::signal{"nudge"});
  if (chance.one_in(10)) later_send(run::cancel{"not needed"});
  if (chance.one_in(5)) later_send(run::pause());
}

void people::react(const v1::Event& event) {
  // By the log and not by the answer, since a late copy of a refused pause can still take effect.
  if (event.has_run_paused() && event.by().kind() == v1::Actor::KIND_USER) {
    plan(stage_.chance.up_to(1s), [this, run = stream::id_in_log(event.stream())] {
      cluster_.change(run, run::resume(), actor_);
    });
  }
  const std::string& to = event.mail_arrived().mail().to();
  if ((to == "ann" || to == "bob") && !stage_.chance.one_in(5))
    plan(stage_.chance.up_to(100ms), [agent = correspondent(cluster_, to)] { agent.read(); });
}

void people::read_inbox() {
  const machine* node = cluster_.any_awake();
  if (node == nullptr) return;
  for (const v1::Question& each : (*node->views().inbox(team, "", SIZE_MAX)).entries) {
    if (!seen_.insert(cat(each.id(), " ", each.asked_us())).second || each.options().empty() ||
        stage_.chance.one_in(6))
      continue;
    plan(stage_.chance.up_to(100ms), [this, each] { answer(each); });
  }
}

void people::answer(const v1::Question& asked) {
  // Most work should get somewhere.
  std::vector<std::string> events;
  for (const v1::Question::Option& each : asked.options())
    events.insert(events.end(), each.name() == "ship" || each.name() == "allow" ? 4 : 1,
                  each.name());
  const std::string event = stage_.chance.any_of(events);
  const std::string stream(stream::stream_in(asked.id()));
  witness::history& truth = cluster_.watching().of(stream);
  if (event == "ship") truth.approved.insert(asked.subject());
  if (event == "ship" || event == "allow") truth.effect_is_allowed = true;
  if (event == "retry") ++truth.retries;
  cluster_.change(stream, inbox::respond{asked.id(), event, "so be it"}, actor_);
}

}  // namespace stet::simulator
