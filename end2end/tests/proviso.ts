// Gives each test a server of its own, and fails it on any error in the browser.
import { test as base, expect, type Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const here = (path: string) => join(import.meta.dirname, path);
const binary = process.env.PROVISO_BINARY ?? here("../../target/debug/proviso");

export const prd = await readFile(here("../fixture/prd.md"), "utf8");
export const openPoints = await readFile(here("../fixture/open-points.md"), "utf8");

export const test = base.extend({
  page: async ({ page }, use) => {
    const data = await mkdtemp(join(tmpdir(), "proviso-"));
    const server = spawn(binary, ["serve", "--port", "0", "--data-dir", data], {
      env: { ...process.env, PROVISO_CACHE_DIR: join(dirname(binary), "../tmp/cache"), PROVISO_EMBEDDINGS: "off", PROVISO_LOG_LEVEL: "warn", PROVISO_MODEL: "", PROVISO_MODEL_URL: "" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(server, "exit");
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      // A refused form is a 422 on purpose.
      if (message.type() === "error" && !message.text().includes("status of 422")) errors.push(message.text());
    });
    try {
      for await (const line of createInterface(server.stdout)) {
        if (!line.includes("http://")) continue;
        await page.goto(line.trim());
        break;
      }
      await use(page);
      expect(errors).toEqual([]);
    } finally {
      server.kill();
      await exited;
      await rm(data, { recursive: true });
    }
  },
});

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const title = (page: Page) => page.locator(".heading h2");
export const state = (page: Page) => page.locator(".heading .badge").first();
export const unfold = (page: Page, summary: string) => page.locator("summary").getByText(summary, { exact: true }).click();
export const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** Opens a screen, and then one of its tabs. */
export async function open(page: Page, screen: string, tab?: string) {
  await page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name: screen }).click();
  if (tab) await page.getByRole("navigation", { name: "Tabs" }).getByRole("link", { name: tab }).click();
}

/** Selects an item in the list on the left. */
export async function select(page: Page, text: string | RegExp) {
  const entry = page.locator(".entries a").filter({ hasText: text }).first();
  await entry.click();
  await expect(entry).toHaveAttribute("aria-current", "true");
}

export async function islands(page: Page) {
  await expect(page.locator("html")).toHaveClass("islands");
}

export async function press(page: Page, key: string) {
  await islands(page);
  await page.keyboard.press(key);
}

/** Creates a project that has one document and no repository. */
export async function upload(page: Page, name: string, text: string) {
  await page.getByLabel("Name").fill("Lockers");
  await button(page, "Create project").click();
  await page.getByLabel("Documents to upload").setInputFiles(file(name, text));
  await button(page, "Upload").click();
}

/** Creates a project from the fixture. Its first run starts by itself. */
export async function setUp(page: Page) {
  await upload(page, "prd.md", prd);
  await page.getByLabel("Folder on the server").fill(here("../fixture/repo"));
  await button(page, "Connect").click();
  await expect(button(page, "Disconnect")).toBeVisible();
}

/** Starts a run and watches it to its end. Returns the tests that it wrote. */
export async function runAgain(page: Page, outcome: string) {
  await page.locator(".bar").getByRole("button", { name: "Run again" }).click();
  await expect(page).toHaveURL(/runs\/\d+$/);
  const patch = await download(page, "Download tests as a patch");
  await expect(page.getByRole("status")).toHaveText(outcome);
  return patch;
}

export async function download(page: Page, name: string) {
  const link = page.getByRole("link", { name });
  await expect(link).toBeVisible();
  const [downloaded] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFile(await downloaded.path(), "utf8");
}

export async function accept(page: Page, name: string) {
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Password").fill("a long enough phrase");
  await button(page, "Save and sign in").click();
}
