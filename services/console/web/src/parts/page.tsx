import "./page.css";

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Tone } from "../text/tones";
import { Mark } from "./badge";

interface Titled {
  title: string;
  /** Goes on the title's line. */
  beside?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, beside, children }: Titled) {
  useEffect(() => {
    document.title = `${title} · Stet`;
  }, [title]);
  return (
    <div class="page stack">
      <header class="cluster">
        <h1>{title}</h1>
        {beside}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, beside, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <header class="cluster">
        <h2>{title}</h2>
        {beside}
      </header>
      {children}
    </section>
  );
}

/** Something that the reader should not miss. */
export function Callout({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`callout ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Mark tone={tone} />
      <div class="cluster">{children}</div>
    </div>
  );
}

/** Names with their values, on one line. Those with no value are left out. */
export function Facts({ of }: { of: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt> <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
