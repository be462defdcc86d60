#include "core/run/decide.hpp"

#include "base/text.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/assignment.hpp"
#include "core/run/operating.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

status on(draft& /*to*/, const tick& /*asked*/) { return {}; }

status on(draft& to, const take_in& asked) {
  v1::Event event = asked.event;
  // Its old id may stand for other mail here, now or later.
  if (event.has_mail_died())
    event.mutable_mail_died()->mutable_letter()->mutable_mail()->set_id(
        question_id(to.with().key.id, to.run().head->sequence() + 1));
  to.record_copy(std::move(event));
  return {};
}

decision refuse(const state& run, error why) { return {.verdict = std::move(why), .after = run}; }

/// Letters and results count once for ever.
constexpr duration life_of_request_id = std::chrono::days(1);

/// As opposed to the engine, a worker or another stream.
bool is_a_caller(const v1::Actor& by) {
  return by.kind() == v1::Actor::KIND_USER || by.kind() == v1::Actor::KIND_TASK ||
         by.kind() == v1::Actor::KIND_AGENT;
}

/// The first answer again, if the request has been seen.
std::optional<decision> repeat(const state& run, draft& to) {
  const command& asked = to.asked();
  if (asked.request_id.empty() || std::holds_alternative<claim>(asked.what)) return std::nullopt;
  // An attempt that is running has had no result, which spares the commonest look-up.
  if (const auto* result = std::get_if<finish>(&asked.what);
      result != nullptr && is_running(run, result->attempt))
    return std::nullopt;
  const auto stored = to.recall(receipt_key(asked.by, asked.request_id));
  if (!stored) return std::nullopt;
  v1::Receipt receipt;
  receipt.ParseFromString(*stored);
  if (is_a_caller(asked.by) && to.now() >= later(receipt.time_us(), life_of_request_id))
    return std::nullopt;
  if (!receipt.request_digest().empty() && receipt.request_digest() != asked.request_digest)
    return refuse(run, fail(errc::already_exists, "you have used the request id `",
                            plain_line(asked.request_id),
                            "` for another request; give each request an id of its own"));
  return decision{.verdict = receipt.has_ignored()   ? refusal_of(receipt.ignored())
                             : receipt.has_refused() ? operations::refusal_of(receipt.refused())
                                                     : status(),
                  .sequence = receipt.sequence(),
                  .after = run};
}

std::size_t bytes_in(const std::vector<v1::Event>& events) {
  std::size_t bytes = 0;
  for (const v1::Event& event : events) bytes += event.GetCachedSize();
  return bytes;
}

}  // namespace

decision decide(const state& run, const command& asked, const context& with) {
  if (!run.exists() && !std::holds_alternative<start>(asked.what) && is_run_id(with.key.id)) {
    return refuse(run, no_such_run(with.key.id));
  }
  if (run.head->inheriting() && !std::holds_alternative<fork>(asked.what))
    return refuse(run, fail(errc::failed_precondition, "`", with.key.id,
                            "` is a fork that has not begun; make it again, with the same --id"));
  if (run.rules().version > newest_rules)
    return refuse(run, fail(errc::unimplemented, "`", with.key.id,
                            "` runs under the rules of a newer Stet; upgrade this one"));
  draft to(run, asked, with);
  if (auto first = repeat(run, to)) return std::move(*first);

  status verdict = std::visit([&](const auto& action) { return on(to, action); }, asked.what);
  if (verdict && !std::holds_alternative<claim>(asked.what)) {
    advance(to);
    keep_up(to);
  }
  decision made = std::move(to).conclude(std::move(verdict));
  if (bytes_in(made.events) <= with.bounds.batch) return made;

  const error too_large = over_limit("what this step would log", "batch", with.bounds.batch);
  // A caller can mend it.
  if (is_a_caller(asked.by) || !run.exists() || !run.is_run() || run.ended())
    return refuse(run, too_large);
  // A result or a timer would only come again, and the run would never move.
  draft instead(run, asked, with);
  end_run(instead, v1::OUTCOME_BLOCKED, too_large.message);
  return std::move(instead).conclude(too_large);
}

error refusal_of_erased(std::string_view id) {
  return fail(errc::failed_precondition, "the run `", id, "` has been erased; `stet log ", id,
              "` shows what is left");
}

error no_such_run(std::string_view id) {
  if (!is_run_id(id))
    return fail(errc::not_found, "the stream `", clip(id, 200), "` has no events",
                id.starts_with('@') ? "; `stet agent list` shows the agents" : "");
  return fail(errc::not_found, "there is no run `", clip(id, 200), "`; `stet list` shows them");
}

}  // namespace stet::run
