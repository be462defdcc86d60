import { adjust } from "../state/route";

/** Keeps its text in the address, as `q`. */
export function Search({ label, query }: { label: string; query: URLSearchParams }) {
  return (
    <input
      type="search"
      class="far"
      size={30}
      aria-label={label}
      placeholder={label}
      value={query.get("q") ?? ""}
      onInput={(event) => adjust({ q: event.currentTarget.value })}
      onKeyDown={(event) => {
        // So that `j` and `k` can go on to the results.
        if (event.key === "Enter") event.currentTarget.blur();
      }}
    />
  );
}

/** For lists that are filtered here: whether the texts have each word of the search. */
export function isSought(query: URLSearchParams, ...texts: string[]): boolean {
  const all = texts.join(" ").toLowerCase();
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/);
  return words.every((word) => all.includes(word));
}
