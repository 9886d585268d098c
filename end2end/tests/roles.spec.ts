// One project, and a browser for each of its people.
import { expect, type Page } from "@playwright/test";
import { accept, button, download, file, open, runAgain, select, setUp, state, test, title, unfold } from "./proviso.js";

const DOORS = `# Doors

## Closing

FR-1: The door must close softly.

FR-2: The door must be green.

## Bags

FR-3: Any bag that weighs more than 25 kg must be rejected.
`;

const saved = (page: Page, words: string) => expect(page.getByRole("status")).toHaveText(words);

for (const javaScriptEnabled of [true, false]) {
  test(`each role does its part of a release, with scripts ${javaScriptEnabled ? "on" : "off"}`, async ({ page: admin, browser }) => {
    await setUp(admin);
    const project = admin.url().replace(/\?.*/, "");
    const people = new URL("/people", project).href;
    await admin.goto(people);
    await admin.getByLabel("Email").fill("admin@example.test");
    await button(admin, "Continue").click();
    await accept(admin, "Admin");

    const join = async (handle: string, role: string) => {
      await admin.goto(people);
      await admin.getByLabel("Email").fill(`${handle}@example.test`);
      await button(admin, "Make a link").click();
      const link = await admin.getByLabel("Send this link").inputValue();
      await admin.goto(`${project}/members`);
      await admin.getByLabel("Email").fill(`${handle}@example.test`);
      await admin.getByRole("group", { name: "the new member" }).getByLabel(role).check();
      await button(admin, "Add").click();
      await saved(admin, "Roles saved");
      const page = await (await browser.newContext({ javaScriptEnabled })).newPage();
      await page.goto(link);
      await accept(page, role);
      await page.getByRole("link", { name: "Lockers" }).click();
      return page;
    };
    const qa = await join("qa", "QA lead");
    const developer = await join("dev", "Developer");
    const product = await join("product", "Product manager");
    const viewer = await join("viewer", "Viewer");

    await test.step("the QA lead brings in a second PRD and curates it", async () => {
      await qa.getByLabel("Documents to upload").setInputFiles(file("doors.md", DOORS));
      await button(qa, "Upload").click();
      await qa.getByRole("link", { name: "Beside the knowledge" }).click();
      await qa.locator("a.mark", { hasText: "softly" }).click();
      await expect(qa.locator("li:target")).toContainText("softly");
      await qa.locator("a.twin", { hasText: "green" }).click();
      await expect(qa.locator("a.mark:target")).toContainText("green");

      await open(qa, "Inbox");
      await qa.getByRole("link", { name: "Compare" }).click();
      await button(qa, "Reject the second").click();
      await expect(qa.getByText("No duplicates")).toBeVisible();

      await open(qa, "Knowledge", "Requirements");
      await qa.getByLabel("Words").fill("door must");
      await button(qa, "Show").click();
      await qa.getByLabel("Choose FR-2").check();
      await qa.getByLabel("Move to").selectOption({ label: "Daily price" });
      await button(qa, "Move").click();
      await expect(qa.getByRole("row", { name: "green" })).toContainText("Daily price");
      await expect(qa).toHaveURL(/q=door\+must/);

      await open(qa, "History");
      await qa.getByRole("link", { name: "QA lead moved 1 requirement" }).click();
      await button(qa, "Restore what it replaced").click();
      await open(qa, "Knowledge", "Requirements");
      await expect(qa.getByRole("row", { name: "green" })).toContainText("Closing");
      await open(qa, "Knowledge");
      await qa.getByRole("button", { name: /Approve these/ }).click();
      await expect(state(qa)).toHaveText("approved");

      await open(qa, "Findings");
      await qa.getByLabel("Comment;").fill("@dev is the half hour itself late?");
      await button(qa, "Comment").click();
      await saved(qa, "Comment added");
    });

    await test.step("the developer answers, and chooses what the code does", async () => {
      await open(developer, "Runs");
      await expect(developer.getByRole("link", { name: "Download tests as a patch" })).toBeVisible();
      await open(developer, "Inbox");
      await developer.getByRole("link", { name: "half hour itself" }).click();
      await expect(developer.locator("#command")).toContainText("go test");
      await developer.getByLabel("Comment;").fill("It has always been. @product, can it stay?");
      await button(developer, "Comment").click();
      await developer.getByRole("link", { name: "Oracle", exact: true }).click();
      await button(developer, "Choose As implemented").click();
      await runAgain(developer, "no findings");
    });

    await test.step("the product manager confirms, marks, checks the strength and signs", async () => {
      await open(product, "Inbox");
      await expect(product.getByText("can it stay?")).toBeVisible();
      await button(product, "Done").click();
      await product.getByRole("link", { name: "Review" }).click();
      await button(product, "Confirm drift").click();
      await button(product, "Run with a strength check").click();
      await expect(product.getByText(/\d+ of \d+ changes noticed/)).toBeVisible({ timeout: 120_000 });
      await expect(product.getByRole("link", { name: "Download tests as a patch" })).toBeVisible();

      await open(product, "Coverage", "Matrix");
      await expect(product.getByRole("row", { name: "Medium" })).toContainText(/1 of 1 case pass.*passing.*noticed 1 of 3/);
      await product.getByLabel("Choose FR-1").check();
      await product.getByLabel("How, by whom, or when").fill("Heard on the prototype");
      await button(product, "Mark").click();
      await expect(product.getByRole("row", { name: "softly" })).toContainText("verified by hand");

      await open(product, "Releases");
      await product.getByLabel("Name", { exact: true }).fill("1.0");
      await button(product, "Sign off").click();
      await expect(title(product)).toHaveText("1.0");
      const record = await download(product, "ReqIF");
      expect(record).toContain("Heard on the prototype");
      expect(record).toMatch(/\(confirmed\): As implemented.*\$5/);
    });

    await test.step("the viewer reads the record, and can change nothing", async () => {
      await open(viewer, "Releases");
      await expect(button(viewer, "Sign off")).toBeDisabled();
      await select(viewer, "1.0");
      await expect(viewer.getByText("signed by Product manager")).toBeVisible();
      await viewer.emulateMedia({ media: "print" });
      await expect(viewer.getByRole("navigation", { name: "Screens" })).toBeHidden();
      await expect(viewer.getByRole("row", { name: "As implemented" })).toContainText("confirmed");
    });

    await test.step("two people edit one item, and neither loses text", async () => {
      for (const [page, name] of [[qa, "Door closing"], [admin, "Quiet doors"]] as const) {
        await page.goto(`${project}/functionalities`);
        await select(page, "Closing");
        await unfold(page, "Edit");
        await page.getByLabel("Name", { exact: true }).fill(name);
      }
      await button(admin, "Save").click();
      await saved(admin, "Saved");
      await button(qa, "Save").click();
      await expect(qa.getByRole("alert")).toContainText("Quiet doors");
      await expect(qa.getByLabel("Name", { exact: true })).toHaveValue("Door closing");
    });
  });
}
