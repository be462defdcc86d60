import "./scrubber.css";

import { Icon } from "../parts/icon";
import { Prose } from "../parts/text";
import { useKeys } from "../state/keys";
import { figure, moment } from "../text/format";
import type { Line } from "./lines";

interface Props {
  lines: Line[];
  /** Those of `lines` that the timeline shows. */
  shown: Line[];
  at: number;
  last: number;
  goTo: (sequence: number) => void;
}

const mostTicks = 200;

/** Replays a run: the slider goes by single events, and the buttons by the timeline's lines. */
export function Scrubber({ lines, shown, at, last, goTo }: Props) {
  const back = () => goTo(shown.findLast((line) => line.sequence < at)?.sequence ?? 1);
  const forward = () => goTo(shown.find((line) => line.sequence > at)?.sequence ?? last);
  useKeys({ "[": back, "]": forward, ".": () => goTo(last) });

  const current = lines[at - 1];
  const line = at === last ? shown.at(-1) : current;
  const ticks = shown.filter(({ tone }) => tone !== "quiet").slice(-mostTicks);
  const share = (sequence: number) => `${(100 * (sequence - 1)) / Math.max(1, last - 1)}%`;
  return (
    <section class={`scrubber ${at < last ? "past" : ""}`} aria-label="Replay">
      <button class="plain" aria-label="One step back" onClick={back}>
        <Icon name="previous" />
      </button>
      <div class="track">
        <svg aria-hidden="true">
          <line class="rail" x1="0" x2="100%" y1="50%" y2="50%" />
          <line class="rail behind" x1="0" x2={share(at)} y1="50%" y2="50%" />
          {ticks.map(({ sequence, tone }) => (
            <circle key={sequence} class={tone} cx={share(sequence)} cy="50%" r="4.5" />
          ))}
        </svg>
        <input
          type="range"
          aria-label="Event"
          aria-valuetext={`Event ${at} of ${last}`}
          min={1}
          max={last}
          value={at}
          onInput={({ currentTarget }) => goTo(currentTarget.valueAsNumber)}
        />
      </div>
      <button class="plain" aria-label="One step forward" onClick={forward}>
        <Icon name="next" />
      </button>
      <button disabled={at === last} onClick={() => goTo(last)}>
        Now
      </button>
      <p class="one-line small">
        <strong>
          Event {figure(at)} of {figure(last)}
        </strong>
        <time class="soft">{current && moment(current.event.timeUs)}</time>
        {line && <Prose text={line.text} />}
      </p>
    </section>
  );
}
