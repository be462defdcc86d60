// Gathers what the runs of a contract have measured.

import type { Run } from "@schemas/api";
import { Outcome, type Evidence } from "@schemas/common";
import { api } from "../api/client";
import { payloadJson } from "../api/content";
import { gather } from "../api/pages";
import { fieldsOf, metricsIn, numberIn } from "../proof/facts";
import { describe } from "../run/workflow";

export interface Point {
  run: Run;
  p50: number;
  p95: number;
  /** The median of the baseline that it was held against, and how it stood to that. */
  baseline: number | undefined;
  result: string;
}

export interface Series {
  evidence: string;
  metric: string;
  /** Times from different kinds of machine do not belong on one line. */
  cohort: string;
  points: Point[];
}

const measuringFormats = ["events", "hyperfine", "google-benchmark"];
const mostSearched = 1000;
const mostPlotted = 60;

function listRuns(most: number, contract: string, signal: AbortSignal) {
  return gather<Run>(most, async (page) => {
    const { runs, nextPage } = await api.runs.list({ contract, page, pageSize: most }, { signal });
    return [runs, nextPage];
  });
}

/** The latest ended run of each recent contract that has metrics. */
export async function findContracts(signal: AbortSignal): Promise<Run[]> {
  const latest = new Map<string, Run>();
  for (const run of (await listRuns(mostSearched, "", signal)).items) {
    if (run.contract && run.outcome && !latest.has(run.contract)) latest.set(run.contract, run);
  }
  const found: Run[] = [];
  for (const run of latest.values()) {
    const { evidence } = await describe(run.definition, signal);
    if (evidence.some(({ format }) => measuringFormats.includes(format))) found.push(run);
  }
  return found;
}

async function measure(run: Run, made: Evidence, signal: AbortSignal): Promise<Series[]> {
  if (made.findings.length > 0 || made.subject !== run.subject) return [];
  const compared = metricsIn(await payloadJson(made.comparison?.facts, signal));
  const cohort = made.cohort.map(({ name, value }) => `${name}=${value}`).join(", ");
  return [...metricsIn(await payloadJson(made.facts, signal))].map(([metric, facts]) => {
    const result = fieldsOf(compared.get(metric)).get("result");
    const point = {
      run,
      p50: numberIn(facts, "p50") ?? 0,
      p95: numberIn(facts, "p95") ?? 0,
      baseline: numberIn(compared.get(metric), "before"),
      result: typeof result === "string" ? result : "",
    };
    return { evidence: made.name, metric, cohort, points: [point] };
  });
}

/** A cache by run and sequence, since a run with no further event has measured nothing new. */
export type Measured = Map<string, Series[]>;

/** Oldest first, of evidence that is healthy and about a run's last subject. */
export async function readSeries(contract: string, known: Measured, signal: AbortSignal) {
  const read = async ({ id, sequence }: Run) => {
    const key = `${id} ${sequence}`;
    if (!known.has(key)) {
      const { run } = await api.runs.get({ run: id }, { signal });
      const all = run?.evidence.map((made) => measure(run, made, signal)) ?? [];
      known.set(key, (await Promise.all(all)).flat());
    }
    return known.get(key) ?? [];
  };
  const { items } = await listRuns(mostPlotted, contract, signal);
  const ended = items.filter((run) => run.outcome !== Outcome.UNSPECIFIED).reverse();

  const series = new Map<string, Series>();
  for (const one of (await Promise.all(ended.map(read))).flat()) {
    const key = JSON.stringify([one.evidence, one.metric, one.cohort]);
    series.set(key, { ...one, points: [...(series.get(key)?.points ?? []), ...one.points] });
  }
  return [...series.values()];
}
