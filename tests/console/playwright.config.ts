import { defineConfig } from "@playwright/test";
import { resolve } from "node:path";

export default defineConfig({
  // In the scenario's own folder, which goes when that ends.
  outputDir: resolve("playwright"),
  reporter: "./reporter.ts",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    launchOptions: { executablePath: "/usr/bin/chromium" },
  },
  projects: [
    { name: "desktop", use: { viewport: { width: 1440, height: 900 } } },
    {
      name: "phone",
      grep: /@phone/,
      use: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
    },
  ],
});
