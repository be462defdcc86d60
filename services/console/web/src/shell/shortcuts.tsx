import { Dialog } from "../parts/dialog";
import { useKeys } from "../state/keys";
import { href } from "../state/route";
import { sections } from "./sections";
import { nextTheme } from "./theme";

function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const focused = rows.findIndex((row) => row === document.activeElement);
  rows[focused < 0 ? 0 : focused + step]?.focus();
}

/** The keys that work on every page. None of them changes anything in Stet. */
export function useShortcuts(showList: () => void): void {
  const goTo = (name: string) => () => location.assign(href([name]));
  useKeys({
    ...Object.fromEntries(sections.map(({ name, key }) => [`g ${key}`, goTo(name)])),
    "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
    j: () => focusRow(1),
    k: () => focusRow(-1),
    t: nextTheme,
    "?": showList,
  });
}

const meanings: [keys: string, meaning: string][] = [
  ...sections.map(({ name, key }): [string, string] => [`g ${key}`, `Go to ${name}`]),
  ["/", "Search"],
  ["j k", "The next row, or the one before; Enter opens it"],
  ["[ ]", "In a run: one step back, or forward"],
  [".", "In a run: back to the present"],
  ["t", "Change the theme"],
];

export function ShortcutList({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      {(close) => (
        <>
          <dl class="shortcuts">
            {meanings.map(([keys, meaning]) => (
              <>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd>{key}</kbd>
                  ))}
                </dt>
                <dd>{meaning}</dd>
              </>
            ))}
          </dl>
          <button onClick={close}>Close</button>
        </>
      )}
    </Dialog>
  );
}
