import type { ChangesResponse_File as File } from "@schemas/history_api";
import { useState } from "preact/hooks";
import { Loaded } from "../parts/loaded";
import { useFeed } from "../state/feed";
import { counted } from "../text/format";
import { compare, type Row } from "./compare";

const rowsAtOnce = 1000;
const signs = { same: "", added: "+", removed: "−", note: "" };

function whatBecameOf({ before, after }: File): string {
  if (!after) return "removed";
  const kinds = [before, after].map((entry) =>
    !entry ? "" : !entry.content ? "link" : entry.executable ? "program" : "file",
  );
  if (!before) return `new ${kinds[1] ?? ""}`;
  return kinds[0] !== kinds[1] ? kinds.join(" → ") : after.content ? "" : "link";
}

export function FileDiff({ file, opensAtFirst }: { file: File; opensAtFirst: boolean }) {
  const [isWanted, setIsWanted] = useState(opensAtFirst);
  const feed = useFeed(
    async (signal) => (isWanted ? compare(file, signal) : undefined),
    [file, isWanted],
  );
  const count = (kind: Row["kind"]) => feed.value?.filter((row) => row.kind === kind).length ?? 0;
  const [added, removed] = [count("added"), count("removed")];
  return (
    <details class="file-diff" open={isWanted} onToggle={() => setIsWanted(true)}>
      <summary>
        <code>{file.path}</code> <span class="soft small">{whatBecameOf(file)}</span>
        <span class="tally small">
          {added > 0 && <span class="toned good">+{added}</span>}{" "}
          {removed > 0 && <span class="toned bad">−{removed}</span>}
        </span>
      </summary>
      {isWanted && <Loaded feed={feed}>{(rows) => rows && <Rows rows={rows} />}</Loaded>}
    </details>
  );
}

function Rows({ rows }: { rows: Row[] }) {
  const [most, setMost] = useState(rowsAtOnce);
  return (
    <>
      <table>
        <tbody>
          {rows.slice(0, most).map(({ kind, before, after, text }) => (
            <tr class={kind}>
              <td class="line-number">{before}</td>
              <td class="line-number">{after}</td>
              <td class="sign">{signs[kind]}</td>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > most && (
        <button class="plain" onClick={() => setMost(most + 2 * rowsAtOnce)}>
          Show more of the {counted(rows.length - most, "other line")}
        </button>
      )}
    </>
  );
}
