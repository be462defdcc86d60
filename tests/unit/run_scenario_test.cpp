// Runs tests/scenarios/run/*.txt on the pure core. Each file holds workflows and these commands,
// whose output is the events that they cause. A worker claims every task as soon as it is queued.
//
//     start FILE [JSON]        a new run, with that input
//     finish TASK [KEY=VALUE]  exit=N, ending=WORD, output=JSON, subject=NAME, trespass=PATH,
//                              facts=JSON, finding=CODE, unexplained=N, visit=N, attempt=N
//     signal EVENT [KEY=VALUE] data=JSON, from=TASK, id=REQUEST
//     decide EVENT             answers the oldest request
//     waive CLAIM [from=TASK]
//     after DURATION, skip DURATION (with no timer firing)
//     pause, resume, cancel, interrupt, expire TASK
//     feedback, brief TASK     print what an agent is told

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/evidence/health.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/json.hpp"
#include "core/value/payload.hpp"
#include "os/files.hpp"
#include "services/narration/narration.hpp"
#include "tests/support/must.hpp"
#include "tests/support/transcript.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

struct words {
  explicit words(std::string_view command) {
    for (const std::string_view part : split(command, ' ')) {
      const auto equals = part.find('=');
      if (equals == std::string_view::npos) {
        plain.emplace_back(part);
      } else {
        keyed[std::string(part.substr(0, equals))] = part.substr(equals + 1);
      }
    }
    plain.resize(3);
  }

  int number(const std::string& key, std::uint32_t otherwise = 0) const {
    return keyed.contains(key) ? std::stoi(keyed.at(key)) : static_cast<int>(otherwise);
  }
  value json(const std::string& key) const {
    return keyed.contains(key) ? must(parse_json(keyed.at(key))) : value();
  }

  std::vector<std::string> plain;
  std::map<std::string, std::string> keyed;
};

class player {
 public:
  explicit player(const transcript& scenario) : scenario_(scenario) {}

  std::string play(const words& said) {
    printed_.clear();
    if (said.plain[0] == "start")
      run_ = std::make_unique<simulated_run>(workflow_of(scenario_.files.at(said.plain[1])));
    const status verdict = act(said);
    if (run_->state().exists() && said.plain[0] != "skip")
      must(run_->send(run::claim{.slots = 100}, v1::Actor::KIND_WORKER));
    for (const v1::Event& event : run_->take_events()) tell(event);
    if (!verdict) printed_ += cat("refused: ", verdict.failure().message, "\n");
    for (const auto& [digest, name] : subjects_) {
      for (auto at = printed_.find(digest); at != std::string::npos; at = printed_.find(digest)) {
        printed_.replace(at, digest.size(), name);
      }
    }
    return printed_;
  }

 private:
  void tell(const v1::Event& event) {
    const narration::line told = narration::narrate(event);
    if (event.has_attempt_started()) {
      printed_ += event.attempt_started().task() + " begins\n";
    } else if ((told.is_notable && !event.has_signal_ignored()) || event.has_run_ended()) {
      printed_ += told.text + "\n";
    }
    if (event.run_ended().has_output())
      printed_ += cat("output ", to_json(must(unpack(event.run_ended().output()))), "\n");
  }

  std::string subject_named(const std::string& name) {
    std::string digest = simulated_run::digest_for(name);
    subjects_[std::string(short_digest(digest))] = name;
    return digest;
  }

  v1::AttemptId attempt_of(const std::string& task) const {
    return run::attempt_of(run_->state(), run_->state().tasks[task]);
  }

