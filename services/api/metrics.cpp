#include "services/api/metrics.hpp"

#include <unistd.h>

#include "actors/dispatch/queue_limiter.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "services/api/handlers/listing.hpp"
#include "services/protocol/version.hpp"

namespace stet::api {
namespace {

using labels = std::vector<std::pair<const char*, std::string>>;

/// The samples of one family must lie together, whatever order they are found in.
class exposition {
 public:
  void add(const std::string& name, const labels& sample_labels, double amount,
           const char* suffix = "") {
    std::vector<std::string> written;
    for (const auto& [label, content] : sample_labels)
      written.push_back(cat(label, "=", to_json(plain_line(content))));
    samples_[name] +=
        cat(name, suffix, sample_labels.empty() ? "" : cat("{", join(written, ","), "}"), " ",
            to_json(amount), "\n");
  }

  std::string text() {
    std::string all;
    for (const auto& [name, type, help] : families)
      all += cat("# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n", samples_[name]);
    return all;
  }

 private:
  static constexpr std::array<std::array<const char*, 3>, 17> families = {
      {{"stet_build_info", "gauge", "The release that this node runs."},
       {"stet_ready", "gauge", "Whether this node serves calls."},
       {"stet_partitions", "gauge", "The partitions of the log."},
       {"stet_partitions_owned", "gauge", "The partitions that this node writes."},
       {"stet_calls_total", "counter", "Calls that this node has answered, by HTTP status."},
       {"stet_call_duration_seconds", "histogram", "How long calls took, but for long polls."},
       {"stet_events_total", "counter", "Events that this node has written."},
       {"stet_runs_started_total", "counter", "Runs that started on this node."},
       {"stet_runs_ended_total", "counter", "Runs that ended on this node."},
       {"stet_queue_waiting_tasks", "gauge",
        "Tasks that wait in a queue, counted up to 10,000. Every node gives the same."},
       {"stet_queue_running_tasks", "gauge",
        "Tasks of a queue that a worker has. Every node gives the same."},
       {"stet_queue_oldest_seconds", "gauge",
        "How long the oldest of the waiting tasks has waited."},
       {"stet_month_spent_dollars", "gauge",
        "What a team has spent in this month. Every node gives the same."},
       {"stet_month_ceiling_dollars", "gauge",
        "The most that its policy lets a team spend in a month."},
       {"stet_webhook_failing", "gauge", "Whether the latest call of a webhook failed."},
       {"process_resident_memory_bytes", "gauge", "Resident memory."},
       {"process_open_fds", "gauge", "Open file descriptors."}}};

