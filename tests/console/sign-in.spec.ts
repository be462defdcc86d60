import { test as base, expect, type Page } from "@playwright/test";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { client, Issuer } from "./issuer";
import { act, card, look, serveFreshBuild } from "./support";

const issuer = new Issuer();
let origin = "";

/** Runs a line of shell with the helpers of tests/support/teams.sh. */
async function shell(line: string): Promise<string> {
  const script = `set -e; source "$REPOSITORY/tests/support/teams.sh"; ${line}`;
  const env = { ...process.env, address: origin };
  return (await promisify(execFile)("bash", ["-c", script], { env })).stdout;
}

const test = base.extend<object, { server: undefined }>({
  server: [
    async ({}, give) => {
      await issuer.start();
      const corp = {
        issuer: issuer.url,
        audience: "stet",
        client,
        name: "email",
        groups: "groups",
      };
      await writeFile("oidc.yaml", JSON.stringify({ corp }));
      const flags = ["--listen", "127.0.0.1:0", "--oidc", "oidc.yaml", "--json"];
      const server = spawn("stet", ["serve", ...flags], { stdio: ["ignore", "pipe", "ignore"] });
      const exit = once(server, "exit");
      try {
        const [line] = (await once(createInterface(server.stdout), "line")) as [string];
        origin = (JSON.parse(line) as { address: string }).address;
        issuer.redirect = `${origin}/`;
        await shell("source set-up.sh");
        await give(undefined);
      } finally {
        server.kill();
        await exit;
        issuer.stop();
      }
    },
    { scope: "worker", auto: true },
  ],

  // The browser has no complaint but of refusals, and no token outlasts the tab.
  page: async ({ page, context }, give) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") errors.push(message.text());
    });
    issuer.answer = {};
    await serveFreshBuild(context, origin);
    await give(page);
    expect(errors.filter((error) => !/status of 40[013]/.test(error))).toEqual([]);
    expect(await page.evaluate(() => [localStorage.length, document.cookie])).toEqual([0, ""]);
  },
});

// They share the server.
test.describe.configure({ mode: "serial" });

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const navigation = (page: Page) => page.getByRole("navigation", { name: "Console" });
const signOut = (page: Page) => navigation(page).getByRole("button", { name: "Sign out" }).click();
const kept = (page: Page) => page.evaluate(() => Object.keys(sessionStorage));
const tokenOf = (name: string) => readFile(`tokens/${name}`, "utf8");

