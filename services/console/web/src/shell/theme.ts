import { Store } from "../state/store";

const storageKey = "stet.theme";
const themes = ["system", "light", "dark"] as const;

export const theme = new Store(
  themes.find((name) => name === localStorage.getItem(storageKey)) ?? "system",
);

function apply(): void {
  document.documentElement.dataset.theme = theme.get();
}

apply();

export function nextTheme(): void {
  theme.set(themes[themes.indexOf(theme.get()) + 1] ?? "system");
  localStorage.setItem(storageKey, theme.get());
  apply();
}
