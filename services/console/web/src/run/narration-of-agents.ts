// The events of the operating layer, in words.

import type { Event } from "@schemas/events";
import { Mail_Kind as Kind, Sighting_State as State, type Mail } from "@schemas/operations";
import { because, word } from "../text/format";
import type { Told } from "./narration";

function nameOf(mail: Mail | undefined): string {
  return mail ? `the ${word(Kind, mail.kind)} from ${mail.from} to ${mail.to}` : "mail";
}

export function narrateOperation({ case: kind, value: it }: Event["type"]): Told {
  switch (kind) {
    case "mailArrived":
      return { text: `${nameOf(it.mail)} arrives`, tone: "quiet" };
    case "mailDied":
      return {
        text: `${nameOf(it.letter?.mail)} dies${because(it.letter?.reason ?? "")}`,
        tone: "wary",
      };
    case "requestOverdue":
      return { text: `the request ${it.id} is overdue`, tone: "wary" };
    case "agentStarted":
      return { text: `${it.agent?.address ?? "an agent"} starts in a terminal`, tone: "quiet" };
    case "agentEnded":
      return { text: `${it.agent} ends${because(it.reason)}`, tone: "wary", isAside: !it.lost };
    case "agentObserved":
      if (it.stale) return { text: `${it.agent} is stale: ${it.stale}`, tone: "bad" };
      return {
        text: `${it.agent} is ${word(State, it.seen?.state ?? 0) || "as it was"}${because(it.seen?.detail ?? "")}`,
        tone: "quiet",
        isAside: it.seen?.state !== State.BLOCKED,
      };
    case undefined:
      return { text: "an event that this console does not know", tone: "wary" };
    default:
      // Its name says enough, and the timeline can show all its fields.
      return { text: kind.replace(/[A-Z]/g, " $&").toLowerCase(), tone: "quiet", isAside: true };
  }
}
