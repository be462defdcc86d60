import type { Event } from "@schemas/events";
import { narrate, type Told } from "./narration";

export interface Line extends Told {
  sequence: number;
  event: Event;
}

// A live run gives the same events again and again.
const told = new WeakMap<Event, Line>();

export function lineOf(event: Event): Line {
  const line = told.get(event) ?? { ...narrate(event), sequence: Number(event.sequence), event };
  told.set(event, line);
  return line;
}

/** The lines of the timeline. */
export function storyOf(events: Event[], withAsides: boolean): Line[] {
  return events.map(lineOf).filter((line) => withAsides || !line.isAside);
}
