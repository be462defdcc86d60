import type { Event } from "@schemas/events";
import { Empty } from "../parts/loaded";
import { Card } from "../parts/page";
import { Table, type Column } from "../parts/table";
import { counted, dollars, figure } from "../text/format";

interface Row {
  task: string;
  model: string;
  usd: number;
  tokens: bigint;
  input: bigint;
  cached: bigint;
  output: bigint;
}

function rowsOf(events: Event[]): Row[] {
  const rows = new Map<string, Row>();
  for (const { type } of events) {
    if (type.case !== "spent") continue;
    const { spend, usage } = type.value;
    // The elements of a fan count as one task.
    const task = type.value.task.replace(/\[\d+\]$/, "") || "Child runs";
    const model = usage?.model ?? "";
    const key = `${task} ${model}`;
    const row = rows.get(key) ?? {
      task,
      model,
      usd: 0,
      tokens: 0n,
      input: 0n,
      cached: 0n,
      output: 0n,
    };
    row.usd += spend?.usd ?? 0;
    row.tokens += spend?.tokens ?? 0n;
    row.input += usage?.inputTokens ?? 0n;
    row.cached += usage?.cachedInputTokens ?? 0n;
    row.output += usage?.outputTokens ?? 0n;
    rows.set(key, row);
  }
  return [...rows.values()].sort((one, other) => other.usd - one.usd);
}

export function Spend({ events }: { events: Event[] }) {
  const rows = rowsOf(events);
  const usd = rows.reduce((sum, row) => sum + row.usd, 0);
  const tokens = rows.reduce((sum, row) => sum + row.tokens, 0n);
  const share = (row: Row) => (usd ? row.usd / usd : Number(row.tokens) / (Number(tokens) || 1));
  const columns: Column<Row>[] = [
    { name: "Task", cell: (row) => <strong>{row.task}</strong> },
    { name: "Model", cell: (row) => row.model, is: ["minor"] },
    {
      name: "Share",
      cell: (row) => <progress aria-label="Share" value={share(row)} />,
      is: ["wide"],
    },
    { name: "Input", cell: (row) => !!row.input && figure(row.input), is: ["number", "minor"] },
    {
      name: "Of it cached",
      cell: (row) => !!row.cached && figure(row.cached),
      is: ["number", "minor"],
    },
    { name: "Output", cell: (row) => !!row.output && figure(row.output), is: ["number", "minor"] },
    { name: "Tokens", cell: (row) => figure(row.tokens), is: ["number"] },
    { name: "Cost", cell: (row) => !!row.usd && dollars(row.usd), is: ["number"] },
  ];
  const total = [usd && dollars(usd), tokens && counted(tokens, "token")].filter(Boolean);
  return (
    <Card title="Spend" beside={<span class="far">{total.join(" for ")}</span>}>
      {rows.length > 0 ? (
        <Table
          label="Spend"
          items={rows}
          keyOf={(row) => `${row.task} ${row.model}`}
          columns={columns}
        />
      ) : (
        <Empty title="Nothing is spent" hint="A model's use is counted when its attempt ends." />
      )}
    </Card>
  );
}
