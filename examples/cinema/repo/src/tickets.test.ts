import { expect, it } from "vitest";
import { ticketPriceCents } from "./tickets.js";

it("prices a standard seat", () => {
  expect(ticketPriceCents("standard")).toBe(900);
});
