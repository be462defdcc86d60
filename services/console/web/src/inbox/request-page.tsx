import type { Run } from "@schemas/api";
import { Question_Kind as Kind, type Question } from "@schemas/common";
import { useState } from "preact/hooks";
import { Diff } from "../diff/diff";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Callout, Page } from "../parts/page";
import { Claims } from "../proof/claims";
import { EvidenceCard } from "../proof/evidence";
import { watchRun } from "../run/watch-run";
import { useWorkflow } from "../run/workflow";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { Answers } from "./answers";
import { QuestionCard, ShownFile } from "./question-card";
import { isAboutWork, kindOf, topicOf } from "./kinds";
import { LastLines } from "./last-lines";
import type { InboxFeed } from "./watch-inbox";

/** The run whose stream asked it, if a run's did: an id is its stream, a colon and a number. */
function runAsking(id: string): string {
  return /^[@+]/.test(id) ? "" : id.slice(0, Math.max(0, id.lastIndexOf(":")));
}

async function* watchIfAny(run: string, signal: AbortSignal): AsyncIterable<Run | null> {
  if (run) yield* watchRun(run, signal);
  else yield null;
}

export function RequestPage({ id, inbox }: { id: string; inbox: InboxFeed }) {
  const listed = inbox.value?.items.find((question) => question.id === id);
  const runId = runAsking(id) || (listed && isAboutWork(listed) ? listed.run : "");
  const feed = useFeed((signal) => watchIfAny(runId, signal), [runId]);
  const [answer, setAnswer] = useState("");

  // A run's own copy has the judgment, and is of one moment with the rest of the run.
  const question = feed.value?.questions.find((each) => each.id === id) ?? listed;
  const isOpen = question && !answer;
  const beside = isOpen && <Badge {...kindOf(question)} />;
  return (
    <Page title={question ? topicOf(question) : runId || id} beside={beside}>
      <Loaded feed={inbox}>
        {({ items }) => (
          <Loaded feed={feed}>
            {(run) =>
              isOpen ? (
                <Request question={question} run={run} onAnswer={setAnswer} />
              ) : (
                <Closed answer={answer} run={runId} next={items.find((each) => each.id !== id)} />
              )
            }
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

interface RequestProps {
  question: Question;
  run: Run | null;
  onAnswer: (event: string) => void;
}

function Request({ question, run, onAnswer }: RequestProps) {
  const work = isAboutWork(question) ? run : null;
  if (isAboutWork(question) && !work) return null;
  const subject = question.subject || (work?.subject ?? "");
  return (
    <>
      <div class="columns request-parts">
        <div class="stack">
          <QuestionCard question={question} run={work} />
          {work && question.kind !== Kind.TASK && (
            <Proof run={{ ...work, subject }} question={question} />
          )}
        </div>
        {work && (
          <div class="stack">
            <Diff from={work.base} to={subject} isErased={work.erased} />
            {!work.erased &&
              question.read.map((path) => <ShownFile key={path} tree={subject} path={path} />)}
            {!work.erased && question.kind === Kind.DECISION && <LastLines run={work} />}
          </div>
        )}
      </div>
      <Answers question={question} work={work} onAnswer={onAnswer} />
    </>
  );
}

function Proof({ run, question }: { run: Run; question: Question }) {
  const judgment = question.judgment ?? run.judgment;
  return (
    <Loaded feed={useWorkflow(run.definition)}>
      {(flow) => (
        <>
          <Claims title="What was proved" flow={flow} run={run} judgment={judgment} isPresent />
          <EvidenceCard flow={flow} run={run} />
        </>
      )}
    </Loaded>
  );
}

/** Confirms an answer. It does not open the next request, which a second tap could answer unread. */
function Closed({
  answer,
  run,
  next,
}: {
  answer: string;
  run: string;
  next: Question | undefined;
}) {
  return (
    <>
      {answer ? (
        <Callout tone="good">
          <span>
            You answered <strong>{answer}</strong>.
          </span>
        </Callout>
      ) : (
        <Empty title="This request is not open" hint="It has been answered, or withdrawn." />
      )}
      <div class="cluster">
        <a class="button primary busy" href={href(next ? ["inbox", next.id] : ["inbox"])}>
          {next ? "Next request" : "Back to the inbox"}
        </a>
        {run && (
          <a class="button" href={href(["runs", run])}>
            See the run
          </a>
        )}
      </div>
    </>
  );
}
