// The three states that every view has beside its content: loading, failed and empty.

import "./loaded.css";

import type { ComponentChildren } from "preact";
import { isTransient } from "../api/client";
import type { Feed } from "../state/feed";
import { sentence } from "../text/format";
import { Callout } from "./page";
import { Prose } from "./text";

interface Props<T> {
  feed: Feed<T>;
  children: (value: T) => ComponentChildren;
}

export function Loaded<T>({ feed, children }: Props<T>) {
  const { value, error } = feed;
  if (value === undefined) return error ? <Failure feed={feed} /> : <Loading />;
  // What is on the page outlasts a lost connection, of which the shell tells.
  if (error && !isTransient(error)) return <Failure feed={feed} />;
  return <>{children(value)}</>;
}

export function Failure({ feed }: { feed: Feed<unknown> }) {
  return (
    <Callout tone="bad">
      <Prose text={sentence(feed.error?.rawMessage ?? "")} />
      <button class="far" onClick={feed.retry}>
        Try again
      </button>
    </Callout>
  );
}

export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <p class="placeholder loading soft" role="status">
      {label}
    </p>
  );
}

/** Says that there is nothing here, and in `hint`, how something comes to be. */
export function Empty({ title, hint = "" }: { title: string; hint?: string }) {
  return (
    <div class="placeholder">
      <p>
        <strong>{title}</strong>
      </p>
      <p class="soft">
        <Prose text={hint} />
      </p>
    </div>
  );
}