  std::map<std::string, std::string> samples_;
};

void describe_process(exposition& page) {
  if (const result<std::string> pages = os::read_file("/proc/self/statm"))
    page.add("process_resident_memory_bytes", {},
             number_in<double>(split(*pages, ' ').at(1)).value_or(0) * double(::getpagesize()));
  if (const auto files = os::list_folder("/proc/self/fd"))
    page.add("process_open_fds", {}, double(files->size()));
}

status describe_team(const actors::node& node, const std::string& name,
                     const team::settings& settings, const std::vector<v1::LeaseRow>& leases,
                     exposition& page) {
  const time_us now = node.env.now();
  const v1::Policy& policy = team::policy_in(settings);
  std::map<std::string, v1::QueuesResponse::Queue> queues = STET_TRY(queues_of(node, name));
  std::map<std::string, std::size_t> running;
  for (const v1::LeaseRow& each : leases) {
    if (each.team() != name) continue;
    ++running[each.queue()];
    queues.try_emplace(each.queue());
  }
  // So that whatever scales a pool sees a zero, and not nothing.
  for (const v1::Policy::Queue& each : policy.queues()) {
    if (each.name() != team::every_queue) queues.try_emplace(each.name());
  }
  for (const auto& [queue, stands] : queues) {
    const labels own = {{"team", name},
                        {"queue", queue},
                        {"pool", actors::share_of(settings, queue) > 0 ? "common" : "own"}};
    page.add("stet_queue_waiting_tasks", own, double(stands.waiting()));
    page.add("stet_queue_running_tasks", own, double(running[queue]));
    page.add("stet_queue_oldest_seconds", own,
             stands.waiting() == 0 ? 0 : double(now - stands.oldest_us()) / 1e6);
  }
  const v1::SpendingResponse spent = STET_TRY(node.views.spending(name, start_of_month(now), now));
  for (const v1::SpendingResponse::Line& each : spent.lines())
    page.add("stet_month_spent_dollars",
             {{"team", name}, {"workflow", each.workflow()}, {"model", each.model()}},
             each.spent().usd());
  if (policy.month_ceiling().has_usd())
    page.add("stet_month_ceiling_dollars", {{"team", name}}, policy.month_ceiling().usd());
  for (const v1::Policy::Webhook& each : policy.webhooks())
    page.add("stet_webhook_failing", {{"team", name}, {"webhook", each.name()}},
             settings[team::fault_rows + each.name()].fault().empty() ? 0 : 1);
  return {};
}

status describe_node(const actors::node& node, exposition& page) {
  const auto numbers = std::views::iota(0U, node.layout.partitions());
  page.add("stet_partitions", {}, node.layout.partitions());
  page.add("stet_partitions_owned", {},
           double(std::ranges::count_if(numbers,
                                        [&](std::uint32_t each) { return node.owned.has(each); })));
  const std::vector<v1::LeaseRow> leases = STET_TRY(node.views.leases());
  for (const auto& [name, settings] : node.teams.all())
    STET_TRY(describe_team(node, name, settings, leases, page));
  return {};
}

}  // namespace

void metrics::note_call(std::string_view method, int http_status, std::optional<duration> took) {
  const std::lock_guard lock(mutex_);
  ++calls_[{method, http_status}];
  if (!took) return;
  const double seconds = std::chrono::duration<double>(*took).count();
  timing& own = timings_[method];
  ++own.counts.at(std::ranges::lower_bound(bounds_s, seconds) - bounds_s.begin());
  own.sum_s += seconds;
}

void metrics::note_commit(const projections::update& made) {
  const run::state& after = made.after.state.run();
  const std::lock_guard lock(mutex_);
  tally& own = teams_[made.key.team];
  own.events += made.after.state->head->sequence() - made.before->head->sequence();
  if (!made.before->exists() && after.exists()) ++own.started;
  if (after.ended() && !made.before.run().ended() &&
      v1::Outcome_IsValid(after.place->end().outcome()))
    ++own.ended.at(after.place->end().outcome());
}

std::string metrics::describe(const actors::node* serving) const {
  exposition out;
  out.add("stet_build_info", {{"version", version()}}, 1);
  out.add("stet_ready", {}, serving != nullptr && describe_node(*serving, out) ? 1 : 0);
  describe_process(out);
  const std::lock_guard lock(mutex_);
  for (const auto& [kind, count] : calls_)
    out.add("stet_calls_total", {{"method", std::string(kind.first)}, {"status", cat(kind.second)}},
            double(count));
  for (const auto& [name, own] : timings_) {
    const std::string method(name);
    double count = 0;
    for (std::size_t at = 0; at < own.counts.size(); ++at)
      out.add(
          "stet_call_duration_seconds",
          {{"method", method}, {"le", at < bounds_s.size() ? rounded(bounds_s.at(at)) : "+Inf"}},
          count += double(own.counts.at(at)), "_bucket");
    out.add("stet_call_duration_seconds", {{"method", method}}, own.sum_s, "_sum");
    out.add("stet_call_duration_seconds", {{"method", method}}, count, "_count");
  }
  for (const auto& [team, own] : teams_) {
    out.add("stet_events_total", {{"team", team}}, double(own.events));
    out.add("stet_runs_started_total", {{"team", team}}, double(own.started));
    for (int outcome = 1; outcome < v1::Outcome_ARRAYSIZE; ++outcome)
      out.add("stet_runs_ended_total",
              {{"team", team}, {"outcome", word(static_cast<v1::Outcome>(outcome))}},
              double(own.ended.at(outcome)));
  }
  return out.text();
}

}  // namespace stet::api
