import assert from "node:assert";
import { it } from "node:test";
import { deliveryFee } from "../lib/delivery.js";

it("charges the local fee nearby", () => {
  assert.strictEqual(deliveryFee(2), 4);
});
