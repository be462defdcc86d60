import type { Access } from "../api/session";

export function Locked({ because }: { because: Access }) {
  return (
    <main class="locked stack">
      <img src="icon.svg" alt="" width="44" height="44" />
      <h1>
        {because === "link is spent" ? "This link no longer works" : "The console needs a link"}
      </h1>
      <p class="soft">
        Each link opens it once. Press Enter where <code>stet ui</code> is running, or start that,
        and open the link that it prints.
      </p>
    </main>
  );
}
