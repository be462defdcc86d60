import "./diff.css";

import type { ChangesResponse_File as File } from "@schemas/history_api";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { useFeed } from "../state/feed";
import { counted } from "../text/format";
import { FileDiff } from "./file-diff";

interface Props {
  /** The digests of two trees. */
  from: string;
  to: string;
  isErased: boolean;
  beside?: ComponentChildren;
}

const pageSize = 100;
const openAtFirst = 12;

async function listChanges(from: string, to: string, most: number, signal: AbortSignal) {
  const files: File[] = [];
  let total = from === to ? 0 : Infinity;
  while (files.length < Math.min(most, total)) {
    const page = await api.history.changes({ from, to, offset: BigInt(files.length) }, { signal });
    files.push(...page.files);
    total = Number(page.total);
  }
  return { files: files.slice(0, most), total };
}

export function Diff({ from, to, isErased, beside }: Props) {
  return (
    <Card title="Changes" beside={beside}>
      {isErased ? (
        <Empty title="Its files are erased" hint="The log still has their digests." />
      ) : (
        <Files from={from} to={to} />
      )}
    </Card>
  );
}

function Files({ from, to }: { from: string; to: string }) {
  const [most, setMost] = useState(pageSize);
  const feed = useFeed((signal) => listChanges(from, to, most, signal), [from, to, most]);
  return (
    <Loaded feed={feed}>
      {({ files, total }) => (
        <div class="stack" aria-busy={feed.stale}>
          {total === 0 && <Empty title="No file has changed" />}
          {files.map((file, index) => (
            <FileDiff
              key={`${file.path} ${file.before?.content?.digest ?? ""} ${file.after?.content?.digest ?? ""}`}
              file={file}
              opensAtFirst={index < openAtFirst}
            />
          ))}
          {total > files.length && (
            <button onClick={() => setMost(most + pageSize)}>
              Show more of the {counted(total - files.length, "other file")}
            </button>
          )}
        </div>
      )}
    </Loaded>
  );
}
