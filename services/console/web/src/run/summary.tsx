// The top of a run's page: its request and facts, and its outcome or what it waits for.

import type { Run } from "@schemas/api";
import { Question_Kind as Kind } from "@schemas/common";
import { Callout, Facts } from "../parts/page";
import { Digest, Prose, RunLink, Verbatim, When } from "../parts/text";
import { href } from "../state/route";
import { between, cost, sentence } from "../text/format";
import { outcomeStatus } from "../text/tones";
import { Signal } from "./run-actions";

export function About({ run, hasChildren }: { run: Run; hasChildren: boolean }) {
  const { id, fork } = run;
  return (
    <div class="stack tight">
      <div class="request">
        <Verbatim payload={run.request} />
      </div>
      <Facts
        of={[
          ["Workflow", run.named || run.workflow],
          ["Priority", run.priority],
          ["Started", <When us={run.startedUs} />],
          ["Took", !!run.endedUs && between(run.startedUs, run.endedUs)],
          ["Spent", cost(run.spent)],
          ["Subject", <Digest of={run.subject} />],
          ["Edited by", run.editors.join(", ")],
          ["Contract", run.amended && "amended"],
          ["Baseline", run.pinned && "pinned"],
          ["Artifacts", run.erased && "erased"],
          ["Child of", run.parent && <RunLink id={run.parent} />],
          ["Children", hasChildren && <a href={href(["runs"], { parent: id })}>list them</a>],
          [
            "Forked from",
            fork && (
              <a href={href(["runs", fork.run], { at: Number(fork.sequence) })}>{fork.run}</a>
            ),
          ],
        ]}
      />
    </div>
  );
}

const mostQuestions = 3;

export function StatusCallouts({ run }: { run: Run }) {
  const unattended = run.tasks.find((task) => task.unattended);
  const questions = run.questions.filter(({ kind }) => kind !== Kind.NOTICE);
  const { label, tone } = outcomeStatus(run.outcome);
  const remedy = run.ownWorker
    ? `stet resume ${run.id}`
    : `stet worker --queue ${unattended?.queue ?? ""}`;
  return (
    <>
      {!!run.outcome && (
        <Callout tone={tone}>
          <strong>{sentence(label)}.</strong> <Prose text={sentence(run.reason)} />
        </Callout>
      )}
      {run.unconfirmed.length > 0 && (
        <Callout tone="wary">These tasks may still be alive: {run.unconfirmed.join(", ")}</Callout>
      )}
      {questions.slice(0, mostQuestions).map(({ id, role, summary }) => (
        <Callout key={id} tone="wary">
          <strong>Asks {role || "an operator"}.</strong> <Prose text={sentence(summary)} />
          <a class="button primary busy far" href={href(["inbox", id])}>
            Review
          </a>
        </Callout>
      ))}
      {questions.length > mostQuestions && (
        <a href={href(["inbox"])}>{questions.length - mostQuestions} more are in the inbox</a>
      )}
      {!run.outcome && questions.length === 0 && run.waitsFor.length > 0 && (
        <Callout tone="wary">
          <strong>Waits for an event.</strong>
          <span class="cluster far">
            {run.waitsFor.map((event) => (
              <Signal key={event} run={run} event={event} />
            ))}
          </span>
        </Callout>
      )}
      {unattended && !run.paused && (
        <Callout tone="wary">
          <Prose
            text={`No worker is there for \`${unattended.name}\`.${unattended.external ? "" : ` Start one with \`${remedy}\`.`}`}
          />
        </Callout>
      )}
    </>
  );
}
