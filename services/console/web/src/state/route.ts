import { Store } from "./store";

/** What follows the `#` of the address: `#/runs/demo/changes?at=12`. */
export interface Route {
  path: string[];
  query: URLSearchParams;
}

type Query = Record<string, string | number | undefined>;

function parse(hash: string): Route {
  const [path = "", query = ""] = hash.replace(/^#/, "").split("?");
  return { path: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query) };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `#/${path.map(encodeURIComponent).join("/")}${search.size ? `?${search.toString()}` : ""}`;
}

export const route = new Store(parse(location.hash));

let pendingWrite: number | undefined;

addEventListener("hashchange", () => {
  clearTimeout(pendingWrite);
  route.set(parse(location.hash));
});

/** Changes part of the query, with no new entry in the browser's history. */
export function adjust(changes: Query): void {
  const { path, query } = route.get();
  const hash = href(path, { ...Object.fromEntries(query), ...changes });
  route.set(parse(hash));
  // A slider moves more often than browsers let a page rewrite its address.
  clearTimeout(pendingWrite);
  const before = location.hash;
  pendingWrite = setTimeout(() => {
    // A link may have been followed, whose `hashchange` is yet to come.
    if (location.hash === before) history.replaceState(null, "", hash);
  }, 150);
}
