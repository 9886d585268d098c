import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { open, setUp, test } from "./proviso.js";

const SCREENS = [
  ...["", "/documents", "/impact", "/functionalities", "/rules", "/glossary", "/questions", "/conventions"],
  ...["/cases", "/scenarios", "/bindings", "/oracles", "/runs", "/findings", "/coverage", "/members"],
];

test("axe finds nothing serious on any screen, light or dark", async ({ page }) => {
  await setUp(page);
  const project = page.url().replace(/\?.*/, "");
  await open(page, "Runs");
  await expect(page.getByRole("link", { name: "Download tests as a patch" })).toBeVisible();
  await open(page, "Documents");
  const document = await page.getByRole("link", { name: "prd.md" }).getAttribute("href");
  await open(page, "Knowledge", "Rules");
  const editor = await page.getByRole("link", { name: "Edit rule" }).getAttribute("href");

  const faults: string[] = [];
  for (const address of [...SCREENS.map((screen) => project + screen), document, editor, "/", "/people", "/settings", "/sign-in"]) {
    await page.goto(new URL(String(address), project).href);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      faults.push(...serious.map(({ id, nodes }) => `${String(address)}, ${colorScheme}: ${id} in ${nodes.map(({ html }) => html).join(" ")}`));
    }
  }
  expect(faults).toEqual([]);
});
