#pragma once

#include <variant>

#include "core/agent/terminal.hpp"

/// The aggregate of a standing agent, and of `operator`: one mailbox, and at most one terminal.
namespace stet::agent {

struct state : mail::state {
  static constexpr stream::kind kind = stream::kind::agent;
  using action =
      std::variant<stream::tick, stream::receive, stream::delivered, stream::take_in,
                   inbox::respond, v1::SendMailRequest, v1::PopMailRequest, v1::SettleMailRequest,
                   v1::RedeliverMailRequest, v1::StartAgentRequest, v1::StopAgentRequest,
                   v1::ReportAgentRequest, v1::WitnessRequest, v1::PromptAgentRequest,
                   v1::ScreenRequest, miss_agent, disown_agent>;
  using context = stream::context;
};

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context);
void evolve(state& current, const v1::Event& event, stream::index_entries& entries);
time_us wake_time(const state& current);

}  // namespace stet::agent
