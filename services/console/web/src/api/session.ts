// All that the console knows of credentials. `stet ui` prints a link with a code that works once,
// and gives a session for it. That is kept in the origin's storage and not in a cookie, which a
// browser would also send to the other ports of this host.

import { Store } from "../state/store";

const storageKey = "stet.session";

export type Access = "granted" | "needs a link" | "link is spent";

/** A server may need no session, so access counts as granted until a call is refused. */
export const access = new Store<Access>("granted");

let linkWasRefused = false;

function codeInAddress(): string | undefined {
  return /^#code=(.*)$/.exec(location.hash)?.[1];
}

/** Trades the address's code, if it has one, for a session. */
export async function redeemLink(): Promise<void> {
  const code = codeInAddress();
  if (code === undefined) return;
  location.replace("#/");
  const response = await fetch("/session", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code }),
  }).catch(() => undefined);
  if (response?.ok) {
    localStorage.setItem(storageKey, ((await response.json()) as { session: string }).session);
  } else {
    // An earlier session may still be good; the first call will tell.
    linkWasRefused = true;
  }
}

// A new link that is pasted into this tab differs only after the `#`, and so loads nothing.
addEventListener("hashchange", () => {
  if (codeInAddress() !== undefined) location.reload();
});

export function addCredentials(headers: Headers): void {
  const session = localStorage.getItem(storageKey);
  if (session) headers.set("Stet-Session", session);
}

export function noteRefusal(): void {
  access.set(linkWasRefused ? "link is spent" : "needs a link");
}
