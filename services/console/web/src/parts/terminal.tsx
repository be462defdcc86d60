import "./terminal.css";

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { plainOutput } from "../text/controls";

/** A program's output. It follows the end, unless the reader has scrolled away from there. */
export function Terminal({ label, text }: { label: string; text: string }) {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  const plain = useMemo(() => plainOutput(text).trimEnd(), [text]);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [plain]);

  return (
    <pre
      ref={box}
      class="terminal"
      role="log"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {plain}
    </pre>
  );
}
