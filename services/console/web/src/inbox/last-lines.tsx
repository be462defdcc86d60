import type { Run } from "@schemas/api";
import type { Payload } from "@schemas/common";
import { api } from "../api/client";
import { payloadText } from "../api/content";
import { Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { plainOutput } from "../text/controls";

const mostEvents = 1000n;
const mostTasks = 5;
const mostLines = 5;
const mostCharacters = 1024;
const mostRead = 1 << 20;

async function latestOutputs(run: string, last: bigint, signal: AbortSignal) {
  const outputs = new Map<string, Payload>();
  for (let after = last > mostEvents ? last - mostEvents : 0n; after < last; ) {
    const { entries } = await api.runs.log({ run, after, revealed: true }, { signal });
    if (entries.length === 0) break;
    after += BigInt(entries.length);
    for (const { event } of entries) {
      if (event?.type.case !== "taskFinished" || event.type.value.ofPairing) continue;
      const { task, visit, output } = event.type.value;
      outputs.delete(task);
      if (output && visit) outputs.set(task, output);
    }
  }
  return [...outputs].slice(-mostTasks);
}

async function endOf(output: Payload, signal: AbortSignal): Promise<string> {
  const { value } = output.form;
  if (typeof value === "object" && value.size > mostRead) return "(It is too long to show here.)";
  const end = (await payloadText(output, signal)).trimEnd().slice(-mostCharacters);
  return plainOutput(end).split("\n").slice(-mostLines).join("\n");
}

/** How the latest tasks ended, which is where an agent says why it has stopped. */
export function LastLines({ run: { id, sequence } }: { run: Run }) {
  const feed = useFeed(
    async (signal) => {
      const ends = (await latestOutputs(id, sequence, signal)).map(async ([task, output]) => ({
        task,
        text: await endOf(output, signal),
      }));
      return (await Promise.all(ends)).filter(({ text }) => text);
    },
    [id, sequence],
  );
  if (!feed.error && !feed.value?.length) return null;
  return (
    <Card title="Last lines of output">
      <Loaded feed={feed}>
        {(ends) =>
          ends.map(({ task, text }) => (
            <div key={task} class="stack tight">
              <a href={href(["runs", id, "output"], { task })}>{task}</a>
              <pre>{text}</pre>
            </div>
          ))
        }
      </Loaded>
    </Card>
  );
}
