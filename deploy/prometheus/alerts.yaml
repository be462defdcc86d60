# Alert rules for Prometheus's `rule_files`. One `job` is taken to be one server or cluster.
# Every node reports the same queues, spend and webhooks, so those take `max` and never `sum`.
groups:
  - name: stet-nodes
    rules:
      - alert: StetDown
        expr: absent(stet_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No node of Stet serves calls. `GET /ready` on a node says why.

      - alert: StetPartitionsUnowned
        expr: sum by (job) (stet_partitions_owned) < max by (job) (stet_partitions)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Some runs have no node, and stand still. See `stet cluster`.

      - alert: StetNodeUnreachable
        expr: up == 0 and on (job, instance) last_over_time(stet_ready[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Start it again."

      - alert: StetNodeNotReady
        expr: stet_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not serve. Its `GET /ready` says why."

      - alert: StetCallsFailing
        expr: >
          sum by (job) (rate(stet_calls_total{status=~"5.."}[5m]))
            / sum by (job) (rate(stet_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail. Check the disk, Kafka and the artifact store."

      - alert: StetCallsRefused
        expr: sum by (job) (rate(stet_calls_total{status="429"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Callers keep meeting a limit. Their errors name it.

      - alert: StetCallsSlow
        expr: >
          histogram_quantile(0.99, sum by (job, le) (rate(stet_call_duration_seconds_bucket[5m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of calls take more than 2.5 s. Check the nodes' CPU and the log's disk.

  - name: stet-teams
    rules:
      - alert: StetQueueUnserved
        expr: >
          max by (job, team, queue) (stet_queue_oldest_seconds) > 600
            and max by (job, team, queue) (stet_queue_running_tasks) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Tasks of {{ $labels.team }} wait in {{ $labels.queue }}, and none runs. See `stet workers`.

      - alert: StetQueueBehind
        expr: >
          max by (job, team, queue) (stet_queue_oldest_seconds) > 3600
            and max by (job, team, queue) (stet_queue_running_tasks) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: Tasks of {{ $labels.team }} wait over an hour in {{ $labels.queue }}. Add workers, or raise its limits.

      - alert: StetRunsBlocked
        expr: >
          sum by (job, team) (increase(stet_runs_ended_total{outcome="blocked"}[1h])) >= 5
            and sum by (job, team) (increase(stet_runs_ended_total{outcome="blocked"}[1h]))
              / sum by (job, team) (increase(stet_runs_ended_total[1h])) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Most runs of {{ $labels.team }} end blocked. See `stet list --outcome blocked`.

      - alert: StetSpendNearCeiling
        expr: >
          sum by (job, team) (max by (job, team, workflow, model) (stet_month_spent_dollars))
            / max by (job, team) (stet_month_ceiling_dollars) > 0.8
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.team }} has spent {{ $value | humanizePercentage }} of this month's ceiling. See `stet spend`."

      - alert: StetWebhookFailing
        expr: max by (job, team, webhook) (stet_webhook_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The webhook {{ $labels.webhook }} of {{ $labels.team }} fails. `stet team webhooks` says why.
