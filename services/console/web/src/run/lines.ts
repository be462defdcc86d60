import { Narration_Tone as ServerTone, type LogResponse_Entry as Entry } from "@schemas/api";
import type { Event } from "@schemas/events";
import type { Tone } from "../text/tones";

/** An event of a run, with the server's words for it. */
export interface Line {
  sequence: number;
  event: Event;
  hash: string;
  text: string;
  tone: Tone;
  /** The timeline shows the others only under "Every event". */
  isNotable: boolean;
}

const tones: Partial<Record<ServerTone, Tone>> = {
  [ServerTone.BOLD]: "busy",
  [ServerTone.GOOD]: "good",
  [ServerTone.BAD]: "bad",
  [ServerTone.WARY]: "wary",
};

export function lineOf(event: Event, { hash, narration }: Entry): Line {
  const type = event.type.case ?? "unknown";
  const recorded = { sequence: Number(event.sequence), event, hash };
  // `stet ui` may be newer than its server, which then sends no words.
  if (!narration) return { ...recorded, text: type, tone: "quiet", isNotable: true };
  return {
    ...recorded,
    text: narration.text,
    tone: tones[narration.tone] ?? "quiet",
    // A timeline needs both its ends, though the run's status shows them too.
    isNotable: narration.isNotable || type === "runStarted" || type === "runEnded",
  };
}
