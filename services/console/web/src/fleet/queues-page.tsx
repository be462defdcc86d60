import type { QueuesResponse_Queue as Backlog, Worker } from "@schemas/api";
import { api } from "../api/client";
import { poll } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Card, Page } from "../parts/page";
import { isSought, Search } from "../parts/search";
import { Table, type Column } from "../parts/table";
import { RunLink, When } from "../parts/text";
import { useFeed } from "../state/feed";
import { figure } from "../text/format";
import type { Status } from "../text/tones";

interface Queue {
  name: string;
  backlog: Backlog | undefined;
  workers: number;
}

// Where the server stops counting.
const mostCounted = 10_000n;

async function readQueues(signal: AbortSignal): Promise<{ queues: Queue[]; workers: Worker[] }> {
  const [{ queues: backlogs }, { workers }] = await Promise.all([
    api.tasks.queues({}, { signal }),
    api.tasks.workers({}, { signal }),
  ]);
  const names = new Set([...backlogs.map(({ name }) => name), ...workers.flatMap((w) => w.queues)]);
  const queues = [...names].map((name) => ({
    name,
    backlog: backlogs.find((backlog) => backlog.name === name),
    workers: workers.filter((worker) => worker.queues.includes(name)).length,
  }));
  return { queues, workers };
}

function queueStatus({ backlog, workers }: Queue): Status {
  if (!backlog) return { label: "clear", tone: "good" };
  return workers ? { label: "served", tone: "busy" } : { label: "no worker", tone: "wary" };
}

function waiting({ backlog }: Queue): string {
  const count = backlog?.waiting ?? 0n;
  return figure(count) + (count >= mostCounted ? "+" : "");
}

const queueColumns: Column<Queue>[] = [
  { name: "Queue", cell: (queue) => <strong>{queue.name}</strong>, is: ["wide"] },
  { name: "Status", cell: (queue) => <Badge {...queueStatus(queue)} /> },
  { name: "Waiting", cell: waiting, is: ["number"] },
  {
    name: "Oldest",
    cell: (queue) => <When us={queue.backlog?.oldestUs ?? 0n} />,
    is: ["number", "minor"],
  },
  { name: "Workers", cell: (queue) => queue.workers, is: ["number", "minor"] },
];

const workerColumns: Column<Worker>[] = [
  { name: "Worker", cell: (worker) => <div class="one-line">{worker.id}</div>, is: ["fills"] },
  { name: "Serves", cell: ({ run, queues }) => (run ? <RunLink id={run} /> : queues.join(", ")) },
  { name: "Offers", cell: (worker) => worker.offers.join(", "), is: ["minor"] },
  {
    name: "Labels",
    cell: (worker) => worker.labels.map(({ name, value }) => `${name}=${value}`).join(", "),
    is: ["wide", "minor"],
  },
];

export function QueuesPage({ query }: { query: URLSearchParams }) {
  const feed = useFeed((signal) => poll(signal, () => readQueues(signal)), []);
  return (
    <Page title="Queues" beside={<Search label="Search queues and workers" query={query} />}>
      <Loaded feed={feed}>
        {({ queues, workers }) => (
          <>
            {queues.length > 0 ? (
              <Table
                label="Queues"
                items={queues.filter((queue) => isSought(query, queue.name))}
                keyOf={(queue) => queue.name}
                columns={queueColumns}
              />
            ) : (
              <Empty title="No task is waiting" hint="A run with its own worker joins no queue." />
            )}
            <Card title="Workers">
              {workers.length > 0 ? (
                <Table
                  label="Workers"
                  items={workers.filter((each) =>
                    isSought(query, each.id, each.run, ...each.queues),
                  )}
                  keyOf={(worker) => worker.id}
                  columns={workerColumns}
                />
              ) : (
                <Empty title="No worker is about" hint="Start one with `stet worker`." />
              )}
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
