import "./timeline.css";

import { toJsonString } from "@bufbuild/protobuf";
import type { Run } from "@schemas/api";
import { TaskStatus } from "@schemas/common";
import { EventSchema } from "@schemas/events";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Badge } from "../parts/badge";
import { Card } from "../parts/page";
import { Prose } from "../parts/text";
import { adjust } from "../state/route";
import { plainOutput } from "../text/controls";
import { between, counted, moment } from "../text/format";
import type { Line } from "./lines";
import type { History } from "./watch-run";

interface Props {
  history: History;
  /** The notable lines of the history, or with `showsEvery` all of them. */
  shown: Line[];
  showsEvery: boolean;
  at: number;
  goTo: (sequence: number) => void;
  outputOf: (task: string) => string;
}

// A history has no limit, so only so many lines are drawn, around the current one.
const mostLines = 200;
const mostRunning = 8;

export function Timeline({ history, shown, showsEvery, at, goTo, outputOf }: Props) {
  const current = shown.findLastIndex((line) => line.sequence <= at);
  const first = Math.max(0, Math.min(current - mostLines / 2, shown.length - mostLines));
  const [before, after] = [shown[first - 1], shown[first + mostLines]];

  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    // Not `scrollIntoView`, which would move the page too.
    const box = list.current;
    const row = box?.querySelector("[aria-current=step]")?.closest("li");
    if (!box || !row) return;
    const least = row.offsetTop + row.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(row.offsetTop, Math.max(least, box.scrollTop));
  }, [current, showsEvery]);

  const toggle = (
    <label class="cluster far soft small">
      <input
        type="checkbox"
        checked={showsEvery}
        onChange={() => adjust({ every: showsEvery ? 0 : 1 })}
      />
      Every event
    </label>
  );
  return (
    <Card title="Timeline" beside={toggle}>
      {before && (
        <button onClick={() => goTo(before.sequence)}>{counted(first, "earlier line")}</button>
      )}
      <ol ref={list} class="timeline">
        {shown.slice(first, first + mostLines).map(({ sequence, event, text, tone }, index) => (
          <li key={sequence} class={`${tone} ${sequence > at ? "later" : ""}`}>
            <button
              data-row
              aria-current={first + index === current && "step"}
              onClick={() => goTo(sequence)}
            >
              <Prose text={text} />
              <time class="soft small" title={moment(event.timeUs)}>
                {event.inheritedFrom
                  ? `in ${event.inheritedFrom}`
                  : between(history.run.startedUs, event.timeUs)}
              </time>
            </button>
          </li>
        ))}
      </ol>
      {after && (
        <button onClick={() => goTo(after.sequence)}>
          {counted(shown.length - first - mostLines, "later line")}
        </button>
      )}
      {at >= history.run.sequence && <Running run={history.run} outputOf={outputOf} />}
      <Recorded line={history.lines[at - 1]} />
    </Card>
  );
}

/** What is going on now, each with the last line that it has printed. */
function Running({ run, outputOf }: { run: Run; outputOf: Props["outputOf"] }) {
  const running = run.tasks.filter((task) => task.status === TaskStatus.RUNNING);
  return (
    <>
      {running.slice(0, mostRunning).map(({ name, lastLine }) => (
        <p key={name} class="one-line small">
          <a href={outputOf(name)}>
            <Badge label={name} tone="busy" />
          </a>{" "}
          <code class="soft">{plainOutput(lastLine) || "running"}</code>
        </p>
      ))}
    </>
  );
}

function Recorded({ line }: { line: Line | undefined }) {
  const [isOpen, setIsOpen] = useState(false);
  if (!line) return null;
  const { event, hash } = line;
  return (
    <details class="small" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary class="soft">Event {event.sequence.toString()} as it is recorded</summary>
      {isOpen && (
        <pre>
          hash {hash}
          {"\n"}
          {toJsonString(EventSchema, event, { prettySpaces: 2 })}
        </pre>
      )}
    </details>
  );
}
