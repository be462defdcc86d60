import type { Run } from "@schemas/api";
import { Outcome } from "@schemas/common";
import { api } from "../api/client";
import { scan, type Listing } from "../api/pages";
import { pause, restAfter } from "../api/polling";
import { valueOf } from "../text/format";

export interface RunFilter {
  search: string;
  /** `open`, an outcome's name, or empty for all. */
  show: string;
  /** Only those that started within so many hours; zero for all. */
  hours: number;
  /** Only this run's children. */
  parent: string;
}

export interface FoundRuns extends Listing<Run> {
  /** The server is still looking among older runs. */
  searching: boolean;
}

function scanRuns({ search, show, hours, parent }: RunFilter, most: number, signal: AbortSignal) {
  const filter = {
    search,
    parent,
    open: show === "open",
    outcome: valueOf(Outcome, show),
    sinceUs: hours ? BigInt(Math.round(Date.now() - hours * 3_600_000)) * 1000n : 0n,
    // A fleet's children would bury everything else, so they come only when they are looked for.
    withoutChildren: !search && !parent,
  };
  return scan(most, async (page) => {
    // If the first page fell short, matches are rare, and larger pages save calls.
    const pageSize = page.length > 0 ? 1000 : most;
    const { runs, nextPage } = await api.runs.list({ ...filter, page, pageSize }, { signal });
    return [runs, nextPage];
  });
}

/** The newest runs that match, first as they are found, and from then on kept up to date. */
export async function* findRuns(
  filter: RunFilter,
  most: number,
  signal: AbortSignal,
): AsyncIterable<FoundRuns> {
  // The user may still be typing.
  if (filter.search) await pause(120, signal);
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const began = performance.now();
    for await (const found of scanRuns(filter, most, signal)) {
      const searching = found.more && found.items.length < most;
      if (isFirst || !searching) yield { ...found, searching };
    }
    await restAfter(began, signal);
  }
}
