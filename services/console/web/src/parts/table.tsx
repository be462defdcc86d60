import "./table.css";

import type { ComponentChildren } from "preact";
import { Empty } from "./loaded";

export interface Column<T> {
  name: string;
  cell: (item: T) => ComponentChildren;
  /** `wide` takes the room that is left, and `fills` does so on a phone, where `minor` is left out. */
  is?: ("wide" | "fills" | "number" | "minor")[];
}

interface Props<T> {
  label: string;
  items: T[];
  keyOf: (item: T) => string;
  columns: Column<T>[];
}

export function Table<T>({ label, items, keyOf, columns }: Props<T>) {
  // A list that is empty before any search has words of its own for that.
  if (items.length === 0) return <Empty title="Nothing here matches" />;
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={column.is?.join(" ")}>{column.name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map((column) => (
                <td class={column.is?.join(" ")}>{column.cell(item)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The link that a click anywhere in its row follows, and that `j` and `k` move between. */
export function RowLink({ to, children }: { to: string; children: string }) {
  return (
    <a class="row-link one-line" href={to} data-row>
      {children}
    </a>
  );
}
