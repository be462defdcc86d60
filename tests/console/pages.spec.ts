import { expect } from "@playwright/test";
import { records } from "./stet";
import { card, look, test } from "./support";

const markup = "<img src=/x onerror=alert(1)><b>bold</b>";

test("markup from an agent stays text", { tag: "@phone" }, async ({ page, open }) => {
  const shows = async (path: string, text: string, name: string) => {
    await open(path);
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.getByRole("main").locator("img, b, script")).toHaveCount(0);
    await look(page, name);
  };
  const [decision] = (await records("inbox")).filter(({ kind }) => kind === "decision");
  await shows("runs", markup, "runs");
  await shows("runs/loud", `data "${markup}"`, "nested");
  await shows("runs/loud/output?task=shout", `red ${markup}`, "markup-output");
  // A character that would turn the rest of its line around is shown for what it is.
  await shows("runs/loud/changes", `${markup}‹U+202E›`, "changes");
  await shows("ideas", markup, "ideas");
  await shows("inbox", markup, "inbox");
  await shows(`inbox/${String(decision?.id)}`, markup, "closed");
  await expect(page.getByRole("button", { name: "ship" })).toBeDisabled();
  await shows("agents/loud%2Flead", markup, "agent");
});

test("runs are searched and opened from the keyboard", async ({ page, open }) => {
  await open("runs");
  const rows = page.getByRole("table", { name: "Runs" }).getByRole("link");
  await expect(rows).toHaveCount(6);
  await page.keyboard.press("/");
  await page.keyboard.type("SORT");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveText(["sort-4", "sort-3", "sort-2", "sort-1"]);
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("sort-3");
  await expect(card(page, "Evidence")).toContainText("Against the trusted run sort-2");

  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  for (const key of ["t", "t", "g", "r"]) await page.keyboard.press(key);
  expect(await paper()).not.toBe(light);
  await page.getByRole("link", { name: "Rejected" }).click();
  await expect(rows).toHaveText(["sort-3"]);
});

test("metrics, queues and agents are shown", { tag: "@phone" }, async ({ page, open }) => {
  await open("metrics");
  await expect(card(page, "sort").locator("svg title")).toHaveText([
    "sort-1: 100 ms, no baseline",
    "sort-2: 80 ms, better",
    "sort-3: 120 ms, worse",
    "sort-4: 81 ms, unchanged",
  ]);
  await page.getByText("as a table").click();
  await expect(page.getByRole("row", { name: "sort-3" })).toContainText("80 ms120 ms");
  await look(page, "metrics");
  await open("queues");
  await expect(page.getByRole("row", { name: "gpu no worker 1" })).toBeVisible();
  await look(page, "queues");
  await open("agents");
  await expect(page.getByRole("link", { name: "loud/writer" })).toBeVisible();
  await look(page, "agents");
  await page.getByRole("link", { name: "sam", exact: true }).click();
  await expect(page.getByRole("log", { name: "Screen" })).toContainText("Sam is here");
  await look(page, "screen");
});

test("it says what is wrong, and recovers", async ({ page, context, open, expectedErrors }) => {
  expectedErrors.push(/^Failed to load resource/);
  await open("runs/nothing");
  await expect(page.getByRole("alert")).toContainText("There is no run nothing");
  await context.setOffline(true);
  await open("queues");
  await expect(page.getByRole("alert")).toContainText("Stet does not answer");
  await context.setOffline(false);
  await expect(card(page, "Workers")).toBeVisible();
});
