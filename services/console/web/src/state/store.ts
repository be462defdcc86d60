import { useEffect, useReducer } from "preact/hooks";

/** A value that lives outside any component, and tells its listeners when it is set. */
export class Store<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  /** Returns the function that stops listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, draw] = useReducer<number, undefined>((count) => count + 1, 0);
  const value = store.get();
  useEffect(() => {
    // It may have been set between drawing and this effect.
    if (store.get() !== value) draw(undefined);
    return store.listen(() => draw(undefined));
  }, [store, value]);
  return value;
}
