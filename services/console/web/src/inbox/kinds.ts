import { Question_Kind as Kind, type Question } from "@schemas/common";
import { word } from "../text/format";
import type { Status, Tone } from "../text/tones";

const tones: Partial<Record<Kind, Tone>> = {
  [Kind.NOTICE]: "bad",
  [Kind.STALE]: "bad",
  [Kind.MAIL]: "quiet",
};

export function kindOf({ kind }: Question): Status {
  return { label: word(Kind, kind), tone: tones[kind] ?? "wary" };
}

/** Whether the answer depends on a run's work, which is then shown with it. */
export function isAboutWork({ kind, run }: Question): boolean {
  return !!run && ![Kind.MAIL, Kind.OVERDUE, Kind.STALE].includes(kind);
}

export function topicOf(question: Question): string {
  return isAboutWork(question) ? question.run : question.agent;
}
