#include "core/run/quotations.hpp"

#include "base/text.hpp"

namespace stet::run {

namespace {

/// A message says what is wrong, and then quotes it: after a colon, or in double quotes.
void cut_before_quotation(std::string& message, std::string_view mark = "(private)") {
  const std::size_t start = std::min(message.find(": "), message.find(" \""));
  if (start != std::string::npos) message.replace(start, std::string::npos, cat(" ", mark));
}

void clear_quotes(v1::Evidence& evidence) {
  evidence.clear_detail();
  if (evidence.has_proof()) evidence.mutable_proof()->clear_remark();
  for (v1::Finding& each : *evidence.mutable_findings())
    cut_before_quotation(*each.mutable_message());
}

}  // namespace

void remove_quotes(v1::Event& event) {
  if (event.has_evidence_recorded())
    clear_quotes(*event.mutable_evidence_recorded()->mutable_evidence());
  if (!event.has_task_finished()) return;
  v1::TaskFinished& finished = *event.mutable_task_finished();
  finished.clear_tail();
  for (v1::Evidence& each : *finished.mutable_evidence()) clear_quotes(each);
}

void remove_quotes(v1::Check& checked, std::string_view mark) {
  if (!checked.error().empty()) cut_before_quotation(*checked.mutable_error(), mark);
  for (v1::Check::Reading& each : *checked.mutable_readings()) {
    if (each.shown().find_first_of("\"[{") != std::string::npos) each.set_shown(std::string(mark));
  }
}

}  // namespace stet::run
