// Each event of a run, in words.

import { ClaimResult, Actor_Kind as Kind, Idea_Status, Outcome, TaskStatus } from "@schemas/common";
import type { Actor, Evidence, Judgment } from "@schemas/common";
import type { Event, TaskFinished, TaskQueued, Transitioned } from "@schemas/events";
import { tellPairing } from "../proof/pairings";
import { because, cost, counted, firstFew, shortDigest, word } from "../text/format";
import { outcomeStatus, taskStatus, verdictStatus, type Tone } from "../text/tones";
import { narrateOperation } from "./narration-of-agents";

export interface Told {
  text: string;
  tone: Tone;
  /** The engine's housekeeping, which the timeline shows only when asked. */
  isAside?: boolean;
}

const aside = (text: string): Told => ({ text, tone: "quiet", isAside: true });
const plain = (text: string): Told => ({ text, tone: "quiet" });
const wary = (text: string): Told => ({ text, tone: "wary" });

function who(by: Actor | undefined): string {
  // Only a person with a token has rights on record, and a name that the server vouches for.
  if (by?.rights) return by.role ? `${by.role} (${by.name})` : by.name;
  if (by?.role) return by.role;
  return by?.kind === Kind.TASK ? by.name : "an operator";
}

function move(it: Transitioned, by: Actor | undefined): Told {
  let text = it.from ? `${it.from} → ${it.to} on \`${it.event}\`` : `begins in ${it.to}`;
  for (const idea of it.taken) text += `; takes the idea “${idea.title}”`;
  for (const { expression, error, holds } of it.guards) {
    text += `; \`${expression}\` ${error ? "cannot be evaluated" : holds ? "holds" : "does not hold"}`;
  }
  // Last, as a reason has punctuation of its own.
  if (it.approves || (it.question && by?.kind !== Kind.ENGINE)) {
    text += `, ${it.approves ? "approved" : "decided"} by ${who(by)}${because(it.reason)}`;
  }
  return { text, tone: "busy" };
}

function queue({ task, pairing, held, queue }: TaskQueued): Told {
  if (pairing) return plain(tellPairing(task, pairing));
  return aside(`\`${task}\` is ${held ? "held for a person" : `queued for ${queue}`}`);
}

function finish(it: TaskFinished): Told {
  const isFailure = it.status === TaskStatus.FAILED;
  const ignored = firstFew(it.ignored);
  return {
    text: `\`${it.task}\` ${taskStatus(it).label}${it.visit ? "" : " on the base"}${because(it.reason)}${ignored && `; left out, as git ignores it: ${ignored}`}`,
    tone: isFailure ? "bad" : "quiet",
    // A fan tells of its elements, a decision's move of the decision, and evidence of its pairings.
    isAside: !isFailure && (it.ofPairing || /\]$|:decide$/.test(it.task)),
  };
}

function evidence({ name, visit, findings, comparison, proof }: Evidence): Told {
  if (proof?.next) return aside(`evidence \`${name}\` is being compared with the base`);
  const health = findings.map((finding) => finding.code).join(", ") || "healthy";
  return {
    text: `evidence \`${name}\`${visit ? "" : " on the base"} is ${health}${because(comparison?.summary ?? "")}`,
    tone: findings.length > 0 ? "wary" : "quiet",
    isAside: findings.length === 0 && !comparison?.summary,
  };
}

function verdict({ verdict, findings: [finding], claims }: Judgment): Told {
  const { label, tone } = verdictStatus(verdict);
  const having = (result: ClaimResult, what: string) =>
    claims
      .filter((claim) => claim.result === result && !claim.optional)
      .map((claim) => `\`${claim.name}\` ${what}`);
  const faults = [
    ...having(ClaimResult.UNKNOWN, "is unknown"),
    ...having(ClaimResult.FAILS, "is false"),
    ...having(ClaimResult.WAIVED, "is waived"),
    ...having(ClaimResult.SKIPPED, "is skipped"),
  ];
  return { text: `verdict ${label}${because(finding?.message ?? faults.join(", "))}`, tone };
}

