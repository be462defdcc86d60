// What is shown in place of the console until the server lets the person in.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { beginSignIn } from "../api/issuers";
import { chooseTeam, signIn, signInTerms, signOut } from "../api/session";
import { Refusal } from "../parts/action";

export function AccessPage({ title, children }: { title: string; children: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Stet`;
  }, [title]);
  return (
    <main class="access-page stack">
      <img src="icon.svg" alt="" width="44" height="44" />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function NeedsLink({ isSpent }: { isSpent: boolean }) {
  return (
    <AccessPage title={isSpent ? "This link no longer works" : "The console needs a link"}>
      <p class="soft">
        Each link opens it once. Press Enter where <code>stet ui</code> is running, or start that,
        and open the link that it prints.
      </p>
    </AccessPage>
  );
}

export function SignIn({ reason }: { reason: string }) {
  const { issuers } = signInTerms;
  return (
    <AccessPage title="Sign in">
      <Refusal reason={reason} />
      {issuers.map((issuer) => (
        <button
          key={issuer.name}
          class="primary"
          disabled={!isSecureContext}
          onClick={() => void beginSignIn(issuer)}
        >
          Sign in with {issuer.name}
        </button>
      ))}
      {issuers.length > 0 && (
        <p class="soft">{isSecureContext ? "or" : "That needs this page to come over HTTPS."}</p>
      )}
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn((new FormData(event.currentTarget).get("token") as string).trim());
        }}
      >
        <label class="field">
          Token
          <input name="token" type="password" autocomplete="off" required />
        </label>
        <button class={issuers.length > 0 ? "" : "primary"}>Sign in with the token</button>
      </form>
      <p class="soft small">
        Your team's administrator makes one with <code>stet token create</code>.
      </p>
    </AccessPage>
  );
}

export function ChooseTeam({ teams }: { teams: string[] }) {
  return (
    <AccessPage title="Choose a team">
      {teams.map((team) => (
        <button key={team} onClick={() => chooseTeam(team)}>
          {team}
        </button>
      ))}
      <button class="plain" onClick={() => signOut()}>
        Sign out
      </button>
    </AccessPage>
  );
}
