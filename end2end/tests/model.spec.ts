import { expect } from "@playwright/test";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { button, open, prd, select, test, upload } from "./proviso.js";

/** Passes the test of the connection, picks one requirement, and writes no rule. */
const reply = (request: string) =>
  request.includes("test of the connection")
    ? { ready: true }
    : { functionalities: [{ name: "Weigh <b>a bag</b>", requirements: ["A bag that weighs"] }], rules: [] };

test("a team sets a model, has it read the documents, and reads the transcript", async ({ page }) => {
  const model = createServer((request, response) => {
    void text(request).then((body) => {
      response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify(reply(body)) } }] }));
    });
  });
  await once(model.listen(0, "127.0.0.1").unref(), "listening");

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Model name").fill("small");
  await page.getByLabel("URL").fill("nowhere");
  await button(page, "Save and test").click();
  await expect(page.getByRole("alert")).toContainText("must start with http");
  await page.getByLabel("URL").fill(`http://127.0.0.1:${String((model.address() as AddressInfo).port)}`);
  await page.getByLabel("Key").fill("a-long-secret");
  await button(page, "Save and test").click();
  await expect(page.getByRole("status")).toContainText("The connection works");
  expect(await page.content()).not.toContain("a-long-secret");

  await page.getByRole("link", { name: "All projects" }).click();
  await upload(page, "prd.md", prd);
  await open(page, "Knowledge", "Conventions");
  await page.getByLabel("One on each line").fill("Scales are never wrong.");
  await button(page, "Save").click();
  await open(page, "Project");
  await expect(page.getByText(/small should take about \d+ tokens/)).toBeVisible();
  await button(page, "Read the documents").click();
  await expect(page.getByText(/^\d+ calls?, \d+ tokens in and \d+ out$/)).toBeVisible();

  await page.getByRole("link", { name: "Transcript" }).click();
  await expect(page.locator("pre.said").last()).toContainText("Weigh <b>a bag</b>");
  await select(page, "2. rules");
  await page.getByText("Sent", { exact: true }).click();
  await expect(page.getByText("Scales are never wrong.")).toBeVisible();
});
