#include "core/evidence/health.hpp"

#include <span>

#include "base/text.hpp"
#include "core/value/schema.hpp"

namespace stet::evidence {
namespace {

/// "a, b, c and 4 more".
std::string first_few(const std::vector<std::string>& all) {
  constexpr std::size_t most = 3;
  if (all.size() <= most) return join(all);
  return cat(join(std::span(all).first(most)), " and ", all.size() - most, " more");
}

value facts_of(const test_results& tests) {
  // Claims may count on every name being there. Messages are bulk, and only the first are kept.
  constexpr std::size_t most_messages = 500;
  value::list failures;
  for (const failing_case& each : tests.failures) {
    const bool kept = failures.size() < most_messages;
    failures.emplace_back(value::map{{"name", each.name}, {"message", kept ? each.message : ""}});
  }
  return value::map{{"cases", tests.passed + tests.skipped + failures.size()},
                    {"passed", tests.passed},
                    {"failed", failures.size()},
                    {"skipped", tests.skipped},
                    {"flaky", tests.flaky},
                    {"failures", failures}};
}

std::string list_failures(const std::vector<failing_case>& failures) {
  constexpr std::size_t most_bytes = 6000;
  std::string text = cat(counted(failures.size(), "failing case"), ":");
  for (const failing_case& each : failures) {
    if (text.size() > most_bytes) return text + "\n- …";
    text += cat("\n- ", each.name, each.message.empty() ? "" : ": ",
                join(split(each.message, '\n'), "\n    "));
  }
  return text;
}

class examiner {
 public:
  examiner(const source& of, const circumstances& attempt) : of_(of), attempt_(attempt) {}

  examination examine(const reading& read) && {
    if (!attempt_.tail.empty()) made_.detail = "Its output ends:\n" + attempt_.tail;
    if (!attempt_.changed.empty()) {
      add("subject_changed", v1::OWNER_CONTRACT, "its task changed or removed ",
          first_few(attempt_.changed), ", which it was to judge; have it leave them alone");
    }
    if (code() == 126 || code() == 127) {
      add("interrupted", v1::OWNER_ENVIRONMENT, "its command ",
          code() == 127 ? "was not found" : "could not be executed", " (exit code ", code(), ")");
    } else if (of_.format == "exit" && (code() == 137 || code() == 143)) {
      // This is how a shell says that its command got SIGKILL or SIGTERM.
      add("interrupted", v1::OWNER_ENVIRONMENT, "its command was killed (exit code ", code(), ")");
    } else if (of_.format == "exit") {
      made_.facts = value::map{{"code", code()}};
    } else if (is_whole(read)) {
      if (read.tests) examine_tests(*read.tests);
      if (!read.documents.empty()) examine_data(read.documents);
    }
    return std::move(made_);
  }

 private:
  int code() const { return attempt_.exit_code.value_or(0); }

  template <class... Parts>
  void add(std::string_view code, v1::Owner owner, const Parts&... message) {
    made_.findings.push_back(finding(code, owner, of_.name, cat(message...)));
  }

  bool is_whole(const reading& read) {
    // A command that failed before it could report was most likely stopped by the work itself.
    const v1::Owner owner = code() == 0 ? v1::OWNER_CONTRACT : v1::OWNER_AUTHOR;
    if (read.reports == 0) {
      add("missing", owner, "its task wrote no file that matches `", of_.file, "`",
          code() == 0 ? "" : cat(", and exited with code ", code()));
    }
    if (!read.missing.empty()) add("missing", owner, first_few(read.missing));
    if (!read.malformed.empty()) add("malformed", v1::OWNER_ENVIRONMENT, first_few(read.malformed));
    return read.reports > 0 && read.missing.empty() && read.malformed.empty();
  }

  void examine_tests(const test_results& tests) {
    made_.facts = facts_of(tests);
    if (!tests.failures.empty()) made_.detail = list_failures(tests.failures);
    if (tests.passed == 0 && tests.failures.empty()) {
      add("nothing_ran", v1::OWNER_AUTHOR, "the report shows no test case that ran",
          tests.skipped == 0 ? "" : cat(" (", tests.skipped, " skipped)"));
    }
    if (!tests.strays.empty()) {
      add("contradicted", v1::OWNER_AUTHOR,
          "the report has an error outside any case: ", first_few(tests.strays));
    } else if (tests.failures.empty() && code() != 0) {
      add("contradicted", v1::OWNER_AUTHOR,
          "the report shows no failure, but its command exited with code ", code());
    }
  }

  void examine_data(const std::vector<value>& documents) {
    if (documents.size() > 1) {
      add("malformed", v1::OWNER_CONTRACT, documents.size(), " files match `", of_.file,
          "`, and the format `json` reads one; narrow `file`");
      return;
    }
    const status fits = schema::validate(of_.schema.value_or(true), documents.front(), "data");
    if (!fits) {
      add("malformed", v1::OWNER_AUTHOR,
          "the report does not fit its schema: ", fits.failure().message);
      return;
    }
    made_.facts = value::map{{"data", documents.front()}};
    made_.unexplained_exit = code();
  }

  const source& of_;
  const circumstances& attempt_;
  examination made_;
};

}  // namespace

examination examine(const source& of, const reading& read, const circumstances& attempt) {
  return examiner(of, attempt).examine(read);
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
