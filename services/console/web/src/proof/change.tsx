import type { Payload } from "@schemas/common";
import { readText } from "../api/content";
import { Loaded } from "../parts/loaded";
import { useFeed } from "../state/feed";
import { figure } from "../text/format";
import type { Tone } from "../text/tones";
import { fieldsOf } from "./facts";

// `files` and `altered` are left out, as the diff shows them.
const facts: [name: string, meaning: string, tone: Tone][] = [
  ["broken", "must pass, and do not always", "bad"],
  ["proving", "fail without the change, and pass with it", "good"],
  ["undecided", "pass, but could not be tried without the change", "wary"],
  ["mended", "failed on the base, and now pass", "good"],
  ["added", "are new", "quiet"],
  ["rewritten", "do not pass on the new code, as they were", "wary"],
  ["dropped", "ran before, and no longer do", "wary"],
  ["skipped", "are new, and skipped or expected to fail", "wary"],
  ["failing_before", "failed before, and still fail", "wary"],
  ["flaky", "both pass and fail on one tree", "wary"],
  ["settings", "hold dependencies, or decide which tests run", "wary"],
  ["scratch", "look like scratch files or binaries", "wary"],
];

const mostShown = 5;
const mostListed = 1000;

/** What claims read under `change`, from one piece of evidence. */
export function ChangeFacts({ change }: { change: Payload }) {
  const { value } = change.form;
  if (typeof value === "object") return <StoredChange digest={value.digest} />;
  return value ? <Lists change={JSON.parse(value) as unknown} /> : null;
}

function StoredChange({ digest }: { digest: string }) {
  const feed = useFeed(
    async (signal) => JSON.parse(await readText(digest, signal)) as unknown,
    [digest],
  );
  return <Loaded feed={feed}>{(value) => <Lists change={value} />}</Loaded>;
}

function Lists({ change }: { change: unknown }) {
  const fields = fieldsOf(change);
  return (
    <dl class="change">
      {facts.map(([name, meaning, tone]) => {
        const items = fields.get(name);
        if (!Array.isArray(items) || items.length === 0) return null;
        return (
          <div key={name}>
            <dt>
              <strong class={`toned ${tone}`}>{name}</strong> <span class="soft">{meaning}</span>
            </dt>
            <dd>
              <Items items={items.slice(0, mostShown)} />
              {items.length > mostShown && (
                <details>
                  <summary class="soft">{figure(items.length - mostShown)} more</summary>
                  <Items items={items.slice(mostShown, mostListed)} />
                  {items.length > mostListed && (
                    <p class="soft">{figure(items.length - mostListed)} are not listed.</p>
                  )}
                </details>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function Items({ items }: { items: unknown[] }) {
  return (
    <ul>
      {items.map((item) => (
        <li>
          <code>{String(item)}</code>
        </li>
      ))}
    </ul>
  );
}
