#include "core/evidence/health.hpp"

#include "core/evidence/families.hpp"
#include "core/evidence/format.hpp"
#include "core/evidence/load_errors.hpp"
#include "core/value/schema.hpp"

namespace stet::evidence {
namespace {

class examiner {
 public:
  examiner(const source& spec, const reading& read, const circumstances& attempt)
      : source_(spec),
        family_(formats().at(spec.format)),
        read_(read),
        attempt_(attempt),
        made_{.name = spec.name} {}

  examination examine() && {
    if (!attempt_.tail.empty()) made_.detail = "Its output ends:\n" + attempt_.tail;
    if (!attempt_.changed.empty()) {
      report("subject_changed", "its task changed or removed ", first_few(attempt_.changed),
             ", which it was to judge; have it leave them alone");
    }
    if (ran_its_course() && (family_ == family::exit || is_whole())) {
      take_facts();
      account_for_failure();
    }
    headline_compile_error();
    return std::move(made_);
  }

 private:
  int code() const { return attempt_.exit_code; }

  template <class... Parts>
  void report(std::string_view finding_code, const Parts&... message) {
    made_.add(finding_code, usual_owner(finding_code, code()), message...);
  }

  bool ran_its_course() {
    if (code() == 126 || code() == 127) {
      report("interrupted", "its command ",
             code() == 127 ? "was not found" : "could not be executed", " (exit code ", code(),
             ")");
      return false;
    }
    // This is how a shell says that its command got SIGKILL or SIGTERM.
    const bool killed = family_ == family::exit && (code() == 137 || code() == 143);
    if (killed) report("interrupted", "its command was killed (exit code ", code(), ")");
    return !killed;
  }

  bool is_whole() {
    const std::string exited = code() == 0 ? "" : cat(", and exited with code ", code());
    if (read_.reports == 0) {
      report("missing", "its task wrote no file that matches `", source_.file, "`", exited);
    } else if (read_.reports > 1 &&
               (family_ == family::data || family_ == family::journey || family_ == family::file)) {
      made_.add("malformed", v1::OWNER_CONTRACT, read_.reports, " files match `", source_.file,
                "`, and the format `", source_.format, "` reads one; narrow `file`");
    } else if (!read_.missing.empty()) {
      report("missing", first_few(read_.missing));
    } else if (!read_.malformed.empty()) {
      report("malformed", first_few(read_.malformed));
    } else {
      return true;
    }
    return false;
  }

  void take_facts() {
    if (!read_.stale.empty()) report("stale", first_few(read_.stale, 1));
    switch (family_) {
      case family::exit: made_.facts = value::map{{"code", code()}}; break;
      case family::data: take_data(read_.documents.front()); break;
      case family::tests: examine_tests(read_.tests, made_); break;
      case family::journey: examine_journey(source_.journey, read_, attempt_, made_); break;
      case family::benchmarks: examine_benchmarks(read_.metrics, made_); break;
      case family::analysis: examine_analysis(read_, made_); break;
      case family::coverage: examine_coverage(read_, made_); break;
      case family::file:
        made_.facts = value::map{{"size", read_.files.front().size()},
                                 {"digest", read_.files.front().digest()}};
        break;
    }
  }

  void take_data(const value& document) {
    if (const status fits = schema::validate(source_.schema.value_or(true), document, "data");
        !fits) {
      made_.add("malformed", v1::OWNER_AUTHOR,
                "the report does not fit its schema: ", fits.failure().message);
    } else {
      made_.facts = value::map{{"data", document}};
    }
  }

  /// A failure that the facts do not show must not pass for none.
  void account_for_failure() {
    if (!read_.strays.empty()) {
      report("contradicted", "the report has an error",
             family_ == family::tests ? " outside any case: " : ": ", first_few(read_.strays));
      return;
    }
    if (code() == 0 || family_ == family::exit || read_.shows_failure() ||
        attempt_.failed_elsewhere)
      return;
    // Only the contract's claims can say what a failure is in these.
    if (family_ == family::data || family_ == family::journey || family_ == family::coverage) {
      if (!made_.facts.is_null()) made_.unexplained_exit = code();
    } else {
      report("contradicted", "the report shows no failure, but its command exited with code ",
             code());
    }
  }

  /// It is the cause of whatever else is wrong with the report.
  void headline_compile_error() {
    std::string& line = made_.compile_error = attempt_.compile_error;
    for (const auto* some : {&read_.tests.failed_packages, &read_.tests.failures}) {
      for (const failing_case& each : *some) {
        if (line.empty() && each.is_stand_in) line = compile_error_in(each.message);
      }
    }
    if (line.empty()) return;
    const auto is_its_effect = [](const v1::Finding& each) {
      return each.code() == "missing" || each.code() == "nothing_ran" ||
             each.code() == "contradicted";
    };
    const auto first = std::ranges::find_if(made_.findings, is_its_effect);
    if (first == made_.findings.end()) {
      made_.detail = cat("The code does not compile: ", line, "\n", made_.detail);
    } else {
      *first = finding(first->code(), first->owner(), source_.name,
                       "the code does not compile: " + line);
    }
  }

  const source& source_;
  const family family_;
  const reading& read_;
  const circumstances& attempt_;
  examination made_;
};

}  // namespace

examination examine(const source& spec, const reading& read, const circumstances& attempt) {
  return examiner(spec, read, attempt).examine();
}

v1::Owner usual_owner(std::string_view code, int exit_code) {
  if (code == "interrupted" || code == "malformed") return v1::OWNER_ENVIRONMENT;
  if (code == "stale" || code == "subject_changed") return v1::OWNER_CONTRACT;
  // A command that failed before it could report was most likely stopped by the work itself.
  return code == "missing" && exit_code == 0 ? v1::OWNER_CONTRACT : v1::OWNER_AUTHOR;
}

bool any_mandatory_fails(const std::vector<const source*>& sources,
                         const std::vector<reading>& readings) {
  for (std::size_t index = 0; index < sources.size(); ++index) {
    if (!sources[index]->optional && readings[index].shows_failure()) return true;
  }
  return false;
}

void conceal(const source& spec, examination& seen) {
  for (v1::Finding& each : seen.findings) {
    each.set_message(
        each.code() == "subject_changed"
            ? "its task changed files of the subject, which are not named beside hidden ones"
        : each.code() == "cases_lost"
            ? "cases that ran on the base no longer do, and their names are hidden"
        : seen.compile_error.empty()
            ? "its files are hidden, so only a person can see why, in its task's output"
            : "the code does not compile together with its hidden files");
  }
  seen.detail = cat("`", spec.name, "` has hidden files, so nothing of its output is shown.");
  if (seen.facts.is_null()) return;
  value::map facts = seen.facts.fields_or_none();
  for (const char* name : {"failures", "results"}) {
    if (!facts.contains(name)) continue;
    value::list items = facts[name].items_or_none();
    for (value& item : items) {
      value::map fields = item.fields_or_none();
      for (const char* text : {"name", "message", "file"}) {
        if (fields.contains(text)) fields[text] = "(hidden)";
      }
      item = std::move(fields);
    }
    facts[name] = std::move(items);
  }
  seen.facts = std::move(facts);
}

v1::Finding finding(std::string_view code, v1::Owner owner, const std::string& evidence,
                    std::string_view message) {
  v1::Finding made;
  made.set_code(std::string(code));
  made.set_owner(owner);
  made.set_evidence(evidence);
  made.set_message(clip(plain_line(message), 1000));
  return made;
}

}  // namespace stet::evidence
