// Reads the facts of evidence, whose forms docs/reports.md gives.

import { counted, figure } from "../text/format";

/** The fields of a JSON object; anything else has none. */
export function fieldsOf(value: unknown): Map<string, unknown> {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return new Map(isObject ? Object.entries(value) : []);
}

export function numberIn(value: unknown, name: string): number | undefined {
  const field = fieldsOf(value).get(name);
  return typeof field === "number" ? field : undefined;
}

export function metricsIn(facts: unknown): Map<string, unknown> {
  return fieldsOf(fieldsOf(facts).get("metrics"));
}

function show(value: unknown): string {
  if (typeof value === "number") return figure(value);
  const text = JSON.stringify(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

export function listFacts(facts: unknown): [name: string, shown: string][] {
  if (Array.isArray(facts)) return [["From", counted(facts.length, "report")]];
  const plain = [...fieldsOf(facts)]
    .filter(([name]) => !["metrics", "failures", "results"].includes(name))
    .map(([name, value]): [string, string] => [name, show(value)]);
  const metrics = [...metricsIn(facts)].map(([name, metric]): [string, string] => {
    const of = (fact: string) => figure(numberIn(metric, fact) ?? NaN);
    return [name, `p50 ${of("p50")} ms, p95 ${of("p95")} ms, of ${of("count")}`];
  });
  return [...plain, ...metrics];
}
