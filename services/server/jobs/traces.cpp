#include "services/server/jobs/traces.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/protocol/version.hpp"

namespace stet::server {
namespace {

constexpr std::size_t most_waiting = 10'000;
constexpr std::size_t most_in_a_run = 10'000;
constexpr std::size_t enough_for_a_call = 2000;

value attributes_of(const value::map& facts) {
  value::list all;
  for (const auto& [name, fact] : facts) {
    const char* kind = fact.integer() != nullptr ? "intValue"
                       : fact.is_number()        ? "doubleValue"
                                                 : "stringValue";
    if (fact != value(""))
      all.emplace_back(value::map{
          {"key", name},
          {"value", value::map{{kind, fact.integer() != nullptr ? value(to_text(fact)) : fact}}}});
  }
  return all;
}

/// Makes spans of one run's events. They hold names, outcomes and amounts, and nothing that was
/// said.
class tracer {
 public:
  tracer(const stream::key& run, value::list& spans)
      : run_(run),
        spans_(spans),
        trace_(hex(sha256(run.team + " ", run::root_of(run.id)).substr(0, 16))) {}

  void take(const v1::Event& event) {
    if (!event.inherited_from().empty()) return;
    now_ = event.time_us();
    switch (event.type_case()) {
      case v1::Event::kRunStarted: begin_run(event.run_started()); break;
      case v1::Event::kRunForked: begin_run(event.run_forked().origin()); break;
      case v1::Event::kTransitioned: move(event.transitioned(), event.sequence()); break;
      case v1::Event::kAttemptStarted: begin_attempt(event); break;
      case v1::Event::kSpent: note(event.spent()); break;
      case v1::Event::kAttemptAbandoned:
        end_attempt(event.attempt_abandoned().task(), "abandoned", true);
        break;
      case v1::Event::kTaskFinished:
        end_attempt(event.task_finished().task(), word(event.task_finished().status()),
                    event.task_finished().status() == v1::TASK_STATUS_FAILED);
        break;
      case v1::Event::kRunEnded: end_run(event.run_ended().outcome()); break;
      default: break;
    }
  }

 private:
  struct span {
    std::string id;
    std::string parent;
    std::string name;
    time_us began = 0;
    value::map facts;
  };

  std::string id_of(const std::string& run, std::uint64_t event) const {
    return hex(sha256(cat(run_.team, " ", run, " ", event)).substr(0, 8));
  }

  void end(const span& ending, bool has_failed) {
    constexpr int internal_kind = 1;
    constexpr int error_status = 2;
    if (ending.id.empty() || (++count_ > most_in_a_run && ending.id != whole_.id)) return;
    spans_.emplace_back(
        value::map{{"traceId", trace_},
                   {"spanId", ending.id},
                   {"parentSpanId", ending.parent},
                   {"name", ending.name},
                   {"kind", internal_kind},
                   {"startTimeUnixNano", cat(ending.began, "000")},
                   {"endTimeUnixNano", cat(now_, "000")},
                   {"attributes", attributes_of(ending.facts)},
                   {"status", value::map{{"code", has_failed ? error_status : 0}}}});
  }

  void begin_run(const v1::RunStarted& started) {
    whole_ = {
        id_of(run_.id, 0),
        started.has_lineage() ? id_of(started.lineage().parent(), 0) : "",
        "run " + started.workflow(),
        now_,
        {{"stet.team", run_.team}, {"stet.run", run_.id}, {"stet.workflow", started.workflow()}}};
  }

  void leave_state(const std::string& event) {
    while (!attempts_.empty())
      end_attempt(std::string(attempts_.begin()->first), "cancelled", false);
    visit_.facts["stet.event"] = event;
    end(std::exchange(visit_, {}), false);
  }

  void move(const v1::Transitioned& made, std::uint64_t sequence) {
    leave_state(made.event());
    if (!made.entered().empty())
      visit_ = {id_of(run_.id, sequence),
                whole_.id,
                "state " + made.to(),
                now_,
                {{"stet.state", made.to()}}};
  }

  void begin_attempt(const v1::Event& event) {
    const v1::AttemptStarted& started = event.attempt_started();
    attempts_[started.task()] = {id_of(run_.id, event.sequence()),
                                 visit_.id.empty() ? whole_.id : visit_.id,
                                 cat("task ", split(started.task(), '[').front()),
                                 now_,
                                 {{"stet.task", started.task()},
                                  {"stet.role", event.by().role()},
                                  {"stet.attempt", started.attempt()},
                                  {"stet.worker", started.worker()}}};
  }

  void note(const v1::Spent& spent) {
    const auto found = attempts_.find(spent.task());
    if (found == attempts_.end()) return;
    found->second.facts.merge(
        value::map{{"gen_ai.response.model", spent.usage().model()},
                   {"gen_ai.usage.input_tokens", spent.usage().input_tokens()},
                   {"gen_ai.usage.output_tokens", spent.usage().output_tokens()},
                   {"stet.usd", spent.spend().usd()}});
  }

  void end_attempt(const std::string& task, const std::string& outcome, bool has_failed) {
    auto open = attempts_.extract(task);
    if (!open) return;
    open.mapped().facts["stet.status"] = outcome;
    end(open.mapped(), has_failed);
  }

