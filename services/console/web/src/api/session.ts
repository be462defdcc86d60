// All that the console knows of credentials, which are of two kinds. Neither is a cookie, which a
// browser would also send to the other ports of this host.
//
// `stet ui` prints a link with a code that works once, and gives a session for it, which is kept in
// the origin's storage. A server with authentication takes a bearer token, which is good beyond the
// console and so is kept only as long as the tab.

import { Store } from "../state/store";
import { finishSignIn, type Issuer } from "./issuers";

const sessionKey = "stet.session";
const tokenKey = "stet.token";
const teamKey = "stet.team";

export type Access =
  | { is: "granted" }
  | { is: "needs a link" | "link is spent" }
  | { is: "signed out" | "failed"; reason: string }
  | { is: "in several teams"; teams: string[] };

/** A server may need no credentials, so access counts as granted until a call is refused. */
export const access = new Store<Access>({ is: "granted" });

/** The server's answer to `GET /sign-in`. */
export const signInTerms = { required: false, issuers: [] as Issuer[] };

let linkWasRefused = false;
let team = sessionStorage.getItem(teamKey);

function codeInAddress(): string | undefined {
  return /^#code=(.*)$/.exec(location.hash)?.[1];
}

/** Trades the address's code, if it has one, for a session. */
async function redeemLink(): Promise<void> {
  const code = codeInAddress();
  if (code === undefined) return;
  location.replace("#/");
  const response = await fetch("/session", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code }),
  }).catch(() => undefined);
  if (response?.ok) {
    localStorage.setItem(sessionKey, ((await response.json()) as { session: string }).session);
  } else {
    // An earlier session may still be good; the first call will tell.
    linkWasRefused = true;
  }
}

// A new link that is pasted into this tab differs only after the `#`, and so loads nothing.
addEventListener("hashchange", () => {
  if (codeInAddress() !== undefined) location.reload();
});

/** Learns what the server asks for, and takes what the address brings: a link's code, or an issuer's. */
export async function openSession(): Promise<void> {
  const response = await fetch("/sign-in").catch(() => undefined);
  const terms: unknown = response?.ok && (await response.json().catch(() => undefined));
  if (terms) {
    Object.assign(signInTerms, terms);
    await (signInTerms.required ? resumeSignIn() : redeemLink());
  } else {
    access.set({ is: "failed", reason: "Stet does not answer. Reload the page." });
  }
}

async function resumeSignIn(): Promise<void> {
  let reason = "";
  try {
    const token = await finishSignIn(signInTerms.issuers);
    if (token) signIn(token);
  } catch (error) {
    reason = (error as Error).message;
  }
  if (!sessionStorage.getItem(tokenKey)) signOut(reason);
}

export function signIn(token: string): void {
  // Anything else cannot go into a header.
  if (!/^[!-~]+$/.test(token)) {
    signOut("that is no token; paste it alone, and whole");
    return;
  }
  sessionStorage.setItem(tokenKey, token);
  forgetTeam();
  access.set({ is: "granted" });
}

export function signOut(reason = ""): void {
  sessionStorage.removeItem(tokenKey);
  forgetTeam();
  access.set({ is: "signed out", reason });
}

function forgetTeam(): void {
  sessionStorage.removeItem(teamKey);
  team = null;
}

/** Begins again with no team, so that the server says which there now are to choose from. */
export function changeTeam(): void {
  sessionStorage.removeItem(teamKey);
  location.assign("/");
}

export function chooseTeam(name: string): void {
  sessionStorage.setItem(teamKey, name);
  team = name;
  access.set({ is: "granted" });
}

export function hasChosenTeam(): boolean {
  return sessionStorage.getItem(teamKey) !== null;
}

/** Keeps to the team that the server took, even if the person joins another meanwhile. */
export function stayIn(name: string): void {
  team = name;
}

export function addCredentials(headers: Headers): void {
  const given = signInTerms.required
    ? { Authorization: bearer(), "Stet-Team": team }
    : { "Stet-Session": localStorage.getItem(sessionKey) };
  for (const [name, value] of Object.entries<string | null | undefined>(given)) {
    if (value) headers.set(name, value);
  }
}

function bearer(): string | null {
  const token = sessionStorage.getItem(tokenKey);
  return token && `Bearer ${token}`;
}

/** A call with these headers has been refused as unauthenticated. */
export function noteRefusal(sent: Headers, reason: string): void {
  if (signInTerms.required) {
    // Only the first refusal of the present token counts.
    if (bearer() && sent.get("Authorization") === bearer()) signOut(reason);
  } else if (reason.includes("`stet ui`")) {
    access.set({ is: linkWasRefused ? "link is spent" : "needs a link" });
  } else {
    // The session is good, but the token that `stet ui` itself has is not.
    access.set({ is: "failed", reason });
  }
}
