import { expect, type Page } from "@playwright/test";
import { button, islands, open, prd, select, test, upload } from "./proviso.js";

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const mistakes = (page: Page) => page.locator(".mistake:not(:empty)");

/** With islands the form is redrawn in place, so each step waits for what its button adds. */
async function press(page: Page, name: string, adds: string) {
  await button(page, name).click();
  await expect(field(page, adds)).toBeVisible();
}

async function newRule(page: Page, scripts: boolean) {
  await upload(page, "prd.md", prd);
  await page.getByRole("link", { name: "prd.md" }).click();
  await page.getByRole("link", { name: "more than 25 kg" }).click();
  await page.getByRole("link", { name: "Write a rule" }).click();
  if (scripts) await islands(page);
}

for (const scripts of [true, false]) {
  test.describe(scripts ? "with islands" : "with scripts off", () => {
    test.use({ javaScriptEnabled: scripts });
    const update = async (page: Page) => {
      if (!scripts) await button(page, "Update cases").click();
    };

    test("a rule is written in the table, without its syntax", async ({ page }) => {
      await newRule(page, scripts);
      await field(page, "Name").fill("Heavy bags");
      await field(page, "Name of input 1").fill("weight");
      await field(page, "Name of new input").fill("locker");
      await field(page, "Type of new input").selectOption("One of a list");
      await press(page, "Add input", "New member of input 2");
      for (const [number, member] of ["small", "large", "floor <b>"].entries()) {
        await expect(field(page, "New member of input 2")).toBeFocused();
        await page.keyboard.type(member);
        await page.keyboard.press("Enter");
        await expect(field(page, `Member ${number + 1} of input 2`)).toHaveValue(member);
      }

      await press(page, "Duplicate row a", "Row c, weight");
      await field(page, "Row c, weight, upper limit").selectOption("and at most");
      await field(page, "Row c, weight, upper value").fill("$40");
      await field(page, "Row c, locker").selectOption("one of…");
      await page.getByRole("checkbox", { name: "large" }).check();
      await page.getByRole("checkbox", { name: "floor <b>" }).check();
      await field(page, "Row c, outcome").selectOption("accepted");
      await button(page, "Save rule").click();
      await expect(page.getByRole("alert")).toContainText("Nothing was changed");
      await expect(mistakes(page)).toHaveCount(1);
      await expect(page.getByRole("cell").filter({ has: mistakes(page) }).getByLabel("upper value")).toHaveValue("$40");

      if (scripts) await islands(page);
      await field(page, "Row c, weight, upper value").fill("40");
      await update(page);
      await expect(mistakes(page)).toHaveCount(0);
      await expect(page.locator(".cases .callout")).toContainText("Left open");
      await field(page, "Row c, wins over 1").selectOption("Wins over a");
      await update(page);
      await expect(page.locator(".cases .callout")).toHaveCount(0);
      await expect(page.locator(".cases")).toContainText("weight = 40 kg");
      await expect(field(page, "Row c, source 1").locator(":checked")).toContainText("more than 25 kg");

      await field(page, "Row a, value or reason").fill("too heavy");
      await field(page, "Member 2 of input 2").fill("tall");
      await press(page, "Text", "Rule text");
      await expect(field(page, "Rule text")).toHaveValue(/when weight > 25 kg then rejected because too heavy/);
      await press(page, "Table", "Row c, weight");
      await button(page, "Save rule").click();
      await expect(page.locator(".heading h2")).toHaveText("Heavy bags");
      await expect(page.getByRole("row", { name: "wins over a" })).toContainText(
        'weight > 25 kg and weight <= 40 kg and locker is tall | "floor <b>"',
      );
    });

    test("a state machine is edited as from, event and to, and drawn", async ({ page }) => {
      await newRule(page, scripts);
      await press(page, "Start again as a state machine", "Row a, Event");
      await field(page, "State 1 of output").fill("free");
      await press(page, "Add row", "Row b, From");
      await field(page, "Row b, From").selectOption("done");
      await field(page, "Row b, Event").fill("clean");
      await field(page, "Row b, outcome").selectOption("free");
      await update(page);
      const drawing = page.getByRole("img", { name: "It starts in free. From free to done on finish. From done to free on clean." });
      await expect(drawing).toBeVisible();
      await button(page, "Save rule").click();
      await expect(page.getByRole("status")).toHaveText("Saved");
      await expect(drawing).toBeVisible();
    });
  });
}

test("what the table cannot show outlives an edit in it", async ({ page }) => {
  await upload(page, "prd.md", prd);
  await open(page, "Knowledge", "Rules");
  await select(page, /weigh|bag/i);
  const id = (await page.locator(".quote .id").textContent()) ?? "";
  await page.getByRole("link", { name: "Edit rule" }).click();
  await islands(page);
  await press(page, "Text", "Rule text");
  const text = `rule Load
  inputs  bags: list of (weight: number of kg)
  output  outcome: verdict
  let load = sum of bags.weight  # ${id} "All bags count."
  given load > 0 kg
  a: when load > 25 kg then rejected  # ${id} "Per locker."
     formerly when load > 20 kg then rejected  # ${id}
  b: otherwise accepted  # ${id}`;
  await field(page, "Rule text").fill(text);
  await press(page, "Table", "Row a, load");
  await field(page, "Row a, load, value").fill("30");
  await button(page, "Save rule").click();
  await expect(page.locator(".panel .facts")).toContainText("load = sum of bags.weight");

  await page.getByRole("link", { name: "Edit rule" }).click();
  await islands(page);
  await press(page, "Text", "Rule text");
  await expect(field(page, "Rule text")).toHaveValue(text.replace("25 kg", "30 kg"));
});