export function narrate({ type, by }: Event): Told {
  const { case: kind, value: it } = type;
  switch (kind) {
    case "runStarted":
      return plain(`${it.workflow} starts on \`${shortDigest(it.base)}\``);
    case "runEnded":
      return { ...outcomeStatus(it.outcome), text: word(Outcome, it.outcome) + because(it.reason) };
    case "runForked":
      return wary(`forks from ${it.origin?.fork?.run ?? "its source"}; its own history begins`);
    case "runErased":
      return wary(`${who(by)} erases its artifacts${because(it.reason)}`);
    case "runPaused":
      return wary("paused");
    case "runResumed":
      return plain("resumed");
    case "runYielded":
      return aside(it.over ? "has no more to do for now" : "goes on in the next batch");
    case "cancelRequested":
      return wary(`${who(by)} cancels it${because(it.reason)}`);
    case "transitioned":
      return move(it, by);
    case "waitBegan":
      if (it.decision || it.asks) return aside("waits for a decision");
      return wary(`waits for \`${it.namedEvents.join("` or `") || "timeout"}\``);
    case "signalIgnored":
      return wary(`\`${it.event}\` is ignored${because(it.reason)}`);
    case "errorRaised":
      return { text: it.finding?.message ?? "a task has failed", tone: "bad", isAside: true };
    case "answerRefused":
      return wary(`the answer of ${who(by)} is refused${because(it.reason)}`);
    case "taskQueued":
      return queue(it);
    case "taskRequeued":
      return aside(`\`${it.task}\` is queued again`);
    case "attemptStarted":
      return aside(`\`${it.task}\` begins attempt ${it.attempt}`);
    case "attemptAbandoned":
      return wary(
        `\`${it.task}\` ${it.held ? "was cut off" : "will be tried again"}: ${it.reason}`,
      );
    case "taskFinished":
      return finish(it);
    case "fanBegan":
      return plain(`\`${it.task}\` has ${counted(it.fan?.count ?? 0, "element")}`);
    case "childStarted":
      return {
        ...plain(`\`${it.task}\` starts the run ${it.run}`),
        isAside: it.task.endsWith("]"),
      };
    case "planAdopted":
      return plain(`\`${it.result?.task ?? ""}\` plans ${counted(it.tasks.length, "task")}`);
    case "subjectChanged":
      return aside(
        `the subject is ${it.task ? "now" : "restored to"} \`${shortDigest(it.subject?.digest ?? "")}\``,
      );
    case "evidenceRecorded":
      return it.evidence ? evidence(it.evidence) : aside("evidence is recorded");
    case "claimFailed":
      return aside(`\`${it.failure?.claim ?? ""}\` is false on this subject`);
    case "flakinessSeen":
      return wary(`flaky: \`${it.claim}\` held on a rerun, and its failure stands`);
    case "judged":
      return it.judgment ? verdict(it.judgment) : aside("it is judged");
    case "questionAsked": {
      const { role = "", summary = "" } = it.question ?? {};
      return wary(`asks ${role || "an operator"}${because(summary)}`);
    }
    case "questionAnswered":
      return plain(`${who(by)} answers \`${it.event}\`${because(it.reason)}`);
    case "claimWaived":
      return wary(
        `${who(by)} waives \`${it.waiver?.claim ?? ""}\`${because(it.waiver?.reason ?? "")}`,
      );
    case "contractAmended":
      return wary(`${who(by)} amends the contract${because(it.reason)}`);
    case "pinChanged":
      return plain(`${it.pinned ? "pinned as a baseline" : "unpinned"}${because(it.reason)}`);
    case "spent":
      return aside(`${it.task || "a child run"} used ${cost(it.spend) || "nothing"}`);
    case "ceilingReached":
      return plain("the team has spent its ceiling for the month");
    case "editKept":
      return plain(`the edits of \`${it.task}\` are kept aside`);
    case "childStopped":
      return aside(
        `\`${it.run}\` has stopped, and leaves ${counted(it.raised.length, "effect")} in doubt`,
      );
    case "tasksWanted":
      return aside(`${it.task || "this run"} asks for ${counted(it.total, "task")} in all`);
    case "tasksGranted":
      return aside(`${it.task || "this run"} may have ${counted(it.total, "task")} in all`);
    case "lettersDelivered":
      return aside(`${counted(it.names.length, "letter")} delivered`);
    case "ideaOffered":
      return plain(`${who(by)} offers the idea “${it.idea?.title ?? ""}”`);
    case "ideaClosed":
      return plain(
        `the idea “${it.idea?.title ?? ""}” is ${word(Idea_Status, it.idea?.status ?? 0)}`,
      );
    case "ideasRequested":
      return aside(`asks the team for ${counted(it.ids.length, "idea")}`);
    case "ideasSent":
      return aside(`gives ${counted(it.ids.length, "idea")} to ${it.to || "the team"}`);
    case "ideasReceived":
      return aside(`receives ${counted(it.ideas.length, "idea")}`);
    default:
      return narrateOperation(type);
  }
}
