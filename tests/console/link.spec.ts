import { expect } from "@playwright/test";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { records } from "./stet";
import { look, test, serveFreshBuild } from "./support";

test("a link opens the console once", async ({ browser, context, page, ui }) => {
  const link = await ui.link();
  const { origin } = new URL(link);
  await serveFreshBuild(context, origin);
  await page.goto(link);
  await expect(page.getByText("No runs yet")).toBeVisible();
  expect(page.url()).not.toContain("code");
  await page.reload();
  await expect(page.getByText("No runs yet")).toBeVisible();

  const stranger = await browser.newPage();
  await serveFreshBuild(stranger.context(), origin);
  await stranger.goto(origin);
  await expect(stranger.getByRole("heading")).toHaveText("The console needs a link");
  await stranger.goto(link);
  await expect(stranger.getByRole("heading")).toHaveText("This link no longer works");
  await look(stranger, "locked");
  await stranger.goto(await ui.link());
  await expect(stranger.getByText("No runs yet")).toBeVisible();
  await stranger.close();
});

test("a server on a port has it at its root", async ({ context, page }) => {
  const origin = process.env.SERVED_AT ?? "";
  await serveFreshBuild(context, origin);
  await page.goto(origin);
  await expect(page.getByText("No runs yet")).toBeVisible();
});

test("a page of another origin cannot call it", async ({ browser, page, open, context }) => {
  await open("ideas");
  const { origin } = new URL(page.url());
  const session = await page.evaluate(() => localStorage.getItem("stet.session") ?? "");
  const url = `${origin}/stet.v1.Ideas/Add`;
  const body = (title: string) => JSON.stringify({ requestId: title, title });
  const headers = { "Content-Type": "application/json", "Stet-Session": session };

  const site = createServer((_, response) => response.end("<!doctype html>")).listen(
    0,
    "127.0.0.1",
  );
  await once(site, "listening");
  const elsewhere = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const other = await browser.newPage();
  try {
    await other.goto(elsewhere);
    // Even one that has learnt the session; and a request that needs no leave is sent, to no effect.
    const answers = await other.evaluate(
      ({ url, headers, body }) =>
        Promise.all(
          [{ headers }, { mode: "no-cors" as const }].map((how) =>
            fetch(url, { method: "POST", body, ...how }).then(
              ({ type }) => type,
              () => "refused",
            ),
          ),
        ),
      { url, headers, body: body("foreign") },
    );
    expect(answers).toEqual(["refused", "opaque"]);
  } finally {
    await other.close();
    site.close();
  }

  const status = async (title: string, given: Record<string, string>) =>
    (
      await context.request.post(url, { data: body(title), headers: { ...headers, ...given } })
    ).status();
  expect(await status("origin", { Origin: elsewhere })).toBe(403);
  expect(await status("host", { Host: "other.test" })).toBe(403);
  expect(await status("session", { "Stet-Session": "0" })).toBe(401);
  expect(await status("own", { Origin: origin })).toBe(200);
  expect(await records("idea", "list")).toMatchObject([{ title: "own" }]);
});
