import { expect } from "@playwright/test";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { records, sentences, stet } from "./stet";
import { act, card, look, test } from "./support";

test(
  "follows a live run, approves it, and scrubs its history",
  { tag: "@phone" },
  async ({ page, open, isMobile }) => {
    const id = isMobile ? "split-on-phone" : "split-the-bill";
    const gate = resolve(`${id}.go`);
    const here = card(page, "State machine").locator("[aria-current=step]");
    const view = (name: string) =>
      page.getByRole("navigation", { name: "Views" }).getByText(name).click();
    const claim = (name: string) =>
      page
        .getByRole("listitem")
        .filter({ has: page.getByText(name, { exact: true }) })
        .first();

    await test.step("it appears in the list, and prints while it works", async () => {
      await open("runs");
      await stet("run", "fix.yaml", "--id", id, "-i", `gate=${gate}`, "--detach");
      await page.getByRole("link", { name: id }).click();
      await expect(here).toContainText("implement");
      await expect(card(page, "Timeline")).toContainText("Reading bill.py");
      await look(page, "live");
      await card(page, "Tasks").getByRole("link", { name: "patch running" }).click();
      await expect(page.getByRole("log")).toHaveText("Reading bill.py");
      await writeFile(gate, "");
      await expect(page.getByRole("log")).toContainText("All tests pass.");
      await look(page, "output");
      await view("Overview");
      await expect(here).toContainText("review");
      await expect(card(page, "State machine").locator("text.taken")).toHaveText([
        "done ×2",
        "passed",
        "failed",
      ]);
      await expect(card(page, "Tasks").locator(".edge")).toHaveCount(2);
      await look(page, "asking");
    });

    await test.step("the inbox shows the question, the proof and the diff", async () => {
      await page
        .getByRole("navigation", { name: "Console" })
        .getByRole("link", { name: "Inbox 1" })
        .click();
      await page.getByRole("link", { name: id }).getByText("Is this fit to ship?").click();
      await expect(card(page, "What is asked")).toContainText("Is this fit to ship?");
      await expect(card(page, "What was proved")).toContainText("evidence.unit.failed is 0");
      await expect(card(page, "Changes").locator(".added").first()).toContainText(
        "divmod(cents, people)",
      );
      await expect(page.getByRole("button", { name: "ship" })).toBeInViewport();
      await look(page, "request");
      await act(page, "ship", { Reason: "The cents add up." });
      await expect(page.getByText("You answered ship")).toBeVisible();
      await page.getByRole("link", { name: "See the run" }).click();
      await expect(here).toContainText("accepted");
      const lines = card(page, "Timeline").getByRole("listitem");
      await expect(lines.first()).toContainText("fix-bug starts on");
      await expect(lines.last()).toContainText(/^accepted/);
      await expect(lines.last()).toHaveClass(/good/);
      await expect(lines.filter({ hasText: "queued for" })).toHaveCount(0);
      await expect(card(page, "Timeline")).toContainText("approved by lead: The cents add up.");
      expect(await records("status", id)).toMatchObject([{ outcome: "accepted" }]);
      await look(page, "accepted");
    });

    await test.step("the slider shows the run as it stood", async () => {
      const log = await records("log", id);
      const failed = log.find(({ type }) => type === "judged");
      const slider = page.getByRole("slider");
      await slider.fill(String(failed?.sequence));
      await expect(here).toContainText("verify");
      await expect(claim("tests-pass")).toContainText("evidence.unit.failed is 1");
      await expect(card(page, "Evidence")).toContainText("loses no cent");
      await expect(card(page, "State machine").locator("text.taken")).toHaveText(["done"]);
      await look(page, "past");
      await page.getByText("as it is recorded").click();
      await expect(card(page, "Timeline")).toContainText(String(failed?.hash));

      // The address keeps the moment, and so does each view.
      await view("Changes");
      await page.reload();
      await expect(card(page, "Changes").locator(".added")).toContainText([
        "round(cents / people)",
      ]);
      await view("Spend");
      await expect(card(page, "Spend")).toContainText("$0.21 for");
      await page.getByRole("button", { name: "Now" }).click();
      await expect(card(page, "Spend")).toContainText("$0.42 for");
      await look(page, "spend");

      await view("Overview");
      await slider.click({ position: { x: 2, y: 16 } });
      await expect(slider).toHaveValue("1");
      await expect(card(page, "Claims")).toContainText("not judged");
      await page.getByRole("button", { name: "One step forward" }).click();
      await expect(here).toContainText("implement");
      await page.keyboard.press(".");
      await expect(slider).toHaveValue(String(log.length));
      await expect(claim("tests-pass")).toContainText("evidence.unit.failed is 0");

      // The timeline has the words of `stet log`, and scrolls to keep the slider's event in sight.
      await page.getByRole("checkbox", { name: "Every event" }).check();
      const timeline = card(page, "Timeline").getByRole("list");
      await expect(timeline.locator("button > span")).toHaveText(await sentences(id));
      await timeline.scrollIntoViewIfNeeded();
      await expect(timeline.locator("[aria-current=step]")).toBeInViewport();
    });
  },
);
