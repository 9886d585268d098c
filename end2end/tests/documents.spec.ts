import { expect } from "@playwright/test";
import { button, file, open, prd, setUp, test } from "./proviso.js";

test("a change is previewed, pasted in, and met by another document", async ({ page }) => {
  await setUp(page);
  await open(page, "Findings");
  await expect(page.locator(".entries a").first()).toBeVisible();

  await test.step("a preview names the test and the function", async () => {
    await open(page, "Documents");
    await page.getByRole("link", { name: "Preview a change" }).click();
    await page.getByLabel("Proposed change").fill("Medium | $7");
    await button(page, "Preview").click();
    await expect(page.getByRole("status")).toContainText("It would reach 1 rule, 1 test and 1 function.");
    await expect(page.getByRole("status")).toContainText("from $6 to $7");
  });

  await test.step("a file is previewed before it becomes a revision", async () => {
    await open(page, "Documents");
    await page.getByRole("link", { name: "prd.md" }).click();
    await page.getByText("Upload a new revision").click();
    await page.getByLabel("New revision").setInputFiles(file("next.md", prd.replace("$9", "$11")));
    await button(page, "Preview").click();
    await expect(page.locator(".added b")).toHaveText("$11");
    await expect(page.getByRole("link", { name: "Revision 2" })).toHaveCount(0);
  });

  await test.step("pasted text that disagrees is shown beside the PRD", async () => {
    await open(page, "Documents");
    await page.getByText("Paste text").click();
    await page.getByLabel("Text or Markdown").fill("A bag that weighs more than 20 kg must be rejected.");
    await button(page, "Add").click();
    await open(page, "Documents");
    await expect(page.locator(".quote blockquote")).toHaveText([/20 kg/, /25 kg/]);
  });
});
