import type { Run } from "@schemas/api";
import { useState } from "preact/hooks";
import { inlineText } from "../api/content";
import { Badge } from "../parts/badge";
import { Empty, Loaded, Loading } from "../parts/loaded";
import { Page } from "../parts/page";
import { Search } from "../parts/search";
import { RowLink, Table, type Column } from "../parts/table";
import { Tabs } from "../parts/tabs";
import { When } from "../parts/text";
import { useFeed } from "../state/feed";
import { adjust, href } from "../state/route";
import { between, cost, sentence } from "../text/format";
import { ends, runStatus, verdictStatus } from "../text/tones";
import { findRuns } from "./find-runs";

const pageSize = 50;
const kinds = ["", "open", ...ends];
const periods = {
  "Any time": 0,
  "Last hour": 1,
  "Last day": 24,
  "Last week": 168,
  "Last month": 720,
};

const columns: Column<Run>[] = [
  {
    name: "Run",
    cell: (run) => <RowLink to={href(["runs", run.id])}>{run.id}</RowLink>,
    is: ["fills"],
  },
  { name: "Status", cell: (run) => <Badge {...runStatus(run)} /> },
  { name: "Workflow", cell: (run) => run.workflow, is: ["minor"] },
  {
    name: "Request",
    cell: (run) => <span class="soft">{inlineText(run.request)?.split("\n", 1)}</span>,
    is: ["wide", "minor"],
  },
  { name: "State", cell: (run) => !run.outcome && run.state, is: ["minor"] },
  { name: "Verdict", cell: (run) => <LatestVerdict run={run} />, is: ["minor"] },
  { name: "Spent", cell: (run) => cost(run.spent), is: ["number", "minor"] },
  {
    name: "Took",
    cell: (run) => !!run.endedUs && between(run.startedUs, run.endedUs),
    is: ["number", "minor"],
  },
  { name: "Started", cell: (run) => <When us={run.startedUs} />, is: ["number"] },
];

function LatestVerdict({ run: { judgment, subject } }: { run: Run }) {
  if (judgment?.subject !== subject) return null;
  const { label, tone } = verdictStatus(judgment.verdict);
  return <span class={`toned ${tone}`}>{label}</span>;
}

export function RunsPage({ query }: { query: URLSearchParams }) {
  const search = (query.get("q") ?? "").trim();
  const show = query.get("show") ?? "";
  const hours = Object.values(periods).find((each) => String(each) === query.get("hours")) ?? 0;
  const parent = query.get("parent") ?? "";
  const [most, setMost] = useState(pageSize);
  const feed = useFeed(
    (signal) => findRuns({ search, show, hours, parent }, most, signal),
    [search, show, hours, parent, most],
  );

  const tabs = kinds.map((kind) => ({
    name: sentence(kind || "all"),
    to: href(["runs"], { q: search, show: kind, hours, parent }),
    isCurrent: kind === show,
  }));
  const filters = (
    <>
      <Search label="Search runs" query={query} />
      <select
        aria-label="Started"
        value={hours}
        onChange={(event) => adjust({ hours: Number(event.currentTarget.value) })}
      >
        {Object.entries(periods).map(([name, value]) => (
          <option value={value}>{name}</option>
        ))}
      </select>
    </>
  );
  const nothing =
    search || show || hours || parent ? (
      <Empty title="No run matches" hint="A search looks at ids, workflows and requests." />
    ) : (
      <Empty title="No runs yet" hint="Start one with `stet run FILE`, and it will appear here." />
    );

  return (
    <Page title={parent ? `Children of ${parent}` : "Runs"} beside={filters}>
      <Tabs label="Status" tabs={tabs} />
      <Loaded feed={feed}>
        {({ items, more, searching }) => (
          <>
            {items.length > 0 && (
              <div class="stack" aria-busy={feed.stale}>
                <Table label="Runs" items={items} keyOf={(run) => run.id} columns={columns} />
              </div>
            )}
            {searching ? (
              <Loading label="Looking among older runs…" />
            ) : more ? (
              <button onClick={() => setMost(most + 2 * pageSize)}>Show more</button>
            ) : (
              items.length === 0 && nothing
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
