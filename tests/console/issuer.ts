// An OpenID Connect issuer with one public client. It insists on all that the flow requires.

import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const client = "stet-console";

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");

export class Issuer {
  url = "";
  /** The one address that is registered for the client. */
  redirect = "";
  /** Of the ID tokens that it gives from now on. */
  claims: Record<string, unknown> = {};
  /** Goes over what it sends the browser back with. */
  answer: Record<string, string> = {};
  /** How often it was asked for a token. */
  trades = 0;

  readonly #keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  readonly #asked = new Map<string, URLSearchParams>();
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  jwt(claims: Record<string, unknown>): string {
    const exp = Math.floor(Date.now() / 1000) + 3600;
    const body = `${encode({ alg: "ES256", kid: "one" })}.${encode({ iss: this.url, aud: client, exp, email_verified: true, ...claims })}`;
    const key = { key: this.#keys.privateKey, dsaEncoding: "ieee-p1363" } as const;
    return `${body}.${sign("sha256", Buffer.from(body), key).toString("base64url")}`;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? "", this.url);
    const json = (status: number, body: object) => {
      response.setHeader("Access-Control-Allow-Origin", this.redirect.slice(0, -1));
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    };
    if (pathname === "/.well-known/openid-configuration") {
      json(200, {
        issuer: this.url,
        authorization_endpoint: `${this.url}/authorize?tenant=one`,
        token_endpoint: `${this.url}/token`,
        jwks_uri: `${this.url}/keys`,
      });
    } else if (pathname === "/keys") {
      json(200, { keys: [{ ...this.#keys.publicKey.export({ format: "jwk" }), kid: "one" }] });
    } else if (pathname === "/authorize" && this.#isInOrder(searchParams)) {
      const code = randomUUID();
      this.#asked.set(code, searchParams);
      const state = searchParams.get("state") ?? "";
      const back = new URLSearchParams({ code, state, iss: this.url, ...this.answer });
      response.writeHead(303, { Location: `${this.redirect}?${back.toString()}` }).end();
    } else if (pathname === "/token") {
      const token = this.#trade(new URLSearchParams(await text(request)));
      json(token ? 200 : 400, token ? { id_token: token } : { error: "invalid_grant" });
    } else {
      json(400, { error: "invalid_request" });
    }
  }

  #isOfClient(given: URLSearchParams): boolean {
    return given.get("client_id") === client && given.get("redirect_uri") === this.redirect;
  }

  #isInOrder(asked: URLSearchParams): boolean {
    return (
      this.#isOfClient(asked) &&
      asked.get("tenant") === "one" &&
      asked.get("response_type") === "code" &&
      asked.get("code_challenge_method") === "S256" &&
      !!asked.get("scope")?.split(" ").includes("openid")
    );
  }

  #trade(form: URLSearchParams): string | undefined {
    this.trades += 1;
    const code = form.get("code") ?? "";
    const asked = this.#asked.get(code);
    this.#asked.delete(code);
    const proof = createHash("sha256").update(form.get("code_verifier") ?? "");
    const isGood =
      this.#isOfClient(form) &&
      form.get("grant_type") === "authorization_code" &&
      asked?.get("code_challenge") === proof.digest("base64url");
    return isGood ? this.jwt({ nonce: asked.get("nonce"), ...this.claims }) : undefined;
  }
}
