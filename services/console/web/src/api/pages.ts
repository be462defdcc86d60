export interface Listing<T> {
  items: T[];
  /** The server may have more. */
  more: boolean;
}

type ReadPage<T> = (page: Uint8Array) => Promise<[items: T[], nextPage: Uint8Array]>;

/** Gives all that is found so far after each page, as a page may be empty and still have a next. */
export async function* scan<T>(most: number, read: ReadPage<T>): AsyncIterable<Listing<T>> {
  const items: T[] = [];
  let page: Uint8Array = new Uint8Array();
  do {
    const [found, next] = await read(page);
    items.push(...found);
    page = next;
    yield { items: items.slice(0, most), more: page.length > 0 || items.length > most };
  } while (page.length > 0 && items.length < most);
}

/** Reads pages until it has `most` items, or all. */
export async function gather<T>(most: number, read: ReadPage<T>): Promise<Listing<T>> {
  let last: Listing<T> = { items: [], more: false };
  for await (const listing of scan(most, read)) last = listing;
  return last;
}
