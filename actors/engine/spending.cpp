#include "actors/engine/spending.hpp"

#include "core/value/spend.hpp"

namespace stet::actors {

result<v1::Spend> spent_this_month(const node& host, const std::string& team) {
  const time_us now = host.env.now();
  const v1::SpendingResponse all = STET_TRY(host.views.spending(team, start_of_month(now), now));
  v1::Spend sum;
  for (const v1::SpendingResponse::Line& each : all.lines()) add_to(sum, each.spent());
  return sum;
}

}  // namespace stet::actors
