import type { Event } from "@schemas/events";
import { api } from "../api/client";
import { pause } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { Terminal } from "../parts/terminal";
import { useFeed } from "../state/feed";
import { adjust } from "../state/route";

interface Attempt {
  /** The event that began it. */
  sequence: number;
  task: string;
  visit: number;
  attempt: number;
}

const mostListed = 500;
const mostKept = 500_000;

async function* follow(
  run: string,
  { task, visit, attempt }: Omit<Attempt, "sequence">,
  signal: AbortSignal,
) {
  const decoder = new TextDecoder();
  const asked = { attempt: { run, task, visit, attempt }, base: visit === 0 };
  let text = "";
  for (let offset = 0n; ; ) {
    const { data, running } = await api.runs.output({ ...asked, offset }, { signal });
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

function nameOf({ task, visit, attempt }: Attempt): string {
  return `${task}, ${visit ? `visit ${visit}` : "on the base"}${attempt > 1 ? `, attempt ${attempt}` : ""}`;
}

interface Props {
  run: string;
  /** Those up to the one that is shown. */
  events: Event[];
  query: URLSearchParams;
}

/** What an attempt has printed. Unless the reader chooses one, it moves on to each that begins. */
export function Output({ run, events, query }: Props) {
  const attempts = events.flatMap(({ type, sequence }): Attempt[] =>
    type.case === "attemptStarted" ? [{ ...type.value, sequence: Number(sequence) }] : [],
  );
  const task = query.get("task");
  const chosen = task
    ? attempts.findLast((each) => each.task === task || each.task.startsWith(`${task}[`))
    : attempts.find((each) => String(each.sequence) === query.get("attempt"));
  const shown = task ? chosen : (chosen ?? attempts.at(-1));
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
