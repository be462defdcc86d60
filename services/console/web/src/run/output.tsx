import type { Pairing } from "@schemas/common";
import type { Event } from "@schemas/events";
import { api } from "../api/client";
import { pause } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { Terminal } from "../parts/terminal";
import { treeOf } from "../proof/pairings";
import { useFeed } from "../state/feed";
import { adjust } from "../state/route";

interface Attempt {
  /** The sequence of the event that began the attempt. */
  sequence: number;
  task: string;
  visit: number;
  attempt: number;
  pairing: Pairing | undefined;
  /** The attempt is a finished pairing, and so is not its task's result. */
  isPastPairing: boolean;
}

const mostListed = 500;
const mostKept = 500_000;

async function* follow(
  run: string,
  { task, visit, attempt }: Pick<Attempt, "task" | "visit" | "attempt">,
  signal: AbortSignal,
) {
  const decoder = new TextDecoder();
  const request = { attempt: { run, task, visit, attempt }, base: visit === 0 };
  let text = "";
  for (let offset = 0n; ; ) {
    const { data, running } = await api.runs.output({ ...request, offset }, { signal });
    offset += BigInt(data.length);
    text += decoder.decode(data, { stream: true });
    const isCut = offset > mostKept && text.length >= mostKept;
    text = text.slice(-mostKept);
    yield { text, running, isCut };
    if (data.length > 0) continue;
    if (!running) return;
    await pause(400, signal);
  }
}

function nameOf({ task, visit, attempt, pairing }: Attempt): string {
  const when = visit ? `visit ${visit}` : "on the base";
  return [task, when, attempt > 1 && `attempt ${attempt}`, pairing && treeOf(pairing)]
    .filter(Boolean)
    .join(", ");
}

function attemptsOf(events: Event[]): Attempt[] {
  const attempts: Attempt[] = [];
  const pairings = new Map<string, Pairing | undefined>();
  const latest = new Map<string, Attempt>();
  for (const { type, sequence } of events) {
    if (type.case === "taskQueued") {
      pairings.set(type.value.task, type.value.pairing);
    } else if (type.case === "attemptStarted") {
      const { task, visit, attempt } = type.value;
      const pairing = pairings.get(task);
      const begun = {
        sequence: Number(sequence),
        task,
        visit,
        attempt,
        pairing,
        isPastPairing: false,
      };
      attempts.push(begun);
      latest.set(task, begun);
    } else if (type.case === "taskFinished") {
      const ended = latest.get(type.value.task);
      if (ended) ended.isPastPairing = type.value.ofPairing;
    }
  }
  return attempts;
}

interface Props {
  run: string;
  /** The run's events, up to the slider's. */
  events: Event[];
  query: URLSearchParams;
}

/** What an attempt has printed. Unless the reader chooses one, it moves on to each that begins. */
export function Output({ run, events, query }: Props) {
  const attempts = attemptsOf(events);
  const telling = attempts.filter((each) => !each.isPastPairing);
  const task = query.get("task");
  const chosen = task
    ? telling.findLast((each) => each.task === task || each.task.startsWith(`${task}[`))
    : attempts.find((each) => String(each.sequence) === query.get("attempt"));
  const shown = task ? chosen : (chosen ?? telling.at(-1));
  const listed = new Set([...(chosen ? [chosen] : []), ...attempts.slice(-mostListed)]);

  const choice = attempts.length > 0 && (
    <select
      class="far"
      aria-label="Attempt"
      value={chosen?.sequence ?? 0}
      onChange={({ currentTarget }) => adjust({ task: "", attempt: Number(currentTarget.value) })}
    >
      <option value={0}>The latest attempt</option>
      {[...listed]
        .sort((one, other) => one.sequence - other.sequence)
        .map((each) => (
          <option value={each.sequence}>{nameOf(each)}</option>
        ))}
    </select>
  );
  return (
    <Card title={shown ? nameOf(shown) : "Output"} beside={choice}>
      {shown ? (
        <Transcript key={shown.sequence} run={run} {...shown} />
      ) : (
        <Empty
          title={`No worker has begun ${task ?? "a task"}`}
          hint="What it prints appears here."
        />
      )}
    </Card>
  );
}

function Transcript({ run, task, visit, attempt }: Attempt & { run: string }) {
  const feed = useFeed(
    (signal) => follow(run, { task, visit, attempt }, signal),
    [run, task, visit, attempt],
  );
  return (
    <Loaded feed={feed}>
      {({ text, running, isCut }) => (
        <>
          {isCut && (
            <p class="soft small">
              This is the end of it. <code>stet output</code> prints it all.
            </p>
          )}
          {text ? (
            <Terminal label="Output" text={text} />
          ) : (
            <Empty title={running ? "It has printed nothing yet" : "It printed nothing"} />
          )}
          {running && (
            <p>
              <Badge label="live" tone="busy" />
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
