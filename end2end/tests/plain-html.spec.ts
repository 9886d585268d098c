import { expect } from "@playwright/test";
import { button, open, runAgain, select, setUp, test } from "./proviso.js";

test.use({ javaScriptEnabled: false });

test("review works with scripts off", async ({ page }) => {
  await setUp(page);

  await test.step("a run's page follows it, and a finding is waived", async () => {
    await open(page, "Findings");
    await page.getByLabel("Known, with ticket").fill("LOCK-7");
    await button(page, "Mark as known").click();
    await expect(page.getByRole("alert")).toContainText("date");
    await expect(page.getByLabel("Known, with ticket")).toHaveValue("LOCK-7");
    await page.getByLabel("Until").fill("2999-01-01");
    await button(page, "Mark as known").click();
    await expect(page.locator(".entries h3")).toHaveText("Waived");
  });

  await test.step("a rule's cases update on request", async () => {
    await open(page, "Knowledge", "Rules");
    await select(page, /weigh|bag/i);
    await page.getByRole("link", { name: "Edit rule" }).click();
    await button(page, "Text").click();
    const editor = page.getByLabel("Rule text");
    await editor.fill((await editor.inputValue()).replaceAll("25 kg", "40 kg"));
    await button(page, "Update cases").click();
    await expect(page.locator(".cases")).toContainText("41 kg");
  });

  await test.step("a functionality is split, and merged again", async () => {
    await open(page, "Knowledge");
    await select(page, "Daily price");
    await page.getByText("Split some requirements off").click();
    await page.getByRole("checkbox", { name: "Large" }).check();
    await page.getByLabel("Name of the new functionality").fill("Large lockers");
    await button(page, "Split").click();
    await expect(page.locator(".heading h2")).toHaveText("Large lockers");
    await page.getByText("Merge into another").click();
    await page.getByRole("combobox").selectOption({ label: "Daily price" });
    await button(page, "Merge").click();
    await expect(page.locator(".heading h2")).toHaveText("Daily price");
    await expect(page.locator(".entries")).not.toContainText("Large lockers");
  });

  await test.step("a custom oracle makes a passing test fail", async () => {
    await open(page, "Oracles");
    await select(page, /large/i);
    await page.getByLabel("Custom outcome").fill("daily price = $12");
    await button(page, "Choose custom").click();
    expect(await runAgain(page, "1 finding")).toContain("1200");
  });
});

test("a rule, its link and its driver are all written by hand", async ({ page }) => {
  await setUp(page);
  await open(page, "Findings");
  await button(page, "Outdated document").click();

  await open(page, "Documents");
  await page.getByRole("link", { name: "prd.md" }).click();
  await page.getByRole("link", { name: "Large", exact: true }).click();
  const id = (await page.locator(".quote .id").textContent()) ?? "";
  await page.getByRole("link", { name: "Write a rule" }).click();
  await button(page, "Text").click();
  await page.getByLabel("Rule text").fill(`rule Weekly price
  inputs  size: small | large
  output  price: money in $
  a: when size is small then price = $28  # ${id}
  b: when size is large then price = $60  # ${id}`);
  await button(page, "Save rule").click();
  await expect(page.locator(".heading h2")).toHaveText("Weekly price");

  await page.getByLabel("Link it to a function").fill("DailyPrice");
  await button(page, "Link").click();
  await page.getByLabel("The rule's words").fill(`size is small -> size = Small
size is large -> size = Large
default size = Small
output -> result * 100`);
  const driver = page.getByLabel("Driver", { exact: true });
  await driver.fill("driver(size: Size) observes int\nobserve daysInWeek * DailyPrice(size)");
  await button(page, "Try it").click();
  await expect(page.getByRole("alert")).toContainText("there is no name `daysInWeek`");
  await driver.fill("driver(size: Size) observes int\nobserve 7 * DailyPrice(size)");
  await button(page, "Save binding").click();

  expect(await runAgain(page, "1 finding")).toContain("7 * DailyPrice(size)");
  await open(page, "Findings");
  await expect(page.locator(".evidence .bad")).toContainText("$63");
});