  status act(const words& said) {
    const std::string& verb = said.plain[0];
    const std::string& object = said.plain[1];
    const auto as_user = [&](run::action what) {
      return run_->send(std::move(what), v1::Actor::KIND_USER,
                        said.keyed.contains("id") ? said.keyed.at("id") : "");
    };
    if (verb == "start") {
      return as_user(
          run::start{.input = said.plain[2].empty() ? value() : must(parse_json(said.plain[2])),
                     .base = subject_named("base")});
    }
    const auto sender = said.keyed.contains("from")
                            ? std::optional(attempt_of(said.keyed.at("from")))
                            : std::nullopt;
    if (verb == "signal") return as_user(run::signal{object, said.json("data"), sender});
    if (verb == "waive") return as_user(run::waive{object, "known", "", sender});
    if (verb == "decide")
      return as_user(inbox::respond{run_->state().place->questions().at(0).id(), object});
    if (verb == "pause") return as_user(run::pause());
    if (verb == "resume") return as_user(run::resume());
    if (verb == "cancel") return as_user(run::cancel());
    if (verb == "finish") return run_->send(result_of(said), v1::Actor::KIND_WORKER);
    if (verb == "interrupt") return run_->send(run::release{true}, v1::Actor::KIND_WORKER);
    if (verb == "expire")
      return run_->send(run::expire{attempt_of(object)}, v1::Actor::KIND_ENGINE);
    if (verb == "after") {
      run_->pass(parse_duration(object).value_or(duration()));
    } else if (verb == "skip") {
      run_->skip(parse_duration(object).value_or(duration()));
      return {};
    } else if (verb == "feedback") {
      printed_ = run_->state().review->judgment().feedback();
    } else {
      BOOST_REQUIRE_EQUAL(verb, "brief");
      const v1::Assignment given = run::assignment_for(run_->state(), run_->flow(), object);
      printed_ = cat("on ", short_digest(given.subject()), "\n", given.brief().prompt(), "\n",
                     given.brief().input_json());
    }
    return {};
  }

  run::finish result_of(const words& said) {
    run::finish made{.attempt = attempt_of(said.plain[1])};
    made.attempt.set_visit(said.number("visit", made.attempt.visit()));
    made.attempt.set_attempt(said.number("attempt", made.attempt.attempt()));
    made.end.set_attempt(made.attempt.attempt());
    made.end.set_exit_code(said.number("exit"));
    const std::string ending = said.keyed.contains("ending") ? said.keyed.at("ending") : "exited";
    while (word(made.end.ending()) != ending)
      made.end.set_ending(v1::Ending(made.end.ending() + 1));
    made.detail = ending == "exited" ? cat("exit ", made.end.exit_code()) : ending;
    packer packing({});
    made.output = packing.pack(said.json("output"));
    if (said.keyed.contains("subject"))
      made.edit.emplace().set_digest(subject_named(said.keyed.at("subject")));
    if (made.edit && said.keyed.contains("trespass")) {
      made.edit->add_trespass(said.keyed.at("trespass"));
      made.edit->set_mended(subject_named("mended"));
    }
    for (const evidence::source* source : run_->flow().tasks.at(said.plain[1]).evidence) {
      v1::Evidence& seen = made.evidence.emplace_back();
      seen.set_name(source->name);
      seen.set_unexplained_exit(said.number("unexplained"));
      *seen.mutable_facts() =
          packing.pack(source->format == "exit" ? value::map{{"code", said.number("exit")}}
                                                : said.json("facts"));
      if (said.keyed.contains("finding")) {
        *seen.add_findings() = evidence::finding(said.keyed.at("finding"), v1::OWNER_AUTHOR,
                                                 source->name, "unhealthy");
      }
    }
    return made;
  }

  const transcript& scenario_;
  std::unique_ptr<simulated_run> run_;
  std::map<std::string, std::string> subjects_;
  std::string printed_;
};

BOOST_AUTO_TEST_SUITE(run_scenarios_suite)

BOOST_AUTO_TEST_CASE(each_command_causes_the_events_that_its_scenario_says) {
  const fs::path folder = STET_SOURCE_DIR "/tests/scenarios/run";
  for (const std::string& name : must(os::list_folder(folder))) {
    const transcript scenario = read_transcript(must(os::read_file(folder / name)));
    player playing(scenario);
    for (const step& each : scenario.steps)
      check_step(folder / name, each, playing.play(words(each.command)));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
