// Reads what events only name: artifacts, payloads, and the files of a tree.

import type { Payload } from "@schemas/common";
import { api } from "./client";

/** An artifact as text, of which at most about `most` bytes are read. */
export async function readText(digest: string, signal: AbortSignal, most = 4 << 20) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let text = "";
  for (let offset = 0n; offset < most; ) {
    const { pieces } = await api.artifacts.read({ ranges: [{ digest, offset }] }, { signal });
    const [piece] = pieces;
    if (!piece?.data.length) break;
    text += decoder.decode(piece.data, { stream: true });
    offset += BigInt(piece.data.length);
    if (offset >= piece.size) break;
  }
  return text + decoder.decode();
}

/** A payload's text, or its JSON, if that is in place. */
export function inlineText(payload: Payload | undefined): string | undefined {
  const value = payload?.form.value ?? "";
  return typeof value === "string" ? value : undefined;
}

export async function payloadText(payload: Payload | undefined, signal: AbortSignal) {
  const value = payload?.form.value ?? "";
  return typeof value === "string" ? value : readText(value.digest, signal);
}

export async function payloadJson(payload: Payload | undefined, signal: AbortSignal) {
  return JSON.parse((await payloadText(payload, signal)) || "null") as unknown;
}

/** The text of a file in a tree, if there is one. docs/log-format.md has the form of a folder. */
export async function readFile(tree: string, path: string, signal: AbortSignal) {
  let entry = { kind: "d", content: tree };
  for (const name of path.split("/").filter((part) => part && part !== ".")) {
    if (entry.kind !== "d") return undefined;
    const fields = (await readText(entry.content, signal)).split("\0");
    const at = fields.findIndex((field, index) => index % 3 === 1 && field === name);
    if (at < 0) return undefined;
    entry = { kind: fields[at - 1]?.[0] ?? "", content: fields[at + 1] ?? "" };
  }
  return ["f", "x"].includes(entry.kind) ? readText(entry.content, signal) : undefined;
}
