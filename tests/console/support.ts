import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";
import { join } from "node:path";
import { Ui } from "./stet";

// For work on the console: a folder that `services/console/build` has written, to be served in place
// of what the program embeds; and a folder for screenshots.
const { STET_TEST_CONSOLE: freshBuild, STET_TEST_SCREENSHOTS: screenshots } = process.env;

export async function serveFreshBuild(context: BrowserContext, origin: string): Promise<void> {
  if (!freshBuild) return;
  for (const file of ["console.js", "console.css"]) {
    await context.route(`${origin}/${file}`, (route) =>
      route.fulfill({ path: join(freshBuild, file) }),
    );
  }
}

interface Fixtures {
  /** Opens a page of the console, such as `runs/demo`. */
  open: (path: string) => Promise<void>;
  /** Patterns of the browser's complaints that the test is meant to cause. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures, { ui: Ui }>({
  ui: [
    async ({}, give) => {
      const ui = new Ui();
      await give(ui);
      await ui.stop();
    },
    { scope: "worker" },
  ],

  expectedErrors: ({}, give) => give([]),

  // Whatever else a test shows, no request leaves the origin and the browser has no complaint.
  open: async ({ page, context, ui, expectedErrors }, give) => {
    const link = await ui.link();
    const { origin } = new URL(link);
    const strays: string[] = [];
    const errors: string[] = [];
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) strays.push(request.url());
    });
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (message.type() === "error") errors.push(message.text());
    });
    await serveFreshBuild(context, origin);
    await page.goto(link);
    await expect(page.getByRole("heading", { name: "Runs", exact: true })).toBeVisible();

    await give(async (path) => {
      await page.goto(`${origin}/#/${path}`);
    });
    expect(strays).toEqual([]);
    expect(errors.filter((error) => !expectedErrors.some((each) => each.test(error)))).toEqual([]);
  },
});

export function card(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

/** Presses a button that asks once more, fills in its fields by their labels, and confirms. */
export async function act(page: Page, name: string, fields: Record<string, string> = {}) {
  await page.getByRole("button", { name, exact: true }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields)) {
    await dialog.getByRole("textbox", { name: new RegExp(`^${label}`) }).fill(text);
  }
  await dialog.getByRole("button", { name, exact: true }).click();
}

/** Checks that the page is no wider than the screen, and saves its picture if that is asked for. */
export async function look(page: Page, name: string): Promise<void> {
  const screen = page.viewportSize() ?? { width: 0, height: 0 };
  const whole = await page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return { width: scrollWidth, height: scrollHeight };
  });
  expect(whole.width).toBeLessThanOrEqual(screen.width);
  if (!screenshots) return;
  // Not `fullPage`, which leaves a phone's navigation in mid-page, and its pointer a mouse.
  await page.setViewportSize(whole);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const path = join(screenshots, `${name}-${test.info().project.name}-${colorScheme}.png`);
    await page.screenshot({ path, animations: "disabled" });
  }
  await page.setViewportSize(screen);
}
