import type { Run } from "@schemas/api";
import { Question_Kind as Kind, type Question } from "@schemas/common";
import { readFile } from "../api/content";
import { Loaded } from "../parts/loaded";
import { Card, Facts } from "../parts/page";
import { Prose, RunLink, Verbatim, When } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { cost, sentence } from "../text/format";

export function QuestionCard({ question, run }: { question: Question; run: Run | null }) {
  const { kind, role, summary, prompt, agent, closed, deadlineUs } = question;
  // The summary of mail is its sender and the start of its text, which is shown whole.
  const headline = kind === Kind.MAIL ? (summary.split(": ", 1)[0] ?? "") : summary;
  return (
    <Card title="What is asked">
      <div class="asked stack tight">
        <Prose text={sentence(headline)} />
        <Verbatim payload={prompt} />
      </div>
      {run?.request && (
        <blockquote>
          <span class="soft small">The run was to do this</span>
          <Verbatim payload={run.request} />
        </blockquote>
      )}
      <Facts
        of={[
          ["For", role],
          ["Asked", <When us={question.askedUs} />],
          ["Due", !!deadlineUs && <When us={deadlineUs} />],
          ["Run", question.run && <RunLink id={question.run} />],
          ["State", question.state],
          ["Task", question.task],
          ["Spent", cost(run?.spent)],
          ["Agent", kind !== Kind.MAIL && agent && <a href={href(["agents", agent])}>{agent}</a>],
        ]}
      />
      {closed.map(({ name, description }) => (
        <p key={name} class="soft">
          <strong>{name}</strong> is not open: <Prose text={description} />
        </p>
      ))}
    </Card>
  );
}

/** A file of the subject that the workflow shows with its question. */
export function ShownFile({ tree, path }: { tree: string; path: string }) {
  const feed = useFeed(
    async (signal) => (await readFile(tree, path, signal)) ?? null,
    [tree, path],
  );
  return (
    <Card title={path}>
      <Loaded feed={feed}>
        {(text) => (text === null ? <p class="soft">There is no such file.</p> : <pre>{text}</pre>)}
      </Loaded>
    </Card>
  );
}