async function paste(page: Page, token: string): Promise<void> {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

test("a token signs in, until it is revoked or expires", async ({ page }) => {
  const alert = page.getByRole("alert");
  await page.goto(`${origin}/#/team`);
  await paste(page, "two words");
  await expect(alert).toContainText("That is no token");
  await paste(page, await tokenOf("pool"));
  await expect(alert).toContainText("pool may not see the team web");

  const token = await tokenOf("leaver");
  await paste(page, token);
  await expect(navigation(page)).toContainText("leaverin web");
  await page.reload();
  await expect(card(page, "Spend this month")).toContainText(
    "$0.21 for 1,200 tokens (ceiling $50.00)",
  );
  await expect(card(page, "Spend this month").getByRole("row").last()).toHaveText(/^fixscripted/);
  await expect(card(page, "Workflows").getByRole("row").last()).toHaveText(/^fix1ada/);
  await expect(card(page, "Schedules").getByRole("row").last()).toHaveText(
    /^leap-dayfix30 2 29 2 \* Europe\/Parisskipin /,
  );
  await look(page, "team");
  const desktop = page.viewportSize() ?? { width: 0, height: 0 };
  await page.setViewportSize({ width: 390, height: 844 });
  await look(page, "team-narrow");
  await page.setViewportSize(desktop);

  await shell("as ada stet token revoke $(token leaver)");
  await expect(alert).toContainText("it may have expired or been revoked");
  expect(await kept(page)).toEqual([]);
  await look(page, "sign-in");

  // On a page that waits in a long poll, and would not hear of it for some time.
  await page.goto(`${origin}/#/inbox`);
  const exp = Date.now() / 1000 + 2;
  await paste(page, issuer.jwt({ email: "kim@example.test", exp }));
  await expect(alert).toContainText("corp:kim@example.test expired at", { timeout: 10_000 });
});

test("each is offered only what their rights allow", async ({ page }) => {
  const offered = async (name: string, onRun: string[], answers: string[], why = "") => {
    await page.goto(`${origin}/#/runs/demo`);
    await paste(page, await tokenOf(name));
    await expect(page.locator(".facts").first()).toContainText(/fix@1Priority 5.*Edited by eve/);
    await expect(page.locator(".page > header").getByRole("button")).toHaveText(onRun);
    await page.getByRole("link", { name: "Review" }).click();
    const group = page.getByRole("group", { name: "Answers" });
    await expect(group).toHaveText(why + answers.join(""));
    await expect(group.getByRole("button")).toHaveText(answers);
    await look(page, `answers-${name}`);
  };
  const lack = "To answer, you need the permission approve with the role lead.";
  await offered("vic", [], [], lack);
  await signOut(page);
  expect(await kept(page)).toEqual([]);
  await offered("sec", [], [], lack);
  await signOut(page);
  const edited = "You edited this, so another must approve it.";
  await offered("eve", ["Pause", "Cancel run"], ["drop"], edited);
  await signOut(page);
  await offered("ada", ["Pause", "Cancel run"], ["ship", "drop"]);
  await act(page, "ship");
  await page.getByRole("link", { name: "See the run" }).click();
  await expect(card(page, "Timeline")).toContainText("approved by lead (ada)");
  await look(page, "run-of-a-team");
});

test("an issuer signs in, and the person chooses a team", async ({ page }) => {
  issuer.claims = { email: "lee@example.test", groups: ["platform"] };
  await page.goto(`${origin}/#/ideas`);
  await button(page, "Sign in with corp").click();
  await expect(page.getByRole("button")).toHaveText(["data", "web", "Sign out"]);
  expect(page.url()).toBe(`${origin}/#/ideas`);
  await look(page, "choose-team");

  await button(page, "data").click();
  await expect(navigation(page)).toContainText("corp:lee@example.testin data");
  await act(page, "Offer", { Title: "Of data alone" });
  await page.getByRole("heading", { name: "Of data alone" }).waitFor();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Of data alone" })).toBeVisible();

  await button(page, "Change team").click();
  await button(page, "web").click();
  await expect(page.getByRole("link", { name: "demo" })).toBeVisible();
  await navigation(page).getByRole("link", { name: "Ideas" }).click();
  await expect(page.getByText("No idea is open")).toBeVisible();
  await expect(button(page, "Offer")).toHaveCount(0);
});

test("an answer that is not to this tab's sign-in is refused", async ({ page }) => {
  const refused = async (why: string, trades: number) => {
    const before = issuer.trades;
    await button(page, "Sign in with corp").click();
    await expect(page.getByRole("alert")).toContainText(why);
    expect([issuer.trades - before, page.url(), await kept(page)]).toEqual([
      trades,
      `${origin}/`,
      [],
    ]);
  };
  await page.goto(origin);
  issuer.claims = { email: "kim@example.test" };
  issuer.answer = { state: "another" };
  await refused("was not begun in this tab", 0);
  issuer.answer = { iss: "https://other.example.test" };
  await refused("another issuer answered", 0);
  issuer.answer = { error: "access_denied" };
  await refused("corp did not sign you in: access_denied", 0);
  issuer.answer = {};
  issuer.claims.nonce = "another";
  await refused("its ID token is for another sign-in", 1);
  issuer.claims = { email: "stranger@example.test" };
  await refused("corp:stranger@example.test is a member of no team", 1);
});