  void end_run(v1::Outcome outcome) {
    leave_state("");
    whole_.facts["stet.outcome"] = word(outcome);
    end(whole_, outcome != v1::OUTCOME_ACCEPTED && outcome != v1::OUTCOME_CANCELLED);
  }

  const stream::key& run_;
  value::list& spans_;
  const std::string trace_;
  time_us now_ = 0;
  std::size_t count_ = 0;
  span whole_;
  span visit_;
  std::map<std::string, span> attempts_;
};

status add_spans(const loopback_client& loopback, const stream::key& run, value::list& spans) {
  tracer making(run, spans);
  v1::LogRequest request;
  request.set_run(run.id);
  while (true) {
    const auto page = STET_TRY(loopback.call<v1::LogResponse>(run.team, request));
    if (page.entries().empty()) return {};
    for (const v1::LogResponse::Entry& each : page.entries()) making.take(each.event());
    request.set_after(page.entries().rbegin()->event().sequence());
  }
}

std::string body_of(const value::list& spans) {
  const value service =
      attributes_of({{"service.name", os::env("OTEL_SERVICE_NAME").value_or("stet")},
                     {"service.version", version()}});
  const value::map scoped = {{"scope", value::map{{"name", "stet"}}}, {"spans", spans}};
  return to_json(value::map{
      {"resourceSpans", value::list{value::map{{"resource", value::map{{"attributes", service}}},
                                               {"scopeSpans", value::list{scoped}}}}}});
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1)
    plain += text[at] == '%' ? unhex(text.substr(at + 1, 2)) : cat(text[at]);
  return plain;
}

}  // namespace

traces::traces(const std::string& collector, std::string_view headers)
    : call_{.url = cat(collector, collector.ends_with('/') ? "" : "/", "v1/traces"),
            .headers = {"content-type: application/json"}} {
  for (const std::string_view each : split(headers, ',')) {
    if (const std::size_t sign = each.find('='); sign != std::string_view::npos)
      call_.headers.push_back(plain_line(
          cat(trim(each.substr(0, sign)), ": ", without_escapes(trim(each.substr(sign + 1))))));
  }
}

void traces::note_end(const stream::key& run) {
  const std::lock_guard lock(mutex_);
  if (ended_.size() < most_waiting) {
    ended_.push_back(run);
  } else {
    ++dropped_;
  }
}

void traces::send_some(const loopback_client& loopback) {
  const std::lock_guard one_at_a_time(sending_);
  while (os::now() >= next_try_ && os::now() < give_up_at_ && send_batch(loopback)) pause_ = {};
  const std::lock_guard lock(mutex_);
  if (is_closing_) dropped_ += std::exchange(ended_, {}).size();
  if (dropped_ == 0 || (os::now() < next_warning_ && !is_closing_)) return;
  next_warning_ = later(os::now(), 1min);
  os::warn(cat("the traces of ", counted(std::exchange(dropped_, 0), "run"), " were dropped: ",
               fault_.empty() ? "they end faster than they can be sent" : fault_));
}

void traces::send_the_rest(const loopback_client& loopback) {
  give_up_at_ = later(os::now(), 2s);
  std::unique_lock after_the_call_in_flight(sending_);
  is_closing_ = true;
  next_try_ = 0;
  after_the_call_in_flight.unlock();
  send_some(loopback);
}

std::optional<stream::key> traces::take_next() {
  const std::lock_guard lock(mutex_);
  if (ended_.empty()) return std::nullopt;
  stream::key next = std::move(ended_.front());
  ended_.pop_front();
  return next;
}

bool traces::send_batch(const loopback_client& loopback) {
  std::vector<stream::key> runs;
  value::list spans;
  status sent;
  while (sent && spans.size() < enough_for_a_call) {
    const std::optional<stream::key> next = take_next();
    if (!next) break;
    const status read = add_spans(loopback, runs.emplace_back(*next), spans);
    if (!read && read.failure().code == errc::unavailable) sent = read;
  }
  if (runs.empty()) return false;
  if (sent && !spans.empty()) sent = post(spans);
  fault_ = sent ? "" : sent.failure().message;
  if (sent) return true;
  const std::lock_guard lock(mutex_);
  if (sent.failure().code != errc::unavailable) {
    dropped_ += runs.size();
    return false;
  }
  ended_.insert(ended_.begin(), runs.begin(), runs.end());
  pause_ = std::clamp<duration>(2 * pause_, 500ms, 30s);
  next_try_ = later(os::now(), pause_);
  return false;
}

status traces::post(const value::list& spans) {
  const result<os::http_reply> answer = os::await<os::http_reply>([&](auto done) {
    http_.send({.url = call_.url,
                .headers = call_.headers,
                .body = body_of(spans),
                .most_bytes = mib,
                .patience = 10s,
                .is_wanted = [this] { return os::now() < give_up_at_; }},
               std::move(done));
  });
  if (!answer) return fail(errc::unavailable, answer.failure().message);
  if (answer->status / 100 == 2) return {};
  // These are the statuses after which OTLP asks for another try.
  const bool may_pass = answer->status == 429 || (answer->status >= 502 && answer->status <= 504);
  return fail(may_pass ? errc::unavailable : errc::failed_precondition,
              "the collector answered HTTP ", answer->status);
}

}  // namespace stet::server
