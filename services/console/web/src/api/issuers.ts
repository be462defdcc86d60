// Signing in with an OpenID Connect issuer: the authorization-code flow of a public client, with
// PKCE. The ID token is the result. The server checks its signature, on every call.

export interface Issuer {
  name: string;
  issuer: string;
  client: string;
  scope: string;
  authorize: string;
  token: string;
}

/** What the tab remembers while it is at the issuer. */
interface Attempt {
  name: string;
  state: string;
  nonce: string;
  verifier: string;
  /** The page to come back to. */
  hash: string;
}

const attemptKey = "stet.sign-in";
const patienceMs = 20_000;
const redirect = `${location.origin}/`;

function base64Url(bytes: Uint8Array): string {
  const base64 = btoa(String.fromCharCode(...bytes));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function secret(): string {
  return base64Url(crypto.getRandomValues(new Uint8Array(32)));
}

function claimsOf(jwt: string): { iss?: unknown; aud?: unknown; nonce?: unknown } {
  try {
    const base64 = (jwt.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
    return { ...(JSON.parse(new TextDecoder().decode(bytes)) as object) };
  } catch {
    return {};
  }
}

/** Goes to the issuer's page. It needs a secure context, as only that has `crypto.subtle`. */
export async function beginSignIn({ name, client, scope, authorize }: Issuer): Promise<void> {
  const [state, nonce, verifier] = [secret(), secret(), secret()];
  const attempt: Attempt = { name, state, nonce, verifier, hash: location.hash };
  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const url = new URL(authorize);
  for (const [key, value] of Object.entries({
    response_type: "code",
    client_id: client,
    redirect_uri: redirect,
    scope,
    state,
    nonce,
    code_challenge: base64Url(new Uint8Array(challenge)),
    code_challenge_method: "S256",
  })) {
    url.searchParams.set(key, value);
  }
  sessionStorage.setItem(attemptKey, JSON.stringify(attempt));
  location.assign(url);
}

function refusal({ name }: Issuer, why: string): Error {
  return new Error(`\`${name}\` did not sign you in: ${why}`);
}

/** The ID token, if the address has an issuer's answer. Throws if the answer is unusable. */
export async function finishSignIn(issuers: Issuer[]): Promise<string | undefined> {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("code") && !answer.has("error")) return undefined;
  const attempt = JSON.parse(sessionStorage.getItem(attemptKey) ?? "null") as Attempt | null;
  sessionStorage.removeItem(attemptKey);
  history.replaceState(null, "", redirect);

  const from = issuers.find(({ name }) => name === attempt?.name);
  if (!from || attempt?.state !== answer.get("state")) {
    throw new Error("that sign-in was not begun in this tab; sign in again");
  }
  if (attempt.hash) location.replace(attempt.hash);
  // All issuers answer to one address, and one's code must not be sent to another.
  if (answer.has("iss") && answer.get("iss") !== from.issuer) {
    throw refusal(from, "another issuer answered; sign in again");
  }
  const error = answer.get("error");
  if (error !== null) throw refusal(from, answer.get("error_description") ?? error);

  const token = await redeem(from, answer.get("code") ?? "", attempt.verifier);
  const { iss, aud, nonce } = claimsOf(token);
  if (nonce !== attempt.nonce || ![aud].flat().includes(from.client) || iss !== from.issuer) {
    throw refusal(from, "its ID token is for another sign-in; sign in again");
  }
  return token;
}

async function redeem(from: Issuer, code: string, verifier: string): Promise<string> {
  const response = await fetch(from.token, {
    method: "POST",
    signal: AbortSignal.timeout(patienceMs),
    body: new URLSearchParams({
      grant_type: "authorization_code",
      client_id: from.client,
      redirect_uri: redirect,
      code,
      code_verifier: verifier,
    }),
  }).catch(() => {
    throw refusal(from, `it does not answer, or does not allow calls from ${location.origin}`);
  });
  const given = (await response.json().catch(() => null)) as Record<string, string> | null;
  if (response.ok && given?.id_token) return given.id_token;
  const otherwise = response.ok
    ? "it gave no ID token; the `scope` must have `openid`"
    : `it answered HTTP ${response.status}`;
  throw refusal(from, given?.error_description ?? given?.error ?? otherwise);
}
