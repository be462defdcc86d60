import type { Run } from "@schemas/api";
import { useRef } from "preact/hooks";
import { poll } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Card, Page } from "../parts/page";
import { RowLink, Table, type Column } from "../parts/table";
import { Tabs } from "../parts/tabs";
import { When } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { counted, figure, shortDigest } from "../text/format";
import { runStatus } from "../text/tones";
import { Chart, resultOf } from "./chart";
import { findContracts, readSeries, type Measured, type Point, type Series } from "./series";

export function MetricsPage({ contract }: { contract: string | undefined }) {
  const feed = useFeed(findContracts, []);
  return (
    <Page title="Metrics">
      <Loaded feed={feed}>
        {(runs) => {
          const chosen = contract ?? runs[0]?.contract;
          const tabs = runs.map((run) => ({
            name: nameOf(run, runs),
            to: href(["metrics", run.contract]),
            isCurrent: run.contract === chosen,
          }));
          return chosen ? (
            <>
              <Tabs label="Contracts" tabs={tabs} />
              <Charts key={chosen} contract={chosen} />
            </>
          ) : (
            <Empty
              title="No recent run has measured anything"
              hint="Evidence of the formats `hyperfine`, `google-benchmark` and `events` is plotted here."
            />
          );
        }}
      </Loaded>
    </Page>
  );
}

/** A contract goes by its workflow's name, unless that workflow has had others. */
function nameOf({ workflow, contract }: Run, all: Run[]): string {
  const isOnly = all.filter((other) => other.workflow === workflow).length === 1;
  return isOnly ? workflow : `${workflow} ${shortDigest(contract).slice(0, 6)}`;
}

function Charts({ contract }: { contract: string }) {
  const known = useRef<Measured>(new Map());
  const feed = useFeed(
    (signal) => poll(signal, () => readSeries(contract, known.current, signal)),
    [contract],
  );
  return (
    <Loaded feed={feed}>
      {(all) =>
        all.length === 0 ? (
          <Empty title="No ended run of this contract has healthy measurements" />
        ) : (
          all.map((series) => <Metric series={series} />)
        )
      }
    </Loaded>
  );
}

const inMs = (value: number | undefined) => value !== undefined && `${figure(value)} ms`;

const columns: Column<Point>[] = [
  {
    name: "Run",
    cell: ({ run }) => (
      <RowLink to={href(["runs", run.id])}>{run.id + (run.pinned ? " (pinned)" : "")}</RowLink>
    ),
    is: ["wide"],
  },
  { name: "Outcome", cell: ({ run }) => <Badge {...runStatus(run)} />, is: ["minor"] },
  { name: "Result", cell: (point) => resultOf(point).label },
  { name: "Baseline", cell: (point) => inMs(point.baseline), is: ["number", "minor"] },
  { name: "p50", cell: (point) => inMs(point.p50), is: ["number"] },
  { name: "p95", cell: (point) => inMs(point.p95), is: ["number", "minor"] },
  { name: "Started", cell: ({ run }) => <When us={run.startedUs} />, is: ["number", "minor"] },
];

function Metric({ series: { evidence, metric, cohort, points } }: { series: Series }) {
  const latest = points.at(-1);
  const beside = latest && (
    <>
      <span class="soft small">{[`from ${evidence}`, cohort].filter(Boolean).join(" · ")}</span>
      <strong class="far">{inMs(latest.p50)}</strong>
      <Badge {...resultOf(latest)} />
    </>
  );
  return (
    <Card title={metric} beside={beside}>
      <Chart label={`${metric} over time`} points={points} />
      <details>
        <summary class="soft small">{counted(points.length, "run")}, as a table</summary>
        <Table
          label={metric}
          items={points.toReversed()}
          keyOf={({ run }) => run.id}
          columns={columns}
        />
      </details>
    </Card>
  );
}
