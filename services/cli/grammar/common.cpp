#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {

syntax add_on_run(const syntax& to, const char* name, const char* purpose, command run) {
  const syntax made = to.add(name, purpose, run);
  made.text("RUN", "", to.given().run, "The run's id").required();
  return made;
}

syntax add_on_latest_run(const syntax& to, const char* name, const char* purpose, command run) {
  const syntax made = to.add(name, purpose, run);
  made.text("RUN", "", to.given().run, "The run's id (the latest on this folder)");
  return made;
}

void add_reason(const syntax& to, bool required) {
  to.text("--reason", "TEXT", to.given().reason, "Why, for the record").required(required);
}

void add_input_flags(const syntax& to) {
  options& set = to.given();
  to.texts("-i,--input", "NAME=VALUE", set.inputs, "An input, read as its schema's type")
      .one_at_a_time();
  to.text("--inputs", "FILE", set.inputs_file, "Inputs, in JSON or YAML");
  to.whole_number("--priority", set.run_priority, "In a queue, the highest goes first (0)");
}

void add_worker_flags(const syntax& to) {
  options& set = to.given();
  to.number("--slots", set.slots, 1000, "How many tasks to run at once (8)");
  to.texts("--pass-env", "NAME", set.passed_env,
           "On a shared server, a variable that commands get beside PATH and HOME")
      .one_at_a_time();
  to.texts("--secret", "NAME", set.secrets,
           "On a shared server, a variable that tasks may ask for as a secret")
      .one_at_a_time();
  to.words("--offers", "CAP", set.offers,
           "A capability that tasks may require, or several with commas between")
      .one_at_a_time(to.name() != "worker");
  to.texts("--label", "NAME=VALUE", set.labels,
           "A fact about the worker, recorded with each attempt")
      .one_at_a_time();
}

void add_follow_flags(const syntax& to) {
  options& set = to.given();
  to.flag("--detach", set.detach, "Leave it running in the background");
  to.flag("--work", set.work, "On a shared server, also be the run's worker");
  add_worker_flags(to);
}

void add_period(const syntax& to) {
  options& set = to.given();
  to.text("--since", "TIME", set.since,
          "Only runs that started since then, such as 7d or 2030-01-31");
  to.text("--until", "TIME", set.until, "Only those that started before then");
}

}  // namespace stet::cli::grammar
