// Who the server takes the person for, and what they may do. The server has the last word: this
// only keeps the console from offering what would be refused.

import { Code, ConnectError } from "@connectrpc/connect";
import type { Run } from "@schemas/api";
import type { IdentifyResponse as Identity } from "@schemas/teams_api";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { milliseconds } from "../text/format";
import { api } from "./client";
import { pause } from "./polling";
import { access, signInTerms, signOut, stayIn } from "./session";

export type Right = "operates" | "approves" | "waives";

export const Me = createContext<Identity | undefined>(undefined);

export function useMe(): Identity | undefined {
  return useContext(Me);
}

/** Whether the person has signed in with a token. The server's owner has not. */
export function hasToken(me: Identity | undefined): me is Identity {
  return !!me?.expiresUs;
}

/** Whoever has edited a run's work cannot vouch for it, in any role. */
export function isEditor(me: Identity | undefined, run: Run | null): boolean {
  return hasToken(me) && !!run?.editors.includes(me.principal);
}

const recheckMs = 60_000;

function turnAway(reason: string): void {
  const teams = /several teams \(([^()]+)\)[^()]*$/.exec(reason)?.[1]?.split(", ");
  if (!signInTerms.required) access.set({ is: "failed", reason });
  else if (teams) access.set({ is: "in several teams", teams });
  else signOut(reason);
}

/** Yields the identity anew now and then, after each change or refusal, and when the token expires. */
export async function* watchIdentity(signal: AbortSignal): AsyncIterable<Identity> {
  while (!signal.aborted) {
    const me = await api.teams.identify({}, { signal }).catch((thrown: unknown) => {
      const error = ConnectError.from(thrown);
      if ([Code.PermissionDenied, Code.NotFound].includes(error.code)) turnAway(error.rawMessage);
      throw error;
    });
    if (!me.rights?.views) {
      turnAway(
        `\`${me.principal}\` may not see the team \`${me.team}\`; that needs the permission \`view\``,
      );
      return;
    }
    stayIn(me.team);
    yield me;
    const leftMs = me.expiresUs ? milliseconds(me.expiresUs - me.nowUs) + 1 : Infinity;
    await pause(Math.min(recheckMs, leftMs), signal);
  }
}
