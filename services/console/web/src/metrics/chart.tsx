import "./chart.css";

import { href } from "../state/route";
import { useWidth } from "../state/width";
import { figure, milliseconds } from "../text/format";
import type { Status, Tone } from "../text/tones";
import type { Point } from "./series";

const height = 230;
const margin = { top: 12, right: 8, bottom: 26, left: 60 };
const tones: Record<string, Tone> = { better: "good", worse: "bad", unchanged: "busy" };
const when = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export function resultOf({ result, baseline }: Point): Status {
  const label = result || (baseline === undefined ? "no baseline" : "cannot tell");
  return { label, tone: tones[result] ?? "quiet" };
}

/** The axis has round values and starts at zero, so that a small change looks small. */
function ticksUpTo(most: number): number[] {
  const rough = (most || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((each) => each * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, index) => index * step);
}

/** Each run gets the same room, in the order in which they started. */
export function Chart({ label, points }: { label: string; points: Point[] }) {
  const [ref, width] = useWidth();
  const ticks = ticksUpTo(Math.max(...points.flatMap(({ p95, baseline }) => [p95, baseline ?? 0])));
  const slot = Math.max(0, width - margin.left - margin.right) / points.length;
  const x = (index: number) => margin.left + slot * (index + 0.5);
  const floor = height - margin.bottom;
  const y = (value: number) => floor - ((floor - margin.top) * value) / (ticks.at(-1) ?? 1);

  const baseline = points.map(({ baseline }, index) => {
    if (baseline === undefined) return "";
    const joins = points[index - 1]?.baseline !== undefined;
    return `${joins ? "L" : "M"}${x(index - 0.5)} ${y(baseline)}h${slot}`;
  });
  const medians = points.map(({ p50 }, index) => `${x(index)},${y(p50)}`);
  const datedEvery = Math.ceil(130 / (slot || 1));
  return (
    <div ref={ref} class="chart">
      <svg role="group" aria-label={label} width={width} height={height}>
        {ticks.map((tick) => (
          <>
            <line
              class="grid"
              x1={margin.left}
              x2={width - margin.right}
              y1={y(tick)}
              y2={y(tick)}
            />
            <text x={margin.left - 8} y={y(tick) + 4} text-anchor="end">
              {figure(tick)} ms
            </text>
          </>
        ))}
        <path class="baseline" d={baseline.join("")} />
        <polyline class="medians" points={medians.join(" ")} />
        {points.map((point, index) => {
          const { run, p50, p95 } = point;
          const { label, tone } = resultOf(point);
          return (
            <>
              <a class={tone} href={href(["runs", run.id])}>
                <title>{`${run.id}: ${figure(p50)} ms, ${label}`}</title>
                <rect x={x(index - 0.5)} y={margin.top} width={slot} height={floor - margin.top} />
                <path class="tail" d={`M${x(index)} ${y(p50)}V${y(p95)}m-3 0h6`} />
                <circle cx={x(index)} cy={y(p50)} r={slot < 12 ? 3 : 5} />
              </a>
              {index % datedEvery === 0 && x(index) < width - 50 && (
                <text x={x(index)} y={height - 6} text-anchor="middle">
                  {when.format(milliseconds(run.startedUs))}
                </text>
              )}
            </>
          );
        })}
      </svg>
      <p class="legend cluster soft small">
        <span class="good">better</span>
        <span class="busy">unchanged</span>
        <span class="bad">worse</span>
        <span class="quiet">no result</span>
        <span class="dashes">baseline</span>
        Each dot is a median, and its whisker reaches p95.
      </p>
    </div>
  );
}
