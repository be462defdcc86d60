import { expect } from "@playwright/test";
import { stet } from "./stet";
import { act, card, look, test } from "./support";

test("mail, ideas, claims and runs are acted on", async ({ page, open }) => {
  await open("mail");
  await expect(card(page, "Obligations")).toContainText("loud/lead owes loud/writer a reply");
  await act(page, "Send mail", { To: "nobody", Text: "Hello?" });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("dead letter");
  await page.keyboard.press("Escape");
  await expect(card(page, "Dead letters")).toContainText("Hello?");
  await look(page, "mail");
  await act(page, "Redeliver", { To: "operator" });
  await expect(card(page, "Mail to operator")).toContainText("Hello?");
  await expect(card(page, "Dead letters")).toContainText("No mail has gone astray");

  await open("inbox");
  await page.getByRole("link", { name: "Request from loud/writer" }).click();
  await act(page, "reply", { "Your reply": "Not in bold." });
  await expect(page.getByText("You answered reply")).toBeVisible();
  await page.getByRole("link", { name: "Next request" }).click();
  await act(page, "Waive", { Reason: "It is only a test." });
  await expect(card(page, "What was proved")).toContainText("waived");
  await expect(page.getByRole("button", { name: "ship" })).toBeEnabled();

  await open("mail");
  await expect(card(page, "Obligations")).toContainText("loud/writer owes loud/lead a verdict");
  await card(page, "Obligations")
    .getByRole("link", { name: /^loud:/ })
    .click();
  await expect(card(page, "Messages")).toContainText("Not in bold.");
  await page.goBack();
  await act(page, "Pass");
  await expect(card(page, "Obligations")).toContainText("Nobody owes anything");

  await open("ideas");
  await act(page, "Drop", { Reason: "Too loud" });
  await expect(page.getByText("No idea is open")).toBeVisible();
  await act(page, "Offer", { Title: "Speak softly" });
  await expect(page.getByRole("heading", { name: "Speak softly" })).toBeVisible();
  await act(page, "Give", { "An open run": "loud" });
  await expect(page.getByRole("list", { name: "Ideas" })).toContainText("Held by loud");

  await open("runs/sort-2");
  await act(page, "Pin");
  await expect(page.getByRole("main")).toContainText("Baseline pinned");

  await stet("run", "waits.yaml", "--id", "waits", "--detach");
  await open("runs/waits");
  await act(page, "give-up");
  await expect(card(page, "State machine").locator("[aria-current=step]")).toHaveText("rejected");

  await open("runs/parked");
  await act(page, "Pause");
  await act(page, "Resume");
  await expect(card(page, "Timeline")).toContainText(/paused.*resumed/);
  await act(page, "Cancel run", { Reason: "No machine has a GPU." });
  await expect(card(page, "State machine").locator("[aria-current=step]")).toHaveText("cancelled");
});
