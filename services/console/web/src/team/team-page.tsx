import type { Ceiling } from "@schemas/common";
import { Schedule_Overlap as Overlap, ScheduleFired_Stage as Stage } from "@schemas/teams";
import type { NamedWorkflow } from "@schemas/teams";
import type {
  IdentifyResponse as Identity,
  ListSchedulesResponse_Entry as Scheduled,
  SpendingResponse_Line as Line,
} from "@schemas/teams_api";
import { api } from "../api/client";
import { hasToken, useMe } from "../api/identity";
import { poll } from "../api/polling";
import { Empty, Loaded } from "../parts/loaded";
import { Card, Facts, Page } from "../parts/page";
import { Table, type Column } from "../parts/table";
import { Prose, RunLink, When } from "../parts/text";
import { useFeed } from "../state/feed";
import { because, counted, dollars, figure, word } from "../text/format";
import { SignOutButtons } from "./sign-out";

async function readTeam(signal: AbortSignal) {
  const [{ policy }, { lines }, { workflows }, { schedules }] = await Promise.all([
    api.teams.get({}, { signal }),
    api.teams.spending({}, { signal }),
    api.catalog.list({}, { signal }),
    api.schedules.list({}, { signal }),
  ]);
  return { ceiling: policy?.monthCeiling, lines, workflows, schedules };
}

export function TeamPage() {
  const me = useMe();
  const feed = useFeed((signal) => poll(signal, () => readTeam(signal)), []);
  const leave = (
    <span class="cluster far">
      <SignOutButtons />
    </span>
  );
  return (
    <Page title={`Team ${me?.team ?? ""}`} beside={leave}>
      {hasToken(me) && <OwnRights me={me} />}
      <Loaded feed={feed}>
        {({ ceiling, lines, workflows, schedules }) => (
          <>
            <Spending lines={lines} ceiling={ceiling} />
            <Card title="Workflows">
              {workflows.length > 0 ? (
                <Table
                  label="Workflows"
                  items={workflows}
                  keyOf={({ name }) => name}
                  columns={workflowColumns}
                />
              ) : (
                <Empty title="None is published" hint="Add one with `stet workflow publish`." />
              )}
            </Card>
            <Card title="Schedules">
              {schedules.length > 0 ? (
                <Table
                  label="Schedules"
                  items={schedules}
                  keyOf={({ schedule }) => schedule?.name ?? ""}
                  columns={scheduleColumns}
                />
              ) : (
                <Empty title="Nothing is scheduled" hint="Add one with `stet schedule set`." />
              )}
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function OwnRights({ me: { principal, rights, expiresUs } }: { me: Identity }) {
  const permissions = [
    rights?.views && "view",
    rights?.operates && "operate",
    rights?.approves && "approve",
    rights?.administers && "administer",
    rights?.amends && "amend",
    rights?.waives && "waive",
  ];
  return (
    <Facts
      of={[
        ["You are", principal],
        ["May", permissions.filter(Boolean).join(", ")],
        ["Only as", rights?.roles.join(", ")],
        ["Token expires", <When us={expiresUs} />],
      ]}
    />
  );
}

function Spending({ lines, ceiling }: { lines: Line[]; ceiling: Ceiling | undefined }) {
  const usdOf = ({ spent }: Line) => spent?.usd ?? 0;
  const tokensOf = ({ spent }: Line) => Number(spent?.tokens ?? 0);
  const sum = (of: (line: Line) => number) => lines.reduce((all, line) => all + of(line), 0);
  const [usd, tokens] = [sum(usdOf), sum(tokensOf)];
  const share = (line: Line) => (usd ? usdOf(line) / usd : tokensOf(line) / (tokens || 1));
  const columns: Column<Line>[] = [
    { name: "Workflow", cell: (line) => <strong>{line.workflow}</strong> },
    { name: "Model", cell: (line) => <div class="one-line">{line.model}</div>, is: ["fills"] },
    {
      name: "Share",
      cell: (line) => <progress aria-label="Share" value={share(line)} />,
      is: ["wide", "minor"],
    },
    { name: "Attempts", cell: (line) => figure(line.attempts), is: ["number", "minor"] },
    { name: "Tokens", cell: (line) => figure(line.spent?.tokens ?? 0n), is: ["number"] },
    { name: "Cost", cell: (line) => !!usdOf(line) && dollars(usdOf(line)), is: ["number"] },
  ];
  const most = [
    ceiling?.usd !== undefined && dollars(ceiling.usd),
    ceiling?.tokens !== undefined && counted(ceiling.tokens, "token"),
  ].filter(Boolean);
  const total = (
    <span class="far">
      {[usd && dollars(usd), tokens && counted(tokens, "token")].filter(Boolean).join(" for ")}
      {most.length > 0 && <span class="soft"> (ceiling {most.join(" or ")})</span>}
    </span>
  );
  return (
    <Card title="Spend this month" beside={total}>
      {lines.length > 0 ? (
        <Table
          label="Spend this month"
          items={lines.toSorted((one, other) => share(other) - share(one))}
          keyOf={({ workflow, model }) => `${workflow} ${model}`}
          columns={columns}
        />
      ) : (
        <Empty title="Nothing is spent" hint="The month begins at midnight, UTC." />
      )}
    </Card>
  );
}

const workflowColumns: Column<NamedWorkflow>[] = [
  { name: "Workflow", cell: ({ name }) => <strong>{name}</strong>, is: ["wide"] },
  { name: "Version", cell: ({ version }) => version, is: ["number"] },
  { name: "By", cell: ({ publishedBy }) => publishedBy, is: ["minor"] },
  { name: "Published", cell: ({ publishedUs }) => <When us={publishedUs} />, is: ["number"] },
];

function LastFiring({ latest, run }: Scheduled) {
  if (latest?.stage !== Stage.SKIPPED) return <RunLink id={run} />;
  return (
    <span class="toned wary" title={latest.reason}>
      Skipped <When us={latest.dueUs} />
      <Prose text={because(latest.reason)} />
    </span>
  );
}

const scheduleColumns: Column<Scheduled>[] = [
  { name: "Schedule", cell: ({ schedule }) => <strong>{schedule?.name}</strong> },
  { name: "Workflow", cell: ({ schedule }) => schedule?.workflow, is: ["minor"] },
  {
    name: "When",
    cell: ({ schedule }) =>
      schedule && (
        <>
          <code>{schedule.cron}</code> <span class="soft">{schedule.zone || "UTC"}</span>
        </>
      ),
    is: ["minor"],
  },
  {
    name: "Overlap",
    cell: ({ schedule }) => word(Overlap, schedule?.overlap ?? 0) || "skip",
    is: ["minor"],
  },
  { name: "Last", cell: (entry) => <LastFiring {...entry} />, is: ["wide"] },
  { name: "Next", cell: ({ nextUs }) => <When us={nextUs} />, is: ["number"] },
];
