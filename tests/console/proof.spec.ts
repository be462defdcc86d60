import { expect } from "@playwright/test";
import { readFile } from "node:fs/promises";
import { records, stet } from "./stet";
import { act, card, look, test } from "./support";

test("tells how a change is proved, and sends it back with a comment", async ({ page, open }) => {
  await stet("run", "project/stet.yaml", "--id", "calc", "-i", "request=Double it", "--detach");
  await open("runs/calc");
  const evidence = card(page, "Evidence");
  const timeline = card(page, "Timeline").getByRole("list");
  const fact = (name: string) => evidence.locator(".change > div").filter({ hasText: name });

  await test.step("pairings are told, and are no faults", async () => {
    await expect(timeline).toContainText("asks lead");
    await expect(timeline).toContainText(
      "patch succeeded; left out, as git ignores it or setup made it: debug.log",
    );
    await expect(timeline).toContainText("test runs with the new tests on the old code");
    await expect(timeline).toContainText("test runs with the old tests on the new code");
    await expect(timeline).not.toContainText(/missing|exited/);
    await expect(evidence).toContainText("healthy");
    await expect(fact("proving").getByRole("listitem")).toHaveCount(1);
    await expect(fact("settings").getByRole("listitem")).toHaveText(["<i>`old`.toml"]);
    await look(page, "proved");

    const final = page.url();
    await timeline.getByText("with the new tests on the old code").first().click();
    await expect(evidence).toContainText("being compared with the base");
    await expect(evidence).not.toContainText(/missing|not finished|proving/);
    await look(page, "comparing");
    // The address follows a moment later.
    await expect(page).not.toHaveURL(final);
    await page.goto(final);
  });

  await test.step("a task's output is that of its run on the subject", async () => {
    await card(page, "Tasks").getByRole("link", { name: "test" }).click();
    await expect(card(page, "test, visit 1").getByRole("log")).toHaveText("Twice 3 is 6");
    const label = "test, visit 1, attempt 2, with the new tests on the old code";
    await page.getByRole("combobox", { name: "Attempt" }).selectOption({ label });
    await expect(card(page, label).getByRole("log")).toHaveText("Twice 3 is 4");
  });

  await test.step("the question keeps its lines, and a comment reaches the agent", async () => {
    await page.getByRole("link", { name: "Review" }).click();
    const question = card(page, "What is asked").locator(".asked .verbatim");
    await expect(question.locator(".indented")).toContainText(["<b>`three`</b>", "<i>`old`.toml"]);
    expect(await question.textContent()).toContain("decide which tests run:\n  <i>`old`.toml");
    await look(page, "doubts");
    await act(page, "rework", { Reason: "Keep <b>both</b>.\nAnd `test` 0." });
    await page.getByRole("link", { name: "Next request" }).click();
    await expect(card(page, "Last lines of output")).toContainText("IMPOSSIBLE: not <b>both</b>");
    expect(await readFile("log", "utf8")).toContain("Keep <b>both</b>.\nAnd `test` 0.\n");
    await act(page, "reject");
    await expect(page.getByText("You answered reject")).toBeVisible();
    expect(await records("status", "calc")).toMatchObject([{ outcome: "rejected" }]);
  });
});
