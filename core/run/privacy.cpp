#include "core/run/privacy.hpp"

namespace stet::run {

void remove_quotes(v1::Event& event) {
  if (event.has_evidence_recorded())
    event.mutable_evidence_recorded()->mutable_evidence()->clear_detail();
  if (!event.has_task_finished()) return;
  v1::TaskFinished& finished = *event.mutable_task_finished();
  finished.clear_tail();
  for (v1::Evidence& each : *finished.mutable_evidence()) each.clear_detail();
}

void remove_quotes(v1::Check& checked) {
  for (v1::Check::Reading& each : *checked.mutable_readings()) {
    if (each.shown().find_first_of("\"[{") != std::string::npos) each.set_shown("(private)");
  }
}

}  // namespace stet::run
