import { expect } from "@playwright/test";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { button, islands, open, prd, press, setUp, state, test, title, upload } from "./proviso.js";

test("the palette goes to a screen, finds an item and presses a button", async ({ page, context }) => {
  await setUp(page);
  await expect(page.getByRole("link", { name: "Read the findings" })).toBeVisible();
  const command = async (words: string, option: string | RegExp) => {
    await press(page, "Control+k");
    await page.keyboard.type(words);
    await expect(page.getByRole("option", { name: option }).first()).toHaveAttribute("aria-selected", "true");
    await page.keyboard.press("Enter");
  };
  await command("matrix", "Coverage › Matrix");
  await expect(page).toHaveURL(/matrix$/);
  await command("weighs more", /25 kg/);
  await expect(title(page)).toContainText("Requirement");
  await command("approve", "Approve");
  await expect(state(page)).toHaveText("approved");

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "Findings");
  await islands(page);
  await button(page, "Copy as an issue").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^# .*LateFee[^]*go test/);
});

test("a document and its knowledge scroll together", async ({ page }) => {
  const sentences = Array.from({ length: 80 }, (_, at) => `FR-${String(at + 1)}: Door ${String(at + 1)} must be green.\n\nIt was painted.`);
  await upload(page, "doors.md", `# Doors\n\n${sentences.join("\n\n")}`);
  await page.getByRole("link", { name: "doors.md" }).click();
  await page.getByRole("link", { name: "Beside the knowledge" }).click();
  await islands(page);
  await page.locator("#at-FR-1").hover();
  await page.locator("#at-FR-50").evaluate((mark) => {
    mark.scrollIntoView();
  });
  await expect(page.locator("#item-FR-50")).toBeInViewport();
  await expect(page.locator("#item-FR-1")).not.toBeInViewport();
});

test("markup in a PRD, a file name, a comment and a test's output stays text on every page", async ({ page }) => {
  const markup = (origin: string) => `<img src=x onerror=alert(1) class=planted><script>alert('${origin}')</script>`;
  const repository = await mkdtemp(join(tmpdir(), "proviso-"));
  await cp(join(import.meta.dirname, "../fixture/repo"), repository, { recursive: true });
  const code = await readFile(join(repository, "lockers.go"), "utf8");
  await writeFile(join(repository, "lockers.go"), code.replace("the bag is too heavy", markup("output")).replace("> 25", ">= 25"));

  const escaped = markup("prd").replaceAll("<", "\\<");
  const text = `${prd.replace("## Weight limit", `## Weight ${escaped}`)}\nThe sign must say </textarea>${escaped}.\n`;
  await upload(page, "<img src=x class=planted>.md", text);
  await page.getByLabel("Folder on the server").fill(repository);
  await button(page, "Connect").click();
  await page.getByRole("link", { name: "Read the findings" }).click();
  const project = page.url().replace(/\/findings.*/, "");
  await page.getByLabel("Comment;").fill(markup("comment"));
  await button(page, "Comment").click();
  await open(page, "Releases");
  await page.getByLabel("Name", { exact: true }).fill("<img src=x class=planted>");
  await page.getByLabel("Note;").fill(markup("note"));
  await button(page, "Sign off").click();

  const pending = new Set([project, `${project}/search?q=script`]);
  let seen = "";
  for (const address of pending) {
    const response = await page.goto(address);
    expect(response?.headers()["content-security-policy"], address).toContain("default-src 'none'");
    await expect(page.locator(".planted, body script"), address).toHaveCount(0);
    seen += (await page.locator("body").textContent()) ?? "";
    const links = await page.locator("a[href]").evaluateAll((all) => all.map((link) => (link as HTMLAnchorElement).href));
    for (const link of links.filter((it) => it.startsWith(project))) pending.add(link.replace(/#.*/, ""));
  }
  expect(pending.size).toBeGreaterThan(50);
  for (const origin of ["prd", "output", "comment", "note"]) expect(seen).toContain(markup(origin));
  await rm(repository, { recursive: true });
});
