#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "core/evidence/contract.hpp"
#include "core/evidence/reading.hpp"
#include "stet/v1/common.pb.h"

/// Whether evidence can be trusted, apart from what it says.
namespace stet::evidence {

/// What is known of the attempt that made a report.
struct circumstances {
  int exit_code = 0;
  /// Another mandatory report of the attempt shows a failure, which accounts for that code.
  bool failed_elsewhere = false;
  /// The attempt's nonce. None for a report that is read on its own.
  std::optional<std::string> nonce;
  /// Files of the subject that the attempt changed or removed.
  std::vector<std::string> changed;
  /// The end of what it printed.
  std::string tail;
  /// Lines of what it printed, if it failed and its reports do not say why.
  std::string compile_error;
  std::string missing_name;
};

v1::Finding finding(std::string_view code, v1::Owner owner, const std::string& evidence,
                    std::string_view message);

struct examination {
  /// The name of the evidence.
  std::string name;
  value facts;
  std::vector<v1::Finding> findings;
  /// What an agent needs in order to act on it.
  std::string detail;
  /// A failing exit code that only the claims can account for.
  int unexplained_exit = 0;
  samples metrics;
  /// The line that says that the code does not compile, if any does.
  std::string compile_error;

  template <class... Parts>
  void add(std::string_view code, v1::Owner owner, const Parts&... message) {
    findings.push_back(finding(code, owner, name, cat(message...)));
  }
};

/// Turns what was read into facts and findings, for runs, audits and workflow tests alike.
examination examine(const source& spec, const reading& read, const circumstances& attempt);

/// Who has to act on a finding with this code, unless its cause points at somebody else.
v1::Owner usual_owner(std::string_view code, int exit_code);

/// Whether a report of mandatory evidence shows a failure. `readings` has one for each source.
bool any_mandatory_fails(const std::vector<const source*>& sources,
                         const std::vector<reading>& readings);

/// Removes from an examination all that could quote the source's hidden files.
void conceal(const source& spec, examination& seen);

}  // namespace stet::evidence
