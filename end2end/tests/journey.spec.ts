import { expect } from "@playwright/test";
import { button, download, file, islands, open, prd, press, runAgain, select, setUp, state, test, title, unfold } from "./proviso.js";

test("from a PRD to a failing test, and through review to a clean run", async ({ page }) => {
  let firstTests = "";

  await test.step("the first finding comes before anyone has approved anything", async () => {
    await setUp(page);
    await page.getByRole("link", { name: "Read the findings" }).click();
    await expect(page.locator(".entries a")).toHaveCount(1);
    await expect(page.locator(".quote").first()).toContainText("30 minutes or less");
    await expect(page.locator(".evidence .good")).toContainText("$0");
    await expect(page.locator(".evidence .bad")).toContainText("$5");
    await expect(page.locator(".code .marked")).toContainText("30");
    await expect(page.locator(".claims .code")).toContainText("delay >= 30*time.Minute");

    await open(page, "Runs");
    firstTests = await download(page, "Download tests as a patch");
    expect(firstTests).toContain("LateFee(");
  });

  await test.step("the document shows its requirements, and takes a missed one", async () => {
    await open(page, "Documents");
    await page.getByRole("link", { name: "prd.md" }).click();
    await expect(page.locator("a.mark", { hasText: "more than 25 kg" })).toBeVisible();
    const missed = page.locator("a.mark", { hasText: "Travellers" });
    await expect(missed).toHaveCount(0);

    await islands(page);
    await page.getByText("Travellers told us").click({ clickCount: 3 });
    await button(page, "Add as a requirement").click();
    await missed.click();
    await expect(page.getByText("Written by the operator")).toBeVisible();
  });

  await test.step("a functionality is edited and approved", async () => {
    await open(page, "Knowledge");
    await select(page, "Late collection");
    await unfold(page, "Edit");
    await page.getByLabel("Name", { exact: true }).fill("Overstays <b>");
    await button(page, "Save").click();
    await expect(title(page)).toHaveText("Overstays <b>");
    await press(page, "a");
    await expect(state(page)).toHaveText("approved");
  });

  await test.step("a rule's cases follow its text, and a mistake loses nothing", async () => {
    await open(page, "Knowledge", "Rules");
    await select(page, /weigh|bag/i);
    await press(page, "e");
    await expect(title(page)).toHaveText("Edit rule");
    await islands(page);
    await button(page, "Text").click();
    const editor = page.getByLabel("Rule text");
    const saved = await editor.inputValue();
    await editor.fill(saved.replaceAll("25 kg", "40 kg"));
    await expect(page.locator(".cases")).toContainText("41 kg");

    await editor.fill(`${saved}\n  z: when when`);
    await button(page, "Save rule").click();
    await expect(page.getByRole("alert")).toContainText("Nothing was changed");
    await expect(editor).toHaveValue(`${saved}\n  z: when when`);

    await editor.fill(saved.replace(/^rule .*/, "rule Heavy bags"));
    await button(page, "Save rule").click();
    await expect(title(page)).toHaveText("Heavy bags");
  });

  await test.step("a binding is tried with an unsaved edit, and approved", async () => {
    await open(page, "Scenarios", "Bindings");
    await select(page, "DailyPrice");
    const words = page.getByLabel("The rule's words");
    const saved = await words.inputValue();
    const large = page.getByRole("row", { name: /large/ });
    await press(page, "t");
    await expect(large).toContainText("900");
    await words.fill(saved.replace("= Large", "= Small"));
    await button(page, "Try it").click();
    await expect(large).toContainText("400");

    await select(page, "DailyPrice");
    await expect(words).toHaveValue(saved);
    await button(page, "Approve").click();
    await expect(state(page)).toHaveText("approved");
  });

  await test.step("a scenario gets a case of a person's own", async () => {
    await open(page, "Scenarios");
    await select(page, /more than 30|> 30/);
    await unfold(page, "Edit");
    await page.getByLabel("Extra cases").fill("delay = 777 minutes");
    await button(page, "Save").click();
    await expect(page.locator(".facts")).toContainText("777 minutes");
  });

  await test.step("another oracle changes the test and its verdict", async () => {
    await open(page, "Oracles");
    await expect(state(page)).toHaveText("disputed");
    const disputed = (await title(page).textContent()) ?? "";
    const key = (await button(page, "Choose As implemented").getAttribute("data-key")) ?? "";
    await press(page, key);
    await expect(title(page)).not.toHaveText(disputed);
    await press(page, "u");
    await expect(title(page)).toHaveText(disputed);
    await expect(state(page)).toHaveText("disputed");
    await press(page, key);
    await expect(title(page)).not.toHaveText(disputed);
    await page.getByRole("button", { name: /Approve \d+ undisputed/ }).click();

    const tests = await runAgain(page, "no findings");
    const atThirty = /.*\b30 \* time\.Minute.*/;
    expect(atThirty.exec(firstTests)?.[0]).toMatch(/\b0\b/);
    expect(atThirty.exec(tests)?.[0]).toMatch(/\b500\b/);
    expect(tests).toContain("777");
  });

  await test.step("the product manager confirms the drift", async () => {
    await open(page, "Coverage");
    await page.getByRole("link", { name: "prd.md" }).click();
    await expect(page.locator("a.mark.warn")).toContainText("30 minutes or less");
    await expect(page.locator("a.mark.good", { hasText: "25 kg" })).toBeVisible();
    await open(page, "Coverage");
    await expect(page.locator(".trend")).toHaveCount(2);
    await button(page, "Confirm drift").click();
    await expect(page.getByRole("status")).toHaveText("Drift confirmed");
    await expect(page.locator(".legend")).not.toContainText("drifted");
  });

  await test.step("edits survive a new revision, and go stale where it touches them", async () => {
    await open(page, "Documents");
    await page.getByLabel("Documents to upload").setInputFiles(file("prd.md", prd.replace("25 kg", "20 kg")));
    await button(page, "Upload").click();
    await expect(page.locator(".removed b")).toHaveText("25");
    await expect(page.locator(".added b")).toHaveText("20");

    await open(page, "Knowledge");
    await select(page, "Overstays <b>");
    await expect(state(page)).toHaveText("approved");
    await open(page, "Knowledge", "Rules");
    await select(page, "Heavy bags");
    await expect(state(page)).toHaveText("stale");
  });

  await test.step("the knowledge file carries the review to another project", async () => {
    await open(page, "Knowledge", "File");
    const knowledge = await download(page, "Download knowledge.json");
    await page.getByRole("link", { name: "Proviso" }).click();
    await setUp(page);
    await open(page, "Knowledge", "File");
    await page.getByLabel("Knowledge file").setInputFiles(file("knowledge.json", knowledge));
    await button(page, "Import").click();
    await expect(page.getByRole("status")).toHaveText("Knowledge imported");
    await page.getByRole("textbox", { name: "Search" }).fill("overstays");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("link", { name: "Overstays <b>" })).toBeVisible();
  });
});
