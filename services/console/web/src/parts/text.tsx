import type { Payload } from "@schemas/common";
import { inlineText, payloadText } from "../api/content";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { Store, useStore } from "../state/store";
import { milliseconds, moment, relative, shortDigest } from "../text/format";
import { Loaded } from "./loaded";

/** One of Stet's own messages, which put names between backticks. */
export function Prose({ text }: { text: string }) {
  const parts = text.split(/`([^`\n]+)`/);
  return <span>{parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</span>;
}

/** A payload as it was written. */
export function Verbatim({ payload }: { payload: Payload | undefined }) {
  const text = inlineText(payload);
  if (text === undefined) return <StoredText payload={payload} />;
  if (payload?.form.case === "json") return <pre>{text}</pre>;
  return text ? <Paragraph text={text} /> : null;
}

function StoredText({ payload }: { payload: Payload | undefined }) {
  const feed = useFeed((signal) => payloadText(payload, signal), [payload]);
  return <Loaded feed={feed}>{(text) => <Paragraph text={text} />}</Loaded>;
}

const mostLaidOut = 100_000;

function Paragraph({ text }: { text: string }) {
  const whole = text.replaceAll("\r\n", "\n").trimEnd();
  // An indented line is a box of its own, so that it stays indented where it wraps.
  const parts = whole.length > mostLaidOut ? [whole] : whole.split(/(?<=^|\n)( {2}[^\n]*\n?)/);
  return (
    <p class="verbatim">
      {parts.map((part, index) => (index % 2 ? <span class="indented">{part}</span> : part))}
    </p>
  );
}

const ticks = new Store(0);
setInterval(() => ticks.set(ticks.get() + 1), 15_000);

export function When({ us }: { us: bigint }) {
  useStore(ticks);
  const ms = milliseconds(us);
  return us ? (
    <time dateTime={new Date(ms).toISOString()} title={moment(us)}>
      {relative(ms, Date.now())}
    </time>
  ) : null;
}

export function Digest({ of }: { of: string }) {
  return <code title={of}>{shortDigest(of)}</code>;
}

export function RunLink({ id }: { id: string }) {
  return id ? <a href={href(["runs", id])}>{id}</a> : null;
}
