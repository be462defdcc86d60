import { useEffect, useRef } from "preact/hooks";

function isForPage(event: KeyboardEvent): boolean {
  const isTyping =
    event.target instanceof Element &&
    event.target.matches("textarea, select, input:not([type=range], [type=checkbox])");
  // AltGr, which some layouts need for a bracket, comes as Ctrl with Alt.
  const isCommand = event.metaKey || event.ctrlKey !== event.altKey;
  return !isTyping && !isCommand && !document.querySelector("dialog[open]");
}

/** Binds keys for as long as the component is shown. `"g r"` is one key and then another. */
export function useKeys(bindings: Record<string, () => void>): void {
  const latest = useRef(bindings);
  latest.current = bindings;

  useEffect(() => {
    let previous = "";
    const onKey = (event: KeyboardEvent) => {
      if (!isForPage(event)) return;
      const action = latest.current[`${previous} ${event.key}`] ?? latest.current[event.key];
      previous = action ? "" : event.key;
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
