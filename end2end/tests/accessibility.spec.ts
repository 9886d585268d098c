import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { button, open, press, setUp, test } from "./proviso.js";

const SCREENS = [
  ...["", "/documents", "/impact", "/functionalities", "/rules", "/glossary", "/questions", "/conventions"],
  ...["/cases", "/scenarios", "/bindings", "/oracles", "/runs", "/findings", "/coverage", "/members"],
  ...["/inbox", "/requirements", "/duplicates", "/matrix", "/releases", "/releases/1", "/history", "/history/3", "/search?q=fee"],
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

  await button(page, "Approve").click();
  await page.getByLabel("Comment;").fill("It reads well.");
  await button(page, "Comment").click();
  await open(page, "Releases");
  await page.getByLabel("Name", { exact: true }).fill("1.0");
  await page.getByLabel("Note;").fill("Late fees are off.");
  await button(page, "Sign off").click();

  const faults: string[] = [];
  const audit = async (where: string) => {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      faults.push(...serious.map(({ id, nodes }) => `${where}, ${colorScheme}: ${id} in ${nodes.map(({ html }) => html).join(" ")}`));
    }
  };
  await press(page, "Control+k");
  await audit("the palette");
  const others = [document, `${String(document)}/beside`, editor, "/", "/people", "/settings", "/sign-in"];
  for (const address of [...SCREENS.map((screen) => project + screen), ...others]) {
    await page.goto(new URL(String(address), project).href);
    await audit(String(address));
  }
  expect(faults).toEqual([]);
});
