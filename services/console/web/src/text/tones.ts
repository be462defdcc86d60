// What each state of things is called, and its colour. Colour never stands without the word.

import type { Run } from "@schemas/api";
import { ClaimResult, Outcome, TaskStatus, Verdict } from "@schemas/common";
import { word } from "./format";

export type Tone = "good" | "bad" | "wary" | "busy" | "quiet";

export interface Status {
  label: string;
  tone: Tone;
}

function statuses<T extends number>(
  names: Record<number, string>,
  tones: Partial<Record<T, Tone>>,
) {
  return (value: T): Status => ({ label: word(names, value), tone: tones[value] ?? "quiet" });
}

export const outcomeStatus = statuses<Outcome>(Outcome, {
  [Outcome.ACCEPTED]: "good",
  [Outcome.REJECTED]: "bad",
  [Outcome.BLOCKED]: "wary",
  [Outcome.EXHAUSTED]: "wary",
  [Outcome.ESCALATED]: "wary",
});

export const verdictStatus = statuses<Verdict>(Verdict, {
  [Verdict.PASSED]: "good",
  [Verdict.FAILED]: "bad",
  [Verdict.WITHHELD]: "wary",
});

export const claimStatus = statuses<ClaimResult>(ClaimResult, {
  [ClaimResult.HOLDS]: "good",
  [ClaimResult.FAILS]: "bad",
  [ClaimResult.UNKNOWN]: "wary",
  [ClaimResult.WAIVED]: "wary",
});

const plainTaskStatus = statuses<TaskStatus>(TaskStatus, {
  [TaskStatus.RUNNING]: "busy",
  [TaskStatus.SUCCEEDED]: "good",
  [TaskStatus.FAILED]: "bad",
  [TaskStatus.RETRYING]: "wary",
  [TaskStatus.HELD]: "wary",
});

export function taskStatus({ status, reason }: { status: TaskStatus; reason: string }): Status {
  // A source of evidence "succeeds" whatever its exit code, and green would mislead.
  if (status === TaskStatus.SUCCEEDED && reason) return { label: "finished", tone: "quiet" };
  return plainTaskStatus(status === TaskStatus.JOINING ? TaskStatus.RUNNING : status);
}

export function runStatus(run: Run): Status {
  if (run.outcome) return outcomeStatus(run.outcome);
  if (run.cancelling) return { label: "cancelling", tone: "wary" };
  if (run.paused) return { label: "paused", tone: "quiet" };
  if (run.questions.length > 0) return { label: "asking", tone: "wary" };
  if (run.waitsFor.length > 0) return { label: "waiting", tone: "quiet" };
  return { label: "running", tone: "busy" };
}

/** The names of the outcomes, which are also the ends of a state machine. */
export const ends = ["accepted", "rejected", "blocked", "exhausted", "escalated", "cancelled"];
