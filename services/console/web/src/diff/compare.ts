import type {
  ChangesResponse_Entry as Entry,
  ChangesResponse_File as File,
} from "@schemas/history_api";
import { structuredPatch } from "diff";
import { readText } from "../api/content";
import { counted } from "../text/format";

export interface Row {
  kind: "same" | "added" | "removed" | "note";
  /** The line's number on each side that has it. */
  before?: number;
  after?: number;
  text: string;
}

const mostBytes = 1 << 20;

function note(text: string): Row {
  return { kind: "note", text };
}

async function textOf(entry: Entry | undefined, signal: AbortSignal): Promise<string> {
  if (entry?.content) return readText(entry.content.digest, signal);
  return entry ? `${entry.link}\n` : "";
}

/** The rows of a file's unified diff, or a note on why it has none. */
export async function compare({ before, after }: File, signal: AbortSignal): Promise<Row[]> {
  const [was = 0n, is = 0n] = [before?.content?.size, after?.content?.size];
  if (before?.content && before.content.digest === after?.content?.digest) {
    return [note("Its content is the same.")];
  }
  const sizes = `${counted(was, "byte")} before, ${counted(is, "byte")} after`;
  if (was > mostBytes || is > mostBytes) return [note(`Too large to show here: ${sizes}.`)];

  const texts = await Promise.all([textOf(before, signal), textOf(after, signal)]);
  if (texts.some((text) => text.includes("\0"))) return [note(`A binary file: ${sizes}.`)];
  const patch = structuredPatch("", "", ...texts, "", "", { context: 3, timeout: 1000 });
  if (!patch) return [note(`Too different to compare here: ${sizes}.`)];

  const rows: Row[] = [];
  // Bytes that are not UTF-8 all read as one sign, so a change among them would not show.
  if (texts.some((text) => text.includes("\ufffd"))) {
    rows.push(note("It may have bytes that are not UTF-8, and changes in those are not shown."));
  }
  for (const hunk of patch.hunks) {
    let [before, after] = [hunk.oldStart, hunk.newStart];
    if (before > 1 || after > 1) rows.push(note("⋯"));
    for (const line of hunk.lines) {
      const [sign, text] = [line[0], line.slice(1)];
      if (sign === "+") rows.push({ kind: "added", after: after++, text });
      else if (sign === "-") rows.push({ kind: "removed", before: before++, text });
      else if (sign === " ") rows.push({ kind: "same", before: before++, after: after++, text });
      else rows.push(note(text.trim()));
    }
  }
  return rows.length > 0 ? rows : [note(was || is ? `No line differs: ${sizes}.` : "It is empty.")];
}
