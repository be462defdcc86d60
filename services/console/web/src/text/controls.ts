import { options } from "preact";

// Characters that are invisible, or that reorder what follows them. Tabs and newlines are neither.
const hidden =
  /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** Shows each hidden character as a sign, so that nothing can hide in a diff or a request. */
function revealControls(text: string): string {
  return text.replace(hidden, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20
      ? String.fromCharCode(0x2400 + code)
      : `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** Has all text pass through `revealControls` on its way to the page, so no view can forget to. */
export function revealControlsEverywhere(): void {
  options.vnode = (node: { type: unknown; props: unknown }) => {
    if (node.type === null && typeof node.props === "string") {
      node.props = revealControls(node.props);
    }
  };
}

// Colours, cursor moves, titles and links.
const escapes = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\([0-9A-Z]/g;

/** A program's output without its escape sequences. Of a line that was redrawn, the last is kept. */
export function plainOutput(output: string): string {
  return output
    .replace(escapes, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}
