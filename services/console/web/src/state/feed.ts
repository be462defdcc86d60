import { ConnectError } from "@connectrpc/connect";
import { useEffect, useState, type Inputs } from "preact/hooks";
import { isTransient } from "../api/client";
import { pause } from "../api/polling";
import { Store, useStore } from "./store";

/** Gives one value, or one after another, until the signal says that nobody is looking. */
export type Source<T> = (signal: AbortSignal) => Promise<T> | AsyncIterable<T>;

export interface Feed<T> {
  /** The latest value. It stays through errors, and until new inputs have given their first. */
  value: T | undefined;
  error: ConnectError | undefined;
  /** The value, if there is one, is still that of earlier inputs. */
  stale: boolean;
  retry: () => void;
}

// A browser has six connections to a server for all its tabs, so hidden ones give theirs up.
const visible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

async function drain<T>(
  source: Source<T>,
  signal: AbortSignal,
  show: (value: T) => void,
  fail: (error: ConnectError) => void,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const given = source(signal);
      if (given instanceof Promise) show(await given);
      else for await (const value of given) show(value);
      return;
    } catch (thrown) {
      const error = ConnectError.from(thrown);
      fail(error);
      if (!isTransient(error)) return;
      await pause(2000, signal);
    }
  }
}

/** Keeps a component supplied from a source, which starts again when an input changes. */
export function useFeed<T>(source: Source<T>, inputs: Inputs): Feed<T> {
  const [latest, setLatest] = useState<{ value?: T; error?: ConnectError; inputs?: Inputs }>({});
  const [tries, setTries] = useState(0);
  const isVisible = useStore(visible);

  useEffect(() => {
    if (!isVisible) return undefined;
    const stop = new AbortController();
    const update: typeof setLatest = (change) => {
      if (!stop.signal.aborted) setLatest(change);
    };
    void drain(
      source,
      stop.signal,
      (value) => update({ value, inputs }),
      (error) => update((before) => ({ ...before, error })),
    );
    return () => stop.abort();
    // eslint-disable-next-line hooks/exhaustive-deps -- the rule checks each caller's list instead
  }, [...inputs, isVisible, tries]);

  return {
    value: latest.value,
    error: latest.error,
    stale: !latest.inputs?.every((input, index) => Object.is(input, inputs[index])),
    retry: () => setTries(tries + 1),
  };
}
