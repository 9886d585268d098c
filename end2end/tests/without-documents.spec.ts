import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { join } from "node:path";
import { button, download, islands, open, test, unfold } from "./proviso.js";

async function connect(page: Page) {
  await page.getByLabel("Name").fill("Nursery");
  await button(page, "Create project").click();
  await page.getByLabel("Folder on the server").fill(join(import.meta.dirname, "../../examples/plant-nursery/repo"));
  await button(page, "Connect").click();
  await expect(button(page, "Disconnect")).toBeVisible();
}

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter((it) => it.impact === "serious" || it.impact === "critical").map((it) => it.id)).toEqual([]);
}

test("a developer grows a test, and finds its scenarios among the oracles", async ({ page }) => {
  await connect(page);
  await open(page, "Scenarios", "Templates");
  await button(page, "Grow the existing tests").click();
  expect(await download(page, "Download tests as a patch")).toContain("deliveryFee(15)");

  await open(page, "Scenarios", "Templates");
  await expect(page.getByLabel("Steps, variation points and instances")).toHaveValue(/point distance km: 2/);
  await expectAccessible(page);
  await page.getByRole("row", { name: "distance km 15" }).getByRole("link").last().click();
  await expect(page.getByText("As the initial test")).toBeVisible();
});

test("a search draws its coverage, and says how to repeat it", async ({ page }) => {
  await connect(page);
  await open(page, "Runs");
  await islands(page);
  await unfold(page, "Start a run with options");
  await page.getByLabel("Search for tests").check();
  await page.getByLabel("Seed").fill("7");
  await button(page, "Start").click();
  await expect(page.locator(".curves figure")).toContainText("3 of 3 branches");
  expect(await download(page, "Download tests as a patch")).toContain("deliveryFee: when distanceKm equals LOCAL_KM");
  await expect(page.getByRole("row", { name: "lib/delivery.js" })).toContainText("with seed 7");
  await expectAccessible(page);
});
