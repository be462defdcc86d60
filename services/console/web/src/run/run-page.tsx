import "./run-page.css";

import type { Run } from "@schemas/api";
import { useMemo, useRef } from "preact/hooks";
import { api } from "../api/client";
import { Badge } from "../parts/badge";
import { Failure, Loaded } from "../parts/loaded";
import { Card, Page } from "../parts/page";
import { Tabs } from "../parts/tabs";
import { Verbatim } from "../parts/text";
import { Claims } from "../proof/claims";
import { EvidenceCard } from "../proof/evidence";
import { useFeed, type Feed } from "../state/feed";
import { adjust, href } from "../state/route";
import { sentence } from "../text/format";
import { runStatus } from "../text/tones";
import { Changes } from "./changes";
import type { Line } from "./lines";
import { MachineCard } from "./machine";
import { Output } from "./output";
import { RunActions } from "./run-actions";
import { Scrubber } from "./scrubber";
import { Spend } from "./spend";
import { About, StatusCallouts } from "./summary";
import { TaskGraph } from "./task-graph";
import { Timeline } from "./timeline";
import { watchHistory, type History } from "./watch-run";
import { useWorkflow } from "./workflow";

interface Props {
  id: string;
  tab: string | undefined;
  query: URLSearchParams;
}

const views = ["overview", "changes", "output", "spend"];

export function RunPage({ id, tab = "", query }: Props) {
  const known = useRef<Line[]>([]);
  const feed = useFeed((signal) => watchHistory(id, known.current, signal), [id]);
  const run = feed.value?.run;
  const beside = run && (
    <>
      <Badge {...runStatus(run)} />
      <span class="cluster far">
        <RunActions run={run} />
      </span>
    </>
  );
  return (
    <Page title={id} beside={beside}>
      <Loaded feed={feed}>
        {(history) => (
          <Replayed history={history} view={views.includes(tab) ? tab : "overview"} query={query} />
        )}
      </Loaded>
    </Page>
  );
}

/** The run as it stood after an event, or nothing for zero. */
function useReplay(run: string, to: number): Feed<Run | undefined> {
  return useFeed(
    async (signal) =>
      to ? (await api.history.replay({ run, to: BigInt(to) }, { signal })).run : undefined,
    [run, to],
  );
}

/** What is above the slider is the present, and all below it is as of the slider's event. */
function Replayed(props: { history: History; view: string; query: URLSearchParams }) {
  const { history, view, query } = props;
  const { run: now, events, lines } = history;
  const last = Number(now.sequence);
  const wanted = Number(query.get("at"));
  const past = Number.isInteger(wanted) && wanted > 0 && wanted < last ? wanted : 0;
  const at = past || last;
  const goTo = (sequence: number) => adjust({ at: sequence < last ? sequence : 0 });

  const replay = useReplay(now.id, past);
  const run = past ? (replay.value ?? now) : now;
  const workflow = useWorkflow(run.definition);
  const every = query.get("every") ?? "";
  const shown = useMemo(() => lines.filter((line) => every || line.isNotable), [lines, every]);
  const soFar = useMemo(() => events.slice(0, at), [events, at]);

  const linkTo = (name: string, task?: string) =>
    href(["runs", now.id, name], { at: past, every, task });
  const outputOf = (task: string) => linkTo("output", task);
  const tabs = views.map((name) => ({
    name: sentence(name),
    to: linkTo(name),
    isCurrent: name === view,
  }));
  return (
    <>
      <About run={now} hasChildren={events.some(({ type }) => type.case === "childStarted")} />
      <StatusCallouts run={now} />
      <Scrubber lines={lines} shown={shown} at={at} last={last} goTo={goTo} />
      <Tabs label="Views" tabs={tabs} />
      {!!past && replay.error && <Failure feed={replay} />}
      <div class="stack" aria-busy={!!past && replay.stale}>
        {view === "changes" && <Changes run={run} events={soFar} query={query} />}
        {view === "output" && <Output run={run.id} events={soFar} query={query} />}
        {view === "spend" && <Spend events={soFar} />}
        {view === "overview" && (
          <Loaded feed={workflow}>
            {(flow) => (
              <>
                <MachineCard flow={flow} events={events} at={at} />
                <div class="columns">
                  <div class="stack">
                    <Claims
                      title="Claims"
                      flow={flow}
                      run={run}
                      judgment={run.judgment}
                      isPresent={!past}
                    />
                    <EvidenceCard flow={flow} run={run} />
                    <TaskGraph flow={flow} run={run} events={events} outputOf={outputOf} />
                    {run.output?.form.case && (
                      <Card title="Result">
                        <Verbatim payload={run.output} />
                      </Card>
                    )}
                  </div>
                  <Timeline
                    history={history}
                    shown={shown}
                    showsEvery={!!every}
                    at={at}
                    goTo={goTo}
                    outputOf={outputOf}
                  />
                </div>
              </>
            )}
          </Loaded>
        )}
      </div>
    </>
  );
}
