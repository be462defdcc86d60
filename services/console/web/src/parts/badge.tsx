import "./badge.css";

import type { Status, Tone } from "../text/tones";
import { Icon } from "./icon";

export function Badge({ label, tone }: Status) {
  return <span class={`badge ${tone}`}>{label}</span>;
}

/** A tick, a cross or the like, to go beside words that say the same. */
export function Mark({ tone }: { tone: Tone }) {
  return (
    <span class={`mark ${tone}`}>
      <Icon name={tone} />
    </span>
  );
}
