import { expect } from "@playwright/test";
import { button, file, open, openPoints, press, select, test, upload } from "./proviso.js";

test("a product manager settles a contradiction with one key, and takes it back", async ({ page }) => {
  await upload(page, "prd.md", openPoints);
  await expect(page.getByRole("listitem").filter({ hasText: "left open by the documents" })).toContainText("Product manager");
  await page.getByRole("link", { name: "left open by the documents" }).click();
  await select(page, "Contradiction");
  await expect(page.locator(".quotes blockquote")).toHaveText([/more than 30 minutes/, /45 minutes or less/]);
  await expect(page.locator(".example")).toContainText(/\d+ minutes/);

  await press(page, "1");
  await expect(page.getByRole("status")).toContainText("Answer saved");
  await expect(page.locator(".entries")).not.toContainText("Contradiction");
  await page.locator(".entries a").last().click();
  await expect(page.getByRole("row", { name: "wins over" })).toBeVisible();
  await page.locator("section .quote .id").click();
  await page.getByRole("link", { name: "Answer to a question" }).click();
  await button(page, "Take the answer back").click();
  await expect(page.locator(".entries")).toContainText("Contradiction");
});

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("a document shows its diagram and its domain knowledge", async ({ page }) => {
    await upload(page, "prd.md", openPoints);
    await page.getByRole("link", { name: "prd.md" }).click();
    await expect(page.getByRole("img", { name: "From Booked to Occupied on lock when paid." })).toBeVisible();
    await page.getByRole("link", { name: "Rule: " }).click();
    await expect(page.getByRole("img", { name: "State diagram" })).toBeVisible();
    await page.goBack();
    await page.locator("a.mark.knowledge", { hasText: "Overstay means" }).click();
    await expect(page.locator(".heading h2")).toHaveText(/overstay/i);
  });

  test("terms are added, imported, found, changed and removed", async ({ page }) => {
    await upload(page, "prd.md", openPoints);
    await open(page, "Knowledge", "Glossary");
    await page.getByRole("link", { name: "Add a term" }).click();
    await page.getByLabel("Name", { exact: true }).fill("overstay");
    await page.getByLabel("Kinds").fill("suitcase\n背包");
    await button(page, "Save term").click();
    await expect(page.getByRole("alert")).toContainText("already has");
    await page.getByLabel("Name", { exact: true }).fill("Bag & <b>");
    await button(page, "Save term").click();
    await expect(page.getByRole("row", { name: "Bag & <b>" })).toContainText("背包");

    await page.getByText("Import a file").click();
    await page.getByLabel("Glossary file").setInputFiles(file("terms.csv", "\ufeffterm;synonyms\r\nAttendant;porter\r\n"));
    await button(page, "Import").click();
    await page.getByLabel("Find a term").fill("PORTER");
    await button(page, "Find").click();
    await expect(page.locator("tbody tr")).toHaveText([/Attendant.*terms\.csv:2/]);

    await page.getByRole("link", { name: "Attendant" }).click();
    await page.getByLabel("Meaning").fill("Whoever opens a locker by hand");
    await button(page, "Save term").click();
    await expect(page.getByRole("row", { name: "Attendant" })).toContainText("by hand");
    await page.getByRole("link", { name: "Attendant" }).click();
    await page.locator("summary", { hasText: "Remove" }).click();
    await button(page, "Remove this term").click();
    await expect(page.getByRole("status")).toHaveText("Term removed");
    await expect(page.getByRole("link", { name: "Attendant" })).toHaveCount(0);
  });
});
