#include "services/server/jobs/webhooks.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/api/auth/webhook_addresses.hpp"

namespace stet::server {
namespace {

constexpr std::size_t most_at_once = 16;
constexpr int most_closed_at_once = 1000;
constexpr duration patience = 15s;
constexpr duration longest_backoff = 5min;

std::string body_for(const std::string& team, const v1::Question& question, bool is_private) {
  const auto or_null = [](const std::string& text) { return text.empty() ? value() : value(text); };
  value::list events;
  for (const v1::Question::Option& each : question.options()) events.emplace_back(each.name());
  return to_json(
      value::map{{"type", "inbox.asked"},
                 {"timestamp", format_time(question.asked_us())},
                 {"data", value::map{{"team", team},
                                     {"id", question.id()},
                                     {"kind", word(question.kind())},
                                     {"run", or_null(question.run())},
                                     {"workflow", or_null(question.workflow())},
                                     {"role", or_null(question.role())},
                                     {"summary", is_private ? value() : question.summary()},
                                     {"events", events}}}});
}

}  // namespace

void webhooks::tend() {
  std::map<std::string, inbox> inboxes;
  std::map<std::string, receiver> receivers;
  for (const auto& [team, settings] : loopback_.own_teams()) {
    const auto& hooks = team::policy_in(settings).webhooks();
    if (hooks.empty()) continue;
    inbox& asks = inboxes[team] = std::move(inboxes_[team]);
    const status read = read_inbox(team, asks);
    for (const v1::Policy::Webhook& hook : hooks) {
      const std::string name = cat(team, " ", hook.name(), " ", hook.url());
      receiver& to = receivers[name] = std::move(receivers_[name]);
      if (read) best_effort(tend(team, settings, hook, asks, to));
    }
  }
  inboxes_ = std::move(inboxes);
  receivers_ = std::move(receivers);
}

status webhooks::read_inbox(const std::string& team, inbox& cached) const {
  inbox read;
  v1::InboxRequest request;
  do {
    const auto page = STET_TRY(loopback_.call<v1::InboxResponse>(team, request));
    if (read.cursor.empty()) read.cursor = page.cursor();
    if (read.cursor == cached.cursor) return {};
    read.open.insert(read.open.end(), page.questions().begin(), page.questions().end());
    request.set_page(page.next_page());
  } while (!request.page().empty());
  cached = std::move(read);
  return {};
}

status webhooks::tend(const std::string& team, const team::settings& settings,
                      const v1::Policy::Webhook& hook, const inbox& asks, receiver& target) {
  if (!target.under_way.empty()) return settle(team, settings, hook, asks, target);
  if (os::now() < target.next_try) return {};
  std::vector<const v1::Question*> due;
  for (const v1::Question& each : asks.open) {
    if (settings.find(team::delivered_rows(hook.name()) + each.id()) == nullptr)
      due.push_back(&each);
  }
  if (due.empty()) target.refusals.clear();
  std::ranges::stable_sort(due, {}, [&](const v1::Question* each) {
    return target.refusals.contains(each->id()) ? target.refusals.at(each->id()) : 0;
  });
  for (const v1::Question* each : due | std::views::take(most_at_once))
    target.under_way.emplace_back(
        each->id(), send(team, hook, *each, team::policy_in(settings).keeps_private()));
  return {};
}

status webhooks::settle(const std::string& team, const team::settings& settings,
                        const v1::Policy::Webhook& hook, const inbox& asks,
                        receiver& target) const {
  if (std::ranges::any_of(target.under_way, [](const auto& each) {
        return each.second.wait_for(0s) != std::future_status::ready;
      }))
    return {};
  v1::NoteRequest request;
  request.set_request_id(os::random_hex());
  v1::WebhookCalled& called = *request.mutable_called();
  called.set_name(hook.name());
  for (auto& [id, future] : std::exchange(target.under_way, {})) {
    const result<os::http_reply> answer = future.get();
    if (answer && answer->status / 100 == 2) {
      called.add_delivered(id);
      continue;
    }
    ++target.refusals[id];
    // libcurl's own words have the time that it took, and would be news each time.
    const std::string& why = answer ? "" : answer.failure().message;
    called.set_fault(answer ? cat("it answered HTTP ", answer->status)
                            : plain_line(clip(why.substr(0, why.find(" after ")), 300)));
  }
  target.backoff = called.delivered().empty()
                       ? std::clamp<duration>(2 * target.backoff, 1s, longest_backoff)
                       : 0s;
  target.next_try = later(os::now(), target.backoff);
  if (called.delivered().empty() &&
      called.fault() == settings[team::fault_rows + hook.name()].fault())
    return {};

  std::set<std::string_view> open;
  for (const v1::Question& each : asks.open) open.insert(each.id());
  const std::string prefix = team::delivered_rows(hook.name());
  for (const auto& row : settings.starting_with(prefix)) {
    if (const std::string id = row->name().substr(prefix.size());
        !open.contains(id) && called.closed_size() < most_closed_at_once)
      called.add_closed(id);
  }
  STET_TRY(loopback_.call<v1::NoteResponse>(team, request));
  return {};
}

std::future<result<os::http_reply>> webhooks::send(const std::string& team,
                                                   const v1::Policy::Webhook& hook,
                                                   const v1::Question& question, bool is_private) {
  const std::string id =
      "msg_" + hex(sha256(cat(team, " ", question.id(), " ", question.asked_us())).substr(0, 16));
  const std::string time = cat(os::now() / 1'000'000);
  const std::string body = body_for(team, question, is_private);
  os::http_call call{
      .url = hook.url(),
      .headers = {"content-type: application/json", "webhook-id: " + id,
                  "webhook-timestamp: " + time,
                  "webhook-signature: v1," +
                      base64(hmac_sha256(key_of_(team, hook), cat(id, ".", time, ".", body)))},
      .body = body,
      .most_bytes = 64 * kib,
      .is_wanted = [give_up = later(os::now(), patience)] { return os::now() < give_up; }};
  if (!http_) http_ = std::make_unique<os::http_client>();
  return os::future_of<os::http_reply>([&](reply<os::http_reply> done) {
    // This node may allow less than the one that took the policy.
    const status allowed = api::check_webhook(access_, hook.url());
    allowed ? http_->send(std::move(call), std::move(done)) : done(allowed.failure());
  });
}

}  // namespace stet::server
