# promtool test rules deploy/prometheus/alerts.test.yaml
# Each alert has a case in which it fires, and a near one in which it does not.
rule_files: [alerts.yaml]
tests:
  - name: one node stops serving, and then the other
    interval: 1m
    input_series:
      - {series: 'stet_ready{job="stet", instance="a"}', values: 1x4 0x40}
      - {series: 'stet_ready{job="stet", instance="b"}', values: 1x29 0x15}
    alert_rule_test:
      - {eval_time: 19m, alertname: StetNodeNotReady}
      - eval_time: 21m
        alertname: StetNodeNotReady
        exp_alerts:
          - exp_labels: {severity: warning, job: stet, instance: a}
            exp_annotations: {summary: a does not serve. Its `GET /ready` says why.}
      - {eval_time: 31m, alertname: StetDown}
      - eval_time: 33m
        alertname: StetDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No node of Stet serves calls. `GET /ready` on a node says why.}

  - name: a node dies, and so does a target that is not Stet's
    interval: 1m
    input_series:
      - {series: 'stet_ready{job="all", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="all", instance="a"}', values: 1x4 0x60}
      - {series: 'up{job="all", instance="other"}', values: 1x4 0x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: StetNodeUnreachable}
      - eval_time: 60m
        alertname: StetNodeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, job: all, instance: a}
            exp_annotations: {summary: a does not answer. Start it again.}

  - name: a failover that ends, and one that does not
    interval: 1m
    input_series:
      - {series: 'stet_partitions{job="stet", instance="a"}', values: 16x20}
      - {series: 'stet_partitions{job="stet", instance="b"}', values: 16x20}
      - {series: 'stet_partitions_owned{job="stet", instance="a"}', values: 8x20}
      - {series: 'stet_partitions_owned{job="stet", instance="b"}', values: 8x4 0 8x4 0x9}
    alert_rule_test:
      - {eval_time: 5m, alertname: StetPartitionsUnowned}
      - {eval_time: 10m, alertname: StetPartitionsUnowned}
      - eval_time: 14m
        alertname: StetPartitionsUnowned
        exp_alerts:
          - exp_labels: {severity: critical, job: stet}
            exp_annotations: {summary: "Some runs have no node, and stand still. See `stet cluster`."}

  - name: the server's faults count, and callers' mistakes do not
    interval: 1m
    input_series:
      - {series: 'stet_calls_total{job="ill", status="200"}', values: 0+90x20}
      - {series: 'stet_calls_total{job="ill", status="503"}', values: 0+10x20}
      - {series: 'stet_calls_total{job="ill", status="429"}', values: 0x20}
      - {series: 'stet_calls_total{job="busy", status="404"}', values: 0+900x20}
      - {series: 'stet_calls_total{job="busy", status="429"}', values: 0+120x20}
      - {series: 'stet_calls_total{job="busy", status="503"}', values: 0+10x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: StetCallsFailing
        exp_alerts:
          - exp_labels: {severity: critical, job: ill}
            exp_annotations: {summary: "10% of calls fail. Check the disk, Kafka and the artifact store."}
      - eval_time: 20m
        alertname: StetCallsRefused
        exp_alerts:
          - exp_labels: {severity: warning, job: busy}
            exp_annotations: {summary: Callers keep meeting a limit. Their errors name it.}

  - name: 2% of calls are slow on one server, and 0.5% on another
    interval: 1m
    input_series:
      - {series: 'stet_call_duration_seconds_bucket{job="slow", le="2.5"}', values: 0+980x25}
      - {series: 'stet_call_duration_seconds_bucket{job="slow", le="10"}', values: 0+1000x25}
      - {series: 'stet_call_duration_seconds_bucket{job="slow", le="+Inf"}', values: 0+1000x25}
      - {series: 'stet_call_duration_seconds_bucket{job="fine", le="2.5"}', values: 0+995x25}
      - {series: 'stet_call_duration_seconds_bucket{job="fine", le="10"}', values: 0+1000x25}
      - {series: 'stet_call_duration_seconds_bucket{job="fine", le="+Inf"}', values: 0+1000x25}
    alert_rule_test:
      - eval_time: 25m
        alertname: StetCallsSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: slow}
            exp_annotations: {summary: Over 1% of calls take more than 2.5 s. Check the nodes' CPU and the log's disk.}

  - name: a queue with no worker, which two nodes report, and one with too few
    interval: 1m
    input_series:
      - {series: 'stet_queue_oldest_seconds{instance="a", team="shop", queue="ci"}', values: 0+60x70}
      - {series: 'stet_queue_oldest_seconds{instance="b", team="shop", queue="ci"}', values: 0+60x70}
      - {series: 'stet_queue_running_tasks{instance="a", team="shop", queue="ci"}', values: 0x70}
      - {series: 'stet_queue_running_tasks{instance="b", team="shop", queue="ci"}', values: 0x70}
      - {series: 'stet_queue_oldest_seconds{instance="a", team="shop", queue="coder"}', values: 0+60x70}
      - {series: 'stet_queue_running_tasks{instance="a", team="shop", queue="coder"}', values: 8x70}
    alert_rule_test:
      - {eval_time: 14m, alertname: StetQueueUnserved}
      - eval_time: 17m
        alertname: StetQueueUnserved
        exp_alerts:
          - exp_labels: {severity: warning, team: shop, queue: ci}
            exp_annotations: {summary: "Tasks of shop wait in ci, and none runs. See `stet workers`."}
      - {eval_time: 60m, alertname: StetQueueBehind}
      - eval_time: 70m
        alertname: StetQueueBehind
        exp_alerts:
          - exp_labels: {severity: info, team: shop, queue: coder}
            exp_annotations: {summary: "Tasks of shop wait over an hour in coder. Add workers, or raise its limits."}

  - name: blocked runs matter when they are both many and most
    interval: 1m
    input_series:
      - {series: 'stet_runs_ended_total{team="shop", outcome="blocked"}', values: 0+2x30}
      - {series: 'stet_runs_ended_total{team="shop", outcome="accepted"}', values: 0+1x30}
      - {series: 'stet_runs_ended_total{team="large", outcome="blocked"}', values: 0+2x30}
      - {series: 'stet_runs_ended_total{team="large", outcome="rejected"}', values: 0+9x30}
      - {series: 'stet_runs_ended_total{team="small", outcome="blocked"}', values: 0x9 2x20}
    alert_rule_test:
      - eval_time: 30m
        alertname: StetRunsBlocked
        exp_alerts:
          - exp_labels: {severity: warning, team: shop}
            exp_annotations: {summary: Most runs of shop end blocked. See `stet list --outcome blocked`.}

  - name: spend adds up over workflows, and not over nodes
    interval: 1m
    input_series:
      - {series: 'stet_month_ceiling_dollars{instance="a", team="shop"}', values: 100 100}
      - {series: 'stet_month_ceiling_dollars{instance="b", team="shop"}', values: 100 100}
      - {series: 'stet_month_spent_dollars{instance="a", team="shop", workflow="fix", model="m"}', values: 50 50}
      - {series: 'stet_month_spent_dollars{instance="b", team="shop", workflow="fix", model="m"}', values: 50 50}
      - {series: 'stet_month_spent_dollars{instance="a", team="shop", workflow="port", model="m"}', values: 20 40}
      - {series: 'stet_month_spent_dollars{instance="a", team="unbounded", workflow="fix", model="m"}', values: 900 900}
    alert_rule_test:
      - {eval_time: 0m, alertname: StetSpendNearCeiling}
      - eval_time: 1m
        alertname: StetSpendNearCeiling
        exp_alerts:
          - exp_labels: {severity: warning, team: shop}
            exp_annotations: {summary: shop has spent 90% of this month's ceiling. See `stet spend`.}

  - name: one webhook stays down, and another comes back
    interval: 1m
    input_series:
      - {series: 'stet_webhook_failing{team="shop", webhook="chat"}', values: 1x20}
      - {series: 'stet_webhook_failing{team="shop", webhook="pager"}', values: 1x9 0x10}
    alert_rule_test:
      - eval_time: 20m
        alertname: StetWebhookFailing
        exp_alerts:
          - exp_labels: {severity: warning, team: shop, webhook: chat}
            exp_annotations: {summary: The webhook chat of shop fails. `stet team webhooks` says why.}
