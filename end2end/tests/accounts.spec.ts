import { expect } from "@playwright/test";
import { accept, button, open, setUp, test } from "./proviso.js";

test("the operator makes the first admin, who brings in a product manager", async ({ page }) => {
  await setUp(page);
  const project = page.url().replace(/\?.*/, "");
  await page.getByRole("link", { name: "Proviso" }).click();
  await page.getByRole("link", { name: "People" }).click();
  await page.getByLabel("Email").fill("admin@example.test");
  await button(page, "Continue").click();
  await accept(page, "Admin");

  await page.getByRole("link", { name: "People" }).click();
  await page.getByLabel("Email").fill("product@example.test");
  await button(page, "Make a link").click();
  const link = await page.getByLabel("Send this link").inputValue();
  await page.goto(project);
  await open(page, "Members");
  await page.getByLabel("Email").fill("product@example.test");
  await page.getByLabel("Product manager").check();
  await button(page, "Add").click();
  await expect(page.getByRole("status")).toHaveText("Roles saved");

  await page.goto(link);
  await accept(page, "Product");
  await page.getByRole("link", { name: "Lockers" }).click();
  await expect(page.getByRole("heading", { name: "Waiting on others" })).toBeVisible();
  await expect(button(page, "Upload")).toBeEnabled();
  await expect(button(page, "Disconnect")).toBeDisabled();
  await expect(page.getByRole("link", { name: "Settings" })).toHaveCount(0);

  await page.getByRole("link", { name: "Product", exact: true }).click();
  await button(page, "Sign out").click();
  await page.getByLabel("Email").fill("product@example.test");
  await page.getByLabel("Password").fill("a long enough phrase");
  await button(page, "Sign in").click();
  await expect(page.getByRole("link", { name: "Lockers" })).toBeVisible();
});
