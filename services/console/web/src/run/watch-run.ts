import type { Run } from "@schemas/api";
import type { Event } from "@schemas/events";
import { api } from "../api/client";
import { longPollMs, pause } from "../api/polling";
import { lineOf, type Line } from "./lines";

/** The run as it is now, and again whenever it may have changed. */
export async function* watchRun(id: string, signal: AbortSignal): AsyncIterable<Run> {
  let { run } = await api.runs.get({ run: id }, { signal });
  while (run) {
    yield run;
    // An ended run answers at once, though it may yet be pinned or erased.
    await pause(run.outcome ? 10_000 : 150, signal);
    // What a task last printed, and whether it has a worker, change with no event.
    const waitMs = run.tasks.some((task) => !task.finishedUs) ? 1000 : longPollMs;
    ({ run } = await api.runs.watch({ run: id, after: run.sequence, waitMs }, { signal }));
  }
}

export interface History {
  run: Run;
  /** Event N is at N - 1. While a long log is being read, the last are still missing. */
  events: Event[];
  /** A line for each of `events`, at the same index. */
  lines: Line[];
}

/** Appends to `known`, so that a later call need not read again what this one has. */
export async function* watchHistory(
  id: string,
  known: Line[],
  signal: AbortSignal,
): AsyncIterable<History> {
  let read: Omit<History, "run"> = { events: [], lines: [] };
  for await (const run of watchRun(id, signal)) {
    do {
      if (known.length < run.sequence) {
        const { entries } = await api.runs.log(
          { run: id, after: BigInt(known.length), revealed: true, withNarration: true },
          { signal },
        );
        if (entries.length === 0) break;
        for (const entry of entries)
          if (entry.event?.sequence === BigInt(known.length + 1))
            known.push(lineOf(entry.event, entry));
      }
      const count = Math.min(known.length, Number(run.sequence));
      if (count !== read.events.length) {
        const lines = known.slice(0, count);
        read = { events: lines.map(({ event }) => event), lines };
      }
      yield { run, ...read };
    } while (known.length < run.sequence);
  }
}
