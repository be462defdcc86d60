import { Store } from "../state/store";

/** How long the server may hold a long poll: short of the time at which proxies tend to give up. */
export const longPollMs = 25_000;

const refreshes = new Store(undefined);

/** Ends every pause, so that lists show at once what the user has just changed. */
export function refreshNow(): void {
  refreshes.set(undefined);
}

/** Waits for `ms`, or until `refreshNow` is called or the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      stopListening();
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    const stopListening = refreshes.listen(end);
    signal.addEventListener("abort", end);
  });
}

/** Rests after a read that began at `began`: the longer, the more it cost the server. */
export function restAfter(began: number, signal: AbortSignal): Promise<void> {
  return pause(Math.max(1500, 10 * (performance.now() - began)), signal);
}

/** Reads again and again, for what has no long poll. */
export async function* poll<T>(signal: AbortSignal, read: () => Promise<T>): AsyncIterable<T> {
  while (!signal.aborted) {
    const began = performance.now();
    yield await read();
    await restAfter(began, signal);
  }
}
